//! The compiled form of patterns, within one budget of memory for the whole process.
//!
//! A short pattern can compile to a megabyte, and its searches can fill a cache of twice that. A policy is never
//! refused for the sum. Past the budget the oldest programs are dropped, and compiled again when they are needed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::{iter, mem};

use regex_automata::Input;
use regex_automata::meta::{Cache, Config, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::iter::Searcher;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

/// A class such as `.` takes a dozen states for all of UTF-8, and one for ASCII. So a pattern that is larger than
/// this has a second program for ASCII texts, and the whole one is compiled only when another text comes.
const LARGE_PROGRAM_BYTES: usize = 32 << 10;

static PROGRAMS: Programs = Programs::new(48 << 20);

/// A pattern that is known to compile.
#[derive(Debug)]
pub(super) struct Automaton {
    /// In the syntax of `regex_syntax`.
    source: String,
    bytes: usize,
    whole: Mutex<Weak<Program>>,
    for_ascii: Mutex<Weak<Program>>,
    programs: &'static Programs,
}

impl Automaton {
    /// Compiles `tree`, which is what `source` parses to, unless that takes more than `max_bytes`.
    pub(super) fn new(source: String, tree: &Hir, max_bytes: usize) -> Option<Self> {
        Self::within(&PROGRAMS, source, tree, max_bytes)
    }

    fn within(programs: &'static Programs, source: String, tree: &Hir, max_bytes: usize) -> Option<Self> {
        let regex = compile(tree, Some(max_bytes))?;
        let bytes = regex.memory_usage();
        let whole =
            if bytes > LARGE_PROGRAM_BYTES { Weak::new() } else { Arc::downgrade(&programs.add(regex)) };
        Some(Self { source, bytes, whole: Mutex::new(whole), for_ascii: Mutex::default(), programs })
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        let input = Input::new(text).earliest(true);
        let search = |regex: &Regex, cache: &mut Cache| regex.search_half_with(cache, &input);
        self.program_for(text).is_some_and(|program| self.programs.search(&program, search).is_some())
    }

    pub(super) fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let (program, mut searcher) = (self.program_for(text), Searcher::new(Input::new(text)));
        iter::from_fn(move || {
            let program = program.as_ref()?;
            let found = searcher.advance(|input| {
                Ok(self.programs.search(program, |regex, cache| regex.search_with(cache, input)))
            });
            found.map(|found| found.range())
        })
    }

    /// At most how many bytes have to be compiled before this text can be searched.
    pub(super) fn bytes_to_compile(&self, text: &str) -> usize {
        let slot = if self.uses_ascii_program(text) { &self.for_ascii } else { &self.whole };
        if lock(slot).strong_count() > 0 { 0 } else { self.bytes }
    }

    fn uses_ascii_program(&self, text: &str) -> bool {
        self.bytes > LARGE_PROGRAM_BYTES && text.is_ascii()
    }

    /// What has compiled once always does, so there always is one.
    fn program_for(&self, text: &str) -> Option<Arc<Program>> {
        let is_for_ascii = self.uses_ascii_program(text);
        let slot = if is_for_ascii { &self.for_ascii } else { &self.whole };
        if let Some(program) = lock(slot).upgrade() {
            return Some(program);
        }
        let tree = regex_syntax::parse(&self.source).ok()?;
        let program = self.programs.add(compile(&if is_for_ascii { only_ascii(&tree) } else { tree }, None)?);
        // The lock was not held meanwhile, as an I/O thread must not wait for it. Another thread may have been first.
        let earlier = mem::replace(&mut *lock(slot), Arc::downgrade(&program));
        if let Some(earlier) = earlier.upgrade() {
            self.programs.remove(&earlier);
        }
        Some(program)
    }
}

impl Drop for Automaton {
    fn drop(&mut self) {
        for slot in [&self.whole, &self.for_ascii] {
            if let Some(program) = lock(slot).upgrade() {
                self.programs.remove(&program);
            }
        }
    }
}

fn compile(tree: &Hir, max_bytes: Option<usize>) -> Option<Regex> {
    let config = Config::new().nfa_size_limit(max_bytes).which_captures(WhichCaptures::Implicit);
    Regex::builder().configure(config).build_from_hir(tree).ok()
}

/// A pattern that matches an ASCII text exactly where `tree` does.
fn only_ascii(tree: &Hir) -> Hir {
    match tree.kind() {
        HirKind::Empty | HirKind::Literal(_) | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {
            tree.clone()
        }
        HirKind::Class(Class::Unicode(class)) => {
            let mut ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
            ascii.intersect(class);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Repetition(repeat) => Hir::repetition(repeat.with(only_ascii(&repeat.sub))),
        HirKind::Capture(group) => only_ascii(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(only_ascii).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.iter().map(only_ascii).collect()),
    }
}

#[derive(Debug)]
struct Program {
    /// Later programs have higher ones.
    serial: u64,
    regex: Regex,
    /// With how many of its bytes have been charged.
    cache: Mutex<(Cache, usize)>,
}

/// The owner of all programs. A search that is under way keeps its own alive.
#[derive(Debug)]
struct Programs {
    budget: usize,
    next_serial: AtomicU64,
    held: Mutex<Held>,
}

#[derive(Debug)]
struct Held {
    /// By serial, each with the bytes that it has been charged.
    programs: BTreeMap<u64, (Arc<Program>, usize)>,
    bytes: usize,
}

impl Programs {
    const fn new(budget: usize) -> Self {
        let held = Held { programs: BTreeMap::new(), bytes: 0 };
        Self { budget, next_serial: AtomicU64::new(0), held: Mutex::new(held) }
    }

    fn add(&self, regex: Regex) -> Arc<Program> {
        let (serial, cache) = (self.next_serial.fetch_add(1, Ordering::Relaxed), regex.create_cache());
        let (program_bytes, cache_bytes) = (regex.memory_usage(), cache.memory_usage());
        let program = Arc::new(Program { serial, regex, cache: Mutex::new((cache, cache_bytes)) });
        lock(&self.held).programs.insert(serial, (program.clone(), 0));
        self.charge(&program, size_of::<Program>() + program_bytes + cache_bytes);
        program
    }

    fn search<T>(&self, program: &Program, search: impl FnOnce(&Regex, &mut Cache) -> T) -> T {
        let Ok(mut kept) = program.cache.try_lock() else {
            return search(&program.regex, &mut program.regex.create_cache());
        };
        let (cache, charged) = &mut *kept;
        let found = search(&program.regex, cache);
        let growth = cache.memory_usage().saturating_sub(*charged);
        if growth > 0 {
            *charged += growth;
            self.charge(program, growth);
        }
        found
    }

    fn charge(&self, program: &Program, bytes: usize) {
        let mut held = lock(&self.held);
        let Some((_, charged)) = held.programs.get_mut(&program.serial) else { return };
        *charged += bytes;
        held.bytes += bytes;
        while held.bytes > self.budget
            && let Some((_, (_, freed))) = held.programs.pop_first()
        {
            held.bytes -= freed;
        }
    }

    fn remove(&self, program: &Program) {
        let mut held = lock(&self.held);
        if let Some((_, freed)) = held.programs.remove(&program.serial) {
            held.bytes -= freed;
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn automaton(programs: &'static Programs, source: &str) -> Automaton {
        Automaton::within(programs, source.to_owned(), &regex_syntax::parse(source).unwrap(), 1 << 20)
            .unwrap()
    }

    #[test]
    fn patterns_past_the_budget_still_match_and_give_their_memory_back() {
        static SMALL: Programs = Programs::new(256 << 10);
        let lengths = 80..90;
        let automata: Vec<_> =
            lengths.clone().map(|max| automaton(&SMALL, &format!("^.{{1,{max}}}$"))).collect();
        assert!(automata.iter().map(|automaton| automaton.bytes).sum::<usize>() > 2 * SMALL.budget);
        for letter in ["a", "é", "a"] {
            for (automaton, max) in automata.iter().zip(lengths.clone()) {
                assert!(
                    automaton.is_match(&letter.repeat(max)) && !automaton.is_match(&letter.repeat(max + 1))
                );
                assert!((1..=SMALL.budget).contains(&lock(&SMALL.held).bytes));
            }
        }
        drop(automata);
        assert_eq!(lock(&SMALL.held).bytes, 0);
    }

    #[test]
    fn the_program_for_ascii_finds_what_the_whole_one_does() {
        let sources = [r"(?i)k[^a]{0,3}?s", r"(\pL|é)+\p{Greek}*", r"\p{Greek}|[0-9]{2}|$", r"(?m)^.(é|b)?"];
        for source in sources {
            let tree = regex_syntax::parse(source).unwrap();
            let [whole, ascii] = [&tree, &only_ascii(&tree)].map(|tree| compile(tree, None).unwrap());
            for text in ["", "KbsS ks", "ab 12\nab3", "\x7f\0"] {
                assert!(whole.find_iter(text).eq(ascii.find_iter(text)), "{source} in {text:?}");
            }
        }
    }
}

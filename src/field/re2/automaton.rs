//! The compiled form of patterns, within one budget of memory for the whole process.
//!
//! A short pattern can compile to a megabyte, and its searches can fill a cache of twice that. A policy is never
//! refused for the sum. Past the budget the oldest programs are dropped, and compiled again when they are needed.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::{ArcSwapOption, Guard};
use regex_automata::Input;
use regex_automata::meta::{Cache, Config, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::iter::Searcher;
use regex_automata::util::pool::Pool;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

/// A class such as `.` takes a dozen states for all of UTF-8, and one for ASCII. So a pattern that is larger than
/// this has a second program for ASCII texts, and the whole one is compiled only when another text comes.
const LARGE_PROGRAM_BYTES: usize = 32 << 10;

static PROGRAMS: Programs = Programs::new(48 << 20);

/// Where a program is, until it is dropped. Threads read it without a write that the others' cores would have to see.
type Slot = Arc<ArcSwapOption<Program>>;

/// A pattern that is known to compile.
#[derive(Debug)]
pub(super) struct Automaton {
    /// In the syntax of `regex_syntax`.
    source: String,
    bytes: usize,
    whole: Slot,
    for_ascii: Slot,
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
        let whole = Slot::default();
        if bytes <= LARGE_PROGRAM_BYTES {
            programs.add(&whole, regex);
        }
        Some(Self { source, bytes, whole, for_ascii: Slot::default(), programs })
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        let input = Input::new(text).earliest(true);
        let search = |regex: &Regex, cache: &mut Cache| regex.search_half_with(cache, &input);
        self.program_for(text).as_ref().is_some_and(|program| self.programs.search(program, search).is_some())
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
        if slot.load().is_some() { 0 } else { self.bytes }
    }

    fn uses_ascii_program(&self, text: &str) -> bool {
        self.bytes > LARGE_PROGRAM_BYTES && text.is_ascii()
    }

    /// What has compiled once always does, so there always is one.
    fn program_for(&self, text: &str) -> Guard<Option<Arc<Program>>> {
        let is_for_ascii = self.uses_ascii_program(text);
        let slot = if is_for_ascii { &self.for_ascii } else { &self.whole };
        let held = slot.load();
        if held.is_some() {
            return held;
        }
        // No lock is held meanwhile, as an I/O thread must not wait for it.
        let tree = regex_syntax::parse(&self.source).ok();
        let regex = tree.and_then(|tree| compile(&if is_for_ascii { only_ascii(&tree) } else { tree }, None));
        Guard::from_inner(regex.map(|regex| self.programs.add(slot, regex)))
    }
}

impl Drop for Automaton {
    fn drop(&mut self) {
        let mut held = self.programs.lock();
        for slot in [&self.whole, &self.for_ascii] {
            held.replace(slot, None);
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
    /// One for each search that has run at the same time, with how many of its bytes have been charged.
    caches: Pool<Option<(Cache, usize)>>,
}

/// The keeper of all programs. A search that is under way keeps its own alive.
#[derive(Debug)]
struct Programs {
    budget: usize,
    next_serial: AtomicU64,
    held: Mutex<Held>,
}

/// A slot is written only while this is locked.
#[derive(Debug)]
struct Held {
    /// By serial: where each program is, and the bytes that it has been charged.
    programs: BTreeMap<u64, (Slot, usize)>,
    bytes: usize,
}

impl Programs {
    const fn new(budget: usize) -> Self {
        let held = Held { programs: BTreeMap::new(), bytes: 0 };
        Self { budget, next_serial: AtomicU64::new(0), held: Mutex::new(held) }
    }

    /// It takes the place of any program that another thread has put there first.
    fn add(&self, slot: &Slot, regex: Regex) -> Arc<Program> {
        let (serial, bytes) = (self.next_serial.fetch_add(1, Ordering::Relaxed), regex.memory_usage());
        let program = Arc::new(Program { serial, regex, caches: Pool::new(|| None) });
        self.lock().replace(slot, Some(program.clone()));
        self.charge(&program, size_of::<Program>() + size_of::<Cache>() + bytes);
        program
    }

    fn search<T>(&self, program: &Program, search: impl FnOnce(&Regex, &mut Cache) -> T) -> T {
        let mut pooled = program.caches.get();
        let (cache, charged) = pooled.get_or_insert_with(|| (program.regex.create_cache(), 0));
        let found = search(&program.regex, cache);
        let growth = cache.memory_usage().saturating_sub(*charged);
        if growth > 0 {
            *charged += growth;
            self.charge(program, growth);
        }
        found
    }

    fn charge(&self, program: &Program, bytes: usize) {
        let mut held = self.lock();
        let Some((_, charged)) = held.programs.get_mut(&program.serial) else { return };
        *charged += bytes;
        held.bytes += bytes;
        while held.bytes > self.budget
            && let Some((oldest, _)) = held.programs.values().next().cloned()
        {
            held.replace(&oldest, None);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Held {
    /// Puts a program that has not been charged yet into a slot, or none, and gives back what the earlier one was charged.
    fn replace(&mut self, slot: &Slot, program: Option<Arc<Program>>) {
        self.programs.extend(program.iter().map(|program| (program.serial, (slot.clone(), 0))));
        if let Some(earlier) = slot.swap(program)
            && let Some((_, freed)) = self.programs.remove(&earlier.serial)
        {
            self.bytes -= freed;
        }
    }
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
                assert!((1..=SMALL.budget).contains(&SMALL.lock().bytes));
            }
        }
        drop(automata);
        assert_eq!(SMALL.lock().bytes, 0);
    }

    #[test]
    fn threads_that_search_and_evict_at_once_agree_and_leave_nothing_charged() {
        static TINY: Programs = Programs::new(16 << 10);
        let automata: Vec<_> =
            (1..8).map(|max| (automaton(&TINY, &format!("^[a-z]{{1,{max}}}$")), max)).collect();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for (automaton, max) in automata.iter().cycle().take(100) {
                        assert!(
                            automaton.is_match(&"a".repeat(*max))
                                && !automaton.is_match(&"a".repeat(max + 1))
                        );
                    }
                });
            }
        });
        assert!(TINY.next_serial.load(Ordering::Relaxed) > 7, "no program was dropped");
        drop(automata);
        let held = TINY.lock();
        assert_eq!((held.bytes, held.programs.len()), (0, 0));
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

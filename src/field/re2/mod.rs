//! Regular expressions that mean what they mean to RE2, and so to the rest of Kubernetes.

mod automaton;
mod syntax;
mod translate;

use std::ops::Range;

use regex_syntax::hir::{Class, Hir, HirKind};
use regex_syntax::utf8::Utf8Sequences;

use self::automaton::Automaton;
pub use self::syntax::check;
use self::translate::translate;

/// About what one state of a compiled pattern holds, in both directions of search.
const BYTES_PER_STATE: usize = 48;

struct Limits {
    bytes: usize,
    nesting: u32,
    compiled_bytes: usize,
}

const OF_POLICIES: Limits = Limits { bytes: 1024, nesting: 64, compiled_bytes: 1 << 20 };

/// Go's own are wider still, but the patterns of public CRDs are far below these.
const OF_KUBERNETES: Limits = Limits { bytes: 16 << 10, nesting: 128, compiled_bytes: 16 << 20 };

/// A compiled pattern.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    automaton: Automaton,
    weight: usize,
    size: usize,
}

/// Why a pattern is refused. The text never quotes the pattern.
#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    /// Its source has more bytes than this.
    #[error("a pattern may have at most {0} bytes")]
    TooLong(usize),
    /// It compiles to more bytes than this.
    #[error("the pattern compiles to more than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    /// It is malformed.
    #[error("not a valid pattern: {0}")]
    Syntax(String),
}

impl Pattern {
    /// A policy's pattern. It may also use what only the `regex` crate has, such as `(?x)`.
    pub fn new(source: &str) -> Result<Self, PatternError> {
        Self::compile(source, &OF_POLICIES)
    }

    /// A pattern that the API server reads, which must be in Go's syntax.
    pub fn of_go(source: &str) -> Result<Self, PatternError> {
        check(source).map_err(|fault| PatternError::Syntax(fault.to_string()))?;
        Self::compile(source, &OF_KUBERNETES)
    }

    fn compile(source: &str, limits: &Limits) -> Result<Self, PatternError> {
        if source.len() > limits.bytes {
            return Err(PatternError::TooLong(limits.bytes));
        }
        let translated = translate(source);
        let parsed = regex_syntax::ParserBuilder::new().nest_limit(limits.nesting).build().parse(&translated);
        let tree = parsed.map_err(|error| PatternError::Syntax(describe(&error)))?;
        let automaton = Automaton::new(translated, &tree, limits.compiled_bytes)
            .ok_or(PatternError::TooLarge(limits.compiled_bytes))?;
        let size = states(&tree, byte_ranges).saturating_mul(BYTES_PER_STATE);
        Ok(Self { source: source.to_owned(), automaton, weight: states(&tree, |_| 1), size })
    }

    /// The pattern as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether it matches anywhere in the text.
    pub fn is_match(&self, text: &str) -> bool {
        self.automaton.is_match(text)
    }

    /// Where it matches, from the left and without overlap.
    pub fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.automaton.find_all(text)
    }

    /// About how many states a search may have to keep for each byte of text.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// The most work that a search of this text may be, in steps of one byte through one state.
    pub fn steps(&self, text: &str) -> usize {
        self.weight.saturating_mul(text.len()).saturating_add(self.automaton.bytes_to_compile(text))
    }

    /// About how many bytes it compiles to.
    pub fn size(&self) -> usize {
        self.size
    }
}

fn describe(error: &regex_syntax::Error) -> String {
    match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        _ => "unknown syntax".to_owned(),
    }
}

fn states(tree: &Hir, of_class: fn(&Class) -> usize) -> usize {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(class) => of_class(class),
        HirKind::Repetition(repeat) => {
            states(&repeat.sub, of_class).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        other => other.subs().iter().map(|sub| states(sub, of_class)).fold(1, usize::saturating_add),
    }
}

/// A class of characters is compiled to the ranges of bytes that spell them in UTF-8.
fn byte_ranges(class: &Class) -> usize {
    match class {
        Class::Unicode(class) => {
            let sequences = class.iter().flat_map(|range| Utf8Sequences::new(range.start(), range.end()));
            sequences.map(|sequence| sequence.len()).sum()
        }
        Class::Bytes(class) => class.ranges().len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_to_re2() {
        let cases = [
            (r"^\w+$", "a_1", "ü"),
            (r"^[^\W]\d$", "a1", "a٣"),
            (r"^\W\S$", "ü\u{a0}", "ü "),
            (r"a\b", "aü", "ab"),
            (r"^[\w-.]+$", "a-b.c", "a,b"),
            (r"^[a-c-e]+$", "b-e", "d"),
            (r"^[+--]$", ",", "."),
            (r"^[a&&b]$", "&", "c"),
            (r"^[][]+$", "[]", "a"),
            (r"^[^]]$", "a", "]"),
            (r"^[[:upper:]-]+$", "A-", "a"),
            (r"^\Qa.*\E+$", "a.**", "ab"),
            (r"^\<a\>$", "<a>", "a"),
            (r"^\${a}x{,2}$", "${a}x{,2}", "${a}x"),
            (r"^a{2,}\x{41}\x42\pL\p{Greek}.$", "aaABéβ€", "aABéβ€"),
            (r"^\w{1,253}$", "a", ""),
            (r"^\101[\60-\71]\0$", "A5\0", "A5"),
            (r"^\p{^Greek}[\P{^Greek}]$", "aβ", "ββ"),
            (r"^(?P<1>a)(?<1>b)$", "ab", "a"),
            (r"^a{01}$", "a{01}", "a"),
        ];
        for (source, matching, other) in cases {
            for pattern in [Pattern::new(source).unwrap(), Pattern::of_go(source).unwrap()] {
                assert!(pattern.is_match(matching) && !pattern.is_match(other), "{source}");
            }
        }
    }

    #[test]
    fn only_a_policy_may_use_what_go_lacks() {
        for source in ["(?x) a", "a**", r"\u0061", "a{1,1001}", r"\p{Letter}", "(?<a.b>a)"] {
            assert!(Pattern::new(source).unwrap().is_match("a"), "{source}");
            assert!(matches!(Pattern::of_go(source), Err(PatternError::Syntax(_))), "{source}");
        }
    }

    #[test]
    fn bad_and_oversized_patterns_are_refused() {
        let refusal = |source: &str| Pattern::new(source).unwrap_err();
        for source in ["(", "[a", "[", "\\", r"\p{", r"\xé", "(?=a)", r"(a)\1", "*", &"(".repeat(1000)] {
            assert!(matches!(refusal(source), PatternError::Syntax(_)), "{source}");
        }
        assert!(matches!(refusal("((a{1000}){1000}){1000}"), PatternError::TooLarge(_)));
        assert!(matches!(refusal(&"a".repeat(1025)), PatternError::TooLong(1024)));
    }
}

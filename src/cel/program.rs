//! A compiled expression, and what is known of it before it runs.

use std::hash::{DefaultHasher, Hash, Hasher};

use cel::IdedExpr;

use super::library::{Library, LiteralPattern};

/// A part of a variable that an expression may read all of: `a`, `b` and `c` in `self.a['b'].?c[0]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read {
    pub variable: String,
    pub path: Vec<String>,
}

/// An expression that is ready to run.
pub struct Program {
    pub(super) source: String,
    /// The same for programs of one source, which share a budget.
    pub(super) fingerprint: u64,
    pub(super) library: &'static Library,
    /// It gives a list, whose one item is the result.
    pub(super) tree: IdedExpr,
    /// What one evaluation costs, but for loops and large values.
    pub(super) steps: usize,
    /// The literal patterns, each with the variable that stands in its place.
    pub(super) patterns: Vec<(String, LiteralPattern)>,
    /// The variables that it mentions, each once.
    pub(super) variables: Vec<String>,
    pub(super) reads: Vec<Read>,
    pub(super) warnings: Vec<String>,
    pub(super) has_loop: bool,
}

impl Program {
    pub(super) fn empty(source: &str, library: &'static Library) -> Self {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        Self {
            source: source.to_owned(),
            fingerprint: hasher.finish(),
            library,
            tree: IdedExpr::default(),
            steps: 0,
            patterns: Vec::new(),
            variables: Vec::new(),
            reads: Vec::new(),
            warnings: Vec::new(),
            has_loop: false,
        }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn reads(&self) -> &[Read] {
        &self.reads
    }

    pub fn mentions(&self, variable: &str) -> bool {
        self.variables.iter().any(|mentioned| mentioned == variable)
    }

    /// The field names that look escaped, each in a sentence. Only a value with a schema has such names.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it has a macro that goes over a list or map.
    pub fn has_loop(&self) -> bool {
        self.has_loop
    }

    pub fn pattern_count(&self) -> usize {
        self.patterns.len()
    }

    /// About the memory that its literal patterns hold.
    pub fn pattern_bytes(&self) -> usize {
        self.patterns.iter().map(|(_, pattern)| pattern.size()).sum()
    }
}

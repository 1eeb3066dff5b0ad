//! The everyday part of CEL, answered straight from the JSON.
//!
//! The interpreter boxes each value and converts each map that it enters, which costs more than most guards ask
//! for. So an expression of only fields, comparisons, string tests, `all` and `exists` is compiled a second time,
//! to a tree that borrows. That tree knows no errors: where CEL might err, or a value is large or of another
//! type, it gives no answer, and the interpreter runs.

mod compile;
mod node;
mod run;

use bumpalo::Bump;
use cel::IdedExpr;

use self::compile::Compiler;
use self::node::Node;
pub use self::run::{Input, Series};
use super::library::LiteralPattern;

/// An expression that needs no interpreter on ordinary values.
pub struct Direct(Node);

impl Direct {
    /// `tree` is a valid expression as it was parsed, and `patterns` are its literal ones.
    pub(super) fn of(
        tree: IdedExpr,
        variables: &[String],
        varying: &[&str],
        patterns: &[(String, LiteralPattern)],
    ) -> Option<Self> {
        Compiler { variables, varying, patterns, locals: Vec::new(), is_within_invariant: false }
            .node(tree)
            .map(Self)
    }

    /// What the interpreter would answer, unless only it can tell. `variable` is asked by position in the
    /// environment.
    pub fn holds<'a>(&'a self, variable: &dyn Fn(usize) -> Input<'a>) -> Option<bool> {
        self.holds_in(&Series::new(&Bump::new()), &|position| variable(position))
    }

    /// The same, as one of several evaluations in which only the varying variables differ.
    pub fn holds_in<'a>(
        &'a self,
        series: &Series<'a>,
        variable: &dyn Fn(usize) -> Input<'a>,
    ) -> Option<bool> {
        series.holds(&self.0, variable)
    }
}

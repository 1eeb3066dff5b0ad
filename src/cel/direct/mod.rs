//! The everyday part of CEL, answered straight from the JSON.
//!
//! The interpreter boxes each value and converts each map that it enters, which costs more than most guards ask
//! for. So an expression of only fields, comparisons, string tests, `all` and `exists` is compiled a second time,
//! to a tree that borrows. That tree knows no errors: where CEL might err, or a value is large or of another
//! type, it gives no answer, and the interpreter runs.

mod compile;
mod node;
mod run;

use cel::IdedExpr;

use self::node::Node;
pub use self::run::Input;
use super::library::LiteralPattern;

/// An expression that needs no interpreter on ordinary values.
pub struct Direct(Node);

impl Direct {
    /// `tree` is a valid expression as it was parsed, and `patterns` are its literal ones.
    pub(super) fn of(
        tree: IdedExpr,
        variables: &[String],
        patterns: &[(String, LiteralPattern)],
    ) -> Option<Self> {
        compile::Compiler { variables, patterns, locals: Vec::new() }.node(tree).map(Self)
    }

    /// What the interpreter would answer, unless only it can tell. `variable` is asked by position in the
    /// environment.
    pub fn holds<'a>(&'a self, variable: &dyn Fn(usize) -> Input<'a>) -> Option<bool> {
        run::holds(&self.0, variable)
    }
}

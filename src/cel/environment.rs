//! What an expression may name, and how large it may be.

use cel::IdedExpr;

use super::direct::Direct;
use super::library::{self, Library};
use super::program::Program;
use super::rewrite::Rewriter;
use super::syntax::{self, Limits};

/// The functions, variables and limits that expressions are compiled with.
#[derive(Clone)]
pub struct Environment {
    library: &'static Library,
    variables: Vec<String>,
    limits: Limits,
}

impl Environment {
    /// The API server's functions, and the few more that a FieldPolicy has.
    pub fn field_policy(variables: &[&str]) -> Self {
        // A policy limits the patterns of all its rules together.
        let limits = Limits { bytes: 4096, nesting: 32, pattern_bytes: usize::MAX };
        Self::new(&library::FIELD_POLICY, variables, limits)
    }

    /// The API server's functions, for its own kinds of rule. It takes expressions of this length.
    pub fn kubernetes(variables: &[&str]) -> Self {
        let limits = Limits { bytes: 100_000, nesting: 64, pattern_bytes: 32 << 20 };
        Self::new(&library::KUBERNETES, variables, limits)
    }

    fn new(library: &'static Library, variables: &[&str], limits: Limits) -> Self {
        Self { library, variables: variables.iter().map(|&name| name.to_owned()).collect(), limits }
    }

    /// Adds a variable. Its name may have one dot, as `variables.replicas` has, and then wins over a field.
    pub fn declare(&mut self, variable: String) {
        self.variables.push(variable);
    }

    /// Compiles `source`, or says what is wrong with it. Names are checked now, and types when it runs.
    pub fn compile(&self, source: &str) -> Result<Program, String> {
        self.rewrite(source, self.parse(source)?)
    }

    /// The same, with the direct form of the expression if it has one. Only the `varying` variables may differ
    /// between the evaluations of a [`Series`](super::Series).
    pub fn compile_with_direct(
        &self,
        source: &str,
        varying: &[&str],
    ) -> Result<(Program, Option<Direct>), String> {
        let tree = self.parse(source)?;
        let program = self.rewrite(source, tree.clone())?;
        let direct = Direct::of(tree, &self.variables, varying, &program.patterns);
        Ok((program, direct))
    }

    fn parse(&self, source: &str) -> Result<IdedExpr, String> {
        syntax::parse(source, &self.library.env, self.limits)
    }

    fn rewrite(&self, source: &str, tree: IdedExpr) -> Result<Program, String> {
        Rewriter::new(source, self.library, &self.variables, self.limits).compile(tree)
    }
}

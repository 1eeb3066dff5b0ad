//! An expression of a policy, and the field that its failure is blamed on.

use crate::cel::{Program, Read};

/// The prefix of a policy's own variables.
pub const VARIABLES: &str = "variables.";

pub struct Expression {
    pub program: Program,
    pub fields: Fields,
}

/// One of `spec.variables`.
pub struct Variable {
    /// With its prefix.
    pub name: String,
    pub expression: Expression,
}

/// The fields of `object` that an expression reads, by itself or through variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fields {
    None,
    /// One field, and perhaps the parents that lead to it.
    One(Vec<String>),
    Several,
}

impl Expression {
    pub fn new(program: Program, variables: &[Variable]) -> Self {
        let fields =
            program.reads().iter().map(|read| Fields::of(read, variables)).fold(Fields::None, Fields::with);
        Self { program, fields }
    }

    /// The path of the one field that it reads, or else that of the whole object.
    pub fn field(&self) -> &[String] {
        match &self.fields {
            Fields::One(path) => path,
            Fields::None | Fields::Several => &[],
        }
    }
}

impl Variable {
    /// The last of this name, as in the API server.
    pub fn find<'v>(variables: &'v [Self], name: &str) -> Option<&'v Self> {
        variables.iter().rfind(|variable| variable.name == name)
    }
}

impl Fields {
    fn of(read: &Read, variables: &[Variable]) -> Self {
        if read.variable != "object" {
            return Variable::find(variables, &read.variable)
                .map_or(Self::None, |used| used.expression.fields.clone());
        }
        match read.path.first().map(String::as_str) {
            // A test of the kind only chooses where to look.
            Some("kind" | "apiVersion") => Self::None,
            Some(_) => Self::One(read.path.clone()),
            None => Self::Several,
        }
    }

    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, fields) | (fields, Self::None) => fields,
            (Self::One(a), Self::One(b)) if a.starts_with(&b) => Self::One(a),
            (Self::One(a), Self::One(b)) if b.starts_with(&a) => Self::One(b),
            _ => Self::Several,
        }
    }
}

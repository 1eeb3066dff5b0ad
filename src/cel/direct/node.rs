//! The forms that are answered without the interpreter.

use std::cmp::Ordering;

use crate::cel::library::LiteralPattern;

pub enum Node {
    Null,
    Bool(bool),
    Int(i64),
    Text(String),
    /// A list, or `{}`, which no other node can tell from `[]`.
    List(Vec<Node>),
    /// The variable at this position in the environment.
    Variable(usize),
    /// The variable of the loop that lies this many loops further out than the nearest.
    Local(usize),
    /// A part that is the same in all evaluations of a series, and in all turns of a loop.
    Invariant(Box<Node>),
    /// `a.b['c']`
    Select(Chain),
    /// `a.?b.hasValue()` and `has(a.b)`
    HasValue(Chain),
    /// `a.?b.orValue(c)`
    OrValue(Chain, Box<Node>),
    Not(Box<Node>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Conditional(Box<[Node; 3]>),
    Binary(Operator, Box<[Node; 2]>),
    Size(Box<Node>),
    Matches(Box<Node>, LiteralPattern),
    FindAll(Box<Node>, LiteralPattern),
    /// Whether the condition is true of some item of the range. `all` is `!exists(!condition)`.
    Exists {
        range: Box<Node>,
        condition: Box<Node>,
    },
}

/// Steps from a map to what lies in it.
pub struct Chain {
    pub root: Box<Node>,
    pub keys: Vec<Node>,
    /// How many of the keys come before the first `?`, and so must be present.
    pub required: usize,
}

/// What takes two values, and always needs both.
#[derive(Clone, Copy)]
pub enum Operator {
    Equals,
    /// `<` or `>`
    Is(Ordering),
    In,
    Add,
    StartsWith,
    EndsWith,
    Contains,
}

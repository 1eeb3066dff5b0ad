//! From a parsed expression to its nodes, if it has no other forms.

use std::cmp::Ordering;

use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, IdedExpr, LiteralValue, operators};

use super::node::{Chain, Node, Operator};
use crate::cel::access::{Access, Step};
use crate::cel::library::LiteralPattern;
use crate::cel::tree::{self, ACCUMULATOR};

pub struct Compiler<'a> {
    pub variables: &'a [String],
    /// The variables that differ between the evaluations of a series.
    pub varying: &'a [&'a str],
    pub patterns: &'a [(String, LiteralPattern)],
    /// The variables of the loops around the node, from the outermost.
    pub locals: Vec<String>,
    pub is_within_invariant: bool,
}

impl Compiler<'_> {
    pub fn node(&mut self, tree: IdedExpr) -> Option<Node> {
        if let Some(name) = tree::as_name(&tree) {
            return self.variable(name);
        }
        if self.is_within_invariant || tree::is_literal(&tree) || self.varies(&tree) {
            return self.form(tree);
        }
        self.is_within_invariant = true;
        let invariant = self.form(tree)?;
        self.is_within_invariant = false;
        Some(Node::Invariant(Box::new(invariant)))
    }

    fn varies(&self, tree: &IdedExpr) -> bool {
        let read = tree.references();
        let mut names = self.varying.iter().copied().chain(self.locals.iter().map(String::as_str));
        names.any(|name| read.has_variable(name))
    }

    fn form(&mut self, tree: IdedExpr) -> Option<Node> {
        if Access::ends(&tree) {
            return self.access(Access::of(tree));
        }
        match tree.expr {
            Expr::Literal(literal) => constant(&literal),
            Expr::List(list) if list.optional_indices.is_empty() => self.nodes(list.elements).map(Node::List),
            Expr::Map(map) if map.entries.is_empty() => Some(Node::List(Vec::new())),
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(comprehension) => self.quantifier(*comprehension),
            _ => None,
        }
    }

    fn nodes(&mut self, trees: Vec<IdedExpr>) -> Option<Vec<Node>> {
        trees.into_iter().map(|tree| self.node(tree)).collect()
    }

    fn boxed(&mut self, tree: IdedExpr) -> Option<Box<Node>> {
        self.node(tree).map(Box::new)
    }

    fn operands<const N: usize>(&mut self, trees: Vec<IdedExpr>) -> Option<Box<[Node; N]>> {
        self.nodes(trees)?.try_into().ok()
    }

    fn variable(&self, name: &str) -> Option<Node> {
        let local = self.locals.iter().rev().position(|local| local == name).map(Node::Local);
        local.or_else(|| self.variables.iter().position(|variable| variable == name).map(Node::Variable))
    }

    fn access(&mut self, access: Access) -> Option<Node> {
        let is_test = access.is_test;
        let mut chain = self.chain(access)?;
        if is_test {
            chain.required = chain.required.min(chain.keys.len().checked_sub(1)?);
            return Some(Node::HasValue(chain));
        }
        (chain.required == chain.keys.len()).then_some(Node::Select(chain))
    }

    /// An optional is no value here, so it must be a chain that is asked at once.
    fn optional(&mut self, tree: IdedExpr) -> Option<Chain> {
        let access = Some(Access::of(tree)).filter(|access| !access.is_test)?;
        self.chain(access).filter(|chain| chain.required < chain.keys.len())
    }

    fn chain(&mut self, access: Access) -> Option<Chain> {
        let required = access.steps.iter().take_while(|step| !step.is_optional()).count();
        let key = |step: Step| match step {
            Step::Field { name, .. } => Some(Node::Text(name)),
            Step::Index { key, .. } => self.node(key),
        };
        let keys = access.steps.into_iter().map(key).collect::<Option<Vec<Node>>>()?;
        Some(Chain { root: self.boxed(access.root)?, keys, required })
    }

    fn call(&mut self, call: CallExpr) -> Option<Node> {
        let operands: Vec<IdedExpr> =
            call.target.map(|target| *target).into_iter().chain(call.args).collect();
        if let Some((operator, is_negated)) = operator(&call.func_name) {
            let binary = Node::Binary(operator, self.operands(operands)?);
            return Some(if is_negated { not(binary) } else { binary });
        }
        Some(match call.func_name.as_str() {
            operators::LOGICAL_AND => Node::And(self.operands(operands)?),
            operators::LOGICAL_OR => Node::Or(self.operands(operands)?),
            operators::CONDITIONAL => Node::Conditional(self.operands(operands)?),
            operators::LOGICAL_NOT => not(self.node(only(operands)?)?),
            "size" => Node::Size(self.boxed(only(operands)?)?),
            "hasValue" => Node::HasValue(self.optional(only(operands)?)?),
            "orValue" => {
                let [optional, fallback] = operands.try_into().ok()?;
                Node::OrValue(self.optional(optional)?, self.boxed(fallback)?)
            }
            "matches" => self.search(operands, Node::Matches)?,
            "findAll" => self.search(operands, Node::FindAll)?,
            _ => return None,
        })
    }

    fn search(
        &mut self,
        operands: Vec<IdedExpr>,
        node: fn(Box<Node>, LiteralPattern) -> Node,
    ) -> Option<Node> {
        let [text, source] = operands.try_into().ok()?;
        let source = tree::as_text(&source)?;
        let (_, pattern) = self.patterns.iter().find(|(_, pattern)| pattern.source() == source)?;
        Some(node(self.boxed(text)?, pattern.clone()))
    }

    /// The parser spells `all` with the step `@result && condition`, and `exists` with `||`.
    fn quantifier(&mut self, comprehension: ComprehensionExpr) -> Option<Node> {
        let Expr::Call(step) = comprehension.loop_step.expr else { return None };
        let [result, condition] = step.args.try_into().ok()?;
        if tree::as_name(&result) != Some(ACCUMULATOR) || comprehension.iter_var2.is_some() {
            return None;
        }
        let range = self.boxed(comprehension.iter_range)?;
        self.locals.push(comprehension.iter_var);
        let condition = self.node(condition)?;
        self.locals.pop();
        match step.func_name.as_str() {
            operators::LOGICAL_OR => Some(Node::Exists { range, condition: Box::new(condition) }),
            operators::LOGICAL_AND => Some(not(Node::Exists { range, condition: Box::new(not(condition)) })),
            _ => None,
        }
    }
}

fn constant(literal: &LiteralValue) -> Option<Node> {
    match literal {
        LiteralValue::Null => Some(Node::Null),
        LiteralValue::Boolean(truth) => Some(Node::Bool(*truth.inner())),
        LiteralValue::Int(integer) => Some(Node::Int(*integer.inner())),
        LiteralValue::String(text) => Some(Node::Text(text.inner().to_owned())),
        _ => None,
    }
}

/// The operator that a function is, or is the opposite of.
fn operator(function: &str) -> Option<(Operator, bool)> {
    Some(match function {
        operators::EQUALS => (Operator::Equals, false),
        operators::NOT_EQUALS => (Operator::Equals, true),
        operators::LESS => (Operator::Is(Ordering::Less), false),
        operators::GREATER_EQUALS => (Operator::Is(Ordering::Less), true),
        operators::GREATER => (Operator::Is(Ordering::Greater), false),
        operators::LESS_EQUALS => (Operator::Is(Ordering::Greater), true),
        operators::IN => (Operator::In, false),
        operators::ADD => (Operator::Add, false),
        "startsWith" => (Operator::StartsWith, false),
        "endsWith" => (Operator::EndsWith, false),
        "contains" => (Operator::Contains, false),
        _ => return None,
    })
}

fn not(node: Node) -> Node {
    Node::Not(Box::new(node))
}

fn only(operands: Vec<IdedExpr>) -> Option<IdedExpr> {
    let [operand] = operands.try_into().ok()?;
    Some(operand)
}

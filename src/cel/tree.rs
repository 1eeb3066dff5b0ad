//! Making and reading the nodes of a parsed expression.

use cel::common::ast::{CallExpr, Expr, IdedExpr, ListExpr, LiteralValue};

/// Where macros keep their result. The crate knows `@result + [x]` by its shape, and appends in place.
pub const ACCUMULATOR: &str = "@result";

pub fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

pub fn call(function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    node(Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args }))
}

pub fn method(target: IdedExpr, name: &str, args: Vec<IdedExpr>) -> IdedExpr {
    node(Expr::Call(CallExpr { func_name: name.to_owned(), target: Some(Box::new(target)), args }))
}

pub fn name(name: &str) -> IdedExpr {
    node(Expr::Ident(name.to_owned()))
}

pub fn list(items: Vec<IdedExpr>) -> IdedExpr {
    node(Expr::List(ListExpr::new(items)))
}

pub fn boolean(truth: bool) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Boolean(truth.into())))
}

pub fn integer(integer: i64) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int(integer.into())))
}

pub fn text(text: String) -> IdedExpr {
    node(Expr::Literal(LiteralValue::String(text.into())))
}

pub fn as_text(tree: &IdedExpr) -> Option<&str> {
    match &tree.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

pub fn as_name(tree: &IdedExpr) -> Option<&str> {
    match &tree.expr {
        Expr::Ident(name) => Some(name),
        _ => None,
    }
}

pub fn is_literal(tree: &IdedExpr) -> bool {
    matches!(tree.expr, Expr::Literal(_))
}

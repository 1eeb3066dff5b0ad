//! A chain of fields and indices, such as `has(object.?spec.ports[0].name)`, taken apart and put together again.

use std::mem;

use cel::common::ast::{CallExpr, Expr, IdedExpr, operators};

use super::library::internal;
use super::tree::{self, call};

pub enum Step {
    Field { name: String, is_optional: bool },
    Index { key: IdedExpr, is_optional: bool },
}

impl Step {
    /// The field or map key that it leads to, if that is known before the expression runs.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Field { name, .. } => Some(name),
            Self::Index { key, .. } => tree::as_text(key),
        }
    }

    pub fn is_optional(&self) -> bool {
        let (Self::Field { is_optional, .. } | Self::Index { is_optional, .. }) = self;
        *is_optional
    }
}

pub struct Access {
    pub root: IdedExpr,
    pub steps: Vec<Step>,
    /// Whether it is inside `has()`. Its last step is then a field.
    pub is_test: bool,
}

impl Access {
    /// Whether a tree is a name, or ends in a step.
    pub fn ends(tree: &IdedExpr) -> bool {
        match &tree.expr {
            Expr::Ident(_) | Expr::Select(_) => true,
            Expr::Call(call) => {
                [operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT].contains(&&*call.func_name)
            }
            _ => false,
        }
    }

    pub fn of(mut root: IdedExpr) -> Self {
        let is_test = matches!(&root.expr, Expr::Select(select) if select.test);
        let mut steps = Vec::new();
        while Self::ends(&root) {
            let (operand, step) = match &mut root.expr {
                Expr::Select(select) if !select.test || steps.is_empty() => {
                    let step = Step::Field { name: mem::take(&mut select.field), is_optional: false };
                    (mem::take(&mut *select.operand), step)
                }
                Expr::Call(CallExpr { func_name, args, .. }) => {
                    let [operand, key] = args.as_mut_slice() else { break };
                    let is_optional = func_name != operators::INDEX;
                    let step = match tree::as_text(key) {
                        Some(name) if func_name == operators::OPT_SELECT => {
                            Step::Field { name: name.to_owned(), is_optional }
                        }
                        _ => Step::Index { key: mem::take(key), is_optional },
                    };
                    (mem::take(operand), step)
                }
                _ => break,
            };
            steps.push(step);
            root = operand;
        }
        steps.reverse();
        Self { root, steps, is_test }
    }

    /// Calls of the library, with one for each run of fields: `@select(object, "?spec.ports")`.
    pub fn into_calls(self) -> IdedExpr {
        let mut operand = self.root;
        let mut fields = Vec::new();
        for step in self.steps {
            match step {
                Step::Field { name, is_optional } => {
                    fields.push(if is_optional { format!("?{name}") } else { name });
                }
                Step::Index { key, is_optional } => {
                    operand = with_fields(internal::SELECT, operand, &mem::take(&mut fields));
                    let function = if is_optional { internal::OPTIONAL_INDEX } else { internal::INDEX };
                    operand = call(function, vec![operand, key]);
                }
            }
        }
        with_fields(if self.is_test { internal::HAS } else { internal::SELECT }, operand, &fields)
    }
}

fn with_fields(function: &str, operand: IdedExpr, fields: &[String]) -> IdedExpr {
    if fields.is_empty() { operand } else { call(function, vec![operand, tree::text(fields.join("."))]) }
}

//! One pass over a parsed expression, which checks its names, notes what it reads, and makes it pay for its work.
//!
//! A loop pays for all its rounds as it starts. A value pays for its size where it leaves a loop's variable and
//! where it enters a function, so nothing can be copied, or grow, for free.

use std::mem;
use std::sync::Arc;

use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators};
use cel::{Context, ExecutionError};

use super::budget::BYTES_PER_STEP;
use super::library::{self, Compiled, ENVIRONMENT, node};
use super::{Read, Variable};
use crate::field::names::did_you_mean;
use crate::field::re2::Pattern;

/// How deep the tree may be once macros are expanded. Evaluation recurses that deep, and twice that with prices.
const MAX_DEPTH: usize = 96;

/// Where macros keep their result. The crate knows `@result + [x]` by its shape, and appends in place.
const ACCUMULATOR: &str = "@result";

const REQUEST_FIELDS: [&str; 4] = ["operation", "namespace", "name", "userInfo"];
const USER_FIELDS: [&str; 4] = ["username", "uid", "groups", "extra"];

/// What the pass learns of an expression.
#[derive(Default)]
pub struct Rewriter {
    pub reads: Vec<Read>,
    /// The literal patterns, each with the variable that now stands in its place.
    pub patterns: Vec<(String, Compiled)>,
    /// What one evaluation costs, but for loops and large values.
    pub steps: usize,
    locals: Vec<String>,
}

impl Rewriter {
    pub fn rewrite(&mut self, tree: &mut IdedExpr, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(super::too_deep());
        }
        if let Some(read) = self.as_read(&tree.expr) {
            self.steps += 1 + read.path.iter().map(|name| 1 + name.len() / BYTES_PER_STEP).sum::<usize>();
            return self.note(read);
        }
        self.steps += 1;
        let depth = depth + 1;
        match &mut tree.expr {
            Expr::Literal(LiteralValue::String(text)) => self.steps += text.len() / BYTES_PER_STEP,
            Expr::Literal(LiteralValue::Bytes(bytes)) => self.steps += bytes.inner().len() / BYTES_PER_STEP,
            Expr::Literal(_) => {}
            Expr::Ident(name) if name == ACCUMULATOR => {}
            Expr::Ident(name) if self.locals.contains(name) => wrap(tree, library::COPY),
            Expr::Ident(name) if ENVIRONMENT.types().find_type(name).is_some() => {}
            Expr::Ident(name) => {
                let known = Variable::ALL.iter().map(|variable| variable.name());
                let hint = did_you_mean(name, known.chain(self.locals.iter().map(String::as_str)));
                return Err(format!("unknown variable {name}{hint}"));
            }
            Expr::Select(select) => self.rewrite(&mut select.operand, depth)?,
            Expr::List(list) => list.elements.iter_mut().try_for_each(|item| self.rewrite(item, depth))?,
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    let EntryExpr::MapEntry(entry) = &mut entry.expr else { return Err(no_messages()) };
                    self.rewrite(&mut entry.key, depth)?;
                    self.rewrite(&mut entry.value, depth)?;
                    wrap(&mut entry.key, library::COPY);
                }
            }
            Expr::Comprehension(comprehension) => self.comprehension(comprehension, depth)?,
            Expr::Call(call) => self.call(call, depth)?,
            Expr::Struct(_) | Expr::Unspecified => return Err(no_messages()),
        }
        Ok(())
    }

    /// The variable and the fields of `object.a['b'].?c`.
    fn as_read(&self, mut expr: &Expr) -> Option<Read> {
        let mut path = Vec::new();
        let name = loop {
            let (operand, field) = match expr {
                Expr::Ident(name) => break name,
                Expr::Select(select) => (&*select.operand, select.field.as_str()),
                Expr::Call(CallExpr { func_name, args, .. }) if is_lookup(func_name) => {
                    (args.first()?, literal_text(args.get(1)?)?)
                }
                _ => return None,
            };
            path.push(field.to_owned());
            expr = &operand.expr;
        };
        path.reverse();
        Variable::named(name).filter(|_| !self.locals.contains(name)).map(|variable| Read { variable, path })
    }

    fn note(&mut self, read: Read) -> Result<(), String> {
        if read.variable == Variable::Request {
            for (name, known) in read.path.iter().zip([REQUEST_FIELDS, USER_FIELDS]) {
                if !known.contains(&name.as_str()) {
                    return Err(format!("unknown field {name} under request; expected {}", known.join(", ")));
                }
            }
        }
        if !self.reads.contains(&read) {
            self.reads.push(read);
        }
        Ok(())
    }

    fn comprehension(&mut self, comprehension: &mut ComprehensionExpr, depth: usize) -> Result<(), String> {
        self.rewrite(&mut comprehension.iter_range, depth)?;
        self.rewrite(&mut comprehension.accu_init, depth)?;
        let (outer_locals, outer_steps) = (self.locals.len(), self.steps);
        self.locals.extend([comprehension.iter_var.clone(), comprehension.accu_var.clone()]);
        self.rewrite(&mut comprehension.loop_cond, depth)?;
        self.rewrite(&mut comprehension.loop_step, depth)?;
        let round = node(Expr::Literal(LiteralValue::Int(((self.steps - outer_steps) as i64).into())));
        self.rewrite(&mut comprehension.result, depth)?;
        self.locals.truncate(outer_locals);
        let range = mem::take(&mut comprehension.iter_range);
        comprehension.iter_range = node(Expr::Call(function(library::LOOP, vec![range, round])));
        Ok(())
    }

    fn call(&mut self, call: &mut CallExpr, depth: usize) -> Result<(), String> {
        self.resolve_name(call)?;
        for operand in call.target.as_deref_mut().into_iter().chain(&mut call.args) {
            self.rewrite(operand, depth)?;
        }
        self.price(call)
    }

    /// Tells `lists.range(3)` from a method call, and refuses a function that does not exist.
    fn resolve_name(&self, call: &mut CallExpr) -> Result<(), String> {
        if let Some(Expr::Ident(prefix)) = call.target.as_ref().map(|target| &target.expr)
            && !self.locals.contains(prefix)
            && is_declared(&format!("{prefix}.{}", call.func_name), false)
        {
            call.func_name = format!("{prefix}.{}", call.func_name);
            call.target = None;
        }
        let is_named = call.func_name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'));
        if is_named && !is_declared(&call.func_name, call.target.is_some()) {
            return Err(format!("unknown function {}", call.func_name));
        }
        Ok(())
    }

    fn price(&mut self, call: &mut CallExpr) -> Result<(), String> {
        let name = call.func_name.clone();
        let has_literal = call.args.iter().any(|operand| matches!(operand.expr, Expr::Literal(_)));
        let accumulates =
            matches!(call.args.first(), Some(IdedExpr { expr: Expr::Ident(it), .. }) if it == ACCUMULATOR);
        match name.as_str() {
            operators::LOGICAL_AND
            | operators::LOGICAL_OR
            | operators::LOGICAL_NOT
            | operators::CONDITIONAL
            | operators::NOT_STRICTLY_FALSE => {}
            operators::ADD if accumulates => {}
            operators::EQUALS | operators::NOT_EQUALS if has_literal => {}
            operators::EQUALS => redirect(call, library::EQUAL),
            operators::NOT_EQUALS => {
                redirect(call, library::EQUAL);
                *call = function(operators::LOGICAL_NOT, vec![node(Expr::Call(mem::take(call)))]);
            }
            operators::IN => redirect(call, library::CONTAINED),
            lookup if is_lookup(lookup) => {
                call.args.iter_mut().skip(1).for_each(|key| wrap(key, library::COPY))
            }
            "matches" => {
                redirect(call, library::MATCHES);
                call.args.iter_mut().skip(1).try_for_each(|pattern| self.compile_literal(pattern))?;
            }
            "lists.range" => {
                let length = mem::take(&mut call.args);
                call.args.push(node(Expr::Call(function(library::COUNT, length))));
            }
            "size" | "hasValue" | "value" | "or" | "orValue" | "optional.of" | "type" | "dyn" => {
                wrap_operands(call, library::COPY);
            }
            other => {
                wrap_operands(call, library::READ);
                if other == "distinct" {
                    redirect(call, library::DISTINCT);
                } else if library::COSTLY_METHODS.contains(&other) {
                    redirect(call, library::COSTLY);
                    call.args.insert(0, node(Expr::Literal(LiteralValue::String(name.into()))));
                    self.steps += 16;
                }
            }
        }
        Ok(())
    }

    fn compile_literal(&mut self, operand: &mut IdedExpr) -> Result<(), String> {
        if let Some(source) = literal_text(operand) {
            let pattern = Pattern::new(source).map_err(|error| error.to_string())?;
            let variable = format!("@pattern{}", self.patterns.len());
            operand.expr = Expr::Ident(variable.clone());
            self.patterns.push((variable, Compiled(Arc::new(pattern))));
        }
        Ok(())
    }
}

pub fn function(name: &str, args: Vec<IdedExpr>) -> CallExpr {
    CallExpr { func_name: name.to_owned(), target: None, args }
}

/// Makes a call go to the function `name`, with a method's target as the first argument.
fn redirect(call: &mut CallExpr, name: &str) {
    let CallExpr { target, args, .. } = mem::take(call);
    *call = function(name, target.map(|target| *target).into_iter().chain(args).collect());
}

fn wrap_operands(call: &mut CallExpr, price: &str) {
    call.target.as_deref_mut().into_iter().chain(&mut call.args).for_each(|operand| wrap(operand, price));
}

fn wrap(operand: &mut IdedExpr, price: &str) {
    match &mut operand.expr {
        Expr::Literal(_) => {}
        // Reading a value costs at least what copying it does.
        Expr::Call(call) if call.func_name == library::COPY => price.clone_into(&mut call.func_name),
        _ => *operand = node(Expr::Call(function(price, vec![mem::take(operand)]))),
    }
}

/// The crate cannot list its functions, but tells an unknown name from wrong arguments.
fn is_declared(name: &str, is_method: bool) -> bool {
    let target = is_method.then(|| Box::new(node(Expr::Literal(LiteralValue::Null))));
    let probe = node(Expr::Call(CallExpr { target, ..function(name, Vec::new()) }));
    !matches!(
        Context::with_env(ENVIRONMENT.clone()).resolve(&probe),
        Err(ExecutionError::UndeclaredReference(_))
    )
}

fn is_lookup(operator: &str) -> bool {
    matches!(operator, operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT)
}

fn literal_text(operand: &IdedExpr) -> Option<&str> {
    match &operand.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

fn no_messages() -> String {
    "protocol buffer messages cannot be built here; use a map".to_owned()
}

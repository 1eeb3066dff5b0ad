//! One pass over a parsed expression, which checks its names, notes what it reads, and makes it pay for its work.
//!
//! A loop pays for all its rounds as it starts. A value pays for its size where it leaves a variable and where it
//! enters a function, so nothing can be copied, or grow, for free.

use std::mem;

use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, IdedExpr, LiteralValue, operators};

use super::access::{Access, Step};
use super::library::{Body, Function, Library, LiteralPattern, Price, Style, internal};
use super::meter::BYTES_PER_STEP;
use super::program::{Program, Read};
use super::syntax::Limits;
use super::tree::{self, ACCUMULATOR, node};
use super::{macros, schema};
use crate::field::names::did_you_mean;

/// A variable of a macro.
struct Local {
    name: String,
    /// The crate binds one variable a round, so two are the halves of a pair: its name, and which half.
    half_of: Option<(String, i64)>,
}

pub struct Rewriter<'a> {
    program: Program,
    variables: &'a [String],
    limits: Limits,
    locals: Vec<Local>,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &str, library: &'static Library, variables: &'a [String], limits: Limits) -> Self {
        Self { program: Program::empty(source, library), variables, limits, locals: Vec::new() }
    }

    pub fn compile(mut self, mut tree: IdedExpr) -> Result<Program, String> {
        self.rewrite(&mut tree, 0)?;
        Ok(Program { tree: macros::in_one_round(tree), ..self.program })
    }

    fn rewrite(&mut self, tree: &mut IdedExpr, depth: usize) -> Result<(), String> {
        if depth > self.limits.depth() {
            return Err(self.limits.too_deep());
        }
        self.program.steps += 1;
        let depth = depth + 1;
        macros::expand(tree)?;
        if Access::ends(tree) {
            *tree = self.access(Access::of(mem::take(tree)), depth)?;
            return Ok(());
        }
        match &mut tree.expr {
            Expr::Literal(LiteralValue::String(text)) => self.program.steps += text.len() / BYTES_PER_STEP,
            Expr::Literal(LiteralValue::Bytes(bytes)) => self.program.steps += bytes.len() / BYTES_PER_STEP,
            Expr::Literal(_) => {}
            Expr::List(list) => list.elements.iter_mut().try_for_each(|item| self.rewrite(item, depth))?,
            Expr::Map(map) => {
                let mut pairs = macros::pairs(mem::take(map)).ok_or_else(no_messages)?;
                pairs.iter_mut().try_for_each(|pair| self.rewrite(pair, depth))?;
                *tree = tree::call(internal::MAP, vec![tree::list(pairs)]);
            }
            Expr::Comprehension(comprehension) => self.comprehension(comprehension, depth)?,
            Expr::Call(call) => *tree = self.call(mem::take(call), depth)?,
            _ => return Err(no_messages()),
        }
        Ok(())
    }

    fn access(&mut self, mut access: Access, depth: usize) -> Result<IdedExpr, String> {
        let is_copied = match tree::as_name(&access.root).map(str::to_owned) {
            Some(name) => self.resolve_root(name, &mut access)?,
            None => self.rewrite(&mut access.root, depth + access.steps.len()).map(|()| false)?,
        };
        let mut key_depth = depth + access.steps.len();
        for step in &mut access.steps {
            self.program.steps += 1;
            key_depth -= 1;
            match step {
                Step::Field { name, .. } => self.note_field(name),
                Step::Index { key, .. } => self.rewrite(key, key_depth)?,
            }
        }
        let is_copied = is_copied && !access.is_test;
        let mut calls = access.into_calls();
        if is_copied {
            wrap(&mut calls, internal::COPY);
        }
        Ok(calls)
    }

    /// Finds what the name at the start of a chain means, and tells whether a copy of it has a price.
    fn resolve_root(&mut self, name: String, access: &mut Access) -> Result<bool, String> {
        if name == ACCUMULATOR {
            return Ok(false);
        }
        if let Some(local) = self.local(&name) {
            if let Some((pair, half)) = &local.half_of {
                access.root = tree::name(pair);
                access.steps.insert(0, Step::Index { key: tree::integer(*half), is_optional: false });
            }
            return Ok(true);
        }
        let spelt: Vec<&str> =
            [name.as_str()].into_iter().chain(access.steps.iter().map_while(Step::name)).collect();
        if let [_, member, ..] = spelt[..] {
            let variable = format!("{name}.{member}");
            if self.variables.contains(&variable) {
                let member = member.to_owned();
                self.note_read(variable.clone(), &access.steps[1..]);
                access.root = tree::name(&variable);
                leave_member(access, member);
                return Ok(true);
            }
        }
        if self.variables.contains(&name) {
            self.note_read(name, &access.steps);
            return Ok(self.program.library.prices_variables);
        }
        let type_name = spelt.join(".");
        if self.program.library.env.types().find_type(&type_name).is_none() || access.is_test {
            return Err(self.unknown_variable(&spelt));
        }
        access.steps.drain(..spelt.len() - 1);
        access.root = tree::name(&type_name);
        Ok(false)
    }

    fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rev().find(|local| local.name == name)
    }

    fn unknown_variable(&self, spelt: &[&str]) -> String {
        let prefix = format!("{}.", spelt[0]);
        let has_members = self.variables.iter().any(|variable| variable.starts_with(&prefix));
        let name = spelt[..spelt.len().min(if has_members { 2 } else { 1 })].join(".");
        let locals = self.locals.iter().map(|local| &local.name);
        let hint = did_you_mean(&name, self.variables.iter().chain(locals).map(String::as_str));
        format!("unknown variable {name}{hint}")
    }

    fn note_read(&mut self, variable: String, steps: &[Step]) {
        if !self.program.mentions(&variable) {
            self.program.variables.push(variable.clone());
        }
        let read = Read { variable, path: steps.iter().map_while(Step::name).map(str::to_owned).collect() };
        if !self.program.reads.contains(&read) {
            self.program.reads.push(read);
        }
    }

    fn note_field(&mut self, name: &str) {
        self.program.steps += name.len() / BYTES_PER_STEP;
        let meant = schema::unescape(name);
        if meant != name {
            let warning = format!("field names are not escaped here: for .{name}, write ['{meant}']");
            if !self.program.warnings.contains(&warning) {
                self.program.warnings.push(warning);
            }
        }
    }

    fn comprehension(&mut self, comprehension: &mut ComprehensionExpr, depth: usize) -> Result<(), String> {
        // A loop over `[]` only binds a name.
        let is_binding =
            matches!(&comprehension.iter_range.expr, Expr::List(list) if list.elements.is_empty());
        self.program.has_loop |= !is_binding;
        self.rewrite(&mut comprehension.iter_range, depth)?;
        self.rewrite(&mut comprehension.accu_init, depth)?;

        let (outer_locals, outer_steps) = (self.locals.len(), self.program.steps);
        let first = comprehension.iter_var.clone();
        if let Some(second) = comprehension.iter_var2.take() {
            let pair = format!("@{first},{second}");
            self.locals.push(Local { name: first, half_of: Some((pair.clone(), 0)) });
            self.locals.push(Local { name: second, half_of: Some((pair.clone(), 1)) });
            comprehension.iter_var = pair;
        } else {
            self.locals.push(Local { name: first, half_of: None });
        }
        self.locals.push(Local { name: comprehension.accu_var.clone(), half_of: None });
        self.rewrite(&mut comprehension.loop_cond, depth)?;
        self.rewrite(&mut comprehension.loop_step, depth)?;
        let round = tree::integer((self.program.steps - outer_steps) as i64);
        self.rewrite(&mut comprehension.result, depth)?;
        self.locals.truncate(outer_locals);

        if !is_binding {
            let range = mem::take(&mut comprehension.iter_range);
            comprehension.iter_range = tree::call(internal::LOOP, vec![range, round]);
        }
        Ok(())
    }

    fn call(&mut self, mut call: CallExpr, depth: usize) -> Result<IdedExpr, String> {
        let function = self.resolve_function(&mut call)?;
        let is_free = is_free(&call);
        for operand in call.target.as_deref_mut().into_iter().chain(&mut call.args) {
            self.rewrite(operand, depth)?;
            match function.price {
                _ if is_free => {}
                Price::Fixed | Price::PaidInside => {}
                Price::Copy => wrap(operand, internal::COPY),
                Price::Read | Price::ReadAndPaidInside => wrap(operand, internal::READ),
            }
        }
        match function.body {
            _ if is_free => {}
            Body::Crate => {}
            Body::CrateInUtc => call.target.iter_mut().for_each(|target| {
                **target = tree::call(internal::UTC, vec![mem::take(target)]);
            }),
            Body::Own(_) => redirect(&mut call, function),
            Body::WithPattern(_) => {
                redirect(&mut call, function);
                call.args.get_mut(1).map_or(Ok(()), |pattern| self.compile_literal(pattern))?;
            }
        }
        Ok(node(Expr::Call(call)))
    }

    /// Tells `lists.range(3)` from a method call, and refuses a function that does not exist.
    fn resolve_function(&self, call: &mut CallExpr) -> Result<&'static Function, String> {
        let library = self.program.library;
        if let Some(prefix) = call.target.as_deref().and_then(tree::as_name)
            && self.local(prefix).is_none()
            && let Some(function) = library.find(&format!("{prefix}.{}", call.func_name), Style::Global)
        {
            function.name.clone_into(&mut call.func_name);
            call.target = None;
            return Ok(function);
        }
        let style = if call.target.is_some() { Style::Method } else { Style::Global };
        library.find(&call.func_name, style).ok_or_else(|| {
            let hint = did_you_mean(&call.func_name, library.names(style));
            format!("unknown function {}{hint}", call.func_name)
        })
    }

    fn compile_literal(&mut self, operand: &mut IdedExpr) -> Result<(), String> {
        if let Some(source) = tree::as_text(operand) {
            let pattern =
                (self.program.library.compile_pattern)(source).map_err(|error| error.to_string())?;
            let variable = format!("@pattern{}", self.program.patterns.len());
            *operand = tree::name(&variable);
            self.program.patterns.push((variable, LiteralPattern::new(pattern)));
            if self.program.pattern_bytes() > self.limits.pattern_bytes {
                let limit = self.limits.pattern_bytes >> 20;
                return Err(format!("the patterns of an expression may compile to at most {limit} MiB"));
            }
        }
        Ok(())
    }
}

/// The root is now the variable `variables.member`, which the first step had led to. Where that step does more
/// than lead there, as in `has(variables.member)`, it stays, and starts from a map of that one variable.
fn leave_member(access: &mut Access, member: String) {
    let is_tested = access.is_test && access.steps.len() == 1;
    if !is_tested && matches!(access.steps.first(), Some(Step::Field { is_optional: false, .. })) {
        access.steps.remove(0);
        return;
    }
    wrap(&mut access.root, internal::COPY);
    let pair = tree::list(vec![tree::text(member), mem::take(&mut access.root)]);
    access.root = tree::call(internal::MAP, vec![tree::list(vec![pair])]);
}

/// Whether the crate can be left to do a call: a macro's own `+`, or `==` with a literal, which is paid for.
fn is_free(call: &CallExpr) -> bool {
    match call.func_name.as_str() {
        operators::ADD => call.args.first().and_then(tree::as_name) == Some(ACCUMULATOR),
        operators::EQUALS | operators::NOT_EQUALS => call.args.iter().any(tree::is_literal),
        _ => false,
    }
}

/// Makes a call go to our own function, with a method's target as the first argument.
fn redirect(call: &mut CallExpr, function: &Function) {
    call.func_name = function.own_name();
    if let Some(target) = call.target.take() {
        call.args.insert(0, *target);
    }
}

fn wrap(operand: &mut IdedExpr, price: &str) {
    match &mut operand.expr {
        Expr::Literal(_) => {}
        // Reading a value costs at least what copying it does.
        Expr::Call(call) if call.func_name == internal::COPY => price.clone_into(&mut call.func_name),
        _ => *operand = tree::call(price, vec![mem::take(operand)]),
    }
}

fn no_messages() -> String {
    "protocol buffer messages cannot be built here; use a map".to_owned()
}

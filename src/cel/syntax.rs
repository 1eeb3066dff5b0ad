//! Parsing, within limits that keep the parser and the interpreter on a thread's stack.

use cel::{Env, IdedExpr, ParseError};

/// How large an expression may be.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: usize,
    /// Brackets, calls and operators all nest.
    pub nesting: u16,
    /// The memory of its literal patterns.
    pub pattern_bytes: usize,
}

impl Limits {
    /// How deep the tree may be once macros are expanded. Evaluation recurses twice that deep with prices.
    pub fn depth(self) -> usize {
        3 * usize::from(self.nesting)
    }

    pub fn too_deep(self) -> String {
        format!("an expression may nest at most {} deep", self.nesting)
    }
}

pub fn parse(source: &str, macros: &Env, limits: Limits) -> Result<IdedExpr, String> {
    if source.len() > limits.bytes {
        return Err(format!("an expression may have at most {} bytes", limits.bytes));
    }
    let parsed = macros.parser().max_recursion_depth(limits.nesting).parse(source);
    parsed.map_err(|failure| describe(&failure.errors, limits))
}

fn describe(errors: &[ParseError], limits: Limits) -> String {
    if errors.iter().any(is_about_depth) {
        return limits.too_deep();
    }
    // The parser's complaints of its own unfinished nodes only follow from another error.
    let cause = errors.iter().find(|error| !error.msg.contains("Context`")).or(errors.first());
    let Some(error) = cause else { return "not valid CEL".to_owned() };
    // What follows is a list of the grammar's token names.
    let message = error.msg.split(" expecting {").next().unwrap_or_default();
    let message = message.trim_start_matches("Syntax error: ");
    format!("not valid CEL at {}:{}: {message}", error.pos.0, error.pos.1)
}

fn is_about_depth(error: &ParseError) -> bool {
    let cause = error.source.as_ref().map(ToString::to_string).unwrap_or_default();
    [&error.msg, &cause].iter().any(|text| text.contains("Recursion limit"))
}

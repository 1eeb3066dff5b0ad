//! The crate's own conversions, for the cases that it gets right.

use std::sync::LazyLock;

use cel::common::value::CowVal;
use cel::{Env, ExecutionError};

static STANDARD: LazyLock<Env> = LazyLock::new(Env::stdlib);

/// Calls a function such as `int` on one operand.
pub fn convert<'b, 'v>(function: &str, operand: CowVal<'b, 'v>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let arguments = vec![operand];
    match STANDARD.find_overload(function, &arguments) {
        Some(overload) => overload(arguments),
        None => {
            let types = arguments.iter().map(|operand| operand.get_type().name().to_owned());
            Err(ExecutionError::no_such_overload(function, types.collect()))
        }
    }
}

//! How a function is declared, and what its body is written with.

use cel::ExecutionError;
use cel::common::functions::Function as Implementation;
use cel::common::types::{CelBool, CelInt, CelList, CelOptional, CelString, Kind};
use cel::common::value::{CowVal, Val};

use crate::cel::value::{self, Boxed};

pub type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
pub type Returned<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

pub struct Function {
    pub name: &'static str,
    pub style: Style,
    pub price: Price,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Global,
    Method,
}

/// What a call costs beyond its one step.
#[derive(Clone, Copy)]
pub enum Price {
    /// Nothing: the size of its operands does not matter.
    Fixed,
    /// A copy of its operands. It does not look inside the lists and maps of an object.
    Copy,
    /// The whole size of its operands.
    Read,
    /// What its body spends before it does the work.
    PaidInside,
    /// Both, as it may do more work than the size of its operands accounts for.
    ReadAndPaidInside,
}

#[derive(Clone, Copy)]
pub enum Body {
    /// The crate's function of that name.
    Crate,
    /// The crate's method, on a timestamp that is first moved to UTC.
    CrateInUtc,
    /// Ours. A method's target is its first argument.
    Own(Implementation),
    /// Ours, whose second argument is a pattern. A literal one is compiled with the expression.
    WithPattern(Implementation),
}

impl Function {
    /// The name that our body has in the crate. No expression can spell it.
    pub fn own_name(&self) -> String {
        match self.style {
            Style::Global if self.name.starts_with('@') && self.name != "@in" => self.name.to_owned(),
            Style::Global => format!("@@{}", self.name),
            Style::Method => format!("@_{}", self.name),
        }
    }
}

pub const fn global(name: &'static str, price: Price, body: Body) -> Function {
    Function { name, style: Style::Global, price, body }
}

pub const fn method(name: &'static str, price: Price, body: Body) -> Function {
    Function { name, style: Style::Method, price, body }
}

/// An error whose text may be shown, as it quotes no value.
pub fn failure(text: impl ToString) -> ExecutionError {
    ExecutionError::InternalError(text.to_string())
}

pub fn wrong_type(value: &dyn Val, wanted: &str) -> ExecutionError {
    ExecutionError::UnexpectedType { got: value.get_type().name().to_owned(), want: wanted.to_owned() }
}

pub fn unpack<'b, 'v, const N: usize>(
    arguments: Arguments<'b, 'v>,
) -> Result<[CowVal<'b, 'v>; N], ExecutionError> {
    arguments.try_into().map_err(|given: Vec<_>| ExecutionError::invalid_argument_count(N, given.len()))
}

/// The arguments that a function always has, and one more if it is given.
pub fn unpack_with_option<'b, 'v, const N: usize>(
    mut arguments: Arguments<'b, 'v>,
) -> Result<([CowVal<'b, 'v>; N], Option<CowVal<'b, 'v>>), ExecutionError> {
    let option = if arguments.len() > N { arguments.pop() } else { None };
    Ok((unpack(arguments)?, option))
}

pub fn expect_string<'b>(value: &'b (dyn Val + '_)) -> Result<&'b str, ExecutionError> {
    value::text(value).ok_or_else(|| wrong_type(value, "string"))
}

pub fn expect_int(value: &dyn Val) -> Result<i64, ExecutionError> {
    value::integer(value).ok_or_else(|| wrong_type(value, "int"))
}

pub fn expect_list<'b, 'v>(value: &'b (dyn Val + 'v)) -> Result<&'b (dyn Val + 'v), ExecutionError> {
    if value::kind(value) == Kind::List { Ok(value) } else { Err(wrong_type(value, "list")) }
}

/// The most results that a function may give. A negative count, or none, sets no limit.
pub fn expect_count(count: Option<CowVal<'_, '_>>) -> Result<usize, ExecutionError> {
    let Some(count) = count else { return Ok(usize::MAX) };
    Ok(usize::try_from(expect_int(&*count)?).unwrap_or(usize::MAX))
}

pub fn boolean<'b, 'v>(truth: bool) -> Returned<'b, 'v> {
    Ok(CowVal::Borrowed(if truth { &CelBool::TRUE } else { &CelBool::FALSE }))
}

pub fn int<'b, 'v>(integer: i64) -> Returned<'b, 'v> {
    Ok(CowVal::owned(CelInt::from(integer)))
}

/// A position, or -1.
pub fn index<'b, 'v>(position: Option<usize>) -> Returned<'b, 'v> {
    int(position.map_or(-1, |position| position as i64))
}

pub fn string<'b, 'v>(text: impl Into<String>) -> Returned<'b, 'v> {
    Ok(CowVal::Owned(boxed_string(text)))
}

pub fn boxed_string(text: impl Into<String>) -> Boxed<'static> {
    let text: String = text.into();
    Box::new(CelString::from(text))
}

pub fn boxed_list(items: Vec<Boxed<'_>>) -> Boxed<'_> {
    Box::new(CelList::from(items))
}

pub fn list<'b, 'v>(items: Vec<Boxed<'v>>) -> Returned<'b, 'v> {
    Ok(CowVal::Owned(boxed_list(items)))
}

pub fn optional<'b, 'v>(inner: Option<Boxed<'v>>) -> Returned<'b, 'v> {
    Ok(CowVal::owned(CelOptional::from(inner)))
}

//! The functions that an expression can call, and those that its rewritten form calls to pay for its work.

use std::any::Any;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use cel::common::ast::{CallExpr, Expr, IdedExpr};
use cel::common::functions::Function;
use cel::common::types::{self, CelBool, CelBytes, CelInt, CelList, Kind, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use cel::{Context, DeclarationError, Env, ExecutionError, extensions};

use super::budget::{self, STEPS_PER_ITEM, Spent};
use super::{quantity, view};
use crate::field::re2::Pattern;

// No expression can spell these names, as they start with `@`.
pub const COPY: &str = "@copy";
pub const READ: &str = "@read";
pub const LOOP: &str = "@loop";
pub const COUNT: &str = "@count";
pub const COSTLY: &str = "@method";
pub const EQUAL: &str = "@equal";
pub const CONTAINED: &str = "@within";
pub const DISTINCT: &str = "@distinct";
pub const MATCHES: &str = "@matches";

/// The methods that may do more work than the size of their operands accounts for.
pub const COSTLY_METHODS: [&str; 5] = ["replace", "split", "join", "indexOf", "lastIndexOf"];

/// A search costs a step for this many bytes times states. Only a contrived pattern keeps all its states alive.
const STATE_BYTES_PER_STEP: usize = 64;

/// The worst that compiling a pattern of the greatest size costs, for one that is not known at load.
const STEPS_PER_COMPILATION: usize = 20_000;

pub type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
pub type Returned<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

pub static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib();
    let declared = declare(&mut environment);
    debug_assert_eq!(declared, Ok(()));
    Arc::new(environment)
});

fn declare(environment: &mut Env) -> Result<(), DeclarationError> {
    extensions::strings(environment)?;
    extensions::lists(environment)?;
    extensions::math(environment)?;
    extensions::encoders(environment)?;
    quantity::declare(environment)?;
    let internal: [(&str, &[usize], Function); 9] = [
        (COPY, &[1], copy),
        (READ, &[1], read),
        (LOOP, &[2], enter_loop),
        (COUNT, &[1], count),
        (COSTLY, &[2, 3, 4, 5], call_costly),
        (EQUAL, &[2], equal),
        (CONTAINED, &[2], contained),
        (DISTINCT, &[1], distinct),
        (MATCHES, &[2], matches),
    ];
    for (name, arities, function) in internal {
        for &arity in arities {
            let parameters = (0..arity).map(|_| types::DYN_TYPE).collect();
            environment.add_overload(name, &format!("{name}/{arity}"), parameters, function)?;
        }
    }
    Ok(())
}

/// An error whose text may be shown, as it quotes no value.
pub fn failure(text: impl ToString) -> ExecutionError {
    ExecutionError::InternalError(text.to_string())
}

pub fn unpack<'b, 'v, const N: usize>(
    arguments: Arguments<'b, 'v>,
) -> Result<[CowVal<'b, 'v>; N], ExecutionError> {
    arguments.try_into().map_err(|given: Vec<_>| ExecutionError::invalid_argument_count(N, given.len()))
}

pub fn boolean<'b, 'v>(truth: bool) -> Returned<'b, 'v> {
    Ok(CowVal::Borrowed(if truth { &CelBool::TRUE } else { &CelBool::FALSE }))
}

pub fn integer(value: &dyn Val) -> Option<i64> {
    value.downcast_ref::<CelInt>().map(|integer| *integer.inner())
}

fn wrong_type(value: &dyn Val, wanted: &str) -> ExecutionError {
    ExecutionError::UnexpectedType { got: value.get_type().name().to_owned(), want: wanted.to_owned() }
}

/// Pays for the size of a value.
fn weigh(value: &dyn Val, enters_views: bool) -> Result<(), Spent> {
    match value.get_type().kind() {
        Kind::String => budget::spend_on_bytes(view::text(value).map_or(0, str::len)),
        Kind::Bytes => {
            budget::spend_on_bytes(value.downcast_ref::<CelBytes<'_>>().map_or(0, |it| it.inner().len()))
        }
        kind @ (Kind::List | Kind::Map) if enters_views || !view::is_view(value) => {
            let entries = value.as_indexer().filter(|_| kind == Kind::Map);
            view::items(value).try_for_each(|item| {
                budget::spend(2)?;
                weigh(item, enters_views)?;
                entries
                    .and_then(|map| map.get(item).ok())
                    .map_or(Ok(()), |entry| weigh(&*entry, enters_views))
            })
        }
        Kind::Opaque => view::present(value).map_or(Ok(()), |inner| weigh(inner, enters_views)),
        _ => Ok(()),
    }
}

/// Passes on a value that may be copied.
fn copy<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [value] = unpack(arguments)?;
    weigh(&*value, false)?;
    Ok(value)
}

/// Passes on a value that may be read in full.
fn read<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [value] = unpack(arguments)?;
    weigh(&*value, true)?;
    Ok(value)
}

/// Passes on the range of a loop, once every round is paid for.
fn enter_loop<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [range, steps_per_round] = unpack(arguments)?;
    budget::spend(view::size(&*range).saturating_mul(integer(&*steps_per_round).unwrap_or(1) as usize))?;
    Ok(range)
}

/// Passes on the length of a list that is about to be made.
fn count<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [length] = unpack(arguments)?;
    let items = integer(&*length).and_then(|length| usize::try_from(length).ok()).unwrap_or(0);
    budget::spend(items.saturating_mul(STEPS_PER_ITEM))?;
    Ok(length)
}

/// Calls the method that the first argument names on the rest, once its result is paid for.
fn call_costly<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let text = |position: usize| arguments.get(position).and_then(|it| view::text(&**it)).unwrap_or_default();
    let (method, target, first) = (text(0), text(1), text(2));
    let places = || target.matches(first).count();
    match method {
        "replace" => budget::spend_on_bytes(places().saturating_mul(budget::BYTES_PER_STEP + text(3).len())),
        "split" => budget::spend(places().saturating_mul(STEPS_PER_ITEM)),
        "join" => {
            let items = arguments.get(1).map_or(0, |list| view::size(&**list));
            budget::spend_on_bytes(items.saturating_mul(first.len()))
        }
        _ => budget::spend_on_bytes(target.len().saturating_mul(1 + first.len() / budget::BYTES_PER_STEP)),
    }?;

    // The crate offers its methods to expressions alone.
    let func_name = method.to_owned();
    let mut context = Context::with_env(ENVIRONMENT.clone());
    let mut operands = arguments.into_iter().enumerate().skip(1).map(|(position, operand)| {
        context.add_variable_as_val(position.to_string(), operand.into_owned());
        node(Expr::Ident(position.to_string()))
    });
    let call = CallExpr { func_name, target: operands.next().map(Box::new), args: operands.collect() };
    Ok(CowVal::Owned(Box::<dyn Val>::try_from(context.resolve(&node(Expr::Call(call)))?)?))
}

pub fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

fn equal<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [a, b] = unpack(arguments)?;
    boolean(view::equal(&*a, &*b))
}

/// `in`.
fn contained<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [wanted, container] = unpack(arguments)?;
    if container.get_type().kind() == Kind::List {
        budget::spend(view::size(&*container) / STEPS_PER_ITEM)?;
        return boolean(view::items(&*container).any(|item| view::equal(item, &*wanted)));
    }
    weigh(&*wanted, false)?;
    boolean(
        container.as_container().ok_or_else(|| wrong_type(&*container, "list or map"))?.contains(&*wanted)?,
    )
}

/// The crate's own compares every pair, even of strings.
fn distinct<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [list] = unpack(arguments)?;
    if list.get_type().kind() != Kind::List {
        return Err(wrong_type(&*list, "list"));
    }
    let (mut texts, mut kept) = (HashSet::new(), Vec::<view::Boxed<'v>>::new());
    for item in view::items(&*list) {
        budget::spend(STEPS_PER_ITEM)?;
        let is_new = match view::text(item) {
            Some(text) => texts.insert(text),
            None => !kept.iter().any(|earlier| view::equal(earlier.as_ref(), item)),
        };
        kept.extend(is_new.then(|| item.clone_as_boxed()));
    }
    Ok(CowVal::owned(CelList::from(kept)))
}

fn matches<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [text, pattern] = unpack(arguments)?;
    let text = view::text(&*text).ok_or_else(|| wrong_type(&*text, "string"))?;
    let pattern = match pattern.downcast_ref::<Compiled>() {
        Some(compiled) => compiled.0.clone(),
        None => {
            let source = view::text(&*pattern).ok_or_else(|| wrong_type(&*pattern, "string"))?;
            budget::spend(STEPS_PER_COMPILATION)?;
            Arc::new(Pattern::new(source).map_err(failure)?)
        }
    };
    let states = pattern.weight().max(STATE_BYTES_PER_STEP / budget::BYTES_PER_STEP);
    budget::spend(text.len().saturating_mul(states) / STATE_BYTES_PER_STEP)?;
    boolean(pattern.is_match(text))
}

/// A literal pattern, compiled when its policy was loaded.
#[derive(Clone, Debug)]
pub struct Compiled(pub Arc<Pattern>);

impl StaticVal for Compiled {}

impl Val for Compiled {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        static TYPE: Type = Type::new_unspecified_type("pattern");
        &TYPE
    }

    fn clone_as_boxed<'v>(&self) -> view::Boxed<'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

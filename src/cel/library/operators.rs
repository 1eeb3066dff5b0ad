//! The operators.

use cel::common::ast::operators as operator;
use cel::common::types::{CelString, Kind};
use cel::common::value::{CowVal, Val};

use super::function::Body::{Crate, Own};
use super::function::Price::{Fixed, PaidInside, Read, ReadAndPaidInside};
use super::function::{
    Arguments, Function, Returned, boolean, expect_list, global, list, unpack, wrong_type,
};
use crate::cel::schema::ListType;
use crate::cel::value::{self, Boxed, Shape};
use crate::cel::{meter, view};

pub const FUNCTIONS: &[Function] = &[
    global(operator::LOGICAL_AND, Fixed, Crate),
    global(operator::LOGICAL_OR, Fixed, Crate),
    global(operator::LOGICAL_NOT, Fixed, Crate),
    global(operator::CONDITIONAL, Fixed, Crate),
    global(operator::NOT_STRICTLY_FALSE, Fixed, Crate),
    global(operator::EQUALS, PaidInside, Own(|arguments| equality_is(arguments, true))),
    global(operator::NOT_EQUALS, PaidInside, Own(|arguments| equality_is(arguments, false))),
    global(operator::IN, PaidInside, Own(is_in)),
    global(operator::ADD, ReadAndPaidInside, Own(add)),
    // The crate copies the operands into its error, if they are no numbers.
    global(operator::SUBSTRACT, Read, Crate),
    global(operator::MULTIPLY, Read, Crate),
    global(operator::DIVIDE, Read, Crate),
    global(operator::MODULO, Read, Crate),
    global(operator::NEGATE, Read, Crate),
    global(operator::LESS, Read, Crate),
    global(operator::LESS_EQUALS, Read, Crate),
    global(operator::GREATER, Read, Crate),
    global(operator::GREATER_EQUALS, Read, Crate),
];

fn equality_is<'b, 'v>(arguments: Arguments<'b, 'v>, wanted: bool) -> Returned<'b, 'v> {
    let [a, b] = unpack(arguments)?;
    boolean(value::equal(&*a, &*b) == wanted)
}

fn is_in<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [wanted, container] = unpack(arguments)?;
    match value::kind(&*container) {
        Kind::List => boolean(value::contains(&*container, &*wanted)),
        Kind::Map => {
            value::pay_to_copy(&*wanted)?;
            boolean(value::entry(&*container, &*wanted).is_some())
        }
        _ => Err(wrong_type(&*container, "list or map")),
    }
}

fn add<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [left, right] = unpack(arguments)?;
    if value::kind(&*left) != Kind::List {
        let adder = left.as_adder().ok_or_else(|| wrong_type(&*left, "a value that can be added to"))?;
        return Ok(CowVal::Owned(adder.add(&*right)?.into_owned()));
    }
    let added = value::items(expect_list(&*right)?);
    let mut items: Vec<Boxed<'v>> = value::items(&*left).map(|item| item.clone_as_boxed()).collect();
    let Some(Shape::List(list_type @ (ListType::Set | ListType::Map(_)))) = value::shape(&*left) else {
        items.extend(added.map(|item| item.clone_as_boxed()));
        return list(items);
    };
    // A union, or a merge by key in which the right side wins.
    for item in added {
        meter::spend(items.len())?;
        match items.iter_mut().find(|earlier| is_same_item(list_type, earlier.as_ref(), item)) {
            Some(earlier) => *earlier = item.clone_as_boxed(),
            None => items.push(item.clone_as_boxed()),
        }
    }
    Ok(CowVal::Owned(view::of_items(items, list_type.clone())))
}

fn is_same_item(list_type: &ListType, a: &dyn Val, b: &dyn Val) -> bool {
    let ListType::Map(keys) = list_type else { return value::equal(a, b) };
    keys.iter().map(|key| CelString::from(key.as_str())).all(|key| {
        match (value::entry(a, &key), value::entry(b, &key)) {
            (Some(a), Some(b)) => value::equal(a, b),
            (a, b) => a.is_none() && b.is_none(),
        }
    })
}

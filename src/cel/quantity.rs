//! Kubernetes' `quantity()` library.

use std::any::Any;
use std::cmp::Ordering;

use cel::common::functions::Function;
use cel::common::types::{CelDouble, CelInt, DYN_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use cel::{DeclarationError, Env, ExecutionError};

use super::library::{Arguments, Returned, boolean, failure, integer, unpack};
use super::view;
use crate::field::Quantity;

const TYPE: Type = Type::new_unspecified_type("Quantity");

/// Keeps a quantity so small that copying and comparing it need no price.
const MAX_BYTES: usize = 256;

/// The finest unit that Kubernetes keeps, as a power of ten.
const NANO: i64 = -9;

#[derive(Clone, Debug)]
struct Amount(Quantity);

impl StaticVal for Amount {}

impl Val for Amount {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        static SHARED: Type = TYPE;
        &SHARED
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| self.0 == other.0)
    }

    fn clone_as_boxed<'v>(&self) -> view::Boxed<'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

pub fn declare(environment: &mut Env) -> Result<(), DeclarationError> {
    environment.add_overload("quantity", "quantity", vec![DYN_TYPE], |arguments| {
        let [value] = unpack(arguments)?;
        Ok(CowVal::owned(Amount(parse(&*value).ok_or_else(|| failure("quantity() was given no quantity"))?)))
    })?;
    environment.add_overload("isQuantity", "isQuantity", vec![DYN_TYPE], |arguments| {
        let [value] = unpack(arguments)?;
        boolean(parse(&*value).is_some())
    })?;

    let unary: [(&str, Function); 4] = [
        ("sign", |arguments| order_as_integer(only(arguments)?.cmp(&Quantity::default()))),
        ("isInteger", |arguments| boolean(whole(&only(arguments)?).is_some())),
        ("asInteger", |arguments| {
            let whole =
                whole(&only(arguments)?).ok_or_else(|| failure("the quantity is no 64-bit integer"))?;
            Ok(CowVal::owned(CelInt::from(whole)))
        }),
        ("asApproximateFloat", |arguments| {
            Ok(CowVal::owned(CelDouble::from(only(arguments)?.approximate())))
        }),
    ];
    for (name, function) in unary {
        environment.add_member_overload(name, name, TYPE, vec![], function)?;
    }

    let binary: [(&str, Function); 5] = [
        ("compareTo", |arguments| order_as_integer(order(arguments)?)),
        ("isLessThan", |arguments| boolean(order(arguments)?.is_lt())),
        ("isGreaterThan", |arguments| boolean(order(arguments)?.is_gt())),
        ("add", |arguments| combine(arguments, i128::checked_add)),
        ("sub", |arguments| combine(arguments, i128::checked_sub)),
    ];
    for (name, function) in binary {
        environment.add_member_overload(name, name, TYPE, vec![DYN_TYPE], function)?;
    }
    Ok(())
}

/// A manifest may write a quantity as a number, which the API server would have made a string.
fn parse(value: &dyn Val) -> Option<Quantity> {
    if let Some(float) = value.downcast_ref::<CelDouble>() {
        return Quantity::parse(&format!("{:e}", float.inner()));
    }
    let from_text = || view::text(value).filter(|text| text.len() <= MAX_BYTES).and_then(Quantity::parse);
    integer(value).map(Quantity::from).or_else(from_text)
}

fn operand(value: &dyn Val) -> Result<Quantity, ExecutionError> {
    let amount = value.downcast_ref::<Amount>().map(|amount| amount.0.clone());
    let amount = amount.or_else(|| integer(value).map(Quantity::from));
    amount.ok_or_else(|| failure("a quantity goes only with another quantity or an integer"))
}

fn only(arguments: Arguments<'_, '_>) -> Result<Quantity, ExecutionError> {
    let [value] = unpack(arguments)?;
    operand(&*value)
}

fn both(arguments: Arguments<'_, '_>) -> Result<(Quantity, Quantity), ExecutionError> {
    let [a, b] = unpack(arguments)?;
    Ok((operand(&*a)?, operand(&*b)?))
}

fn whole(amount: &Quantity) -> Option<i64> {
    amount.in_units(0)?.try_into().ok()
}

fn order(arguments: Arguments<'_, '_>) -> Result<Ordering, ExecutionError> {
    both(arguments).map(|(a, b)| a.cmp(&b))
}

fn order_as_integer<'b, 'v>(order: Ordering) -> Returned<'b, 'v> {
    Ok(CowVal::owned(CelInt::from(order as i64)))
}

fn combine<'b, 'v>(
    arguments: Arguments<'b, 'v>,
    operation: fn(i128, i128) -> Option<i128>,
) -> Returned<'b, 'v> {
    let (a, b) = both(arguments)?;
    let nanos = a.in_units(NANO).zip(b.in_units(NANO)).and_then(|(a, b)| operation(a, b));
    let nanos = nanos.ok_or_else(|| failure("the quantities are too large to add or subtract"))?;
    Ok(CowVal::owned(Amount(Quantity::scaled(nanos, NANO))))
}

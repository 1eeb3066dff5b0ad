//! The values of Kubernetes' own types, such as a URL, which only functions can look into.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::types::Type;
use cel::common::value::{CowVal, StaticVal, Val};

use super::function::{Arguments, Returned, unpack, wrong_type};
use crate::cel::meter;
use crate::cel::value::Boxed;

pub trait Opaque: PartialEq + Send + Sync + Sized + 'static {
    const TYPE: &'static Type;

    /// The text that it holds, which is paid for at each use.
    fn bytes(&self) -> usize {
        0
    }

    fn boxed(self) -> Boxed<'static> {
        Box::new(Shared(Arc::new(self)))
    }

    fn returned<'b, 'v>(self) -> Returned<'b, 'v> {
        Ok(CowVal::Owned(self.boxed()))
    }

    fn is(value: &dyn Val) -> bool {
        value.downcast_ref::<Shared<Self>>().is_some()
    }

    fn expect(value: &dyn Val) -> Result<Arc<Self>, ExecutionError> {
        let shared =
            value.downcast_ref::<Shared<Self>>().ok_or_else(|| wrong_type(value, Self::TYPE.name()))?;
        meter::spend_on_bytes(shared.0.bytes())?;
        Ok(shared.0.clone())
    }

    /// The target of a method that has no arguments.
    fn target(arguments: Arguments<'_, '_>) -> Result<Arc<Self>, ExecutionError> {
        let [target] = unpack(arguments)?;
        Self::expect(&*target)
    }
}

struct Shared<T>(Arc<T>);

/// Leaves the contents out, as they may be a secret.
impl<T: Opaque> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::TYPE.name())
    }
}

impl<T: Opaque> StaticVal for Shared<T> {}

impl<T: Opaque> Val for Shared<T> {
    fn get_type(&self) -> &Type {
        T::TYPE
    }

    fn cel_type() -> &'static Type {
        T::TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        T::expect(other).is_ok_and(|other| self.0 == other)
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v> {
        Box::new(Self(self.0.clone()))
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

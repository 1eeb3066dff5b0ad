//! From a request to a verdict: dispatch, facts, ratcheting and actions. Nothing here does I/O.

mod action;
mod advice;
mod exception;
mod excuse;
mod facts;
mod finding;
mod index;
mod index_table;
mod inventory;
#[cfg(test)]
mod isolation_tests;
mod judge;
mod kind;
mod query;
mod ratchet;
pub mod reader;
mod report;
mod request;
mod routes;
mod rule;
mod scale;
mod sensitive;
mod settings;
mod tally;
#[cfg(test)]
mod tests;
mod unexcused;
mod validator;
mod verdict;
mod wanted;
mod work;

pub use action::{ActionOverride, Actions};
pub use exception::{Exception, Exceptions, ObjectPattern};
pub use facts::Facts;
pub use finding::{Finding, Standing};
pub use index::{Index, OneName};
pub use index_table::IndexTable;
pub use inventory::Inventory;
pub use judge::{Engine, MAX_DEPTH, Step};
pub use kind::Kind;
pub use query::{Answer, Confirm, Fact, Hit, IndexQuery, NamedQuery, NoSource, Query, Scope, Store, Unknown};
pub use ratchet::only_changes_custody;
pub use report::Report;
pub use request::{Operation, Request, Subresource, User};
pub(crate) use rule::rules;
pub use rule::{Action, Class, Rule, RuleRef, builtin};
pub use scale::ScaleRoute;
pub use sensitive::{is_secret_value, quotes_secret};
pub use settings::{OnLookupError, Settings};
pub use validator::{Ratchet, Validator};
pub use verdict::Verdict;
pub use work::WorkLimit;

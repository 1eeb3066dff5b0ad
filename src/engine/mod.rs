//! From a request to a verdict: dispatch, facts, ratcheting and actions. Nothing here does I/O.

mod action;
mod facts;
mod finding;
mod index;
mod inventory;
mod judge;
mod kind;
mod ratchet;
pub mod reader;
mod report;
mod request;
mod rule;
mod scale;
#[cfg(test)]
mod tests;
mod validator;
mod verdict;

pub use action::{ActionOverride, Actions};
pub use facts::{
    Answer, Confirm, Fact, Facts, Hit, IndexQuery, NamedQuery, NoSource, Query, Scope, Store, Unknown,
};
pub use finding::{Finding, Standing};
pub use index::{Index, IndexTable};
pub use inventory::Inventory;
pub use judge::{Engine, MAX_DEPTH, OnLookupError, Settings, Step};
pub use kind::Kind;
pub use report::Report;
pub use request::{Operation, Request, Subresource, User};
pub(crate) use rule::rules;
pub use rule::{Action, Class, Rule, RuleRef, builtin};
pub use scale::ScaleRoute;
pub use validator::{Ratchet, Validator};
pub use verdict::Verdict;

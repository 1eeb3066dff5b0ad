//! ValidatingAdmissionPolicy, run as the API server runs it.
//!
//! A write is matched against each policy and its bindings (`matching`), its params are found (`params`), and the
//! expressions run (`evaluation`) on what the server would have made of it (`review`). Whatever only a cluster can
//! tell is carried along as a doubt, which turns a refusal into "not checked".

mod binding;
mod complaint;
mod evaluation;
mod expression;
mod faults;
mod matching;
mod namespaces;
mod params;
mod policy;
mod review;
mod stage;
mod stand_ins;
mod target;
mod unseen;

pub use stage::AdmissionPolicies;

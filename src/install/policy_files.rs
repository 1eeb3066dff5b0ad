//! Policies from files.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::Validator;
use crate::policy::{Policy, Schemas};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub file: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub message: String,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}

#[derive(Default)]
pub struct Loaded {
    pub policies: Vec<Policy>,
    pub errors: Vec<Note>,
    pub warnings: Vec<Note>,
}

impl Loaded {
    pub fn validators(&self) -> Vec<Arc<dyn Validator>> {
        self.policies.iter().cloned().map(Policy::into_validator).collect()
    }
}

pub fn load(_: &[PathBuf], _: &Schemas) -> Loaded {
    Loaded::default()
}

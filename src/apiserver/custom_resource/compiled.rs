//! The patterns and rules of definitions, each compiled once however often it is written.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use super::definition::Definition;
use crate::cel::{Environment, Program};
use crate::field::re2::Pattern;
use crate::json::Value;

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| Environment::kubernetes(&["self", "oldSelf"]));

/// Gives what a string of a definition compiles to. One that does not compile is the definition's error.
pub type Compile<'a, T> = dyn Fn(Value<'_>) -> Option<Arc<T>> + 'a;

type Outcome<T> = Result<Arc<T>, String>;

/// By source. The lock is not held while one compiles.
type Cache<T> = Mutex<HashMap<String, Arc<OnceLock<Outcome<T>>>>>;

#[derive(Default)]
pub struct Compiled {
    patterns: Cache<Pattern>,
    programs: Cache<Program>,
}

impl Compiled {
    pub fn pattern(&self, source: Value<'_>, owner: &Definition) -> Option<Arc<Pattern>> {
        compile_once(&self.patterns, source, owner, |source| {
            Pattern::of_go(source).map_err(|error| format!("a pattern cannot be used: {error}"))
        })
    }

    pub fn program(&self, source: Value<'_>, owner: &Definition) -> Option<Arc<Program>> {
        compile_once(&self.programs, source, owner, |source| {
            ENVIRONMENT.compile(source).map_err(|error| format!("a rule cannot be used: {error}"))
        })
    }
}

fn compile_once<T>(
    cache: &Cache<T>,
    source: Value<'_>,
    owner: &Definition,
    compile: fn(&str) -> Result<T, String>,
) -> Option<Arc<T>> {
    let text = source.as_str()?;
    let slot =
        cache.lock().unwrap_or_else(PoisonError::into_inner).entry(text.to_owned()).or_default().clone();
    match slot.get_or_init(|| compile(text).map(Arc::new)) {
        Ok(compiled) => Some(compiled.clone()),
        Err(message) => {
            owner.blame(source, message);
            None
        }
    }
}

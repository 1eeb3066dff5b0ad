//! Whether this replica should be sent reviews.

use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwapOption;

/// The server is ready when all its gates are open.
#[derive(Default)]
pub struct Readiness {
    gates: Mutex<Vec<Gate>>,
}

impl Readiness {
    /// Adds a gate, closed for the given reason.
    pub fn gate(&self, reason: &str) -> Gate {
        let gate = Gate(Arc::new(ArcSwapOption::from_pointee(reason.to_owned())));
        self.gates.lock().unwrap_or_else(PoisonError::into_inner).push(gate.clone());
        gate
    }

    /// Why the server is not ready. It is, if there is no reason.
    pub fn reasons(&self) -> Vec<String> {
        let gates = self.gates.lock().unwrap_or_else(PoisonError::into_inner);
        gates.iter().filter_map(|gate| gate.0.load().as_deref().cloned()).collect()
    }
}

/// One condition of readiness.
#[derive(Clone)]
pub struct Gate(Arc<ArcSwapOption<String>>);

impl Gate {
    /// The condition holds.
    pub fn open(&self) {
        self.0.store(None);
    }

    /// The condition does not hold. `/readyz` prints the reason.
    pub fn close(&self, reason: &str) {
        self.0.store(Some(Arc::new(reason.to_owned())));
    }
}

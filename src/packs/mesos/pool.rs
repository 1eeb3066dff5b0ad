//! What is left of the offers, as the operations of one ACCEPT take from them and give back.

use super::algebra::{AllocatedTo, Entry, Resource, Sum};
use crate::field::text::Quoted;

/// How many of the resources that do not fit a message names.
const MAX_SHOWN: usize = 8;

/// One step of an operation: it takes some resources, and gives others for them.
pub struct Conversion {
    pub takes: Sum,
    pub gives: Sum,
}

impl Conversion {
    pub fn of(takes: &Resource, gives: &Resource) -> Self {
        Self { takes: Sum::from_iter([takes]), gives: Sum::from_iter([gives]) }
    }
}

/// What did not fit, with the amounts.
pub type Shortfall = String;

pub struct Pool {
    left: Sum,
    /// The copies of shared volumes that launches have taken since the last CREATE or DESTROY.
    /// A LAUNCH task may use them again.
    lent: Sum,
}

impl Pool {
    pub fn new(offered: Sum) -> Self {
        Self { left: offered, lent: Sum::default() }
    }

    pub fn left(&self) -> &Sum {
        &self.left
    }

    /// Takes what a LAUNCH task needs, or nothing.
    pub fn take_for_task(&mut self, needs: &Sum) -> Result<(), Shortfall> {
        self.check(needs, |entry| {
            let copies = || self.left.copies(entry) + self.lent.copies(entry);
            if entry.identity.is_shared { copies() >= entry.copies } else { self.left.contains(entry) }
        })?;
        self.hand_out(needs);
        Ok(())
    }

    /// Takes what a task group needs, or nothing. Each use of a shared volume takes a copy.
    pub fn take_for_group(&mut self, needs: &Sum) -> Result<(), Shortfall> {
        self.check(needs, |entry| self.left.contains(entry))?;
        self.hand_out(needs);
        Ok(())
    }

    /// Applies all the steps in turn, or none.
    pub fn convert(&mut self, steps: &[Conversion]) -> Result<(), Shortfall> {
        for (done, step) in steps.iter().enumerate() {
            if let Err(shortfall) = self.check(&step.takes, |entry| self.left.contains(entry)) {
                steps[..done].iter().rev().for_each(|step| self.exchange(&step.gives, &step.takes));
                return Err(shortfall);
            }
            self.exchange(&step.takes, &step.gives);
        }
        Ok(())
    }

    /// After a CREATE or DESTROY, tasks see only the shared volumes that are left.
    pub fn forget_lent(&mut self) {
        self.lent = Sum::default();
    }

    fn exchange(&mut self, takes: &Sum, gives: &Sum) {
        takes.entries().for_each(|entry| self.left.subtract(entry));
        self.left.extend(gives.entries());
    }

    fn hand_out(&mut self, needs: &Sum) {
        for entry in needs.entries() {
            if entry.identity.is_shared {
                self.lent.add(Entry { copies: entry.copies.min(self.left.copies(entry)), ..entry });
            }
            self.left.subtract(entry);
        }
    }

    fn check(&self, needs: &Sum, fits: impl Fn(Entry<'_>) -> bool) -> Result<(), Shortfall> {
        let mut lacking = needs.entries().filter(|entry| !fits(*entry));
        let mut parts: Vec<String> =
            lacking.by_ref().take(MAX_SHOWN).map(|entry| self.explain(entry)).collect();
        parts.extend(Some(lacking.count()).filter(|rest| *rest > 0).map(|rest| format!("and {rest} more")));
        if parts.is_empty() { Ok(()) } else { Err(parts.join("; ")) }
    }

    fn explain(&self, entry: Entry<'_>) -> String {
        let Entry { identity, value, copies } = entry;
        if let AllocatedTo::OtherRole(role) = &identity.allocation {
            return format!(
                "needs {value} of {identity} allocated to {}, but the offers are for another role",
                Quoted(role)
            );
        }
        match (self.left.amount_like(entry), self.left.copies(entry)) {
            (None, _) => format!("needs {value} of {identity}, but the offers have none left"),
            (Some(_), held @ 1..) => {
                format!("needs {copies} copies of {identity}, but the offers have {held} left")
            }
            (Some(left), _) if identity.is_indivisible() => {
                format!(
                    "needs {value} of {identity}, but the offers have {left}, which can only be taken whole"
                )
            }
            (Some(left), _) => format!("needs {value} of {identity}, but the offers have {left} left"),
        }
    }
}

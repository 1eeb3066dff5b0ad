//! What an operation does to the offers and to the agent's volumes.

use super::algebra::{Resource, Sum};
use super::items::Item;
use super::pool::Conversion;
use crate::engine::reader::Place;

/// What an operation other than a launch does, if it has no fault.
pub struct Effect<'a> {
    /// Where it is reported if it does not fit.
    pub place: &'a Place<'a>,
    pub steps: Vec<Conversion>,
    /// The volumes that it does away with, and those that it makes.
    pub ends: Vec<Item<'a>>,
    pub begins: Vec<Resource>,
}

impl<'a> Effect<'a> {
    pub fn new(place: &'a Place<'a>, steps: impl IntoIterator<Item = Conversion>) -> Self {
        Self { place, steps: steps.into_iter().collect(), ends: Vec::new(), begins: Vec::new() }
    }

    /// Takes resources, and gives nothing that this call could use.
    pub fn taking<'r>(place: &'a Place<'a>, resources: impl IntoIterator<Item = &'r Resource>) -> Self {
        Self::new(place, [Conversion { takes: resources.into_iter().collect(), gives: Sum::default() }])
    }
}

//! Any number of resources, added up.

use std::collections::BTreeMap;

use super::{Identity, Resource, Value};

/// Resources in a normal form, so that equal sums are equal values. It holds nothing empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    /// One value of each type, sorted. There are two only if one name is used for two types.
    divisible: BTreeMap<Identity, Vec<Value>>,
    /// How many copies there are of each size.
    indivisible: BTreeMap<Identity, BTreeMap<Value, usize>>,
}

/// One entry of a sum.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub identity: &'a Identity,
    pub value: &'a Value,
    /// More than one only of what is indivisible.
    pub copies: usize,
}

impl<'a> From<&'a Resource> for Entry<'a> {
    fn from(resource: &'a Resource) -> Self {
        Self { identity: &resource.identity, value: &resource.value, copies: 1 }
    }
}

impl Sum {
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let divisible = self.divisible.iter().flat_map(|(identity, values)| {
            values.iter().map(move |value| Entry { identity, value, copies: 1 })
        });
        divisible.chain(self.indivisible.iter().flat_map(|(identity, sizes)| {
            sizes.iter().map(move |(value, copies)| Entry { identity, value, copies: *copies })
        }))
    }

    pub fn add<'e>(&mut self, entry: impl Into<Entry<'e>>) {
        let Entry { identity, value, copies } = entry.into();
        if value.is_empty() || copies == 0 {
            return;
        }
        if identity.is_indivisible() {
            *self.indivisible.entry(identity.clone()).or_default().entry(value.clone()).or_default() +=
                copies;
            return;
        }
        let values = self.divisible.entry(identity.clone()).or_default();
        if let Some(held) = values.iter_mut().find(|held| held.is_same_type(value)) {
            held.add(value);
        } else {
            values.push(value.clone());
            values.sort();
        }
    }

    /// Takes away as much of `entry` as there is.
    pub fn subtract<'e>(&mut self, entry: impl Into<Entry<'e>>) {
        let Entry { identity, value, copies } = entry.into();
        if let Some(values) = self.divisible.get_mut(identity) {
            values.iter_mut().for_each(|held| held.subtract(value));
            values.retain(|held| !held.is_empty());
            if values.is_empty() {
                self.divisible.remove(identity);
            }
        } else if let Some(sizes) = self.indivisible.get_mut(identity) {
            match sizes.get_mut(value) {
                Some(held) if *held > copies => *held -= copies,
                _ => {
                    sizes.remove(value);
                }
            }
            if sizes.is_empty() {
                self.indivisible.remove(identity);
            }
        }
    }

    /// Whether it holds `entry`. As in Mesos, only a volume must be held as often as it is asked for.
    pub fn contains<'e>(&self, entry: impl Into<Entry<'e>>) -> bool {
        let entry = entry.into();
        if entry.value.is_empty() {
            true
        } else if entry.identity.is_indivisible() {
            self.copies(entry) >= if entry.identity.is_volume() { entry.copies } else { 1 }
        } else {
            self.amount_like(entry).is_some_and(|held| held.contains(entry.value))
        }
    }

    /// Whether it holds one of the numbers or items of `resource`.
    pub fn overlaps(&self, resource: &Resource) -> bool {
        self.amount_like(resource.into()).is_some_and(|held| held.overlaps(&resource.value))
    }

    /// How often it holds something indivisible.
    pub fn copies<'e>(&self, entry: impl Into<Entry<'e>>) -> usize {
        let Entry { identity, value, .. } = entry.into();
        self.indivisible.get(identity).and_then(|sizes| sizes.get(value)).copied().unwrap_or_default()
    }

    /// How much it holds of the same thing as `entry`. Of several indivisible sizes, the largest.
    pub fn amount_like(&self, entry: Entry<'_>) -> Option<&Value> {
        match self.divisible.get(entry.identity) {
            Some(values) => values.iter().find(|held| held.is_same_type(entry.value)),
            None => self.indivisible.get(entry.identity)?.keys().next_back(),
        }
    }
}

impl<'e, E: Into<Entry<'e>>> Extend<E> for Sum {
    fn extend<I: IntoIterator<Item = E>>(&mut self, entries: I) {
        entries.into_iter().for_each(|entry| self.add(entry));
    }
}

impl<R: std::borrow::Borrow<Resource>> FromIterator<R> for Sum {
    fn from_iter<I: IntoIterator<Item = R>>(resources: I) -> Self {
        let mut sum = Self::default();
        resources.into_iter().for_each(|resource| sum.add(resource.borrow()));
        sum
    }
}

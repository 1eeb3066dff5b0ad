//! The laws of the algebra, and its agreement with a model that spells every number out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Short ranges at both ends of `u64`, where a step too far would overflow.
fn range() -> impl Strategy<Value = RangeInclusive<u64>> {
    (select(&[0, u64::MAX - 23][..]), 0..24_u64, 0..24_u64)
        .prop_map(|(base, a, b)| base + a.min(b)..=base + a.max(b))
}

fn reserved(roles: &[&str]) -> Vec<Reservation> {
    let one = |role: &&str| Reservation {
        kind: ReservationType::Dynamic,
        role: (*role).into(),
        principal: None,
        labels: None,
    };
    roles.iter().map(one).collect()
}

/// Few enough identities that they often meet.
fn divisible() -> impl Strategy<Value = Resource> {
    let value = prop_oneof![
        (0..4000_i128).prop_map(|thousandths| Value::Scalar(Scalar(thousandths))),
        vec(range(), 0..3).prop_map(|ranges| Value::Ranges(ranges.into_iter().collect())),
        btree_set(select(&["a", "b", "c"][..]).prop_map(String::from), 0..3).prop_map(Value::Set),
    ];
    (value, 0..3_usize, any::<bool>()).prop_map(|(value, depth, is_revocable)| {
        let reservations = reserved(&["eng", "eng/ci"][..depth]);
        Resource {
            identity: Identity { name: "x".into(), reservations, is_revocable, ..Identity::default() },
            value,
        }
    })
}

fn disk(source: Option<SourceType>, size: i128) -> Resource {
    let source = source.map(|kind| Box::new(DiskSource { kind, ..DiskSource::default() }));
    let (name, reservations) = ("disk".into(), reserved(&["eng"]));
    let identity = Identity { name, reservations, has_disk: source.is_some(), source, ..Identity::default() };
    Resource { identity, value: Value::Scalar(Scalar(size)) }
}

fn any_disk() -> impl Strategy<Value = Resource> {
    let sources = [None, Some(SourceType::Path), Some(SourceType::Mount), Some(SourceType::Raw)];
    (select(sources.to_vec()), 1..3_i128).prop_map(|(source, size)| disk(source, size))
}

fn volume() -> impl Strategy<Value = Resource> {
    (any_disk(), any::<bool>()).prop_map(|(Resource { identity, value }, is_shared)| Resource {
        identity: Identity { has_disk: true, volume_id: Some("v".into()), is_shared, ..identity },
        value,
    })
}

fn resources() -> impl Strategy<Value = Vec<Resource>> {
    vec(prop_oneof![3 => divisible(), 1 => any_disk(), 1 => volume()], 0..8)
}

impl Sum {
    fn contains_all(&self, other: &Self) -> bool {
        other.entries().all(|entry| self.contains(entry))
    }
}

fn minus(mut sum: Sum, resources: &[Resource]) -> Sum {
    resources.iter().for_each(|resource| sum.subtract(resource));
    sum
}

/// The naive model of divisible resources: how much there is of the scalar, of each number and of each item.
fn spelled_out(resources: &[Resource]) -> BTreeMap<(Identity, String), i128> {
    let mut amounts = BTreeMap::new();
    for Resource { identity, value } in resources {
        let key = |part: String| (identity.clone(), part);
        match value {
            Value::Scalar(scalar) => *amounts.entry(key(String::new())).or_default() += scalar.0,
            Value::Ranges(ranges) => {
                amounts.extend(ranges.runs().flatten().map(|number| (key(number.to_string()), 1)))
            }
            Value::Set(items) => amounts.extend(items.iter().map(|item| (key(item.clone()), 1))),
        }
    }
    amounts.retain(|_, amount| *amount > 0);
    amounts
}

proptest! {
    #[test]
    fn ranges_are_sets_of_numbers(steps in vec((any::<bool>(), range()), 0..12), probe in range()) {
        let (mut ranges, mut numbers) = (Ranges::default(), BTreeSet::new());
        for (adds, range) in steps {
            if adds {
                numbers.extend(range.clone());
                ranges.insert(range);
            } else {
                numbers.retain(|number| !range.contains(number));
                ranges.remove(range);
            }
        }
        prop_assert_eq!(&ranges.runs().flatten().collect::<BTreeSet<_>>(), &numbers);
        prop_assert_eq!(&ranges, &numbers.iter().map(|number| *number..=*number).collect());
        prop_assert_eq!(ranges.contains(&probe), probe.clone().all(|number| numbers.contains(&number)));
        prop_assert_eq!(ranges.overlaps(&probe), probe.clone().any(|number| numbers.contains(&number)));
    }

    #[test]
    fn a_scalar_survives_being_printed(thousandths in 0..1_000_000_000_000_i128) {
        let printed = Scalar(thousandths).to_string();
        prop_assert_eq!(Scalar::round(printed.parse().unwrap()), Scalar(thousandths));
    }

    #[test]
    fn a_sum_depends_on_neither_order_nor_grouping(a in resources(), b in resources()) {
        let mut grouped = Sum::from_iter(&b);
        grouped.extend(Sum::from_iter(&a).entries());
        prop_assert_eq!(grouped, a.iter().chain(b.iter().rev()).collect());
    }

    #[test]
    fn a_sum_contains_its_parts_and_nothing_empty(a in resources(), b in resources()) {
        let sum: Sum = a.iter().chain(&b).collect();
        prop_assert!(sum.contains_all(&a.iter().collect()) && b.iter().all(|part| sum.contains(part)));
        prop_assert!(minus(sum, &a).entries().all(|entry| !entry.value.is_empty() && entry.copies > 0));
    }

    #[test]
    fn a_sum_less_itself_is_nothing(a in resources()) {
        prop_assert_eq!(minus(a.iter().collect(), &a), Sum::default());
    }

    #[test]
    fn what_is_taken_can_be_put_back(a in resources(), b in resources()) {
        let whole: Sum = a.iter().chain(&b).collect();
        let mut rest = minus(whole.clone(), &b);
        prop_assert!(whole.contains_all(&rest));
        rest.extend(&b);
        prop_assert_eq!(rest, whole);
    }

    #[test]
    fn containment_and_difference_agree_with_the_model(a in vec(divisible(), 0..12),
        b in vec(divisible(), 0..3)) {
        let (sum, mut held, wanted) = (Sum::from_iter(&a), spelled_out(&a), spelled_out(&b));
        let fits = wanted.iter().all(|(key, amount)| held.get(key) >= Some(amount));
        prop_assert_eq!(sum.contains_all(&b.iter().collect()), fits);

        held.retain(|key, amount| { *amount -= wanted.get(key).unwrap_or(&0); *amount > 0 });
        let rest = minus(sum, &b);
        let rest = rest.entries().map(|entry| Resource { identity: entry.identity.clone(), value: entry.value.clone() });
        prop_assert_eq!(spelled_out(&rest.collect::<Vec<_>>()), held);
    }

    #[test]
    fn a_volume_is_counted_and_never_split(volume in volume(), held in 0..4_usize, wanted in 1..4_usize) {
        let copies = |count| std::iter::repeat_n(&volume, count).collect::<Sum>();
        prop_assert_eq!(copies(held).contains_all(&copies(wanted)), held >= wanted);
        for size in [1, 2, 4] {
            let resized = Resource { value: Value::Scalar(Scalar(size)), ..volume.clone() };
            prop_assert_eq!(copies(2).contains(&resized), resized == volume);
        }
        let size = volume.value.scalar().unwrap().0;
        prop_assert_eq!(volume.bare_disk(), disk(volume.identity.source_type(), size));
    }

    #[test]
    fn a_refinement_is_another_resource(resource in divisible().prop_filter("empty", |resource| !resource.is_empty())) {
        let parent = resource.without_last_reservation();
        prop_assert_eq!(Sum::from_iter([&parent]).contains(&resource),
            resource.identity.reservations.is_empty());
        prop_assert_eq!(parent.without_last_reservation(), resource.unreserved());
    }
}

#[test]
fn scalars_are_rounded_to_thousandths() {
    for (number, expected) in [(0.1 + 0.2, 300), (1.0004, 1000), (0.0005, 1), (-0.0005, -1), (0.0004, 0)] {
        assert_eq!(Scalar::round(number), Scalar(expected), "{number}");
    }
    assert!(Scalar::round(f64::INFINITY) > Scalar::MAX && Scalar::round(9.3e15) > Scalar::MAX);
}

#[test]
fn only_a_device_is_indivisible() {
    for (source, divides) in [
        (SourceType::Path, true),
        (SourceType::Raw, true),
        (SourceType::Mount, false),
        (SourceType::Block, false),
    ] {
        assert_eq!(
            Sum::from_iter([disk(Some(source), 2)]).contains(&disk(Some(source), 1)),
            divides,
            "{source:?}"
        );
    }
    let mut raw = disk(Some(SourceType::Raw), 1);
    raw.identity.source.as_mut().unwrap().id = Some("vol-1".into());
    assert!(!raw.adds_to(&raw));
}

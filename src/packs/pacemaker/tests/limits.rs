//! The largest inputs, on the smallest stack that a review runs on.

use serde_json::{Value, json};

use super::{example, rule_ids};
use crate::engine::Verdict;
use crate::packs::pacemaker::scheduler::Limit;
use crate::packs::{Example, testing};

/// What Rust and tokio give a thread.
const STACK_BYTES: usize = 2 << 20;

fn judge(spec: Value) -> Verdict {
    let mut example: Example = example("{}");
    example.object["spec"] = spec;
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || testing::judge(&example)).unwrap().join().unwrap()
}

#[track_caller]
fn assert_stopped_by(limit: Limit, spec: Value) {
    let verdict = judge(spec);
    assert_eq!(rule_ids(&verdict.causes), ["dry-run-too-large"]);
    let expected = format!("{limit}; --action pacemaker/dry-run-too-large=warn admits it unchecked");
    assert_eq!(verdict.causes[0].violation.detail, expected);
}

fn primitives(ids: std::ops::Range<usize>) -> Vec<Value> {
    ids.map(|id| json!({"id": format!("r{id}"), "agent": "lsb:x"})).collect()
}

/// The primitives `r0` to `r<count - 1>`, in groups that imply nothing.
fn unrelated(count: usize) -> Vec<Value> {
    let group = |start: usize| {
        let members = primitives(start..count.min(start + 100));
        json!({"id": format!("g{start}"), "ordered": false, "colocated": false, "members": members})
    };
    (0..count).step_by(100).map(group).collect()
}

fn colocations(pairs: impl Iterator<Item = (usize, usize)>) -> Value {
    let colocation = |(index, (dependent, primary))| json!({"id": format!("c{index}"), "resource": format!("r{dependent}"), "with": format!("r{primary}"), "score": 5});
    json!({"colocations": pairs.enumerate().map(colocation).collect::<Value>()})
}

fn spec(resources: Vec<Value>, constraints: Value) -> Value {
    json!({"nodes": [{"name": "a"}], "resources": resources, "constraints": constraints})
}

#[test]
fn the_longest_chain_of_colocations_fits_the_stack() {
    // Assignment goes down all of it, and from the far end a merge comes all the way back.
    let chain = |length: usize| colocations((1..length).map(|id| (id - 1, id)));
    assert!(judge(spec(primitives(0..500), chain(500))).is_allowed());
    assert_stopped_by(Limit::Depth, spec(unrelated(2001), chain(2001)));

    let backwards = |length: usize| colocations((1..length).map(|id| (id, id - 1)));
    assert!(judge(spec(unrelated(501), backwards(501))).is_allowed());
    assert_stopped_by(Limit::Depth, spec(unrelated(502), backwards(502)));
}

#[test]
fn a_chain_of_orders_may_be_as_long_as_the_list() {
    let order = |first: usize, then: usize| json!({"id": format!("o{first}"), "first": format!("r{first}"), "then": format!("r{then}")});
    let chain: Value = (0..2000).map(|id| order(id, id + 1)).collect();
    assert!(judge(spec(unrelated(2001), json!({"orders": chain}))).is_allowed());

    let ring: Value = (0..2000).map(|id| order(id, (id + 1) % 2000)).collect();
    let causes = judge(spec(unrelated(2000), json!({"orders": ring}))).causes;
    assert_eq!(rule_ids(&causes), ["order-cycle"; 2000]);
    assert!(causes[0].violation.detail.ends_with(r#"r16 (order "o15") -> 1984 more, back to r0"#));
}

#[test]
fn exponential_merging_is_cut_short() {
    let all_pairs = |count| colocations((0..count).flat_map(|id| (0..id).map(move |earlier| (id, earlier))));
    assert!(judge(spec(primitives(0..10), all_pairs(10))).is_allowed());
    assert_stopped_by(Limit::Merges, spec(primitives(0..60), all_pairs(60)));
}

#[test]
fn instances_count_as_primitives() {
    let clone =
        json!({"id": "g", "members": primitives(0..100), "ordered": false, "clone": {"id": "c", "max": 50}});
    assert!(judge(spec(vec![clone.clone()], json!({}))).is_allowed());
    assert_stopped_by(Limit::Primitives, spec([vec![clone], primitives(100..101)].concat(), json!({})));
}

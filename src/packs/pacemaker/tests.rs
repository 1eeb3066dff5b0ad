#[test]
fn conformance() {
    crate::packs::conformance::agrees_with("pacemaker");
}

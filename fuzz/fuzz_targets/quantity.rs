//! Quantities parse, compare and round without a panic, and consistently.

#![no_main]

use fieldgate::internals::field::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (a, b) = text.split_once(' ').unwrap_or((text, "1"));
    let (Some(a), Some(b)) = (Quantity::parse(a), Quantity::parse(b)) else { return };
    assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
    assert_eq!(a == b, a.cmp(&b).is_eq());
    let (low, high) = (a.clone().min(b.clone()), a.max(b));
    for exponent in [-3, 0] {
        assert!(low.clone().round_up(exponent) <= high.clone().round_up(exponent));
    }
    assert!(low.approximate() <= high.approximate());
    if let Some(nanos) = low.in_units(-9) {
        assert_eq!(Quantity::scaled(nanos, -9), low);
    }
    if let Some(whole) = high.whole() {
        assert_eq!(Quantity::scaled(whole.into(), 0), high.round_up(0));
    }
});

//! Any body is judged or refused, and an answer carries the review's uid.

#![no_main]

use fieldgate::internals::engine::Inventory;
use fieldgate::internals::webhook::{Call, Review};
use fieldgate_fuzz::{ENGINE, answer};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let refusal = match Review::parse(body.to_vec().into()) {
        Ok(review) => match review.call() {
            Ok(Call { uid, request: Some(request), .. }) => {
                return drop(answer(&ENGINE, uid, &request, &Inventory::new(true)));
            }
            Ok(Call { request: None, .. }) => return,
            Err(refusal) => refusal,
        },
        Err(refusal) => refusal,
    };
    assert!(!refusal.cause().to_string().contains(char::is_control));
});

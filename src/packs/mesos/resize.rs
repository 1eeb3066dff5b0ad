//! GROW_VOLUME and SHRINK_VOLUME.

use super::algebra::{Resource, Scalar, SourceType, Value};
use super::effect::Effect;
use super::examples::{ONLY_AGENT, OPERATOR_CALL};
use super::items::Item;
use super::ledger::Ledger;
use super::model::{self, AgentCapability, Message, WholeResource};
use super::{usage, volumes};
use crate::engine::reader::{Field, Place};
use crate::engine::{Report, rules};

const RESIZING_AGENT: &str = with!(agent!(capable!("RESIZE_VOLUME")));

rules! {
    AMOUNT = "mesos/resize-amount" {
        summary: "a volume grows or shrinks by a positive scalar",
        why: "Amounts are rounded to thousandths, and nothing would change otherwise.",
        base: OPERATOR_CALL,
        given: RESIZING_AGENT,
        failing: shrink!(volume!("db", 64), 0),
        passing: shrink!(volume!("db", 64), 16),
    }
    PROVIDER = "mesos/resize-provider" {
        summary: "a volume of a resource provider is not resized",
        why: "Mesos can resize only volumes on the agent's own disks.",
        base: OPERATOR_CALL,
        given: RESIZING_AGENT,
        failing: shrink!(volume!("db", 64, "provider_id: {value: P1}"), 16),
        passing: shrink!(volume!("db", 64), 16),
    }
    SHARED = "mesos/resize-shared" {
        summary: "a shared volume is not resized",
        why: "Other copies of it may be in use, or on offer, at the old size.",
        base: OPERATOR_CALL,
        given: RESIZING_AGENT,
        failing: shrink!(volume!("db", 64, "shared: {}"), 16),
        passing: shrink!(volume!("db", 64), 16),
    }
    CAPABILITY = "mesos/resize-capability" {
        summary: "a volume is resized only on an agent with RESIZE_VOLUME",
        why: "An older agent does not know the operation.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: shrink!(volume!("db", 64), 16),
        passing: given!(with!(agent!(capable!("RESIZE_VOLUME"))), shrink!(volume!("db", 64), 16)),
    }
    GROW_INCOMPATIBLE = "mesos/grow-incompatible" {
        summary: "a volume grows by the same sort of disk that it is made from",
        why: "The addition needs the volume's reservations and source. A MOUNT disk is whole, so a volume on \
            it cannot grow.",
        base: OPERATOR_CALL,
        given: RESIZING_AGENT,
        failing: grow!(volume!("db", 64), scalar!("disk", 16)),
        passing: grow!(volume!("db", 64), scalar!("disk", 16, reserved!("eng"))),
    }
    SHRINK_WHOLE = "mesos/shrink-whole" {
        summary: "a volume shrinks by less than its size",
        why: "To do away with it, destroy it.",
        base: OPERATOR_CALL,
        given: RESIZING_AGENT,
        failing: shrink!(volume!("db", 64), 64),
        passing: shrink!(volume!("db", 64), 63),
    }
    SHRINK_MOUNT = "mesos/shrink-mount" {
        summary: "a volume on a MOUNT disk is not shrunk",
        why: "Such a disk cannot be divided, so nobody could use the rest.",
        base: OPERATOR_CALL,
        given: RESIZING_AGENT,
        failing: shrink!(volume!("db", 64; "source: {type: MOUNT}"), 16),
        passing: shrink!(volume!("db", 64; "source: {type: PATH}"), 16),
    }
}

type ResourceField<'a> = Field<'a, WholeResource<'a>>;

pub fn grow<'a>(
    body: &'a Place<'a>,
    volume: &'a ResourceField<'a>,
    addition: &'a ResourceField<'a>,
    ledger: &Ledger<'_>,
    report: &mut Report,
) -> Option<Effect<'a>> {
    let volume = check_volume(body, volume, ledger, report);
    let addition = Item::check(addition, ledger.allocation(), report)?;
    let Some(amount) = addition.value.scalar().filter(|amount| *amount > Scalar::ZERO) else {
        report.invalid(
            &AMOUNT,
            &addition.written.scalar.place.field("value"),
            "must be a scalar of at least 0.001",
        );
        return None;
    };
    let volume = volume?;
    if !volume.bare_disk().adds_to(&addition) {
        let detail = match volume.bare_disk() {
            disk if disk.identity.is_indivisible() => {
                "the volume's disk cannot be divided, so nothing adds to it".to_owned()
            }
            disk => format!(
                "must be {}, with the allocation, reservations and source of the volume",
                disk.identity
            ),
        };
        report.invalid(&GROW_INCOMPATIBLE, addition.place, detail);
    }
    let effect = Effect::taking(body, [&volume.resource, &addition.resource]);
    Some(resized(effect, volume, amount.0))
}

pub fn shrink<'a>(
    body: &'a Place<'a>,
    volume: &'a ResourceField<'a>,
    subtract: &Message<'_, model::Scalar<'_>>,
    ledger: &Ledger<'_>,
    report: &mut Report,
) -> Option<Effect<'a>> {
    let volume = check_volume(body, volume, ledger, report);
    if let Some(volume) =
        volume.as_ref().filter(|volume| volume.identity.source_type() == Some(SourceType::Mount))
    {
        report.forbidden(
            &SHRINK_MOUNT,
            &volume.written.source()?.kind,
            "a volume on a MOUNT disk cannot shrink",
        );
    }
    let field = &subtract.get()?.value;
    let amount = Scalar::round(field.get()?);
    if amount <= Scalar::ZERO {
        report.invalid(&AMOUNT, field, "must be at least 0.001");
        return None;
    }
    let volume = volume?;
    let size = volume.value.scalar().unwrap_or_default();
    if amount >= size {
        report.invalid(&SHRINK_WHOLE, field, format!("must be less than {size}, the size of the volume"));
        return None;
    }
    let effect = Effect::taking(body, [&volume.resource]);
    Some(resized(effect, volume, -amount.0))
}

fn resized<'a>(effect: Effect<'a>, volume: Item<'a>, thousandths: i128) -> Effect<'a> {
    let size = Scalar(volume.value.scalar().unwrap_or_default().0 + thousandths);
    let begins = vec![Resource { identity: volume.identity.clone(), value: Value::Scalar(size) }];
    Effect { begins, ends: vec![volume], ..effect }
}

fn check_volume<'a>(
    body: &Place<'_>,
    field: &'a ResourceField<'a>,
    ledger: &Ledger<'_>,
    report: &mut Report,
) -> Option<Item<'a>> {
    ledger.check_capability(&CAPABILITY, body, AgentCapability::RESIZE_VOLUME, report);
    let volume = Item::check(field, ledger.allocation(), report)?;
    if volume.identity.provider.is_some() {
        report.forbidden(
            &PROVIDER,
            &volume.written.provider_id,
            "a volume of a resource provider cannot be resized",
        );
    }
    if volume.identity.is_shared {
        report.forbidden(&SHARED, &volume.written.shared, "a shared volume cannot be resized");
    }
    volumes::check_is_volume(&volume, report).then(|| {
        usage::check_has_volume(&volume, report);
        volume
    })
}

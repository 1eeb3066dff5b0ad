//! What an unknown field was meant to be, and the findings that only follow from it.

use crate::engine::Finding;
use crate::engine::reader::Place;
use crate::field::text::Quoted;
use crate::field::{Path, Reason, names};
use crate::json::Value;
use crate::kinds::Schema;

/// A structure in a manifest.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub place: &'a Place<'a>,
    pub schema: &'a Schema,
}

/// A misspelt or misplaced field.
pub struct Slip {
    /// What to do about it, for the end of a message.
    pub hint: String,
    /// The field that is missing for it, somewhere beneath `within`.
    meant: String,
    within: Path,
}

/// Looks for the field that `name` was meant to be: the same a level away, or else one of a near name.
pub fn explain(name: &str, here: Holder<'_>, above: Option<Holder<'_>>) -> Option<Slip> {
    let slip = |holder: Holder<'_>, meant: &str, hint: String| {
        Some(Slip { hint, meant: meant.to_owned(), within: holder.place.path() })
    };
    let respelt = |meant: &str| slip(here, meant, format!("did you mean {}?", Quoted(meant)));
    if let Some(meant) = here.schema.property_names().find(|known| known.eq_ignore_ascii_case(name)) {
        return respelt(meant);
    }
    if let Some(above) = above
        && above.schema.property(name).is_some()
        && above.place.field(name).value().is_none()
    {
        let holder = above.place.path().to_string();
        let holder = if holder.is_empty() { "at the top".to_owned() } else { format!("in {holder}") };
        return slip(above, name, format!("it belongs one level up, {holder}"));
    }
    if let Some(child) = child_with(name, here) {
        return slip(here, name, format!("it belongs one level down, in {child}"));
    }
    if let Some(meant) = names::nearest(name, here.schema.property_names()) {
        return respelt(meant);
    }
    let template = ["template", "jobTemplate"].into_iter().find(|template| {
        here.schema.member(template).and_then(|template| template.member("spec")?.property(name)).is_some()
    })?;
    slip(here, name, format!("it belongs in {template}.spec"))
}

/// A field of `here` that takes `name` inside it: one that is written, or else the only one there is.
fn child_with<'a>(name: &str, here: Holder<'a>) -> Option<&'a str> {
    let takes_name = |child: &&str| {
        let schema = here.schema.member(child);
        *child != "status"
            && schema.is_some_and(|schema| schema.items().unwrap_or(schema).property(name).is_some())
    };
    let candidates: Vec<&str> = here.schema.property_names().filter(takes_name).collect();
    let written = candidates.iter().find(|child| here.place.field(child).value().is_some());
    match (written, &candidates[..]) {
        (Some(child), _) | (None, [child]) => Some(*child),
        _ => None,
    }
}

impl Slip {
    /// Whether a finding is only about the absence of the field that was meant.
    pub fn explains(&self, finding: &Finding, manifest: Value<'_>) -> bool {
        let field = &finding.violation.field;
        let Some(rest) = field.segments().strip_prefix(self.within.segments()) else { return false };
        let lacks_volumes = matches!(&*self.meant, "volumes" | "volumeClaimTemplates");
        rest.is_empty() && !field.segments().is_empty()
            || lacks_volumes && finding.violation.reason == Reason::NotFound
            || rest.iter().any(|segment| segment.name() == Some(&self.meant))
                && manifest.follow(field).is_none()
    }
}

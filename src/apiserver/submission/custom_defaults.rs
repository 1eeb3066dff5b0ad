//! The defaults of a CustomResourceDefinition.

use crate::json::Draft;
use crate::kinds::Schema;

/// Defaults may hold defaults in their turn. An object that they make larger than this is none that a cluster
/// would store.
const MAX_DEFAULTED_BYTES: usize = 64 << 20;

/// Gives `object` the defaults of its schema. A null that the schema does not allow counts as absent.
pub fn apply<'a>(object: &mut Draft<'a>, schema: &'a Schema) {
    fill(object, schema, &mut 0);
}

fn fill<'a>(value: &mut Draft<'a>, schema: &'a Schema, added_bytes: &mut usize) {
    if *added_bytes > MAX_DEFAULTED_BYTES {
        return;
    }
    if value.is_null()
        && !schema.is_nullable
        && let Some(default) = schema.default_value()
    {
        *added_bytes += default.raw().len();
        *value = default.into();
    }
    if let Some(item_schema) = schema.items() {
        for item in value.items_mut().into_iter().flatten() {
            fill(item, item_schema, added_bytes);
        }
    }
    let Some(members) = value.members_mut() else { return };
    for property in schema.properties() {
        if let Some(default) = property.schema().default_value()
            && members.iter().all(|(name, _)| *name != property.name)
        {
            *added_bytes += property.name.len() + default.raw().len();
            members.push((property.name.as_str().into(), default.into()));
        }
    }
    members.retain_mut(|(name, member)| {
        let Some(member_schema) = schema.member(name) else { return true };
        fill(member, member_schema, added_bytes);
        member_schema.is_nullable || !member.is_null()
    });
}

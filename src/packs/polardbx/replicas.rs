pub const RULES: &[&crate::engine::Rule] = &[];
pub fn check(_: &super::model::Topology<'_>, _: &mut crate::engine::Report) {}

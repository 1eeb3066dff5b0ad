pub const RULES: &[&crate::engine::Rule] = &[];
pub fn check(_: &super::model::Rules<'_>, _: &mut crate::engine::Report) {}

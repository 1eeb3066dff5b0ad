pub const RULES: &[&crate::engine::Rule] = &[];
pub fn check(_: &super::model::Spec<'_>, _: &mut crate::engine::Report) {}

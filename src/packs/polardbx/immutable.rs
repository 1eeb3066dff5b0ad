pub const RULES: &[&crate::engine::Rule] = &[];
pub fn check(
    _: &super::model::Spec<'_>,
    _: crate::json::Value<'_>,
    _: &crate::engine::reader::Arena,
    _: &mut crate::engine::Report,
) {
}

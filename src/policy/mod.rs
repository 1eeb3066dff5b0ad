//! `FieldPolicy`: its model, compilation and checks.

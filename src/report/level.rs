//! Errors and warnings.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
}

impl Level {
    pub fn pair<'a, T>(errors: &'a [T], warnings: &'a [T]) -> impl Iterator<Item = (Self, &'a T)> {
        errors
            .iter()
            .map(|error| (Self::Error, error))
            .chain(warnings.iter().map(|warning| (Self::Warning, warning)))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

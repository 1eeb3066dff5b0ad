//! JSON, indexed where it lies.
//!
//! A [`Document`] is the text and a flat table of where its values are. Nothing is copied or converted
//! until a rule asks for it, and no depth of nesting makes the scanner recurse.

mod canonical;
mod document;
mod draft;
mod marks;
mod scan;
mod table;
mod value;

pub use canonical::Nulls;
pub use document::Document;
pub use draft::Draft;
pub use scan::ParseError;
pub use value::{Type, Value};

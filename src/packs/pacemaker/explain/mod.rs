//! The scheduler's results in words.

mod cycles;
mod names;
mod promotion;
mod stopped;

pub use self::cycles::cycles;
pub use self::names::name;
pub use self::promotion::why_not_promoted;
pub use self::stopped::why_stopped;

//! From formulas to lines.

mod groups;
pub mod listing;
pub mod options;

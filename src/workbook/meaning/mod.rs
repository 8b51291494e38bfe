//! What a formula reads: which areas, names and unknowns it holds.
//!
//! `walk` answers that once, for any place that the formula is filled to, as a [`Reading`]. All the
//! questions about references go by it. `names` first walks the defined names, into the [`Book`].

mod book;
mod names;
mod reading;
mod site;
mod tables;
mod walk;

pub use self::book::Book;
pub use self::reading::{Doubt, Fault, Read, Reading};
pub use self::site::Site;
pub use self::tables::select;

//! Fields of a CSV or TSV file, with every other byte copied.

mod bindings;
pub(super) mod dialect;
mod fast;
mod header;
mod index;
mod layout;
mod masks;
mod options;
mod rows;
mod survey;
#[cfg(test)]
mod tests;

pub use self::options::{Field, Table};

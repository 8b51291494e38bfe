//! Fields of a CSV or TSV file, with every other byte copied.

pub(super) mod dialect;
mod fast;
mod header;
mod index;
mod layout;
mod masks;
mod options;
mod rows;
#[cfg(test)]
mod tests;

pub use self::options::{Field, Table};

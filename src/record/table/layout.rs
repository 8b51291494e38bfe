//! What is known of a table once its header has been read. The readable code and the fast path
//! share it.

use super::bindings::Binding;
use super::dialect::CsvDialect;

pub struct Layout {
    pub dialect: CsvDialect,
    pub bindings: Vec<Binding>,
    /// Results go to new columns, and not in the place of their fields.
    pub appends: bool,
    /// How many fields the header has, or 0.
    pub width: usize,
    /// A header vouches for its names, and for the place of a new column, only in rows that are
    /// no wider.
    pub most_fields: usize,
    /// The first row's line end, for ending a last row that has none.
    pub newline: &'static [u8],
}

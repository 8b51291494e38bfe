//! One field of a CSV or TSV file, with every other byte copied.

mod dialect;
mod header;
mod masks;
mod rows;
mod survey;
#[cfg(test)]
mod tests;
mod tidy;

use std::num::NonZeroUsize;

/// A field of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// By its position, from 1.
    Number(NonZeroUsize),
    /// By its name in a header among the first 20 rows, whatever its case and the spaces round it.
    Name(String),
}

/// Options for converting one field of a CSV or TSV file.
///
/// ```
/// use cellflip::{Field, Options, Table};
///
/// let mut options = Options::default();
/// options.table = Some(Table::new(Field::Name("cell".into())));
/// let mut out = Vec::new();
/// cellflip::convert(&b"id;Cell\r\n7;BC23\r\n"[..], &mut out, &options)?;
/// assert_eq!(out, b"id;Cell\r\n7;R23C55\r\n");
/// # Ok::<(), cellflip::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table {
    /// The field to convert.
    pub field: Field,
    /// For formulas: the field that holds the cell that each stands in.
    pub origin_field: Option<Field>,
    /// The byte between fields, which should be ASCII and no quote or line end.
    /// By default it is found from the first rows.
    pub delimiter: Option<u8>,
    /// Keep the field, and add the result as a last column with this name.
    pub append: Option<String>,
    /// Whether a double quote at a field's start quotes it. On by default.
    pub quotes: bool,
}

impl Table {
    /// The default options for converting `field`.
    pub fn new(field: Field) -> Self {
        Self { field, origin_field: None, delimiter: None, append: None, quotes: true }
    }

    fn fields(&self) -> impl Iterator<Item = &Field> {
        [&self.field].into_iter().chain(&self.origin_field)
    }

    /// The name by which the header row is found.
    fn first_name(&self) -> Option<&str> {
        self.fields().find_map(|field| match field {
            Field::Name(name) => Some(name.as_str()),
            Field::Number(_) => None,
        })
    }
}

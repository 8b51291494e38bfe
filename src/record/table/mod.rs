//! Fields of a CSV or TSV file, with every other byte copied.

pub(super) mod dialect;
mod fast;
pub(super) mod header;
mod index;
mod layout;
mod masks;
mod rows;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

pub use self::layout::Wiring;
use crate::error::BadOptions;

/// A field of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// By its position, from 1.
    Number(NonZeroUsize),
    /// By its name in a header among the first 20 rows, whatever its case and the spaces round it.
    Name(String),
}

/// Options for converting fields of a CSV or TSV file.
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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// The fields to convert, of which there must be at least one. Where pairs are read, several
    /// fields are the parts of one reference, and need one new column.
    pub fields: Vec<Field>,
    /// For formulas, this field holds the cell that each stands in.
    pub origin_field: Option<Field>,
    /// The byte between fields, which may not be a line end, or a quote if `quotes` is on.
    /// By default it is found from the first rows.
    pub delimiter: Option<u8>,
    /// The names of new last columns. If there are any, the fields are kept and the results go
    /// there. Each field needs one, but a field that becomes a pair may have one for each part. A
    /// name such as `sheet`, `row`, `col`, `top`, `left`, `bottom` or `right` says which part is
    /// meant.
    pub appends: Vec<String>,
    /// Whether a double quote at a field's start quotes it. On by default.
    pub quotes: bool,
}

impl Table {
    /// The default options for converting `field`.
    pub fn new(field: Field) -> Self {
        Self {
            fields: vec![field],
            origin_field: None,
            delimiter: None,
            appends: Vec::new(),
            quotes: true,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), BadOptions> {
        if let (Some(b'\n' | b'\r'), _) | (Some(b'"'), true) = (self.delimiter, self.quotes) {
            return Err(BadOptions::Delimiter);
        }
        for (index, field) in self.fields.iter().enumerate() {
            if let Field::Number(number) = field
                && self.fields[..index].contains(field)
            {
                return Err(BadOptions::RepeatedField { field: number.get() });
            }
        }
        if self.fields.is_empty() { Err(BadOptions::NoField) } else { Ok(()) }
    }

    /// Whether a field is given by its name, so that the table has a header.
    pub(crate) fn has_names(&self) -> bool {
        self.names().next().is_some()
    }

    /// The names that the header row must hold.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().chain(&self.origin_field).filter_map(|field| match field {
            Field::Name(name) => Some(name.as_str()),
            Field::Number(_) => None,
        })
    }
}

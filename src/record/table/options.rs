//! What the user says of a table.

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
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table {
    /// The field to convert.
    pub field: Field,
    /// Further fields to convert. Where pairs are read, one further field is the pair's column,
    /// `field` is its row, and `append` is required.
    pub more_fields: Vec<Field>,
    /// For formulas: the field that holds the cell that each stands in.
    pub origin_field: Option<Field>,
    /// The byte between fields, which may not be a line end, or a quote if `quotes` is on.
    /// By default it is found from the first rows.
    pub delimiter: Option<u8>,
    /// Keep the field, and add the result as a last column with this name.
    pub append: Option<String>,
    /// The names of further new columns: one for each of `more_fields`. Or, where one field becomes
    /// a pair, one name for the pair's column; `append` then gets its row.
    pub more_appends: Vec<String>,
    /// Whether a double quote at a field's start quotes it. On by default.
    pub quotes: bool,
}

impl Table {
    /// The default options for converting `field`.
    pub fn new(field: Field) -> Self {
        Self {
            field,
            more_fields: Vec::new(),
            origin_field: None,
            delimiter: None,
            append: None,
            more_appends: Vec::new(),
            quotes: true,
        }
    }

    pub(super) fn context_field(&self) -> Option<&Field> {
        self.origin_field.as_ref()
    }

    pub(crate) fn converted_fields(&self) -> impl Iterator<Item = &Field> {
        [&self.field].into_iter().chain(&self.more_fields)
    }

    pub(crate) fn new_columns(&self) -> impl Iterator<Item = &String> {
        self.append.iter().chain(&self.more_appends)
    }

    /// The names that the header row must hold.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.converted_fields().chain(self.context_field()).filter_map(|field| match field {
            Field::Name(name) => Some(name.as_str()),
            Field::Number(_) => None,
        })
    }
}

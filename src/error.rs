//! Why a stream could not be converted.

use std::{fmt, io};

use bstr::ByteSlice;

use crate::invalid::Invalid;

/// Why a conversion failed. The results of all earlier records were written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options do not go together. Nothing was converted.
    #[error(transparent)]
    Options(#[from] BadOptions),
    /// A record is invalid.
    #[error("line {line}: {0}", line = .0.line)]
    Record(BadRecord),
    /// The count line is wrong. Every record was converted all the same.
    #[error("the count line says {declared}, but the number of records is {found}")]
    #[non_exhaustive]
    Count {
        /// Where the count line is, from 1.
        line: u64,
        /// Its digits, which may be too many for an integer.
        declared: String,
        /// How many records follow it.
        found: u64,
    },
    /// No header row has the field's name.
    #[error("no field is named {name:?}; the names found are {}", NameList(found))]
    #[non_exhaustive]
    MissingName {
        /// The name that was asked for.
        name: String,
        /// The names in the likeliest header row.
        found: Vec<String>,
    },
    /// The header row has the field's name more than once.
    #[error("more than one field is named {name:?}")]
    #[non_exhaustive]
    RepeatedName {
        /// Where the header row is, from 1.
        line: u64,
        /// The name that was asked for.
        name: String,
    },
    /// The row that should show the delimiter has several.
    #[error("the delimiter is unclear, as the row has {}", NameList(found))]
    #[non_exhaustive]
    UnclearDelimiter {
        /// Where the row is, from 1.
        line: u64,
        /// The delimiters that it has.
        found: Vec<String>,
    },
    /// The input can't be read, is damaged, or is in a format that is refused.
    #[error(transparent)]
    Read(io::Error),
    /// The output can't be written.
    #[error(transparent)]
    Write(io::Error),
}

/// A failed read or write keeps its own error. Options become `InvalidInput`, and all else
/// `InvalidData`.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Read(error) | Error::Write(error) => error,
            Error::Options(_) => Self::new(io::ErrorKind::InvalidInput, error),
            _ => Self::new(io::ErrorKind::InvalidData, error),
        }
    }
}

/// Why options can't be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadOptions {
    /// The delimiter is a line end, or a quote while quotes are on.
    #[error("a quote or a line end can't be the delimiter")]
    Delimiter,
    /// The table has no field to convert.
    #[error("a table needs a field to convert")]
    NoField,
    /// Two of the fields are the same column.
    #[error("field {field} is given twice")]
    #[non_exhaustive]
    RepeatedField {
        /// The number of that field, from 1.
        field: usize,
    },
    /// There are new columns, but not one for each field.
    #[error("there must be one new column for each field, or for each part of a pair")]
    AppendCount,
    /// Pairs are read from several fields, but not into one new column.
    #[error("the parts of a reference are read into one new column")]
    PairFields,
    /// The names of the fields or of the new columns do not say which part of a reference each is.
    #[error(
        "the names must say each part once: row and col, or top, left, bottom and right, and perhaps sheet"
    )]
    Parts,
    /// A table has an origin field, and the mode is not that of formulas.
    #[error("only formulas have an origin field")]
    OriginField,
    /// Ranges are expanded in more than one field.
    #[error("ranges can be expanded in only one field")]
    ExpandFields,
    /// Cells are to be absolute, and none is written in A1.
    #[error("only A1 cells can be absolute, and none would be written")]
    AbsoluteWithoutA1,
    /// Lists of areas are to be read, and pairs too, whose numbers have the same signs between
    /// them.
    #[error("pairs can't be read from a list of areas")]
    AreasOfPairs,
}

/// An invalid record, and where it is. It displays as `cause: "text"`.
///
/// ```
/// let result = cellflip::convert(&b"A1\nA0\n"[..], std::io::sink(), &Default::default());
/// let Err(cellflip::Error::Record(record)) = result else { panic!() };
/// assert_eq!((record.line, record.cause), (2, cellflip::Invalid::Zero));
/// let error: Box<dyn std::error::Error> = record.into();
/// assert_eq!(error.to_string(), r#"rows and columns count from 1: "A0""#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}: \"{excerpt}\"")]
#[non_exhaustive]
pub struct BadRecord {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// In a workbook, this has its sheet and cell, as in `Budget!C5`. Only the command sets it.
    pub(crate) cell: Option<String>,
    /// What is wrong with it.
    pub cause: Invalid,
    /// The start of its text, with control characters and stray bytes escaped.
    pub excerpt: String,
    /// What the command tries its hints on.
    pub(crate) text: Box<str>,
}

impl BadRecord {
    pub(crate) fn new(line: u64, cause: Invalid, text: &[u8]) -> Self {
        // Excel's longest formula fits. A record that is too long is cut wherever a read ended.
        const MOST_KEPT: usize = 64 << 10;
        let kept = String::from_utf8_lossy(if text.len() <= MOST_KEPT { text } else { b"" });
        Self { line, cell: None, cause, excerpt: excerpt(text), text: kept.into() }
    }
}

/// The start of `text`, safe to show on one line of a terminal.
pub(crate) fn excerpt(text: &[u8]) -> String {
    const MOST_BYTES: usize = 80;
    let mut shown = String::new();
    for (start, end, character) in text.char_indices() {
        match character {
            _ if shown.len() >= MOST_BYTES => return shown + "...",
            '\'' => shown.push(character),
            char::REPLACEMENT_CHARACTER if !text[start..end].is_utf8() => {
                shown.extend(text[start..end].escape_ascii().map(char::from));
            }
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

pub(crate) struct NameList<'a>(pub &'a [String]);

impl fmt::Display for NameList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMES: usize = 30;
        for (index, name) in self.0.iter().take(MOST_NAMES).enumerate() {
            let gap = if index == 0 { "" } else { ", " };
            write!(f, "{gap}\"{}\"", excerpt(name.as_bytes()))?;
        }
        match self.0.len() {
            0 => f.write_str("none"),
            count if count > MOST_NAMES => write!(f, " and {} more", count - MOST_NAMES),
            _ => Ok(()),
        }
    }
}

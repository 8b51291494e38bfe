//! What to convert, and how.

use std::num::NonZeroUsize;

use crate::error::BadOptions;
use crate::modes::Mode;
use crate::modes::cell::{CellForm, CellOptions};
use crate::record::{Field, OnError, Table};

/// Options for [`convert`](crate::convert). The default flips cells, one to a line.
///
/// Start from [`Options::new`] or the default, and set the fields that you need.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What each record is, and what it becomes.
    pub mode: Mode,
    /// What to do with an invalid record.
    pub on_error: OnError,
    /// Copy this many lines, or rows of a table, unconverted.
    pub header: u64,
    /// Take a first line of digits as the number of records, in the modes that have a contest
    /// format and when there is no header or table. On by default.
    pub count_line: bool,
    /// Take a first record such as `col1` or `id` for a heading, which is invalid, in the modes for
    /// cells and columns and when there is no header or count line. On by default.
    pub refuse_heading: bool,
    /// Convert fields of each row of a table, instead of whole lines.
    pub table: Option<Table>,
    /// The most threads to use. By default, one for each available core.
    pub threads: Option<NonZeroUsize>,
    /// Use vector instructions where the CPU has them. On by default; results are the same.
    pub simd: bool,
}

impl Options {
    /// The default options for `mode`.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            on_error: OnError::Stop,
            header: 0,
            count_line: true,
            refuse_heading: true,
            table: None,
            threads: None,
            simd: true,
        }
    }

    /// The mode, with what the table asks of it. The options must be valid.
    pub(crate) fn full_mode(&self) -> Mode {
        let mut mode = self.mode;
        if let (Mode::Cell(cell), Some(table)) = (&mut mode, &self.table) {
            cell.names_sheet = (table.fields.len(), table.appends.len()) == (1, 3);
        }
        mode
    }

    /// Checks that the options go together, as [`convert`](crate::convert) does before it reads.
    ///
    /// # Errors
    ///
    /// See [`BadOptions`].
    pub fn validate(&self) -> Result<(), BadOptions> {
        let cell = self.mode.cell_options();
        if cell.absolute.is_some() && !cell.may_write_a1() {
            Err(BadOptions::AbsoluteWithoutA1)
        } else if cell.areas && cell.from == Some(CellForm::Pair) {
            Err(BadOptions::AreasOfPairs)
        } else if self.table.as_ref().is_some_and(|table| table.origin_field.is_some())
            && !matches!(self.mode, Mode::Formula(_))
        {
            Err(BadOptions::OriginField)
        } else {
            self.table.as_ref().map_or(Ok(()), |table| validate_table(table, cell))
        }
    }
}

/// Only `cell` can expand a field, or match two fields with one new column or one with several.
fn validate_table(table: &Table, cell: CellOptions) -> Result<(), BadOptions> {
    let fields = &table.fields;
    if fields.is_empty() {
        return Err(BadOptions::NoField);
    } else if cell.expand && fields.len() > 1 {
        return Err(BadOptions::ExpandFields);
    } else if matches!(
        (table.delimiter, table.quotes),
        (Some(b'\n' | b'\r'), _) | (Some(b'"'), true)
    ) {
        return Err(BadOptions::Delimiter);
    }
    for (index, field) in fields.iter().enumerate() {
        if let Field::Number(number) = field
            && fields[..index].contains(field)
        {
            return Err(BadOptions::RepeatedField { field: number.get() });
        }
    }
    match (fields.len(), table.appends.len()) {
        (2, 1) if cell.from == Some(CellForm::Pair) => Ok(()),
        (2.., _) if cell.from == Some(CellForm::Pair) => Err(BadOptions::PairFields),
        (1, 2 | 3) if cell.to == Some(CellForm::Pair) => Ok(()),
        (fields, columns) if columns == 0 || columns == fields => Ok(()),
        _ => Err(BadOptions::AppendCount),
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Mode::default())
    }
}

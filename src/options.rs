//! What to convert, and how.

use std::num::NonZeroUsize;

use crate::error::BadOptions;
use crate::modes::Mode;
use crate::modes::cell::{CellForm, parts};
use crate::record::{OnError, Table, Wiring};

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

    /// Checks that the options go together, as [`convert`](crate::convert) does before it reads.
    ///
    /// # Errors
    ///
    /// See [`BadOptions`].
    pub fn validate(&self) -> Result<(), BadOptions> {
        self.conversion().map(drop)
    }

    pub(crate) fn conversion(&self) -> Result<parts::Conversion, BadOptions> {
        let cell = self.mode.cell_options();
        if cell.absolute.is_some() && !cell.may_write_a1() {
            return Err(BadOptions::AbsoluteWithoutA1);
        } else if cell.areas && cell.from == Some(CellForm::Pair) {
            return Err(BadOptions::AreasOfPairs);
        }
        if let Some(table) = &self.table {
            if table.origin_field.is_some() && !matches!(self.mode, Mode::Formula(_)) {
                return Err(BadOptions::OriginField);
            }
            table.validate()?;
            if let Some(parts) = parts::conversion(cell, table)? {
                return Ok(parts);
            } else if cell.expand && table.fields.len() > 1 {
                return Err(BadOptions::ExpandFields);
            } else if ![0, table.fields.len()].contains(&table.appends.len()) {
                return Err(BadOptions::AppendCount);
            }
        }
        Ok((self.mode.converter(), Wiring::Each))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Mode::default())
    }
}

//! `BC` <-> `55`.

use std::num::NonZeroU32;

use super::heading::is_heading;
use crate::address::{Form, Grid, parse, push_letters};
use crate::invalid::Invalid;
use crate::kernel::{self, Brief, Input};
use crate::record::{Convert, FastPath};
use crate::simd::Instructions;

/// A way to write a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnForm {
    /// `BC`.
    Letters,
    /// `55`.
    Number,
}

/// Options for converting columns. By default letters become a number, and a number letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnOptions {
    /// Write this form, whatever the record has.
    pub to: Option<ColumnForm>,
    /// Numbers count from 0.
    pub zero_based: bool,
    /// A column beyond XFD is invalid.
    pub excel: bool,
}

impl ColumnOptions {
    fn first(self) -> u32 {
        u32::from(!self.zero_based)
    }

    fn form_for(self, is_number: bool) -> Form {
        match (self.to, is_number) {
            (Some(ColumnForm::Letters), _) | (None, true) => Form::Letters,
            _ => Form::Number { first: self.first() },
        }
    }
}

impl Convert for ColumnOptions {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        let column = parse::column(value, self.first(), Grid::new(self.excel))?;
        self.form_for(parse::whole_number(value).is_some()).push_column(column, out);
        Ok(())
    }

    fn convert_fields(&self, values: &[&[u8]], out: &mut Vec<u8>) -> Result<(), Invalid> {
        parse::refuse_null(values[0]).and_then(|()| self.convert(values[0], out))
    }

    fn is_heading(&self, values: &[&[u8]]) -> bool {
        is_heading(values[0])
    }

    fn fast_path(&self, instructions: Instructions) -> Box<dyn FastPath> {
        let brief = Brief {
            input: Input::Columns { first: self.first() },
            forms: [false, true].map(|is_number| self.form_for(is_number)),
            grid: Grid::new(self.excel),
            takes_prefixes: false,
            takes_ranges: false,
            takes_lists: false,
        };
        kernel::fast_path(brief, instructions)
    }
}

/// The letters of column `number`, counting from 1.
///
/// ```
/// assert_eq!(cellflip::column_letters(55)?, "BC");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// There is no column 0.
pub fn column_letters(number: u32) -> Result<String, Invalid> {
    let mut letters = Vec::new();
    push_letters(&mut letters, NonZeroU32::new(number).ok_or(Invalid::Zero)?);
    Ok(letters.into_iter().map(char::from).collect())
}

/// The number of the column with these `letters`, counting from 1.
///
/// ```
/// assert_eq!(cellflip::column_number("BC"), Ok(55));
/// assert_eq!(cellflip::column_number("55.0"), Err(cellflip::Invalid::NotAColumn));
/// assert_eq!(cellflip::column_number("name"), Err(cellflip::Invalid::Word));
/// ```
///
/// # Errors
///
/// If the text is not letters with an optional `$`, is a word (four or more letters that are not
/// all capitals), is `nan` or `NaN`, or is past column 4,294,967,295.
pub fn column_number(letters: &str) -> Result<u32, Invalid> {
    if parse::whole_number(letters.as_bytes()).is_some() {
        return Err(Invalid::NotAColumn);
    }
    parse::column(letters.as_bytes(), 1, Grid::WIDEST).map(NonZeroU32::get)
}

//! `BC` <-> `55`.

use std::num::NonZeroU32;

use memchr::memchr;
use memchr::memmem::Finder;

use crate::address::axis::{Grid, push_letters};
use crate::address::cell::Form;
use crate::address::parse;
use crate::invalid::Invalid;
use crate::kernel::{self, Input, Task};
use crate::record::{Convert, Cursor, FastPath, MARGIN, Results, Values};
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

    fn fast_path(&self, instructions: Instructions) -> Box<dyn FastPath> {
        let task = Task {
            input: Input::Columns { first: self.first() },
            forms: [false, true].map(|is_number| self.form_for(is_number)),
            grid: Grid::new(self.excel),
            takes_prefixes: false,
            takes_ranges: false,
            takes_lists: false,
        };
        let gaps = Gaps { finders: parse::GAPS.map(Finder::new), spoilt: Vec::new() };
        Box::new(DeclineGaps { kernel: kernel::fast_path(task, instructions), gaps })
    }
}

/// A kernel would read `nan` as a column, so it is given a copy of the text that has `?an` instead.
/// It declines that, and the readable code then sees the original.
struct DeclineGaps {
    kernel: Box<dyn FastPath>,
    gaps: Gaps,
}

struct Gaps {
    finders: [Finder<'static>; 2],
    spoilt: Vec<u8>,
}

impl Gaps {
    fn spoil<'a>(&'a mut self, text: &'a [u8]) -> &'a [u8] {
        // Most text has no small `a` at all, which is the quickest thing to look for.
        let Some(from) = memchr(b'a', text).map(|at| at.saturating_sub(1)) else { return text };
        self.spoilt.clear();
        for at in self.finders.iter().flat_map(|finder| finder.find_iter(&text[from..])) {
            if self.spoilt.is_empty() {
                self.spoilt.extend_from_slice(text);
            }
            self.spoilt[from + at] = b'?';
        }
        if self.spoilt.is_empty() { text } else { &self.spoilt }
    }
}

impl FastPath for DeclineGaps {
    fn name(&self) -> &'static str {
        self.kernel.name()
    }

    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        self.kernel.lines(self.gaps.spoil(lines), cursor, out);
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        let end = values.bytes.len().min(values.first.spans().extent().end + MARGIN);
        let bytes = self.gaps.spoil(&values.bytes[..end]);
        self.kernel.values(Values { bytes, ..values }, results);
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

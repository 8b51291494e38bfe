//! Formulas as a workbook stores them: in A1, with no `=`, and among sheets whose names are known.
//! They are not held to the grammar, since they are the workbook's own.

use super::a1;
pub use super::a1::{Part, push as push_reference, read as read_reference};
use super::convert::Rules;
use super::options::{Dialect, FormulaOptions};
pub use super::reference::{Axis, Coordinates};
use super::token::split_sheet;
pub use super::token::{Kind, Token, Tokens, Written};
use crate::address::axis::index;
use crate::address::cell::{Cell, Notation};
use crate::address::sheet::{SheetNames, unquoted};
use crate::invalid::Invalid;

/// The options that a workbook's formulas are converted with.
pub fn options(to: Notation) -> FormulaOptions {
    let (from, dialect) = (Some(Notation::A1), Some(Dialect::Excel));
    FormulaOptions { from, dialect, bare: true, wrap: true, ..FormulaOptions::new(to) }
}

/// Appends `formula` in the notation `to`, as it is once it has been copied from one cell to another.
pub fn convert(
    formula: &str,
    sheets: &SheetNames,
    to: Notation,
    [from, cell]: [Cell; 2],
    out: &mut Vec<u8>,
) -> Result<(), Invalid> {
    let options = FormulaOptions { origin: Some(cell), ..options(to) };
    let rules = Rules { options, copied_from: Some(from) };
    replace_references(formula, sheets, out, |found, out| rules.push(Written::A1(found), out))
}

/// Appends `formula`, with each of its references left to `push`.
#[inline]
fn replace_references(
    formula: &str,
    sheets: &SheetNames,
    out: &mut Vec<u8>,
    mut push: impl FnMut(Coordinates<Part>, &mut Vec<u8>) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    for Token { kind, start, end, .. } in Tokens::stored(formula, Dialect::Excel, sheets) {
        match kind {
            Kind::Cell(Written::A1(found)) | Kind::Lines(Written::A1(found)) => push(found, out)?,
            Kind::Fault(cause) => return Err(cause),
            _ => out.extend_from_slice(&formula.as_bytes()[start..end]),
        }
    }
    Ok(())
}

/// A workbook's formula, read once for all the cells that share it. It is a fast twin of [`convert`].
#[derive(Default)]
pub struct Template {
    /// Without its relative rows and columns.
    a1: Vec<u8>,
    /// Where each of those belongs, and how far it is from the formula's cell.
    holes: Vec<(usize, Axis, i32)>,
    r1c1: Vec<u8>,
}

impl Template {
    /// `formula` stands in `cell`. It is declined if it is malformed.
    pub fn read(formula: &str, sheets: &SheetNames, cell: Cell) -> Option<Self> {
        let options = FormulaOptions { origin: Some(cell), ..FormulaOptions::new(Notation::R1C1) };
        let rules = Rules { options, copied_from: None };
        let (Self { mut a1, mut holes, mut r1c1 }, mut copied) = (Self::default(), 0);
        let push = |found, a1: &mut Vec<u8>| {
            // What stands between the references is the same in both notations.
            r1c1.extend_from_slice(&a1[copied..]);
            a1::push_with(found, a1, |axis, part, a1| {
                let offset = part.index.get() as i32 - axis.index(cell) as i32;
                match part.is_absolute {
                    true => a1::push_part(axis, part, a1),
                    false => holes.push((a1.len(), axis, offset)),
                }
            });
            copied = a1.len();
            rules.push(Written::A1(found), &mut r1c1)
        };
        replace_references(formula, sheets, &mut a1, push).ok()?;
        r1c1.extend_from_slice(&a1[copied..]);
        holes.shrink_to_fit();
        Some(Self { a1, holes, r1c1 })
    }

    /// How much memory it takes.
    pub fn bytes(&self) -> usize {
        self.a1.capacity() + self.r1c1.capacity() + size_of_val(&self.holes[..])
    }

    /// Appends the formula as it is in `cell`. It declines if a reference would wrap round the grid.
    #[inline]
    pub fn push(&self, to: Notation, cell: Cell, out: &mut Vec<u8>) -> Option<()> {
        let mut copied = 0;
        for &(at, axis, offset) in &self.holes {
            let moved =
                index(axis.index(cell).wrapping_add_signed(offset).into(), axis.size()).ok()?;
            if to == Notation::A1 {
                // Most gaps are empty, or are one sign.
                match &self.a1[std::mem::replace(&mut copied, at)..at] {
                    [] => {}
                    &[sign] => out.push(sign),
                    gap => out.extend_from_slice(gap),
                }
                a1::push_index(axis, moved, out);
            }
        }
        out.extend_from_slice(if to == Notation::A1 { &self.a1[copied..] } else { &self.r1c1 });
        Some(())
    }
}

/// What the text before a `!` means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Prefix {
    /// There is no such text.
    #[default]
    None,
    /// `[0]!`, which is this workbook.
    Workbook,
    /// The positions of a span of sheets, lowest first. One sheet is a span too.
    Span(usize, usize),
    /// Another workbook, a sheet that is not there, or `#REF!`.
    Elsewhere,
}

impl Prefix {
    /// `text` is `Data!`, `Jan:Mar!`, `[1]Data!` or the like, perhaps with quotes.
    pub fn read(text: &str, sheets: &SheetNames) -> Self {
        let text = text.strip_suffix('!').unwrap_or(text);
        let span = |first: &str, last: &str| {
            let (first, last) = (sheets.position(first)?, sheets.position(last)?);
            Some(Self::Span(first.min(last), first.max(last)))
        };
        let quoted_apart = split_sheet(text.as_bytes(), b':').and_then(|(first, last)| {
            span(&unquoted(&text[..first.len()]), &unquoted(&text[text.len() - last.len()..]))
        });
        let text = unquoted(text);
        let names = text.strip_prefix("[0]").unwrap_or(&text);
        if names.is_empty() {
            return Self::Workbook;
        }
        let only = || sheets.position(names).map(|only| Self::Span(only, only));
        let quoted_together = || names.split_once(':').and_then(|(first, last)| span(first, last));
        quoted_apart.or_else(only).or_else(quoted_together).unwrap_or(Self::Elsewhere)
    }
}

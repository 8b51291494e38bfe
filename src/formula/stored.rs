//! Formulas as a workbook stores them: in A1, with no `=`, and among sheets whose names are known.
//! They are not held to the grammar, since they are the workbook's own.

use std::num::NonZeroU32;

pub use super::a1::Part as End;
use super::a1::{self, Part};
use super::convert::Rules;
use super::options::{Dialect, FormulaOptions};
pub use super::reference::Axis;
use super::reference::Coordinates;
use super::token::{Kind, Token, Tokens, Written, split_sheet};
use crate::address::cell::{Cell, Notation};
use crate::address::sheet::{SheetNames, unquoted};
use crate::invalid::Invalid;

/// The options that a workbook's formulas are converted with.
pub fn options(to: Notation) -> FormulaOptions {
    let dialect = Some(Dialect::Excel);
    FormulaOptions {
        from: Some(Notation::A1),
        bare: true,
        wrap: true,
        dialect,
        ..FormulaOptions::new(to)
    }
}

/// Appends `formula` in the notation `to`, as it is once it has been copied from one cell to another.
pub fn convert(
    formula: &str,
    sheets: &SheetNames,
    to: Notation,
    [from, cell]: [Cell; 2],
    out: &mut Vec<u8>,
) -> Result<(), Invalid> {
    let rules = Rules {
        options: FormulaOptions { origin: Some(cell), ..options(to) },
        copied_from: Some(from),
    };
    for Token { kind, start, end, .. } in Tokens::stored(formula, Dialect::Excel, sheets) {
        match kind {
            Kind::Cell(written) | Kind::Lines(written) => rules.push(written, out)?,
            Kind::Fault(cause) => return Err(cause),
            _ => out.extend_from_slice(&formula.as_bytes()[start..end]),
        }
    }
    Ok(())
}

/// A cell, a range, or whole rows or columns, with the `$` signs that it was written with.
#[derive(Clone, Copy)]
pub struct Extent {
    /// The two ends, in either order.
    pub rows: [Part; 2],
    pub columns: [Part; 2],
    /// Whether it has a colon. `A1:A1` has.
    pub is_range: bool,
}

impl Extent {
    pub fn of(reference: Coordinates<Part>) -> Self {
        let whole = |axis: Axis| {
            [1, axis.size()].map(|index| Part {
                index: NonZeroU32::new(index).unwrap_or(NonZeroU32::MIN),
                is_absolute: true,
            })
        };
        let lines = |axis, ends| match axis {
            Axis::Row => Self { rows: ends, columns: whole(Axis::Column), is_range: true },
            Axis::Column => Self { rows: whole(Axis::Row), columns: ends, is_range: true },
        };
        match reference {
            Coordinates::Cell { row, column } => {
                Self { rows: [row; 2], columns: [column; 2], is_range: false }
            }
            Coordinates::Lines { axis, first, last, .. } => lines(axis, [first, last]),
            Coordinates::OpenEnd { axis, part } => lines(axis, [part; 2]),
        }
    }

    /// What a colon between the two means: the box round both.
    pub fn up_to(self, other: Self) -> Self {
        let outermost = |[a, b]: [Part; 2], [c, d]: [Part; 2]| {
            // The sort is stable, so `$A1:A1` keeps one end of each kind.
            let mut ends = [a, b, c, d];
            ends.sort_by_key(|end| end.index);
            [ends[0], ends[3]]
        };
        Self {
            rows: outermost(self.rows, other.rows),
            columns: outermost(self.columns, other.columns),
            is_range: true,
        }
    }

    pub fn has_relative_part(self) -> bool {
        self.rows.iter().chain(&self.columns).any(|end| !end.is_absolute)
    }
}

/// Reads a text that is one area in A1, with no prefix.
pub fn read_extent(text: &str) -> Option<Extent> {
    match a1::read(text.as_bytes())? {
        (only, []) => Some(Extent::of(only)),
        (first, [b':', rest @ ..]) => match a1::read(rest)? {
            (last, []) => Some(Extent::of(first).up_to(Extent::of(last))),
            _ => None,
        },
        _ => None,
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
    /// `text` is `Data`, `Jan:Mar`, `[1]Data` or the like, perhaps in quotes.
    fn read(text: &str, sheets: &SheetNames) -> Self {
        if let Some((first, last)) = split_sheet(text.as_bytes(), b':')
            && let Some(span) = Self::span(
                &unquoted(&text[..first.len()]),
                &unquoted(&text[text.len() - last.len()..]),
                sheets,
            )
        {
            return span;
        }
        let text = unquoted(text);
        let names = text.strip_prefix("[0]").unwrap_or(&text);
        if names.is_empty() {
            return Self::Workbook;
        }
        let found = match sheets.position(names) {
            Some(only) => Some(Self::Span(only, only)),
            None => names.split_once(':').and_then(|(first, last)| Self::span(first, last, sheets)),
        };
        found.unwrap_or(Self::Elsewhere)
    }

    fn span(first: &str, last: &str, sheets: &SheetNames) -> Option<Self> {
        let (first, last) = (sheets.position(first)?, sheets.position(last)?);
        Some(Self::Span(first.min(last), first.max(last)))
    }
}

/// Something that a formula reads, or calls.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Area(Extent),
    /// A defined name, a whole table, or a word such as `TRUE`.
    Name(&'a str),
    /// A name before `(`.
    Function(&'a str),
    /// `Sales[Net]`. The name is empty in `[Net]`.
    Table {
        name: &'a str,
        brackets: &'a str,
    },
}

/// Shows `visit` each operand of `formula`, which stands on the sheet at `own_sheet`.
pub fn each_operand<'a>(
    formula: &'a str,
    sheets: &SheetNames,
    own_sheet: Option<usize>,
    mut visit: impl FnMut(Prefix, Operand<'a>),
) {
    // An area waits here until it is known that no colon makes it the corner of a larger one.
    let (mut corner, mut has_colon, mut next_prefix) =
        (None::<(Prefix, Extent)>, false, Prefix::None);
    for Token { kind, start, end, .. } in Tokens::stored(formula, Dialect::Excel, sheets) {
        let (text, prefix) =
            (formula.get(start..end).unwrap_or_default(), std::mem::take(&mut next_prefix));
        let operand = match kind {
            Kind::Space => continue,
            Kind::Colon => {
                has_colon = true;
                continue;
            }
            Kind::Prefix { .. } => {
                next_prefix = Prefix::read(text.strip_suffix('!').unwrap_or(text), sheets);
                continue;
            }
            Kind::Cell(Written::A1(reference)) | Kind::Lines(Written::A1(reference)) => {
                let area = Extent::of(reference);
                // The second corner may repeat the sheet.
                let is_on_sheet_of = |first| match (first, prefix) {
                    (Prefix::None, Prefix::Span(a, b)) => a == b && own_sheet == Some(a),
                    _ => prefix == Prefix::None || prefix == first,
                };
                match &mut corner {
                    Some((first, range)) if has_colon && is_on_sheet_of(*first) => {
                        *range = range.up_to(area)
                    }
                    _ => {
                        if let Some((prefix, done)) = corner.replace((prefix, area)) {
                            visit(prefix, Operand::Area(done));
                        }
                    }
                }
                has_colon = false;
                continue;
            }
            Kind::Name => Some(Operand::Name(text)),
            Kind::Function => Some(Operand::Function(text)),
            Kind::Table => {
                text.find('[').map(|at| Operand::Table { name: &text[..at], brackets: &text[at..] })
            }
            _ => None,
        };
        has_colon = false;
        if let Some((prefix, done)) = corner.take() {
            visit(prefix, Operand::Area(done));
        }
        if let Some(operand) = operand {
            visit(prefix, operand);
        }
    }
    if let Some((prefix, done)) = corner {
        visit(prefix, Operand::Area(done));
    }
}

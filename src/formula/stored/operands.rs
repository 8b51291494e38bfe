//! Shows a visitor all that a formula reads: areas, names and tables.

use std::mem::{replace, take};
use std::num::NonZeroU32;

use super::prefixes::{Prefix, SheetOrder, span_at};
use crate::address::cell::Notation;
use crate::formula::a1::{self, Part};
use crate::formula::reference::{Axis, Coordinates};
use crate::formula::token::{Notated, Token, token_at};
use crate::invalid::Invalid;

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
    fn of(reference: Coordinates<'_, Part>) -> Self {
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
    fn up_to(self, other: Self) -> Self {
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
    sheets: &impl SheetOrder,
    own_sheet: Option<usize>,
    mut visit: impl FnMut(Prefix, Operand<'a>),
) -> Result<(), Invalid> {
    let bytes = formula.as_bytes();
    let has_prefixes = bytes.contains(&b'!');
    // An area waits here until it is known that no colon makes it the corner of a larger one.
    let (mut corner, mut has_colon) = (None::<(Prefix, Extent)>, false);
    let (mut at, mut next_prefix) = (0, Prefix::None);
    while at < bytes.len() {
        if has_prefixes && let Some(span) = span_at(formula, at, sheets) {
            (next_prefix, at) = span;
            continue;
        }
        let (token, end) = token_at(bytes, at, Notation::A1)?;
        let start = replace(&mut at, end);
        let (text, prefix) = (&formula[start..end], take(&mut next_prefix));
        let is_error = formula[..start].ends_with('#');
        let operand = match (token, bytes.get(end)) {
            (Token::Sign(b':'), _) | (Token::Verbatim, _) if matches!(text, ":" | ":.") => {
                has_colon = true;
                continue;
            }
            (Token::Sign(sign), _) if sign.is_ascii_whitespace() => continue,
            (Token::Sign(_) | Token::Reference(Notated::R1C1(_), _), _) => None,
            (Token::Reference(Notated::A1(reference), _), _) => {
                let area = Extent::of(reference);
                // The second corner may repeat the sheet.
                let is_on_sheet_of = |first| match (first, prefix) {
                    (Prefix::None, Prefix::Span(a, b)) => a == b && own_sheet == Some(a),
                    _ => prefix == Prefix::None || prefix == first,
                };
                match &mut corner {
                    Some((first, range)) if has_colon && is_on_sheet_of(*first) => {
                        *range = range.up_to(area);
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
            (_, Some(b'!')) => {
                next_prefix = if is_error { Prefix::Elsewhere } else { Prefix::read(text, sheets) };
                at += 1;
                continue;
            }
            (Token::Name, _) if is_error || bytes[start].is_ascii_digit() => None,
            (Token::Name, Some(b'(')) => Some(Operand::Function(text)),
            (Token::Name, Some(b'[')) => {
                at = token_at(bytes, end, Notation::A1)?.1;
                Some(Operand::Table { name: text, brackets: &formula[end..at] })
            }
            (Token::Name, _) => Some(Operand::Name(text)),
            // After a cell, brackets hold a data type's field: `A2.[Leader(s)]`.
            (Token::Brackets, _) if !formula[..start].ends_with('.') => {
                Some(Operand::Table { name: "", brackets: text })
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
    Ok(())
}

//! Formulas as a workbook stores them: in A1, with no `=`, and among sheets whose names are known.
//! They are not held to the grammar, since they are the workbook's own.

use std::collections::HashMap;
use std::rc::Rc;

pub use super::a1::push as push_reference;
use super::a1::{self, Part};
use super::convert::Rules;
use super::options::{Dialect, FormulaOptions};
pub use super::reference::{Axis, Coordinates};
use super::token::split_sheet;
pub use super::token::{Kind, Token, Tokens, Written};
use crate::address::axis::index;
use crate::address::cell::{Cell, Notation};
use crate::address::range::CellRange;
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

/// Rows, columns or offsets, from the first to the last. It is empty if they are the wrong way round.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub i32, pub i32);

impl Span {
    pub fn one(index: i32) -> Self {
        Self(index, index)
    }

    pub fn all(axis: Axis) -> Self {
        Self(1, axis.size() as i32)
    }

    pub fn is_empty(self) -> bool {
        self.0 > self.1
    }

    pub fn join(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }
}

/// The order in which a [`Position`], a [`Block`] and an [`Area`] have their two parts.
pub const AXES: [Axis; 2] = [Axis::Row, Axis::Column];
pub type Position = [i32; 2];
pub type Block = [Span; 2];

pub fn position(cell: Cell) -> Position {
    [cell.row() as i32, cell.column() as i32]
}

pub fn block(cells: CellRange) -> Block {
    let (first, last) = (position(cells.top_left()), position(cells.bottom_right()));
    [0, 1].map(|axis| Span(first[axis], last[axis]))
}

pub fn overlap(one: Block, other: Block) -> bool {
    !one[0].common(other[0]).is_empty() && !one[1].common(other[1]).is_empty()
}

/// The outermost ends of a reference along one axis: those with a `$` as indexes, and those that move
/// with the formula as offsets. It has at least one kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ends {
    pub fixed: Option<Span>,
    pub moving: Option<Span>,
}

impl Ends {
    pub fn fixed(span: Span) -> Self {
        Self { fixed: Some(span), moving: None }
    }

    /// Its span, if that has the same length wherever the formula stands.
    pub fn one_kind(self) -> Option<Span> {
        self.fixed.xor(self.moving)
    }

    fn join(self, other: Self) -> Self {
        let join = |spans: [Option<Span>; 2]| spans.into_iter().flatten().reduce(Span::join);
        Self { fixed: join([self.fixed, other.fixed]), moving: join([self.moving, other.moving]) }
    }
}

/// A cell, a range, or whole rows or columns. As in R1C1, it stays the same when it is copied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Area(pub [Ends; 2]);

impl Area {
    /// `offset` gives that of a row or column with no `$`, or `None` if it does not move either.
    pub fn new(reference: Coordinates<Part>, offset: impl Fn(Axis, i32) -> Option<i32>) -> Self {
        Self(AXES.map(|axis| {
            let end = |part: Part| {
                let index = part.index.get() as i32;
                match offset(axis, index).filter(|_| !part.is_absolute) {
                    Some(offset) => Ends { fixed: None, moving: Some(Span::one(offset)) },
                    None => Ends::fixed(Span::one(index)),
                }
            };
            match reference {
                Coordinates::Cell { row, .. } if axis == Axis::Row => end(row),
                Coordinates::Cell { column, .. } => end(column),
                Coordinates::Lines { axis: own, first, last, .. } if own == axis => {
                    end(first).join(end(last))
                }
                Coordinates::Lines { .. } => Ends::fixed(Span::all(axis)),
                Coordinates::OpenEnd { axis: own, part } if own == axis => end(part),
                // The `A` of `A2:A` is the last cell of its column.
                Coordinates::OpenEnd { .. } => Ends::fixed(Span::one(Span::all(axis).1)),
            }
        }))
    }

    pub fn fixed(cells: Block) -> Self {
        Self(cells.map(Ends::fixed))
    }

    /// The box round both, which is what a colon between them means.
    pub fn join(self, other: Self) -> Self {
        Self([0, 1].map(|axis| self.0[axis].join(other.0[axis])))
    }

    /// Its cells for a formula that stands at `user`. An end that leaves the grid wraps round.
    pub fn at(self, user: Position) -> Block {
        AXES.map(|axis| {
            let Ends { fixed, moving } = self.0[axis as usize];
            let moved = moving.into_iter().flat_map(|span| [span.0, span.1]).map(|offset| {
                let index = (user[axis as usize] + offset - 1).rem_euclid(Span::all(axis).1) + 1;
                Span::one(index)
            });
            moved.chain(fixed).reduce(Span::join).unwrap_or(Span::all(axis))
        })
    }
}

/// What has been worked out of a sheet's recent formulas, by their R1C1. Most cells repeat a formula,
/// and then cost only a look-up.
pub struct Memo<T> {
    by_r1c1: HashMap<Vec<u8>, Rc<T>>,
    bytes: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { by_r1c1: HashMap::new(), bytes: 0 }
    }
}

impl<T> Memo<T> {
    pub fn get(&mut self, r1c1: &[u8], work_out: impl FnOnce() -> T) -> Rc<T> {
        if let Some(known) = self.by_r1c1.get(r1c1) {
            return Rc::clone(known);
        }
        if self.bytes > 512 << 10 {
            *self = Self::default();
        }
        self.bytes += r1c1.len() + size_of::<T>();
        Rc::clone(self.by_r1c1.entry(r1c1.to_vec()).or_insert(work_out().into()))
    }
}

/// Reads a text that is one area in A1, with no prefix.
pub fn read_area(text: &str) -> Option<CellRange> {
    let (first, rest) = a1::read(text.as_bytes())?;
    let (last, rest) = rest.strip_prefix(b":").and_then(a1::read).unwrap_or((first, rest));
    let [first, last] = [first, last].map(|corner| Area::new(corner, |_, _| None));
    let [rows, columns] = first.join(last).at([1, 1]);
    let cell =
        |row: i32, column: i32| Cell::new(row as u32, column as u32).filter(|_| rest.is_empty());
    Some(CellRange::new(cell(rows.0, columns.0)?, cell(rows.1, columns.1)?))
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

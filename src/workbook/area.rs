//! The cells that a reference covers, wherever its formula stands.

use crate::address::axis::Grid;
use crate::address::cell::Cell;
use crate::address::range::CellRange;
use crate::formula::stored::{Axis, Coordinates, Part, read_reference};

/// Rows, columns or offsets, from the first to the last. It is empty if they are the wrong way round.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub i32, pub i32);

impl Span {
    pub fn one(index: i32) -> Self {
        Self(index, index)
    }

    pub fn all(axis: Axis) -> Self {
        Self(1, axis.size(Grid::EXCEL))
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

pub fn block(cells: CellRange) -> Block {
    let (first, last) = (cells.top_left().position(), cells.bottom_right().position());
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
    pub fn new(reference: Coordinates, offset: impl Fn(Axis, i32) -> Option<i32>) -> Self {
        Self(AXES.map(|axis| {
            let end = |part: Part| {
                let index = part.number;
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

/// Reads a text that is one area in A1, with no prefix.
pub fn read_area(text: &str) -> Option<CellRange> {
    let read = |text| read_reference(text, Grid::EXCEL);
    let (first, rest) = read(text.as_bytes())?;
    let (last, rest) = rest.strip_prefix(b":").and_then(read).unwrap_or((first, rest));
    let [first, last] = [first, last].map(|corner| Area::new(corner, |_, _| None));
    let [rows, columns] = first.join(last).at([1, 1]);
    let cell =
        |row: i32, column: i32| Cell::new(row as u32, column as u32).filter(|_| rest.is_empty());
    Some(CellRange::new(cell(rows.0, columns.0)?, cell(rows.1, columns.1)?))
}

//! The cells that a reference covers, wherever its formula stands.

use crate::address::{Cell, CellRange, Grid};
use crate::formula::stored::{Axis, AxisPart, Coordinates, read_reference};

/// Rows, columns or offsets, from the first to the last. It is empty if they are the wrong way
/// round.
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

    pub fn contains(self, index: i32) -> bool {
        self.0 <= index && index <= self.1
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }
}

/// The order in which a [`Position`], a [`Block`] and an [`RelativeArea`] have their two parts.
pub const AXES: [Axis; 2] = [Axis::Row, Axis::Column];
pub type Position = [i32; 2];
pub type Block = [Span; 2];

pub fn block(cells: CellRange) -> Block {
    let first = cells.top_left().position();
    let last = cells.bottom_right().position();
    [0, 1].map(|axis| Span(first[axis], last[axis]))
}

pub fn overlap(one: Block, other: Block) -> bool {
    !one[0].common(other[0]).is_empty() && !one[1].common(other[1]).is_empty()
}

pub fn grid() -> Block {
    AXES.map(Span::all)
}

/// A block on each of some sheets, which count from 0.
#[derive(Clone, Copy)]
pub struct Zone {
    pub sheets: Span,
    pub cells: Block,
}

impl Zone {
    pub fn on(sheet: usize, cells: Block) -> Self {
        Self { sheets: Span::one(sheet as i32), cells }
    }
}

/// The outermost ends of a reference along one axis: those with a `$` as indexes, and those that
/// move with the formula as offsets. It has at least one kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ends {
    pub fixed: Option<Span>,
    pub moving: Option<Span>,
}

impl Ends {
    pub fn fixed(span: Span) -> Self {
        Self { fixed: Some(span), moving: None }
    }

    /// How many rows or columns it has, if that is the same wherever the formula stands.
    pub fn length(self) -> Option<i32> {
        self.fixed.xor(self.moving).map(|span| span.1 - span.0 + 1)
    }

    /// Gives its first row or column, if that is the same end wherever the formula stands.
    pub fn start(self) -> Option<Self> {
        let first = |span: Span| Span::one(span.0);
        self.length()
            .and(Some(Self { fixed: self.fixed.map(first), moving: self.moving.map(first) }))
    }

    /// Gives its rows or columns for a formula whose own is `user`. An end that leaves the grid
    /// wraps round.
    #[inline]
    pub fn at(self, axis: Axis, user: i32) -> Span {
        let moved = |offset: i32| Span::one((user + offset - 1).rem_euclid(Span::all(axis).1) + 1);
        match (self.fixed, self.moving.map(|span| moved(span.0).join(moved(span.1)))) {
            (Some(fixed), Some(moved)) => fixed.join(moved),
            (fixed, moved) => fixed.or(moved).unwrap_or_default(),
        }
    }

    fn join(self, other: Self) -> Self {
        let join = |spans: [Option<Span>; 2]| spans.into_iter().flatten().reduce(Span::join);
        Self { fixed: join([self.fixed, other.fixed]), moving: join([self.moving, other.moving]) }
    }
}

/// A cell, a range, or whole rows or columns. As in R1C1, it stays the same when it is copied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RelativeArea(pub [Ends; 2]);

impl RelativeArea {
    /// `offset` gives that of a row or column with no `$`, or `None` if it does not move either.
    pub fn new(reference: Coordinates, offset: impl Fn(Axis, i32) -> Option<i32>) -> Self {
        Self(AXES.map(|axis| {
            let end = |part: AxisPart| {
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

    /// Gives its cells for a formula that stands at `user`.
    #[inline]
    pub fn at(self, user: Position) -> Block {
        [self.0[0].at(Axis::Row, user[0]), self.0[1].at(Axis::Column, user[1])]
    }

    /// Whether it covers other cells once its formula is copied.
    pub fn moves(self) -> bool {
        self.0.iter().any(|ends| ends.moving.is_some())
    }
}

/// Reads a text that is one area in A1, with no prefix.
pub fn read_area(text: &str) -> Option<CellRange> {
    let read = |text| read_reference(text, Grid::EXCEL);
    let (first, rest) = read(text.as_bytes())?;
    let (last, rest) = rest.strip_prefix(b":").and_then(read).unwrap_or((first, rest));
    let [first, last] = [first, last].map(|corner| RelativeArea::new(corner, |_, _| None));
    let [rows, columns] = first.join(last).at([1, 1]);
    let cell =
        |row: i32, column: i32| Cell::new(row as u32, column as u32).filter(|_| rest.is_empty());
    Some(CellRange::new(cell(rows.0, columns.0)?, cell(rows.1, columns.1)?))
}

//! What is known of a formula's references.

use std::rc::Rc;

use crate::formula::stored::Axis;
use crate::workbook::area::{AXES, Block, Ends, RelativeArea, Span, Zone, grid};

#[derive(Default)]
pub struct Reading {
    /// A use of a name is among them, as a read of that name's own zone.
    pub reads: Rc<[Read]>,
    /// The first reference that surely leads nowhere.
    pub fault: Option<Fault>,
    /// Why it may read more than it surely does, also through names.
    pub doubt: Option<Doubt>,
    /// Whether a walk for one cell would know more.
    pub depends_on_cell: bool,
}

/// Why a formula only may read something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Doubt {
    /// The values that this function is given decide.
    #[error("{0}")]
    Function(&'static str),
    #[error("a computed range")]
    Computed,
    #[error("a sheet, table or column that is not there")]
    Unresolved,
    #[error("a formula that can't be followed")]
    Unreadable,
}

/// Why a reference leads nowhere.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("#REF!")]
    Deleted,
    #[error("no sheet {0}")]
    NoSheet(String),
    #[error("no table {0}")]
    NoTable(String),
    #[error("no column {0}")]
    NoColumn(String),
    #[error("no name {0}")]
    NoName(String),
    #[error("name {0}")]
    BrokenName(String),
}

/// Cells that a formula refers to. With a doubt, it refers to some of them at most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    /// In a name, `None` is the sheet of whichever formula uses it.
    pub sheets: Option<Span>,
    pub area: RelativeArea,
    /// How many more rows and columns it takes in, below the area and right of it.
    pub extra: [i32; 2],
    /// The rows in which it is no error.
    pub user_rows: Span,
    pub doubt: Option<Doubt>,
}

impl Read {
    pub fn new(sheets: Option<Span>, area: RelativeArea) -> Self {
        Self { sheets, area, extra: [0; 2], user_rows: Span::all(Axis::Row), doubt: None }
    }

    pub fn of_zone(zone: Zone) -> Self {
        Self::new(Some(zone.sheets), RelativeArea::fixed(zone.cells))
    }

    /// It may read any cell of `sheets`.
    pub fn anywhere_on(sheets: Option<Span>, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..Self::new(sheets, RelativeArea::fixed(grid())) }
    }

    /// What a colon between the two gives. Both ends must be on one sheet.
    pub fn up_to(&self, end: &Self) -> Option<Self> {
        let sheets = self
            .sheets
            .zip(end.sheets)
            .map(|(one, other)| one.common(other))
            .or(self.sheets)
            .or(end.sheets);
        let user_rows = self.user_rows.common(end.user_rows);
        sheets.is_none_or(|sheets| !sheets.is_empty()).then_some(Self {
            sheets,
            user_rows,
            ..self.or(*end)
        })
    }

    /// A box round both.
    pub fn or(self, other: Self) -> Self {
        let sheets = self.sheets.zip(other.sheets).map(|(one, other)| one.join(other));
        Self { doubt: self.doubt.or(other.doubt), ..Self::new(sheets, self.area.join(other.area)) }
    }

    /// Whether it is sure, and `corner` is one of its own. A cell between the corners would not do,
    /// as it falls outside once one of them wraps round the grid.
    pub fn covers(&self, corner: &Self) -> bool {
        let has_end = |own: Option<Span>, end: Option<Span>| {
            end.is_none_or(|end| {
                own.is_some_and(|own| [own.0, own.1].map(Span::one).contains(&end))
            })
        };
        let mut axes = self.area.0.into_iter().zip(corner.area.0);
        self.doubt.is_none()
            && *self == Self { area: self.area, ..*corner }
            && axes
                .all(|(own, end)| has_end(own.fixed, end.fixed) && has_end(own.moving, end.moving))
    }

    /// Whether it matters where the formula stands.
    pub fn moves(&self) -> bool {
        self.sheets.is_none() || self.area.moves()
    }

    /// Splits `users` where an end wraps round the edge of the grid. Within each piece, the cells
    /// that are read only move down and right as the formula does.
    pub fn pieces(&self, users: Zone) -> impl Iterator<Item = Zone> + use<> {
        let cut = |axis: Axis, users: Span| {
            let size = Span::all(axis).1;
            let Ends { moving, .. } = self.area.0[axis as usize];
            let Span(first, last) = moving.unwrap_or_default();
            let [one, other] = [first, last].map(|offset| size - offset.rem_euclid(size));
            let low = one.min(other);
            let high = one.max(other);
            [Span(1, low), Span(low + 1, high), Span(high + 1, i32::MAX)]
                .map(|piece| piece.common(users))
        };
        let is_some = |span: &Span| !span.is_empty();
        let columns = cut(Axis::Column, users.cells[1]).into_iter().filter(is_some);
        let rows =
            cut(Axis::Row, users.cells[0].common(self.user_rows)).into_iter().filter(is_some);
        rows.flat_map(move |rows| {
            columns.clone().map(move |columns| Zone { cells: [rows, columns], ..users })
        })
    }

    /// All that it reads from a `piece` of its users.
    #[inline]
    pub fn zone(&self, piece: Zone) -> Zone {
        let cells = AXES.map(|axis| {
            let [first, last] = self.ends_at(axis, piece);
            Span(first.0, last.1)
        });
        Zone { sheets: self.sheets.unwrap_or(piece.sheets), cells }
    }

    /// Finds the users in a `piece` from which it reads some of `target`. There must be one.
    pub fn users_of(&self, piece: Zone, target: Block) -> Block {
        AXES.map(|axis| {
            let users = piece.cells[axis as usize];
            let target = target[axis as usize];
            // An end that has yet to reach the target, or that will pass it, moves one step for
            // each user.
            let [first, last] = self.ends_at(axis, piece);
            Span(
                if first.1 >= target.0 { users.0 } else { users.1 - (last.1 - target.0) },
                if last.0 <= target.1 { users.1 } else { users.0 + (target.1 - first.0) },
            )
        })
    }

    /// What it reads along `axis` from the first of `users`, and from the last.
    #[inline]
    fn ends_at(&self, axis: Axis, users: Zone) -> [Span; 2] {
        let Span(first, last) = users.cells[axis as usize];
        [first, last].map(|user| {
            let span = self.area.0[axis as usize].at(axis, user);
            Span(span.0, span.1 + self.extra[axis as usize])
        })
    }
}

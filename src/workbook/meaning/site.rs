//! Where a formula stands, as far as that decides what it reads.

use crate::workbook::area::{Position, Span};
use crate::workbook::entry::EntryInfo;
use crate::workbook::place::Place;

#[derive(Clone, Copy)]
pub struct Site {
    /// The formula's sheet is also the scope of its names.
    pub sheet: Option<usize>,
    /// The sheet of a reference with no prefix. A name takes that of whichever formula uses it.
    pub own_sheet: Option<Span>,
    pub anchor: Anchor,
    /// With a cell, the walk is for that user alone, and needs no guess at what differs among
    /// users.
    pub user: Option<Position>,
    /// A chart may have a series' title where a name would stand.
    pub is_chart: bool,
}

/// What the relative references of a text count from.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Cell(Position),
    /// A name is stored as if it were used in A1, so `A1048576` is the cell above.
    Name,
    /// The references in a string stay as they are when their formula is copied.
    Text,
}

impl Site {
    pub fn of(info: &EntryInfo) -> Self {
        let place = info.place.as_deref();
        let anchor = if let Some(Place::Name(_)) = place {
            Anchor::Name
        } else {
            Anchor::Cell(info.written_for().position())
        };
        let own_sheet =
            info.sheet.filter(|_| anchor != Anchor::Name).map(|sheet| Span::one(sheet as i32));
        Self {
            sheet: info.sheet,
            own_sheet,
            anchor,
            user: None,
            is_chart: matches!(place, Some(Place::Chart(_))),
        }
    }
}

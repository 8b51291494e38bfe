//! Says of each entry whether a search lists it, and with what note.

use std::io;

use super::region::Region;
use super::{Aim, Search};
use crate::bytes::Memo;
use crate::workbook::area::{Block, Span, Zone, block};
use crate::workbook::entry::{EntryInfo, EntryKind, EntryRef, ValueType};
use crate::workbook::meaning::{Book, Doubt, Fault, Reading};
use crate::workbook::place::{Place, each_area};
use crate::workbook::query::values::show_value;
use crate::workbook::read::SharedTexts;
use crate::workbook::refusal::refused;

/// Each relative reference of a format is held against each of its areas, so this bounds the time.
const MOST_SWEEPS: usize = 1 << 24;
const TOO_MANY_SWEEPS: &str =
    "a sheet's formats and validations are over the limit on references and areas";

/// The fourth field of a line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Note {
    #[error("may: {0}")]
    May(Doubt),
    #[error("more: {0}")]
    More(Doubt),
    #[error(transparent)]
    Broken(Fault),
}

/// The readings of one sheet's formulas. Most cells repeat a formula, and then cost only a look-up.
#[derive(Default)]
pub struct Readings {
    by_r1c1: Memo<Reading>,
    /// The last one that holds for its entry alone.
    own: Reading,
}

impl Readings {
    /// An entry has no `r1c1` if it is invalid, and then it may read anything.
    #[inline]
    pub fn of(&mut self, book: &Book<'_>, entry: EntryRef<'_>, r1c1: Option<&[u8]>) -> &Reading {
        let user = Some(entry.info.origin.position());
        self.own = match (r1c1, entry.info.place.as_deref()) {
            (None, _) => Reading {
                reads: [book.anything(Doubt::Unreadable)].into(),
                doubt: Some(Doubt::Unreadable),
                ..Reading::default()
            },
            (Some(r1c1), None) if entry.info.kind != EntryKind::DataTable => {
                let reading = self.by_r1c1.get(r1c1, || {
                    let reading = book.reading(entry, None);
                    let bytes = size_of_val(&*reading.reads);
                    (reading, bytes)
                });
                if !reading.depends_on_cell {
                    return reading;
                }
                book.reading(entry, user)
            }
            (_, Some(Place::Format(_) | Place::Validation(_) | Place::Name(_))) => {
                book.reading(entry, None)
            }
            _ => book.reading(entry, user),
        };
        &self.own
    }
}

/// Judges the entries of one section.
pub struct Judge<'a> {
    search: &'a Search<'a>,
    readings: Readings,
    /// The areas of the last format or validation, which all its rules share, and their text.
    areas: Vec<Block>,
    areas_text: String,
    sweeps: usize,
}

impl<'a> Judge<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self {
            search,
            readings: Readings::default(),
            areas: Vec::new(),
            areas_text: String::new(),
            sweeps: 0,
        }
    }

    /// `None` if `entry` is not listed, and otherwise its note, if it has one. `shown` has its R1C1
    /// if it `is_valid`. For a value that is listed, it gets the value's text.
    #[inline]
    pub fn judge(
        &mut self,
        entry: EntryRef<'_>,
        is_valid: bool,
        shown: &mut Vec<u8>,
    ) -> io::Result<Option<Option<Note>>> {
        let Search { book, aim } = self.search;
        let info = entry.info;
        let place = entry.info.place.as_deref();
        let r1c1 = is_valid.then_some(&shown[..]);
        Ok(match (aim, place) {
            (_, Some(Place::Table(_) | Place::Link(_))) | (Aim::Broken, Some(Place::Name(_))) => {
                None
            }
            (Aim::Broken, _) => self
                .readings
                .of(book, entry, r1c1)
                .fault
                .clone()
                .map(|fault| Some(Note::Broken(fault))),
            (Aim::Readers(region), _) => {
                self.reads(region, entry, r1c1)?.map(|doubt| doubt.map(Note::May))
            }
            (Aim::Sources { region, arrays, texts }, _) => {
                let own = own_zone(book, info);
                match (own.filter(|&own| region.meets(own).is_some()), info.kind) {
                    (None, _) => None,
                    (Some(own), EntryKind::Value(_)) if arrays.meets(own).is_some() => None,
                    (_, EntryKind::Value(kind)) => {
                        *shown = show_typed(entry, kind, texts)?.into_bytes();
                        Some(None)
                    }
                    _ => Some(self.readings.of(book, entry, r1c1).doubt.map(Note::More)),
                }
            }
        })
    }

    /// `None` if `entry` does not read `region`, and otherwise why that is in doubt, if it is.
    #[inline]
    fn reads(
        &mut self,
        region: &Region,
        entry: EntryRef<'_>,
        r1c1: Option<&[u8]>,
    ) -> io::Result<Option<Option<Doubt>>> {
        let book = &self.search.book;
        let scope = book.scope_of(entry.info.sheet);
        let own_cell = Zone { cells: entry.info.origin.position().map(Span::one), ..scope };
        let areas = match entry.info.place.as_deref() {
            Some(Place::Format(text) | Place::Validation(text)) => {
                if self.areas_text != *text {
                    self.areas = each_area(text).flatten().map(block).collect();
                    self.areas_text.clone_from(text);
                }
                &self.areas[..]
            }
            Some(Place::Name(_)) => &[scope.cells],
            _ => &[],
        };
        let mut unsure = None;
        for read in &*self.readings.of(book, entry, r1c1).reads {
            let overlap = if areas.is_empty() || !read.area.moves() {
                read.user_rows
                    .contains(own_cell.cells[0].0)
                    .then(|| region.meets(read.zone(own_cell)))
                    .flatten()
            } else {
                // A relative reference sweeps over all the cells that its formula holds for.
                self.sweeps += areas.len();
                if self.sweeps > MOST_SWEEPS {
                    return Err(refused(TOO_MANY_SWEEPS));
                }
                let pieces = areas.iter().flat_map(|&cells| read.pieces(Zone { cells, ..scope }));
                pieces.filter_map(|piece| region.meets(read.zone(piece))).min()
            };
            match overlap.map(|doubt| read.doubt.or(doubt)) {
                Some(None) => return Ok(Some(None)),
                doubt => unsure = unsure.or(doubt),
            }
        }
        Ok(unsure)
    }
}

/// Finds where the result of an entry is: in its cells, or in the zone of its name.
fn own_zone(book: &Book<'_>, info: &EntryInfo) -> Option<Zone> {
    match info.place.as_deref() {
        Some(Place::Name(name)) => Some(book.zone_of(book.number_of(info.sheet, name)?)),
        _ => Some(Zone::on(info.sheet?, block(info.cells()?))),
    }
}

/// Shows the value of a typed cell, which may be one of the shared `texts`.
fn show_typed(entry: EntryRef<'_>, kind: ValueType, texts: &SharedTexts) -> io::Result<String> {
    let shared = || texts.get(&entry.text.parse().ok()?)?.as_deref();
    let text = if kind == ValueType::SharedText { shared() } else { Some(entry.text) };
    let lost = || refused(format!("the text of the cell {} is lost", entry.info.origin));
    Ok(show_value(kind, text.ok_or_else(lost)?))
}

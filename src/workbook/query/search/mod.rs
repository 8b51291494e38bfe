//! The questions that go by what formulas read: `--broken`, `--reads` and `--feeds`.
//!
//! A [`Search`] first follows the trail from its targets, which gives a region. Then the workbook
//! is listed as usual, and a [`Judge`] picks the lines that read that region, or that stand in it.

mod judge;
mod region;
mod trail;

use std::io;

use self::judge::Readings;
pub use self::judge::{Judge, Note};
use self::region::Region;
use self::trail::{Direction, Fills};
use super::request::{Question, Request};
use super::target::Resolved;
use crate::address::Notation;
use crate::formula::stored::Templates;
use crate::workbook::area::{Span, Zone, block, grid};
use crate::workbook::budget::Budget;
use crate::workbook::entry::{EntryKind, ValueType};
use crate::workbook::meaning::{Book, Read};
use crate::workbook::read::{Detail, Opened, SharedTexts};

pub struct Search<'a> {
    book: Book<'a>,
    aim: Aim,
}

#[expect(clippy::large_enum_variant, reason = "a workbook has only one")]
enum Aim {
    Broken,
    /// The lines that read this.
    Readers(Region),
    /// The lines that stand in `region`.
    Sources {
        region: Region,
        /// The other cells of an array hold its results, which are no inputs.
        arrays: Region,
        /// The shared strings that are listed, by their numbers.
        texts: SharedTexts,
    },
}

impl<'a> Search<'a> {
    /// `targets` are those of the request that the workbook has.
    pub fn new(
        request: &Request,
        book: Book<'a>,
        targets: &[Resolved],
        workbook: Opened<'_>,
        budget: &mut Budget<'_>,
    ) -> io::Result<Self> {
        let direction = match request.question {
            Question::Reads(_) => Direction::ToReaders,
            Question::Feeds(_) => Direction::ToSources,
            _ => return Ok(Self { book, aim: Aim::Broken }),
        };
        let mut fills = Fills::default();
        let mut arrays = Vec::new();
        if request.deep || direction == Direction::ToSources {
            // One step leads on from the targets' own cells, and from no others.
            let own_cells = Region::of(targets.iter().filter_map(Resolved::cells));
            let is_wanted = |cells| request.deep || own_cells.meets(cells).is_some();
            (fills, arrays) = find_fills(&book, workbook, is_wanted, budget)?;
        }
        add_names(&book, &mut fills);
        let region = fills.follow(starts(&book, targets, direction), direction, budget)?;
        if direction == Direction::ToReaders {
            return Ok(Self { book, aim: Aim::Readers(region) });
        }
        let texts = find_texts(workbook, &region, budget)?;
        Ok(Self { book, aim: Aim::Sources { region, arrays: Region::of(arrays), texts } })
    }

    /// How much of a section must be read.
    pub fn detail(&self, section: usize) -> Detail {
        match &self.aim {
            Aim::Sources { region, .. } if region.meets(Zone::on(section, grid())).is_some() => {
                Detail::All
            }
            _ => Detail::References,
        }
    }
}

/// Reads the formulas of all the cells that are wanted. It also returns where each array is.
fn find_fills(
    book: &Book<'_>,
    workbook: Opened<'_>,
    is_wanted: impl Fn(Zone) -> bool,
    budget: &mut Budget<'_>,
) -> io::Result<(Fills, Vec<Zone>)> {
    let mut fills = Fills::default();
    let mut arrays = Vec::new();
    let mut templates = Templates::new(book.sheets);
    let mut r1c1 = Vec::new();
    for sheet in 0..book.sheets.all().len() {
        let mut readings = Readings::default();
        workbook.each_entry(sheet, Detail::References, *budget, &mut |entry| {
            let Some(cells) = entry.info.cells() else { return Ok(()) };
            let own = Zone::on(sheet, block(cells));
            let array = entry.info.place.as_ref().and(Some(own));
            if array.is_some() {
                budget.keep(0)?;
                arrays.push(own);
            }
            if is_wanted(own) {
                let origin = entry.info.origin;
                let is_valid =
                    entry.convert(&mut templates, Notation::R1C1, origin, &mut r1c1).is_ok();
                let reads = &readings.of(book, entry, is_valid.then_some(&r1c1)).reads;
                if fills.add(Zone::on(sheet, block(origin.into())), array, reads) {
                    budget.keep(size_of_val(&**reads))?;
                }
            }
            Ok(())
        })?;
    }
    Ok((fills, arrays))
}

/// Adds each defined name as a formula whose result is the name's own zone.
fn add_names(book: &Book<'_>, fills: &mut Fills) {
    for (number, name) in book.names.iter().enumerate() {
        // What moves is among the reads of each formula that uses the name.
        let reads = book.reading(name.entry, None).reads;
        let fixed = reads.iter().copied().filter(|read| !read.moves()).collect();
        fills.add(Zone::on(0, [Span::one(1); 2]), Some(book.zone_of(number)), &fixed);
    }
}

/// Reads the shared strings that the cells of `region` hold, and returns them by their numbers.
fn find_texts(
    workbook: Opened<'_>,
    region: &Region,
    budget: &mut Budget<'_>,
) -> io::Result<SharedTexts> {
    let mut texts = SharedTexts::new();
    for sheet in 0..workbook.catalog.sheets.all().len() {
        let has = |cells| region.meets(Zone::on(sheet, cells)).is_some();
        if workbook.catalog.shared_strings.is_none() || !has(grid()) {
            continue;
        }
        workbook.each_entry(sheet, Detail::Cells, *budget, &mut |entry| {
            if entry.info.kind == EntryKind::Value(ValueType::SharedText)
                && has(block(entry.info.origin.into()))
                && entry.text.parse().is_ok_and(|number| texts.insert(number, None).is_none())
            {
                budget.keep(0)?;
            }
            Ok(())
        })?;
    }
    workbook.read_shared_strings(budget, &mut texts)?;
    Ok(texts)
}

/// Finds the zones that the trail starts from.
fn starts(book: &Book<'_>, targets: &[Resolved], direction: Direction) -> Vec<Zone> {
    let mut starts = Vec::new();
    for target in targets {
        match *target {
            Resolved::Cells(zone) => starts.push(zone),
            Resolved::Name(number) => {
                starts.push(book.zone_of(number));
                // It is taken as a formula at A1.
                let name = &book.names[number];
                let is_source =
                    |read: &&Read| direction == Direction::ToSources && read.doubt.is_none();
                let user =
                    Zone { cells: [Span::one(1); 2], ..book.scope_of(name.entry.info.sheet) };
                starts.extend(
                    name.moving
                        .iter()
                        .filter(is_source)
                        .flat_map(|read| read.pieces(user).map(|user| read.zone(user))),
                );
            }
        }
    }
    starts
}

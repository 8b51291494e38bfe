//! The questions that go by what formulas read: `--broken`, `--reads` and `--feeds`.
//!
//! A [`Search`] first follows the trail from its targets, which gives a region. Then the workbook is
//! listed as usual, and a [`Judge`] picks the lines that read that region, or that stand in it.

mod judge;
mod region;
mod trail;

use std::collections::HashMap;
use std::io;

use self::judge::Readings;
pub use self::judge::{Judge, Note};
use self::region::{Indexed, Region};
use self::trail::{Direction, Fills};
use super::request::{Question, Request};
use super::target::Found;
use crate::address::cell::Notation;
use crate::formula::stored::Templates;
use crate::workbook::area::{Span, Zone, block, grid};
use crate::workbook::budget::Budget;
use crate::workbook::entry::{EntryKind, EntryRef, ValueType};
use crate::workbook::meaning::{Book, Read};
use crate::workbook::read::{Detail, Opened};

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
        texts: HashMap<usize, Option<String>>,
    },
}

impl<'a> Search<'a> {
    /// `targets` are those of the request that the workbook has.
    pub fn new(
        request: &Request,
        book: Book<'a>,
        targets: &[Found],
        workbook: Opened<'_>,
        budget: &mut Budget<'_>,
    ) -> io::Result<Self> {
        let direction = match request.question {
            Question::Reads(_) => Direction::ToReaders,
            Question::Feeds(_) => Direction::ToSources,
            _ => return Ok(Self { book, aim: Aim::Broken }),
        };
        let starts = starts(&book, targets, direction);
        let mut fills = Fills::default();
        let mut arrays = Vec::new();
        if request.deep || direction == Direction::ToSources {
            // One step leads on from the targets' own cells, and from no others.
            let own_cells = Region::new(
                targets.iter().filter_map(Found::cells).map(|zone| Indexed(zone, None)).collect(),
            );
            for sheet in 0..book.sheets.all().len() {
                let (mut templates, mut r1c1) = (Templates::new(book.sheets), Vec::new());
                let mut readings = Readings::default();
                workbook.each_entry(sheet, Detail::References, *budget, &mut |entry| {
                    let Some(own) = entry.info.cells().map(|cells| Zone::on(sheet, block(cells)))
                    else {
                        return Ok(());
                    };
                    if entry.info.place.is_some() {
                        budget.keep(0)?;
                        arrays.push(Indexed(own, None));
                    }
                    if request.deep || own_cells.meets(own).is_some() {
                        let is_valid = entry
                            .convert(&mut templates, Notation::R1C1, entry.info.origin, &mut r1c1)
                            .is_ok();
                        let user = Zone::on(sheet, entry.info.origin.position().map(Span::one));
                        let reads = &readings.of(&book, entry, is_valid.then_some(&r1c1)).reads;
                        if fills.add(user, entry.info.place.as_ref().and(Some(own)), reads) {
                            budget.keep(size_of_val(&**reads))?;
                        }
                    }
                    Ok(())
                })?;
            }
        }
        for (number, name) in book.names.iter().enumerate() {
            // What moves is among the reads of each formula that uses the name.
            let reads = book
                .reading(name.entry, None)
                .reads
                .iter()
                .copied()
                .filter(|read| !read.moves())
                .collect();
            fills.add(Zone::on(0, [Span::one(1); 2]), Some(book.zone_of(number)), &reads);
        }
        let region = fills.follow(starts, direction, budget)?;
        if direction == Direction::ToReaders {
            return Ok(Self { book, aim: Aim::Readers(region) });
        }
        let mut texts = HashMap::new();
        for sheet in (0..book.sheets.all().len()).filter(|&sheet| {
            workbook.catalog.shared_strings.is_some()
                && region.meets(Zone::on(sheet, grid())).is_some()
        }) {
            workbook.each_entry(
                sheet,
                Detail::Cells,
                *budget,
                &mut |EntryRef { info, text, .. }| {
                    if info.kind == EntryKind::Value(ValueType::SharedText)
                        && region.meets(Zone::on(sheet, block(info.origin.into()))).is_some()
                        && text.parse().is_ok_and(|number| texts.insert(number, None).is_none())
                    {
                        budget.keep(0)?;
                    }
                    Ok(())
                },
            )?;
        }
        workbook.read_shared_strings(budget, &mut texts)?;
        Ok(Self { book, aim: Aim::Sources { region, arrays: Region::new(arrays), texts } })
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

/// The zones that the trail starts from.
fn starts(book: &Book<'_>, targets: &[Found], direction: Direction) -> Vec<Zone> {
    let mut starts = Vec::new();
    for target in targets {
        match *target {
            Found::Cells(zone) => starts.push(zone),
            Found::Name(number) => {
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

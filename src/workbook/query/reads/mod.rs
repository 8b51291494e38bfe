//! Finds the lines that read a place.
//!
//! Whether an operand reads the target can depend on where it is used: a format's references sweep
//! over its areas, a name's move to the cell that uses it, and `#This Row` is the user's row. So the
//! question is turned round. Each operand gives its `vantages`, the cells from which it would read
//! the target, and a line is a reader if it stands in one. A name has the vantages of its formula.

mod names;
mod target;
#[cfg(test)]
mod tests;
mod vantages;

use std::io;

use self::names::NameVantages;
pub use self::target::Target;
use self::vantages::{Sight, Vantage};
use super::question::{Answer, EveryEntry, Question, Untaken};
use crate::address::cell::Notation;
use crate::address::range::CellRange;
use crate::error::Error;
use crate::formula::stored::{Operand, each_operand};
use crate::workbook::budget::Budget;
use crate::workbook::entry::LentEntry;
use crate::workbook::place::{Place, each_area, whole_sheet};
use crate::workbook::read::{DefinedName, SheetTable};
use crate::workbook::sheet_names::SheetNames;

pub struct Readers<'a> {
    sheets: &'a SheetNames,
    sight: Sight,
    names: NameVantages,
    lister: EveryEntry<'a>,
    /// The cells that use the formula in hand.
    users: Vec<CellRange>,
    /// How many lines were left out though what they read can't be known.
    pub unknown: u64,
}

impl<'a> Readers<'a> {
    /// `tables` are those on the target's sheet. No other can overlap it.
    pub fn new(
        target: &Target,
        sheets: &'a SheetNames,
        names: &[DefinedName],
        tables: Vec<SheetTable>,
        to: Notation,
        budget: &mut Budget,
    ) -> io::Result<Self> {
        let sight = Sight::new(target.sheet_among(sheets), target.cells, tables);
        let names = NameVantages::new(names, sheets, &sight, budget)?;
        let lister = EveryEntry::new(sheets, to, None);
        Ok(Self { sheets, sight, names, lister, users: Vec::new(), unknown: 0 })
    }
}

impl Question for Readers<'_> {
    fn add(&mut self, entry: LentEntry<'_>, answer: Answer<'_>) -> Result<(), Untaken> {
        let LentEntry { sheet, place, stored } = entry;
        stored.facts.fault.map_or(Ok(()), Err)?;
        self.users.clear();
        match place {
            Place::Table(_) | Place::Link(_) => return Ok(()),
            Place::Format(areas) | Place::Validation(areas) => {
                self.users.extend(each_area(areas).flatten());
            }
            Place::Name(_) => self.users.push(whole_sheet()),
            _ => {}
        }
        if self.users.is_empty() {
            self.users.push(stored.facts.origin.into());
        }

        let is_on_target_sheet = self.sight.is_on(sheet);
        let (mut reads, mut is_unknown) = (false, false);
        let written_for = stored.facts.written_for();
        each_operand(stored.text(), self.sheets, sheet, |prefix, operand| {
            if let (&Place::Cell(user), Operand::Area(extent)) = (place, operand)
                && !self.sight.lines_up(extent, written_for, user)
            {
                return;
            }
            let mut look_from = |vantage: Vantage| {
                reads = reads || vantage.holds_any(&self.users, is_on_target_sheet);
            };
            match self.names.find(sheet, prefix, operand) {
                Some(vantages) => vantages.for_each(look_from),
                None => self.sight.each_vantage(prefix, operand, written_for, &mut look_from),
            }
            is_unknown |= matches!(operand, Operand::Function(name) if computes_reference(name));
        })?;
        self.unknown += u64::from(is_unknown && !reads);
        if reads { self.lister.add(entry, answer) } else { Ok(()) }
    }

    /// It may be a reader.
    fn add_invalid(
        &mut self,
        entry: LentEntry<'_>,
        text: &[u8],
        answer: Answer<'_>,
    ) -> Result<(), Error> {
        self.lister.add_invalid(entry, text, answer)
    }
}

/// Whether only values could tell which cells the function reads.
fn computes_reference(function: &str) -> bool {
    ["INDIRECT", "OFFSET", "ANCHORARRAY"].iter().any(|name| names::is_function(function, name))
}

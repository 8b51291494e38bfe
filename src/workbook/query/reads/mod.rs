//! Finds the lines that read a place.
//!
//! Whether an operand reads the target can depend on where it is used: a format's references sweep
//! over its areas, a name's move to the cell that uses it, and `#This Row` is the user's row. So the
//! question is turned round. Each operand gives its `vantages`, the cells from which it would read
//! the target, and a line is a reader if it stands in one. A name has the vantages of its formula.

mod names;
mod vantages;

use std::io;

use self::names::NameVantages;
use self::vantages::{Sight, Vantage};
use super::request::Target;
use crate::address::range::CellRange;
use crate::address::sheet::SheetNames;
use crate::formula::stored::{Operand, each_operand};
use crate::workbook::entry::EntryRef;
use crate::workbook::place::{Place, each_area, whole_sheet};
use crate::workbook::read::Catalog;

/// What is known of the target before any sheet is read.
pub struct Search<'a> {
    sheets: &'a SheetNames,
    sight: Sight<'a>,
    names: NameVantages,
}

impl<'a> Search<'a> {
    pub fn new(target: &Target, catalog: &'a Catalog) -> io::Result<Self> {
        let sheets = &*catalog.sheets;
        let sight = Sight::new(target.sheet_among(sheets), target.cells, &catalog.tables);
        Ok(Self { sheets, names: NameVantages::new(catalog, &sight)?, sight })
    }
}

pub struct Readers<'a> {
    search: &'a Search<'a>,
    /// The cells that use the formula in hand.
    users: Vec<CellRange>,
}

impl<'a> Readers<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self { search, users: Vec::new() }
    }

    /// `None` if `entry` does not read the target, and otherwise why that is in doubt, if it is.
    pub fn judge(&mut self, entry: EntryRef<'_>, _: &[u8]) -> Option<Option<&'static str>> {
        let (Search { sheets, sight, names }, sheet) = (self.search, entry.info.sheet);
        self.users.clear();
        match entry.info.place.as_deref() {
            Some(Place::Table(_) | Place::Link(_)) => return None,
            Some(Place::Format(areas) | Place::Validation(areas)) => {
                self.users.extend(each_area(areas).flatten());
            }
            Some(Place::Name(_)) => self.users.push(whole_sheet()),
            _ => {}
        }
        if self.users.is_empty() {
            self.users.push(entry.info.origin.into());
        }
        let (mut reads, mut is_unknown, written_for) = (false, false, entry.info.written_for());
        each_operand(entry.text, sheets, sheet, |prefix, operand| {
            let mut look_from = |vantage: Vantage| {
                reads = reads || vantage.holds_any(&self.users, sight.is_on(sheet));
            };
            match names.find(sheet, prefix, operand) {
                Some(vantages) => vantages.for_each(look_from),
                None => sight.each_vantage(prefix, operand, written_for, &mut look_from),
            }
            is_unknown |= matches!(operand, Operand::Function(name) if computes_reference(name));
        });
        (reads || is_unknown).then_some((!reads).then_some("may: a computed reference"))
    }
}

/// Whether only values could tell which cells the function reads.
fn computes_reference(function: &str) -> bool {
    ["INDIRECT", "OFFSET", "ANCHORARRAY"].iter().any(|name| names::is_function(function, name))
}

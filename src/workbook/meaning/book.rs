//! All that a formula can name.

use foldhash::HashMap;

use super::reading::{Doubt, Read};
use super::tables::Tables;
use crate::address::SheetNames;
use crate::bytes::fold_case;
use crate::workbook::area::{Span, Zone, grid};
use crate::workbook::entry::EntryRef;

pub struct Book<'a> {
    pub sheets: &'a SheetNames,
    pub tables: Tables<'a>,
    pub names: Vec<Name<'a>>,
    /// The number of each name, by its scope and its [`key`].
    pub numbers: HashMap<(Option<usize>, String), usize>,
}

/// A defined name. What is said of it holds through other names, to any depth.
pub struct Name<'a> {
    pub spelling: &'a str,
    pub entry: EntryRef<'a>,
    /// The cells that it may stand for.
    pub value: Vec<Read>,
    /// What it reads that moves with the formula that uses it.
    pub moving: Vec<Read>,
    pub doubt: Option<Doubt>,
    pub is_broken: bool,
    /// Its formula holds a LAMBDA, or is another such name.
    pub is_lambda: bool,
    /// It uses such a name, so its result may be a function, as that of `IF(x,Double,Half)` is.
    pub uses_lambda: bool,
}

/// Letter case does not count, and formulas may leave out the `_xlnm.` of a built-in name.
pub fn key(name: &str) -> String {
    fold_case(name.strip_prefix("_xlnm.").unwrap_or(name))
}

impl Book<'_> {
    /// The number of the name that a formula in `scope` means. A sheet's own hides the workbook's.
    pub fn number_of(&self, scope: Option<usize>, name: &str) -> Option<usize> {
        let own = (scope, key(name));
        self.numbers.get(&own).or_else(|| self.numbers.get(&(None, own.1))).copied()
    }

    /// Each name is a cell on a sheet after the last. So to use a name is to read a cell, and a
    /// trail leads through names as it does through cells.
    pub fn zone_of(&self, name: usize) -> Zone {
        let row = (name >> 10) as i32 + 1;
        let column = (name % 1024) as i32 + 1;
        Zone::on(self.sheets.all().len(), [Span::one(row), Span::one(column)])
    }

    /// All the cells that could use a name of this `scope`.
    pub fn scope_of(&self, scope: Option<usize>) -> Zone {
        let all = Zone { sheets: Span(0, self.sheets.all().len() as i32 - 1), cells: grid() };
        scope.map_or(all, |sheet| Zone::on(sheet, grid()))
    }

    /// It may read any cell, and any name.
    pub fn anything(&self, doubt: Doubt) -> Read {
        Read::anywhere_on(Some(Span(0, self.sheets.all().len() as i32)), doubt)
    }
}

//! Makes entries of what a sheet's cells hold, whichever parser found it.

use std::io;
use std::sync::Arc;

use foldhash::HashMap;

use super::xml::{Element, formula_text};
use crate::address::{Cell, CellRange, Grid, Notation, SheetNames, parse};
use crate::invalid::Invalid;
use crate::workbook::entry::{EntryBatch, EntryInfo, EntryKind, Shared, ValueType};
use crate::workbook::place::Place;
use crate::workbook::refusal::damaged;

/// What the tag of an `f` says. A data table is an array with no text, so `table` is what Excel
/// shows.
pub enum FormulaTag {
    Plain,
    Shared { number: Option<u32>, range: Option<CellRange> },
    Array { range: Option<CellRange>, table: Option<String> },
}

impl FormulaTag {
    pub fn read(element: &Element<'_>) -> io::Result<Self> {
        let range = || element.parsed("ref", read_range);
        let number = || element.parsed("si", |number| number.parse().ok());
        Ok(match element.attribute("t")?.as_deref().map_or("", str::trim_ascii) {
            "" | "normal" if element.attribute("si")?.is_none() => Self::Plain,
            // It shares nothing, so it is reported if it has no text of its own.
            "" | "normal" => Self::Shared { number: None, range: None },
            "shared" => Self::Shared { number: number()?, range: range()? },
            "array" => Self::Array { range: range()?, table: None },
            "dataTable" => Self::Array { table: Some(data_table(element)?), range: range()? },
            unknown => return Err(damaged(format_args!("<f t='{unknown}'> is not valid"))),
        })
    }
}

fn data_table(element: &Element<'_>) -> io::Result<String> {
    let input = |cell, is_deleted| match element.is_true(is_deleted)? {
        true => Ok("#REF!".into()),
        false => element.attribute(cell).map(Option::unwrap_or_default),
    };
    let first = input("r1", "del1")?;
    Ok(match (element.is_true("dt2D")?, element.is_true("dtr")?) {
        (true, _) => format!("TABLE({first},{})", input("r2", "del2")?),
        (false, true) => format!("TABLE({first},)"),
        (false, false) => format!("TABLE(,{first})"),
    })
}

pub fn read_range(text: &str) -> Option<CellRange> {
    let found = parse::corners(text.as_bytes(), Grid::WIDEST).ok()?;
    (found.notation == Notation::A1).then(|| found.range())
}

/// What the value of the cell `element` is.
pub fn value_type(element: &Element<'_>) -> ValueType {
    // An attribute that is malformed names no type.
    match element.attribute("t").ok().flatten().as_deref() {
        None | Some("n" | "d") => ValueType::Number,
        Some("b") => ValueType::Boolean,
        Some("e") => ValueType::Error,
        Some("s") => ValueType::SharedText,
        Some(_) => ValueType::Text,
    }
}

pub struct CellEntries<'a> {
    sheets: &'a SheetNames,
    sheet: usize,
    /// These are the numbers of the last row and cell. One with no `r` follows them.
    pub row: u32,
    pub column: u32,
    bad_address: Option<io::Error>,
    pub shared: SharedFormulas,
}

impl<'a> CellEntries<'a> {
    pub fn new(sheets: &'a SheetNames, sheet: usize) -> Self {
        Self {
            sheets,
            sheet,
            row: 0,
            column: 0,
            bad_address: None,
            shared: SharedFormulas::default(),
        }
    }

    /// Adds the last cell's formula, and returns whether it is one. The other cells of an array may
    /// have an `f` with nothing in it.
    #[inline(always)]
    pub fn push_formula(
        &mut self,
        tag: &FormulaTag,
        stored: &str,
        batch: &mut EntryBatch,
    ) -> io::Result<bool> {
        let (text, fault) = formula_text(match tag {
            FormulaTag::Array { table: Some(text), .. } => text,
            _ => stored,
        });
        if text.is_empty() && !matches!(tag, FormulaTag::Shared { .. }) {
            return Ok(false);
        }
        let cell = self.cell()?;
        let mut info =
            EntryInfo { fault, ..EntryInfo::new(EntryKind::Formula, Some(self.sheet), cell) };
        match *tag {
            FormulaTag::Array { range, ref table } => {
                let range = range.unwrap_or(cell.into());
                let first = range.top_left();
                let last = range.bottom_right();
                on_grid(last.row(), last.column())?;
                info.kind = if table.is_none() { EntryKind::Array } else { EntryKind::DataTable };
                info.origin = first;
                info.place = (first != last).then(|| Place::Array(range).into());
            }
            FormulaTag::Shared { number, .. } if text.is_empty() => {
                info.shared = number.and_then(|number| self.shared.get(number)).cloned();
                info.fault = info.shared.is_none().then_some(Invalid::MissingSharedFormula);
            }
            // With no range, a cell that has a text of its own changes nothing for the others.
            FormulaTag::Shared { number: Some(number), range }
                if fault.is_none() && (range.is_some() || self.shared.get(number).is_none()) =>
            {
                let last_row = range.map_or(u32::MAX, |range| range.bottom_right().row());
                self.shared.insert(number, Shared::new(&text, cell, self.sheets), last_row);
            }
            _ => {}
        }
        batch.push(info, &text);
        Ok(true)
    }

    /// Adds the last cell's value, if it has one.
    #[inline]
    pub fn push_value(
        &mut self,
        kind: ValueType,
        value: &str,
        batch: &mut EntryBatch,
    ) -> io::Result<()> {
        let value = if kind == ValueType::Text { value } else { value.trim_ascii() };
        if !value.is_empty() {
            batch.push(
                EntryInfo::new(EntryKind::Value(kind), Some(self.sheet), self.cell()?),
                value,
            );
        }
        Ok(())
    }

    /// Moves on to the cell `element`. A bad address does no harm until an entry needs it.
    pub fn start_cell(&mut self, element: &Element<'_>) {
        (self.row, self.column) = match element.parsed("r", read_range) {
            Ok(Some(cells)) => (cells.top_left().row(), cells.top_left().column()),
            Ok(None) => (self.row, self.column.saturating_add(1)),
            Err(damage) => {
                self.bad_address = Some(damage);
                (u32::MAX, u32::MAX)
            }
        };
    }

    #[inline]
    fn cell(&mut self) -> io::Result<Cell> {
        on_grid(self.row, self.column).map_err(|off_grid| {
            self.bad_address.take().filter(|_| self.row == u32::MAX).unwrap_or(off_grid)
        })
    }
}

#[inline]
fn on_grid(row: u32, column: u32) -> io::Result<Cell> {
    let cell = Cell::new(row, column).filter(|cell| cell.is_on(Grid::EXCEL));
    cell.ok_or_else(|| damaged(format_args!("row {row}, column {column} is off the grid")))
}

/// The formulas that later cells may share, each with the last row of its range.
#[derive(Default)]
pub struct SharedFormulas {
    pub(super) by_number: HashMap<u32, (Arc<Shared>, u32)>,

    /// What they count for against the limit on memory.
    pub bytes: usize,
    /// What they counted for when those whose range had passed were last dropped.
    bytes_left: usize,
}

impl SharedFormulas {
    #[inline]
    pub fn get(&self, number: u32) -> Option<&Arc<Shared>> {
        self.by_number.get(&number).map(|(formula, _)| formula)
    }

    pub fn insert(&mut self, number: u32, formula: Shared, last_row: u32) {
        /// None is dropped until they count for this much, since some writers give too small a
        /// range.
        const KEPT_BYTES: usize = 6 << 20;
        if self.bytes > KEPT_BYTES + 2 * self.bytes_left {
            self.by_number.retain(|_, &mut (_, last_row)| last_row >= formula.cell.row());
            self.bytes_left = self.by_number.values().map(|(kept, _)| kept.bytes()).sum();
            self.bytes = self.bytes_left;
        }
        self.bytes += formula.bytes();

        let old = self.by_number.insert(number, (formula.into(), last_row));
        self.bytes -= old.map_or(0, |(old, _)| old.bytes());
    }
}

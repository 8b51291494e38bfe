//! Walks a sheet's XML. A cell's formula is an `f` in a `c` in a `row` in `sheetData`, and all that is
//! off that path goes to `overlays`.

use std::io;

use super::Detail;
use super::cells::{CellEntries, FormulaTag, holds_number, read_range};
use super::fast::take_cell;
use super::overlays::Overlays;
use super::parcel::Parcel;
use super::queue::EntryQueue;
use super::xml::{Node, Xml};
use crate::address::range::CellRange;
use crate::workbook::budget::Budget;
use crate::workbook::refusal::{damaged, out_of_place};

const DATA_DEPTH: usize = 2;
const ROW_DEPTH: usize = 3;
const CELL_DEPTH: usize = 4;
const FORMULA_DEPTH: usize = 5;

pub struct SheetReader<'a> {
    xml: Xml<'a>,
    sheet: usize,
    detail: Detail,
    /// With all that is remembered outside this sheet.
    budget: Budget,
    /// How many of the open elements lead to a cell's formula.
    on_path: usize,
    cells: CellEntries,
    /// Whether the open cell's value is wanted, as far as is known.
    wants_value: bool,
    formula: String,
    value: String,
    overlays: Overlays,
    /// The overlays' entries wait here for the cells, which some writers put after them.
    queue: EntryQueue,
    /// An extension may give any name a meaning of its own.
    is_in_extension: bool,
    has_passed_cells: bool,
    has_ended: bool,
}

impl<'a> SheetReader<'a> {
    pub fn new(xml: Xml<'a>, sheet: usize, detail: Detail, budget: Budget) -> Self {
        Self {
            xml,
            sheet,
            detail,
            budget,
            on_path: 0,
            cells: CellEntries::new(sheet),
            wants_value: false,
            formula: String::new(),
            value: String::new(),
            overlays: Overlays::default(),
            queue: EntryQueue::default(),
            is_in_extension: false,
            has_passed_cells: false,
            has_ended: false,
        }
    }

    /// Reads to the end, where the checksum is checked.
    pub fn skip_rest(&mut self) -> io::Result<()> {
        while !matches!(self.xml.next()?, Node::End) {}
        Ok(())
    }

    /// Adds the next entries to `parcel`. Returns whether more may follow.
    pub fn fill(&mut self, parcel: &mut Parcel) -> io::Result<bool> {
        let start = self.xml.bytes_read();
        while !parcel.is_full() {
            if self.has_passed_cells && !self.queue.is_empty() {
                self.queue.pour(self.sheet, parcel);
            } else if self.has_ended {
                break;
            } else if self.take_whole_cells(parcel)? == 0 {
                self.take_node(parcel)?;
            }
        }
        parcel.xml_bytes = self.xml.bytes_read() - start;
        parcel.budget = self.budget.plus(self.cells.shared.bytes + self.queue.bytes)?;
        Ok(!self.has_ended || !self.queue.is_empty())
    }

    /// The readable path.
    fn take_node(&mut self, parcel: &mut Parcel) -> io::Result<()> {
        let is_overlay = self.detail == Detail::All && self.on_path < DATA_DEPTH;
        match self.xml.next()? {
            Node::Open { depth, element } => {
                let cells = &mut self.cells;
                if depth == DATA_DEPTH {
                    self.is_in_extension = element.name() == "extLst";
                }
                match (depth == self.on_path + 1, depth, element.name()) {
                    (_, 1, "worksheet" | "chartsheet" | "dialogsheet" | "macrosheet") => {}
                    (_, 1, root) => return Err(damaged(format_args!("a sheet holds <{root}>"))),
                    (true, DATA_DEPTH, "sheetData") => {}
                    (true, ROW_DEPTH, "row") => {
                        let row = element.parsed("r", |number| number.parse().ok())?;
                        (cells.row, cells.column) = (row.unwrap_or(cells.row.saturating_add(1)), 0);
                    }
                    (true, CELL_DEPTH, "c") => {
                        let cell = element.parsed("r", read_range)?.map(CellRange::top_left);
                        let next = (cells.row, cells.column.saturating_add(1));
                        (cells.row, cells.column) =
                            cell.map_or(next, |cell| (cell.row(), cell.column()));
                        self.wants_value = self.detail == Detail::Numbers && holds_number(&element);
                        self.value.clear();
                    }
                    (true, FORMULA_DEPTH, "f") => {
                        let tag = FormulaTag::read(&element)?;
                        self.xml.read_text(&mut self.formula)?;
                        self.wants_value &= !cells.push_formula(&tag, &self.formula, parcel)?;
                        return Ok(());
                    }
                    (true, FORMULA_DEPTH, "v") if self.wants_value => {
                        return self.xml.read_text(&mut self.value);
                    }
                    // A `row` further off may be a control's `xdr:row`, so it is cells that tell.
                    (_, _, "c") if !self.is_in_extension => return Err(out_of_place("c")),
                    (true, ROW_DEPTH.., name @ ("row" | "AlternateContent")) => {
                        return Err(out_of_place(name));
                    }
                    (_, _, "f") if self.on_path >= DATA_DEPTH => return Err(out_of_place("f")),
                    _ if is_overlay => {
                        let budget = self.budget.plus(cells.shared.bytes + self.queue.bytes)?;
                        return self.overlays.open(&element, depth, budget);
                    }
                    _ => return Ok(()),
                }
                self.on_path = depth;
            }
            Node::Close { depth } if depth == self.on_path => {
                self.on_path -= 1;
                self.has_passed_cells |= depth <= DATA_DEPTH;
                if depth == CELL_DEPTH && self.wants_value {
                    self.cells.push_number(&self.value, parcel)?;
                }
            }
            Node::Close { depth } if is_overlay => {
                let budget = self.budget.plus(self.cells.shared.bytes)?;
                self.overlays.close(depth, &mut self.queue, budget)?;
            }
            Node::Text(content) if is_overlay => self.overlays.add_text(&content, self.budget)?,
            Node::End => self.has_ended = true,
            _ => {}
        }
        Ok(())
    }

    /// The fast path: it takes cells until one is declined, or the parcel is full. Returns how many
    /// bytes they had.
    #[inline]
    fn take_whole_cells(&mut self, parcel: &mut Parcel) -> io::Result<usize> {
        if self.on_path != ROW_DEPTH || self.xml.depth() != ROW_DEPTH {
            return Ok(0);
        }
        let (unread, mut length) = (self.xml.unread(), 0);
        while !parcel.is_full()
            && let Some(found) = take_cell(&unread[length..])
        {
            (self.cells.row, self.cells.column) = (found.cell.row(), found.cell.column());
            let has_formula = match &found.formula {
                Some((tag, text)) => self.cells.push_formula(tag, text, parcel)?,
                None => false,
            };
            parcel.fast_formulas += u64::from(has_formula);
            if self.detail == Detail::Numbers && !has_formula {
                self.cells.push_number(found.number(), parcel)?;
            }
            length += found.length;
        }
        self.xml.skip(length);
        Ok(length)
    }
}

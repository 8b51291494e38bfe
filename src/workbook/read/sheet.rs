//! Walks a sheet's XML. A cell's formula is an `f` in a `c` in a `row` in `sheetData`, and all that
//! is off that path goes to `overlays`.

use std::io;
use std::mem::take;

use super::catalog::{Catalog, Detail};
use super::cells::{CellEntries, FormulaTag, value_type};
use super::fast::{skip_values, take_cell};
use super::overlays::Overlays;
use super::xml::{Node, Xml};

use crate::input::decode::Reader;
use crate::simd::{Baseline, Cpu, Simd};
use crate::workbook::budget::Budget;
use crate::workbook::entry::{EntryBatch, ValueType};
use crate::workbook::refusal::{damaged, out_of_place};

/// A batch ends once it counts for this much, so that it stays in the cache.
const BATCH_BYTES: usize = 128 << 10;

const DATA_DEPTH: usize = 2;
const ROW_DEPTH: usize = 3;
const CELL_DEPTH: usize = 4;
const FORMULA_DEPTH: usize = 5;

/// What a section gives next.
#[derive(PartialEq)]
enum Stage {
    Cells,
    Overlays,
    /// The entries that the catalog has for it.
    Catalog,
    End,
}

/// Reads one section of the listing: a sheet with all that is attached to it, or the workbook's
/// names and links.
pub struct SectionReader<'a> {
    stage: Stage,
    xml: Xml<'a>,
    sheet: usize,
    catalog: &'a Catalog,
    detail: Detail,
    budget: Budget<'a>,
    simd: Option<Simd>,
    /// How many of the open elements lead to a cell's formula.
    on_path: usize,
    cells: CellEntries<'a>,
    /// The type of the open cell's value, if that is wanted as far as is known.
    value_type: Option<ValueType>,
    formula: String,
    value: String,
    overlays: Overlays,
    /// An extension may give any name a meaning of its own.
    is_in_extension: bool,
    /// How many formulas the fast path has found.
    pub fast_formulas: u64,
}

impl<'a> SectionReader<'a> {
    /// `open` inflates the part at a path. Without `simd` it uses only what every CPU has.
    pub fn new(
        catalog: &'a Catalog,
        sheet: usize,
        detail: Detail,
        budget: Budget<'a>,
        simd: bool,
        open: impl FnOnce(&'a str) -> io::Result<Reader<'a>>,
    ) -> io::Result<Self> {
        let (stage, part) = match &catalog.sections[sheet].path {
            Some(path) => (Stage::Cells, open(path)),
            None => (Stage::Catalog, Ok(Box::new(io::empty()) as Reader<'_>)),
        };
        Ok(Self {
            stage,
            xml: part
                .and_then(|part| Xml::new(part, catalog.sections[sheet].size))
                .map_err(|error| catalog.within(sheet, error))?,
            sheet,
            catalog,
            detail,
            budget,
            simd: Simd::detect().filter(|_| simd),
            on_path: 0,
            cells: CellEntries::new(&catalog.sheets, sheet),
            value_type: None,
            formula: String::new(),
            value: String::new(),
            overlays: Overlays::default(),
            is_in_extension: false,
            fast_formulas: 0,
        })
    }

    pub fn bytes_read(&self) -> u64 {
        self.xml.bytes_read()
    }

    /// Fails if what this sheet takes, with `more` bytes, is over the limit on memory.
    #[inline]
    pub fn check_memory(&self, more: usize) -> io::Result<()> {
        self.budget.check(self.cells.shared.bytes + self.overlays.bytes() + more)
    }

    /// Reads on to the sheet's checksum.
    pub fn skip_rest(&mut self) -> io::Result<()> {
        while self.stage == Stage::Cells {
            let node = self.xml.next().map_err(|error| self.catalog.within(self.sheet, error))?;
            self.stage = if let Node::End = node { Stage::End } else { Stage::Cells };
        }
        Ok(())
    }

    /// Replaces what `batch` holds with the next entries. Returns `false` at the end of the
    /// section.
    pub fn fill(&mut self, batch: &mut EntryBatch) -> io::Result<bool> {
        let Self { catalog, sheet, .. } = *self;
        batch.clear();
        match self.stage {
            Stage::Cells => self.take_cells(batch).map_err(|error| catalog.within(sheet, error))?,
            Stage::Overlays => {
                *batch = take(&mut self.overlays.entries);
                self.stage = Stage::Catalog;
            }
            Stage::Catalog => (*batch, self.stage) = (catalog.entries(sheet)?.clone(), Stage::End),
            Stage::End => return Ok(false),
        }
        Ok(true)
    }

    fn take_cells(&mut self, batch: &mut EntryBatch) -> io::Result<()> {
        while self.stage == Stage::Cells && batch.bytes() < BATCH_BYTES {
            let taken = match self.simd {
                _ if self.on_path != ROW_DEPTH || self.xml.depth() != ROW_DEPTH => 0,
                Some(cpu) => cpu.run(
                    #[inline(always)]
                    || self.take_whole_cells(cpu, batch),
                )?,
                None => self.take_whole_cells(Baseline, batch)?,
            };
            if taken == 0 {
                self.take_node(batch)?;
            }
            self.check_memory(0)?;
        }
        Ok(())
    }

    /// The readable path.
    fn take_node(&mut self, batch: &mut EntryBatch) -> io::Result<()> {
        let is_overlay = self.detail != Detail::Cells && self.on_path < DATA_DEPTH;
        let is_among_cells = self.on_path >= DATA_DEPTH && self.on_path == self.xml.depth();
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
                        cells.row = row.unwrap_or(cells.row.saturating_add(1));
                        cells.column = 0;
                    }
                    (true, CELL_DEPTH, "c") => {
                        cells.start_cell(&element);
                        self.value_type =
                            (self.detail != Detail::References).then(|| value_type(&element));
                        self.value.clear();
                    }
                    (true, FORMULA_DEPTH, "f") => {
                        let tag = FormulaTag::read(&element)?;
                        self.xml.read_text(&mut self.formula)?;
                        let has_formula = cells.push_formula(&tag, &self.formula, batch)?;
                        self.value_type.take_if(|_| has_formula);
                        return Ok(());
                    }
                    (true, FORMULA_DEPTH, "v") if self.value_type.is_some() => {
                        return self.xml.read_text(&mut self.value);
                    }
                    (true, FORMULA_DEPTH, "is") if self.value_type.is_some() => {
                        self.value_type = Some(ValueType::Text);
                        return self.xml.read_runs(&mut self.value);
                    }
                    (true, FORMULA_DEPTH, "v" | "is") | (true, ROW_DEPTH.., "extLst") => {
                        return Ok(());
                    }
                    // A `row` further off may be a control's `xdr:row`, so it is cells that tell.
                    (_, _, "c") if !self.is_in_extension => return Err(out_of_place("c")),
                    // An element that is unknown among cells may be a damaged `c` or `f`.
                    (true, ROW_DEPTH.., name)
                        if !element.is_foreign() || matches!(name, "row" | "AlternateContent") =>
                    {
                        return Err(out_of_place(name));
                    }
                    (_, _, "f") if self.on_path >= DATA_DEPTH => return Err(out_of_place("f")),
                    _ if is_overlay => return self.overlays.open(&element, depth),
                    _ => return Ok(()),
                }
                self.on_path = depth;
            }
            Node::Close { depth } if depth == self.on_path => {
                self.on_path -= 1;
                if let Some(kind) = self.value_type.take() {
                    self.cells.push_value(kind, &self.value, batch)?;
                }
            }
            Node::Close { depth } if is_overlay => self.overlays.close(depth, self.sheet),
            Node::Text(content) if is_overlay => self.overlays.add_text(&content)?,
            // It may be a formula whose tag has lost its `<`.
            Node::Text(content) if is_among_cells && !content.is_blank() => {
                return Err(damaged("there is text between the tags of cells"));
            }
            Node::End => self.stage = Stage::Overlays,
            _ => {}
        }
        Ok(())
    }

    /// The fast path, inside a row: it takes cells until one is declined, or the batch is full.
    /// Returns how many bytes they had.
    #[inline(always)]
    fn take_whole_cells(&mut self, cpu: impl Cpu, batch: &mut EntryBatch) -> io::Result<usize> {
        let unread = self.xml.unread();
        let mut rest = unread;
        while batch.bytes() < BATCH_BYTES
            && let Some(found) = take_cell(cpu, rest, &mut self.formula)
        {
            self.cells.row = found.row;
            self.cells.column = found.column;
            rest = found.rest;
            if let Some(tag) = &found.formula
                && self.cells.push_formula(tag, &self.formula, batch)?
            {
                self.fast_formulas += 1;
            } else if self.detail != Detail::References {
                let (kind, value) = found.value();
                self.cells.push_value(kind, value, batch)?;
            } else {
                // Formulas mostly stand side by side, so it is only after a value that skipping
                // pays.
                rest = &rest[skip_values(cpu, rest)..];
            }
        }
        let length = unread.len() - rest.len();
        self.xml.skip(length);
        Ok(length)
    }
}

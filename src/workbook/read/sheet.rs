//! Finds the formulas in a sheet's XML: each `f` in a `c` in a `row` in `sheetData`.

use std::io;

use super::fast::take_cell;
use super::parcel::{Batch, Formula};
use super::shared::{Shared, SharedFormulas};
use super::xml::{Element, Node, Xml, damaged, unescape};
use crate::address::axis::Grid;
use crate::address::cell::{Cell, Notation};
use crate::address::parse;
use crate::address::range::CellRange;
use crate::invalid::Invalid;
use crate::record::RECORD_LIMIT;

enum Kind {
    Plain,
    Shared { number: Option<u32>, range: Option<CellRange> },
    Array { range: Option<CellRange> },
}

impl Kind {
    /// The other cells of an array may have an `f` with nothing in it.
    fn is_formula(&self, text: &str) -> bool {
        !text.is_empty() || matches!(self, Self::Shared { .. })
    }
}

const ROW_DEPTH: usize = 3;

pub struct Formulas<'a> {
    xml: Xml<'a>,
    /// How many of the open elements lead to a formula.
    on_path: usize,
    /// Those of the last row and cell. One with no `r` follows them.
    row: u32,
    column: u32,
    text: String,
    shared: SharedFormulas,
}

impl<'a> Formulas<'a> {
    pub fn new(xml: Xml<'a>) -> Self {
        Self {
            xml,
            on_path: 0,
            row: 0,
            column: 0,
            text: String::new(),
            shared: SharedFormulas::default(),
        }
    }

    /// Reads to the end, where the checksum is checked.
    pub fn skip_rest(self) -> io::Result<()> {
        self.xml.each_element(|_, _| Ok(()))
    }

    /// Replaces what `batch` holds with the next formulas. Returns whether more may follow.
    pub fn fill(&mut self, batch: &mut Batch) -> io::Result<bool> {
        batch.clear();
        let (start, mut has_more) = (self.xml.bytes_read(), true);
        while has_more && !batch.is_full() {
            let found = self.find_formula()?;
            // A pretty-printer may put a line break in an empty `f`.
            if self.text.trim_ascii().is_empty() {
                self.text.clear();
            }
            match found {
                Some((kind, is_fast)) if kind.is_formula(&self.text) => {
                    self.push(kind, batch)?;
                    batch.fast_formulas += u64::from(is_fast);
                }
                found => has_more = found.is_some(),
            }
        }
        batch.xml_bytes = self.xml.bytes_read() - start;
        Ok(has_more)
    }

    /// Adds the formula that was just read.
    fn push(&mut self, kind: Kind, batch: &mut Batch) -> io::Result<()> {
        let on_grid = |cell: Option<Cell>| {
            cell.filter(|cell| cell.is_on(Grid::EXCEL))
                .ok_or_else(|| damaged("a cell is off the grid"))
        };
        let cell = on_grid(Cell::new(self.row, self.column))?;
        let fault = (self.text.len() > RECORD_LIMIT).then_some(Invalid::TooLong);
        let mut formula = Formula { cells: cell.into(), is_array: false, copied_from: None, fault };
        unescape(&mut self.text);
        let mut text = &self.text;
        match kind {
            Kind::Array { range } => {
                (formula.cells, formula.is_array) = (range.unwrap_or(formula.cells), true);
                on_grid(Some(formula.cells.bottom_right()))?;
            }
            Kind::Shared { number, .. } if text.is_empty() => {
                match number.and_then(|number| self.shared.get(number)) {
                    Some(shared) => (text, formula.copied_from) = (&shared.text, Some(shared.cell)),
                    None => formula.fault = Some(Invalid::MissingSharedFormula),
                }
            }
            // With no range, a cell that has a text of its own changes nothing for the others.
            Kind::Shared { number: Some(number), range }
                if range.is_some() || self.shared.get(number).is_none() =>
            {
                let last_row = range.map_or(u32::MAX, |range| range.bottom_right().row());
                self.shared.insert(number, Shared { text: text.clone(), cell, last_row });
            }
            _ => {}
        }
        batch.push(formula, text);
        Ok(())
    }

    /// Reads past the next `f`, and keeps its text. Also tells whether the fast path took it.
    fn find_formula(&mut self) -> io::Result<Option<(Kind, bool)>> {
        self.text.clear();
        let (mut kind, mut wants_text) = (None, false);
        loop {
            if self.on_path == ROW_DEPTH
                && self.xml.depth() == ROW_DEPTH
                && let Some(kind) = self.take_whole_cells()
            {
                return Ok(Some((kind, true)));
            }
            match self.xml.next()? {
                Node::Open { depth, element } if depth == self.on_path + 1 => {
                    match (depth, element.name()) {
                        (1, "worksheet" | "chartsheet" | "dialogsheet" | "macrosheet") => {}
                        (1, root) => return Err(damaged(format_args!("a sheet holds <{root}>"))),
                        (2, "sheetData") => {}
                        (ROW_DEPTH, "row") => {
                            let row = element.parsed("r", |number| number.parse().ok())?;
                            (self.row, self.column) =
                                (row.unwrap_or(self.row.saturating_add(1)), 0);
                        }
                        (4, "c") => {
                            let cell = element.parsed("r", read_range)?.map(CellRange::top_left);
                            (self.row, self.column) = cell
                                .map_or((self.row, self.column.saturating_add(1)), |cell| {
                                    (cell.row(), cell.column())
                                });
                        }
                        (5, "f") => {
                            kind = Some(read_kind(&element, &mut self.text)?);
                            wants_text = self.text.is_empty();
                        }
                        (ROW_DEPTH.., "c" | "row" | "AlternateContent") => {
                            let name = element.name();
                            return Err(damaged(format_args!("<{name}> is out of place")));
                        }
                        _ => continue,
                    }
                    self.on_path = depth;
                }
                Node::Close { depth } if depth == self.on_path => {
                    self.on_path -= 1;
                    if let Some(kind) = kind {
                        return Ok(Some((kind, false)));
                    }
                }
                Node::Content(content) if wants_text && self.text.len() <= RECORD_LIMIT => {
                    content.push_to(&mut self.text)?
                }
                Node::End => return Ok(None),
                _ => {}
            }
        }
    }

    /// The fast path: it takes cells until one has an `f`, or is declined.
    #[inline]
    fn take_whole_cells(&mut self) -> Option<Kind> {
        let (unread, mut length, mut kind) = (self.xml.unread(), 0, None);
        while kind.is_none()
            && let Some(found) = take_cell(&unread[length..])
        {
            if let Some((tag, text)) = found.formula {
                let Ok(text) = quick_xml::escape::unescape(text) else { break };
                let Ok(found) = read_kind(&Element::new("f", tag), &mut self.text) else { break };
                if self.text.is_empty() {
                    self.text.push_str(&text);
                }
                kind = Some(found);
            }
            (self.row, self.column) = (found.cell.row(), found.cell.column());
            length += found.length;
        }
        self.xml.skip(length);
        kind
    }
}

fn read_range(text: &str) -> Option<CellRange> {
    let found = parse::corners(text.as_bytes(), Grid::WIDEST).ok()?;
    (found.notation == Notation::A1).then(|| found.range())
}

/// A data table has no text, so this writes it as Excel shows it.
fn read_kind(element: &Element<'_>, text: &mut String) -> io::Result<Kind> {
    let range = || element.parsed("ref", read_range);
    Ok(match element.attribute("t")?.as_deref() {
        Some("shared") => Kind::Shared {
            number: element.parsed("si", |number| number.parse().ok())?,
            range: range()?,
        },
        Some("array") => Kind::Array { range: range()? },
        Some("dataTable") => {
            let input = |cell, is_deleted| -> io::Result<_> {
                Ok(if element.is_true(is_deleted)? {
                    "#REF!".into()
                } else {
                    element.attribute(cell)?.unwrap_or_default()
                })
            };
            let first = input("r1", "del1")?;
            *text = match (element.is_true("dt2D")?, element.is_true("dtr")?) {
                (true, _) => format!("TABLE({first},{})", input("r2", "del2")?),
                (false, true) => format!("TABLE({first},)"),
                (false, false) => format!("TABLE(,{first})"),
            };
            Kind::Array { range: range()? }
        }
        _ => Kind::Plain,
    })
}

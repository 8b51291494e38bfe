//! Converts the formulas of one sheet, and writes their lines.

use std::io::Write;

use super::groups::Groups;
use super::options::WorkbookOptions;
use crate::address::cell::Notation;
use crate::address::range::CellRange;
use crate::error::{BadRecord, Error, excerpt};
use crate::invalid::Invalid;
use crate::modes::formula::{Dialect, FormulaOptions, Rules};
use crate::pipeline::{Observer, Sink};
use crate::record::{Converted, Filler, OUTPUT_LIMIT, quote_from};
use crate::workbook::read::parcel::{Batch, Formula, Stored};

pub struct Listing<'a, W> {
    sheet: &'a str,
    options: WorkbookOptions,
    sink: &'a mut Sink<W>,
    observer: &'a mut dyn Observer,
    /// The lines that are not yet written.
    converted: Converted,
    groups: Groups,
    /// One formula: as it is listed, and in R1C1 if that differs.
    text: Vec<u8>,
    r1c1: Vec<u8>,
}

impl<'a, W: Write> Listing<'a, W> {
    pub fn new(
        sheet: &'a str,
        options: WorkbookOptions,
        sink: &'a mut Sink<W>,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let (converted, groups, [text, r1c1]) = Default::default();
        Self { sheet, options, sink, observer, converted, groups, text, r1c1 }
    }

    /// Writes the lines that `batch` completes. With `is_last`, that is all that are left.
    pub fn list(&mut self, batch: &Batch, is_last: bool) -> Result<(), Error> {
        self.sink.summary.bytes += batch.xml_bytes;
        self.sink.fast_records += batch.fast_formulas;
        for (formula, stored) in batch.iter() {
            if self.add(formula, stored).is_none() {
                break;
            }
            self.push_finished_groups();
            if self.converted.out.len() >= OUTPUT_LIMIT {
                self.deliver()?;
            }
        }
        if is_last || self.converted.fatal.is_some() {
            self.groups.finish();
            self.push_finished_groups();
        }
        self.deliver()
    }

    /// Returns `None` if the formula ends the run.
    fn add(&mut self, formula: &Formula, stored: Stored<'_>) -> Option<()> {
        let (WorkbookOptions { to, group, on_error, .. }, mut may_join) =
            (self.options, !formula.is_array);
        if let Err(cause) = self.convert(formula, stored) {
            let cell = formula.cells.top_left();
            self.converted.note_invalid(cause, on_error, || BadRecord {
                cell: Some(format!("{}!{cell}", excerpt(self.sheet.as_bytes()))),
                ..BadRecord::new(u64::from(cell.row() - 1), cause, stored.text())
            })?;
            may_join = false;
            match on_error.filler() {
                Some(Filler::Original) => {
                    _ = wrap(formula, &mut self.text, |out| {
                        out.extend_from_slice(stored.text());
                        Ok(())
                    })
                }
                Some(Filler::Nothing) => self.text.clear(),
                None => {
                    self.converted.records += 1;
                    return Some(());
                }
            }
        }
        self.converted.records += 1;
        if group {
            let r1c1 = if to == Notation::R1C1 { &self.text } else { &self.r1c1 };
            self.groups.add(formula.cells, may_join.then_some(r1c1), &self.text);
        } else {
            push_line(self.sheet, formula.cells, &self.text, &mut self.converted.out);
        }
        Some(())
    }

    fn convert(&mut self, formula: &Formula, stored: Stored<'_>) -> Result<(), Invalid> {
        formula.fault.map_or(Ok(()), Err)?;
        let WorkbookOptions { to, absolute, group, .. } = self.options;
        let rewrite = |to, out: &mut Vec<u8>| {
            let options = FormulaOptions {
                from: Some(Notation::A1),
                origin: Some(formula.cells.top_left()),
                wrap: true,
                absolute,
                dialect: Some(Dialect::Excel),
                ..FormulaOptions::new(to)
            };
            let rules = Rules { options, copied_from: formula.copied_from, may_be_foreign: false };
            wrap(formula, out, |out| {
                rules.rewrite_fast(stored.padded, stored.length, out).map(drop)
            })
        };
        rewrite(to, &mut self.text)?;
        if group && to == Notation::A1 {
            rewrite(Notation::R1C1, &mut self.r1c1)?;
        }
        Ok(())
    }

    fn push_finished_groups(&mut self) {
        while let Some(block) = self.groups.pop() {
            push_line(self.sheet, block.cells(), &block.text, &mut self.converted.out);
        }
    }

    fn deliver(&mut self) -> Result<(), Error> {
        self.sink.deliver(&mut self.converted, 0, self.observer)?;
        self.converted.clear();
        self.observer.advanced(self.sink.summary.bytes);
        Ok(())
    }
}

/// Fills `out` with what `write` appends, as Excel shows a formula: `=A1`, or `{=A1}` for an array.
fn wrap(
    formula: &Formula,
    out: &mut Vec<u8>,
    write: impl FnOnce(&mut Vec<u8>) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    out.clear();
    out.extend(formula.is_array.then_some(b'{'));
    out.push(b'=');
    write(out)?;
    out.extend(formula.is_array.then_some(b'}'));
    Ok(())
}

fn push_line(sheet: &str, cells: CellRange, formula: &[u8], out: &mut Vec<u8>) {
    push_field(sheet.as_bytes(), b'\t', out);
    cells.push(Notation::A1.form(), out);
    out.push(b'\t');
    push_field(formula, b'\n', out);
}

fn push_field(text: &[u8], end: u8, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(text);
    if text.starts_with(b"\"") || memchr::memchr3(b'\t', b'\n', b'\r', text).is_some() {
        quote_from(start, out);
    }
    out.push(end);
}

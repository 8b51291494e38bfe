//! Lists the cells of a range.

use std::ops::ControlFlow::{self, Continue};

use super::{CellForm, CellOptions};
use crate::address::fast::{push_cell, read_area};
use crate::address::parse::{Area, prefix_length};
use crate::address::{Form, Grid};
use crate::bytes::{Chars, append};
use crate::record::{
    Cursor, FastPath, Results, Tail, Values, WriteResults, first_line, line_by_line,
};

/// Results are handed on once they have this many bytes, while they are still in the L1 cache.
const RESULT_BYTES: usize = 16 << 10;
/// The cells of a row are spelled this many at a time.
const RUN: u32 = 256;
/// Up to this row or column, a number fits in one word in either notation.
const ZZZZZ: u32 = 12_356_630;

/// Adds the cells of `area` to `results`, which go to `write` whenever they are full.
pub fn push_cells(
    area: &Area<'_>,
    skips_first: bool,
    form: Form,
    results: &mut Results,
    write: WriteResults<'_>,
) -> ControlFlow<()> {
    if fits_in_words(area) {
        return in_words(area, skips_first, form, results, write);
    }
    for cell in area.range().cells().skip(skips_first.into()) {
        results.push(|out| {
            out.extend_from_slice(area.prefix);
            cell.push(form, out);
            true
        });
        write_if_full(results, write)?;
    }
    Continue(())
}

/// Whether the fast path takes `area`. A long prefix would make a run of its cells large.
pub(super) fn fits_in_words(area: &Area<'_>) -> bool {
    let last = area.range().bottom_right();
    last.row().max(last.column()) <= ZZZZZ && area.prefix.len() <= 256
}

pub fn write_if_full(results: &mut Results, write: WriteResults<'_>) -> ControlFlow<()> {
    if results.text().len() < RESULT_BYTES { Continue(()) } else { write(results) }
}

/// The fast twin of the loop over the cells. It spells each row once, and stores whole words.
fn in_words(
    area: &Area<'_>,
    skips_first: bool,
    form: Form,
    results: &mut Results,
    write: WriteResults<'_>,
) -> ControlFlow<()> {
    let first = area.range().top_left();
    let last = area.range().bottom_right();
    let number = |index: u32| Chars::small_decimal(index - 1 + form.first());

    let longest = area.prefix.len() + "R12356630C12356630\n".len();
    for row in first.row()..last.row() + 1 {
        let digits = number(row);
        let mut start = first.column() + u32::from(skips_first && row == first.row());
        while start <= last.column() {
            let count = RUN.min(last.column() + 1 - start);
            results.fill(count as usize, |text, ends| {
                append(text, ends.len() * longest, |out| {
                    for (column, end) in (start..).zip(ends) {
                        let column = if form.has_letters() {
                            Chars::few_letters(column)
                        } else {
                            number(column)
                        };
                        if !area.prefix.is_empty() {
                            out.push_slice(area.prefix);
                        }
                        push_cell(form, digits, column, out);
                        out.push_byte(b'\n');
                        *end = out.length() as u32;
                    }
                });
            });
            start += count;
            write_if_full(results, write)?;
        }
    }
    Continue(())
}

/// The fast path where ranges are expanded. The readable code reads a range twice: once to check
/// it, and once to list its cells.
pub struct SmallRanges {
    pub options: CellOptions,
    /// It takes a table's single cells. Only the readable code repeats a row.
    pub kernel: Box<dyn FastPath>,
    pub results: Results,
}

impl FastPath for SmallRanges {
    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        let Self { options, results, .. } = self;
        let mut tail = Tail::default();
        _ = line_by_line(lines, cursor, out, |text, out| {
            let length = first_line(text).0.len();
            let area = read_area(tail.pad(text), length, Grid::new(options.excel), true)?;
            // A space before a prefix is to be trimmed, and some spaces are not ASCII.
            let takes_prefix = || {
                options.to != Some(CellForm::Pair)
                    && text[0].is_ascii_graphic()
                    && prefix_length(area.prefix) == Ok(area.prefix.len())
            };
            (options.accepts(&area) && (area.prefix.is_empty() || takes_prefix())).then_some(())?;
            results.clear();
            // A range whose cells would have to be handed on is not small.
            let form = options.form_for(area.notation);
            push_cells(&area, false, form, results, &mut |_| ControlFlow::Break(()))
                .continue_value()?;
            out.extend_from_slice(results.text().strip_suffix(b"\n")?);
            Some(length)
        });
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        self.kernel.values(values, results);
    }
}

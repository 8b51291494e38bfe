//! Lists the cells of a range.
//!
//! The cells of a row differ only in their column, and every row has the same columns. So the fast
//! path spells each piece once, and then only copies. [`CellRange::cells`] is its readable twin.

use std::ops::ControlFlow::{self, Continue};
use std::ops::Range;

use super::CellOptions;
use crate::address::cell::Form;
use crate::address::parse::Area;
use crate::address::range::CellRange;
use crate::bytes::appender::append;
use crate::bytes::word::Chars;
use crate::record::{Cursor, FastPath, Results, Taken, Values, WriteResults, first_line};

/// Results are handed on once they have this many bytes, while they are still in the L1 cache.
const RESULT_BYTES: usize = 16 << 10;
/// A wider range has its columns spelt again for each row, this many at a time.
const KEPT_COLUMNS: usize = 256;
/// A range of up to this many cells is small.
const FEW_CELLS: usize = 16;
/// A sheet prefix of up to this many bytes is copied as one block.
const LONGEST_PREFIX: usize = 64;

const NOTHING: Chars = Chars { word: 0, length: 0 };

/// Adds the cells of `area` to `results`, which go to `write` whenever they are full.
pub fn push_cells(
    area: &Area<'_>,
    skips_first: bool,
    form: Form,
    results: &mut Results,
    write: WriteResults<'_>,
) -> ControlFlow<()> {
    let (range, prefix) = (area.range(), area.prefix);
    if is_worth_copying(range, prefix) {
        return by_copying(area, skips_first, form, results, write);
    }
    for cell in range.cells().skip(skips_first.into()) {
        results.push(|out| {
            out.extend_from_slice(prefix);
            cell.push(form, out);
            true
        });
        write_if_full(results, write)?;
    }
    Continue(())
}

pub(super) fn is_worth_copying(range: CellRange, prefix: &[u8]) -> bool {
    !is_small(range) && fits_in_blocks(range, prefix)
}

fn fits_in_blocks(range: CellRange, prefix: &[u8]) -> bool {
    const ZZZZZ: u32 = 12_356_630;
    let last = range.bottom_right();
    last.row() <= 99_999_999 && last.column() <= ZZZZZ && prefix.len() <= LONGEST_PREFIX
}

fn is_small(range: CellRange) -> bool {
    range.cells().size_hint().0 <= FEW_CELLS
}

fn write_if_full(results: &mut Results, write: WriteResults<'_>) -> ControlFlow<()> {
    if results.text().len() < RESULT_BYTES { Continue(()) } else { write(results) }
}

fn by_copying(
    area: &Area<'_>,
    mut skips_first: bool,
    form: Form,
    results: &mut Results,
    write: WriteResults<'_>,
) -> ControlFlow<()> {
    let (first, last) = (area.range().top_left(), area.range().bottom_right());
    let (mut columns, mut kept_from) = ([NOTHING; KEPT_COLUMNS], None);
    for row in first.row()..last.row() + 1 {
        for from in (first.column()..last.column() + 1).step_by(KEPT_COLUMNS) {
            let columns = &mut columns[..KEPT_COLUMNS.min((last.column() + 1 - from) as usize)];
            if kept_from.replace(from) != Some(from) {
                spell_columns(from, form, columns);
            }
            let columns = &columns[std::mem::take(&mut skips_first).into()..];
            results.fill(columns.len(), |text, ends| {
                push_rows(area.prefix, row..row + 1, columns, form, text, ends);
            });
            write_if_full(results, write)?;
        }
    }
    Continue(())
}

/// Appends the cells of `area`, each with an LF, if it is small and its pieces fit in blocks.
pub fn push_if_small(area: &Area<'_>, form: Form, out: &mut Vec<u8>) -> bool {
    let range = area.range();
    if !is_small(range) || !fits_in_blocks(range, area.prefix) {
        return false;
    }
    let (first, last) = (range.top_left(), range.bottom_right());
    let columns = &mut [NOTHING; FEW_CELLS][..=(last.column() - first.column()) as usize];
    spell_columns(first.column(), form, columns);
    push_rows(area.prefix, first.row()..last.row() + 1, columns, form, out, &mut [0; FEW_CELLS]);
    true
}

#[inline(always)]
fn spell_number(index: u32, form: Form) -> Chars {
    Chars::decimal((index - 1 + form.first()).into())
}

#[inline(always)]
fn spell_columns(first: u32, form: Form, columns: &mut [Chars]) {
    for (column, index) in columns.iter_mut().zip(first..) {
        *column = if form.has_letters() {
            Chars::letters(index.into())
        } else {
            spell_number(index, form)
        };
    }
}

/// Joins `parts` into one block, and gives their length.
#[inline(always)]
fn join<const N: usize>(parts: [Chars; N]) -> ([u8; 16], usize) {
    let add = |rest: u128, part: &Chars| rest << (8 * part.length) | u128::from(part.word);
    (parts.iter().rfold(0, add).to_le_bytes(), parts.iter().map(|part| part.length).sum())
}

/// Appends the cell at each of `columns` in each of `rows`, with an LF. `ends` gets where the
/// cells of the last row end.
#[inline(always)]
fn push_rows(
    prefix: &[u8],
    rows: Range<u32>,
    columns: &[Chars],
    form: Form,
    out: &mut Vec<u8>,
    ends: &mut [u32],
) {
    let sign = |byte: u8| Chars { word: byte.into(), length: 1 };
    let dollar = |is_absolute| if is_absolute { sign(b'$') } else { NOTHING };
    let mut block = [0; LONGEST_PREFIX];
    block[..prefix.len()].copy_from_slice(prefix);
    let longest = prefix.len() + "R99999999C12356630\n".len();
    append(out, rows.len() * columns.len() * longest, |out| {
        for row in rows.map(|row| spell_number(row, form)) {
            let (before, after) = match form {
                Form::A1(absolute) => (
                    join([dollar(absolute.fixes_column())]),
                    join([dollar(absolute.fixes_row()), row, sign(b'\n')]),
                ),
                Form::R1C1 => (join([sign(b'R'), row, sign(b'C')]), join([sign(b'\n')])),
                _ => (join([row, sign(b',')]), join([sign(b'\n')])),
            };
            for (column, end) in columns.iter().zip(&mut *ends) {
                if !prefix.is_empty() {
                    out.push_block(&block, prefix.len());
                }
                out.push_block(&before.0, before.1);
                out.push_block(&column.word.to_le_bytes(), column.length);
                out.push_block(&after.0, after.1);
                *end = out.length() as u32;
            }
        }
    });
}

/// The fast path of lines that are expanded. The kernel takes single cells, and each line that it
/// declines is tried as a small range.
pub struct SmallRanges {
    pub kernel: Box<dyn FastPath>,
    pub options: CellOptions,
}

impl FastPath for SmallRanges {
    fn name(&self) -> &'static str {
        self.kernel.name()
    }

    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        self.kernel.lines(
            lines,
            &mut SecondTry { options: self.options, lines, at: 0, cursor },
            out,
        );
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        self.kernel.values(values, results);
    }
}

/// Stands between a kernel and the chunk loop.
struct SecondTry<'a> {
    options: CellOptions,
    lines: &'a [u8],
    at: usize,
    cursor: &'a mut dyn Cursor,
}

impl Cursor for SecondTry<'_> {
    fn accept(&mut self, taken: Taken, out: &mut Vec<u8>) -> ControlFlow<()> {
        self.at = taken.end;
        self.cursor.accept(taken, out)
    }

    fn fall_back(&mut self, out: &mut Vec<u8>) -> ControlFlow<(), usize> {
        let (line, length) = first_line(&self.lines[self.at..]);
        if self.options.push_small_range(line, out) {
            self.accept(Taken { lines: 1, records: 1, end: self.at + length }, out)?;
        } else {
            self.at = self.cursor.fall_back(out)?;
        }
        Continue(self.at)
    }
}

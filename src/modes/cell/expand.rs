//! Lists the cells of a range.
//!
//! The cells of a row differ only in their column, and every row has the same columns. So the fast
//! path spells each piece once, and then only copies. [`CellRange::cells`] is its readable twin.

use std::num::NonZeroU32;
use std::ops::ControlFlow::{self, Continue};

use super::CellOptions;
use crate::address::cell::{Cell, Form};
use crate::address::parse::Area;
use crate::address::range::CellRange;
use crate::bytes::appender::append;
use crate::bytes::word::Chars;
use crate::record::{Cursor, FastPath, Results, Taken, Values, WriteResults, first_line};

/// Results are handed on once they have this many bytes, while they are still in the L1 cache.
const RESULT_BYTES: usize = 16 << 10;
/// A wider range has its columns spelt again for each row, this many at a time.
const KEPT_COLUMNS: usize = 256;
/// Up to this many cells are spelt sooner one by one.
const FEW_CELLS: usize = 16;
/// Room for a sheet prefix of a usual length, and the row.
const HEAD: usize = 64;

/// Up to `N` bytes, which are copied as one block.
#[derive(Clone, Copy)]
struct Piece<const N: usize> {
    bytes: [u8; N],
    length: u8,
}

impl<const N: usize> Piece<N> {
    const EMPTY: Self = Self { bytes: [0; N], length: 0 };

    /// Takes what `write` appends to `scratch`, which must fit.
    #[inline(always)]
    fn spell(scratch: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Self {
        let (start, mut bytes) = (scratch.len(), [0; N]);
        write(scratch);
        let length = (scratch.len() - start) as u8;
        scratch.extend_from_slice(&bytes);
        bytes.copy_from_slice(&scratch[start..][..N]);
        scratch.truncate(start);
        Self { bytes, length }
    }
}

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
    let (first, last) = (range.top_left(), range.bottom_right());
    !is_small(range)
        && first.row < last.row
        && first.column < last.column
        && prefix.len() + "R4294967295C".len() <= HEAD
}

fn is_small(range: CellRange) -> bool {
    range.cells().size_hint().0 <= FEW_CELLS
}

fn write_if_full(results: &mut Results, write: WriteResults<'_>) -> ControlFlow<()> {
    if results.text().len() < RESULT_BYTES { Continue(()) } else { write(results) }
}

fn by_copying(
    area: &Area<'_>,
    skips_first: bool,
    form: Form,
    results: &mut Results,
    write: WriteResults<'_>,
) -> ControlFlow<()> {
    let (first, Cell { row: last_row, column: last_column }) =
        (area.range().top_left(), area.range().bottom_right());
    let (mut columns, mut kept_from) = ([Piece::<15>::EMPTY; KEPT_COLUMNS], None);
    for row in (first.row()..=last_row.get()).filter_map(NonZeroU32::new) {
        for from in
            (first.column()..=last_column.get()).step_by(KEPT_COLUMNS).filter_map(NonZeroU32::new)
        {
            let count = ((last_column.get() - from.get()) as usize).min(KEPT_COLUMNS - 1) + 1;
            let skipped = usize::from(skips_first && Cell { row, column: from } == first);
            results.fill(count - skipped, |text, ends| {
                if kept_from.replace(from) != Some(from) {
                    for (column, offset) in columns[..count].iter_mut().zip(0..) {
                        *column = Piece::spell(text, |out| {
                            form.push_column(from.saturating_add(offset), out)
                        });
                    }
                }
                let head = Piece::<HEAD>::spell(text, |out| {
                    out.extend_from_slice(area.prefix);
                    form.push_before_column(row, out);
                });
                let tail = Piece::<16>::spell(text, |out| {
                    form.push_after_column(row, out);
                    out.push(b'\n');
                });
                let longest = usize::from(head.length + columns[count - 1].length + tail.length);
                append(text, count * longest, |out| {
                    for (column, end) in columns[skipped..count].iter().zip(ends) {
                        out.push_block(&head.bytes, head.length.into());
                        out.push_block(&column.bytes, column.length.into());
                        out.push_block(&tail.bytes, tail.length.into());
                        *end = out.length() as u32;
                    }
                });
            });
            write_if_full(results, write)?;
        }
    }
    Continue(())
}

/// Appends the cells of `area`, each with an LF, if it is small and each number fits in a word.
pub fn push_if_small(area: &Area<'_>, form: Form, out: &mut Vec<u8>) -> bool {
    const ZZZZZ: u32 = 12_356_630;
    let range = area.range();
    let (first, last) = (range.top_left(), range.bottom_right());
    if !is_small(range) || last.row().max(last.column()) > ZZZZZ {
        return false;
    }
    let number = |index: u32| Chars::decimal((index - 1 + form.first()).into());
    let mut columns = [Chars { word: 0, length: 0 }; FEW_CELLS];
    let columns = &mut columns[..=(last.column() - first.column()) as usize];
    for (column, index) in columns.iter_mut().zip(first.column()..) {
        *column = if form.has_letters() { Chars::letters(index.into()) } else { number(index) };
    }
    // Each of a cell's two numbers may have a sign before it.
    let signs = match form {
        Form::A1(absolute) => [(b'$', absolute.fixes_column()), (b'$', absolute.fixes_row())],
        Form::R1C1 => [(b'R', true), (b'C', true)],
        _ => [(b',', false), (b',', true)],
    };
    append(out, FEW_CELLS * (area.prefix.len() + "R12356630C12356630\n".len()), |out| {
        for row in (first.row()..last.row() + 1).map(number) {
            for &column in &*columns {
                let parts = if form.has_letters() { [column, row] } else { [row, column] };
                if !area.prefix.is_empty() {
                    out.push_slice(area.prefix);
                }
                for (&(sign, has_sign), &Chars { word, length }) in signs.iter().zip(&parts) {
                    out.push_block(&[sign], has_sign.into());
                    out.push_block(&word.to_le_bytes(), length);
                }
                out.push_byte(b'\n');
            }
        }
    });
    true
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

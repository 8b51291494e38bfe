//! The kernel for every CPU, in safe code. It takes one cell at a time, eight bytes at once.

use super::brief::{Brief, CellBatch, Input, Kernel, LAST_COLUMN, LONGEST, Lengths, Spelling};
use crate::address::Form;
use crate::address::fast::{
    MOST_DIGITS, ScannedCell, Window, push_cell, read_cell, read_digits, read_letters,
};
use crate::bytes::{Appender, Chars, append};
use crate::record::{BATCH, RowMask};
use crate::simd::Baseline;

const ROW_ONE: Chars = Chars { word: b'1' as u64, length: 1 };

#[inline(always)]
fn read_pair(window: &Window, length: usize, first: u32) -> Option<ScannedCell> {
    let row = read_digits(window, 0)?;
    let start = match window[row.length..] {
        [b',', b' ', ..] => row.length + 2,
        [b',' | b' ' | b'\t', ..] => row.length + 1,
        _ => return None,
    };
    let digits = read_digits(window, start).filter(|run| start + run.length == length)?;
    let row = if first == 0 { Chars::decimal(row.digits_value() + 1) } else { row };
    (row.length <= MOST_DIGITS).then(|| ScannedCell {
        row,
        column: digits.digits_value() + u64::from(1 - first),
        has_digits: true,
    })
}

#[inline(always)]
fn read_column(window: &Window, length: usize, first: u32) -> Option<ScannedCell> {
    let has_digits = window[0].is_ascii_digit();
    let (column, end) = if has_digits {
        let digits = read_digits(window, 0)?;
        (digits.digits_value() + u64::from(1 - first), digits.length)
    } else {
        // The readable code judges `nan`, `NaN` and `NULL`, which may stand for a gap.
        (!matches!(window, [b'n' | b'N', b'a', b'n' | b'N', ..] | [b'N', b'U', b'L', b'L', ..]))
            .then_some(())?;
        let start = usize::from(window[0] == b'$');
        let letters = read_letters(window, start)?;
        (letters.letters_value(), start + letters.length)
    };
    (end == length).then_some(ScannedCell { row: ROW_ONE, column, has_digits })
}

pub struct Portable {
    brief: Brief,
    has_digits: [u8; BATCH],
}

impl Portable {
    pub fn new(brief: Brief) -> Self {
        Self { brief, has_digits: [0; _] }
    }

    #[inline(always)]
    fn read(&self, window: &Window, length: usize) -> Option<ScannedCell> {
        let Brief { input, grid, .. } = self.brief;
        let position = match input {
            Input::Cells { a1, r1c1 } => {
                read_cell(window, length).filter(|cell| if cell.has_digits { r1c1 } else { a1 })?
            }
            Input::Pairs { first } => read_pair(window, length, first)?,
            Input::Columns { first } => read_column(window, length, first)?,
        };
        let ScannedCell { row, column, .. } = position;
        let any_row_fits = grid.rows >= 10u32.pow(MOST_DIGITS as u32);
        let is_on_grid = (1..=grid.columns.min(LAST_COLUMN).into()).contains(&column)
            && row.word as u8 != b'0'
            && (any_row_fits || row.digits_value() <= grid.rows.into());
        is_on_grid.then_some(position)
    }

    #[inline(always)]
    fn write(&self, ScannedCell { row, column, has_digits }: ScannedCell, out: &mut Appender<'_>) {
        let number = |index: u64, first: u32| Chars::decimal(index - 1 + u64::from(first));
        match self.brief.forms[usize::from(has_digits)] {
            form @ Form::A1(_) => push_cell(form, row, Chars::letters(column), out),
            form @ Form::Pair { first: 0 } => {
                push_cell(form, number(row.digits_value(), 0), number(column, 0), out)
            }
            form @ (Form::R1C1 | Form::Pair { .. }) => push_cell(form, row, number(column, 1), out),
            Form::Letters => out.push_chars(Chars::letters(column)),
            Form::Number { first } => out.push_chars(number(column, first)),
        }
        out.push_byte(b'\n');
    }
}

impl Kernel for Portable {
    type Cpu = Baseline;

    const TAKES_ANY_SPELLING: bool = true;

    fn cpu(&self) -> Baseline {
        Baseline
    }

    fn read_as_r1c1(&self) -> RowMask {
        RowMask::of(Baseline, &self.has_digits, 1, BATCH)
    }

    fn convert(&mut self, cells: CellBatch<'_>, lengths: &mut Lengths, out: &mut Vec<u8>) {
        let CellBatch { bytes, spans: cells, spelling } = cells;
        append(out, cells.count * LONGEST, |out| {
            for index in 0..cells.count.min(BATCH) {
                let cell = cells.get(index);
                let start = out.length();
                let mut length = cell.len();
                if spelling == Spelling::PlainLine {
                    length -= 1 + usize::from(bytes[cell.clone()].ends_with(b"\r\n"));
                }
                if let Some(window) = bytes[cell.start..].first_chunk()
                    && let Some(position) = self.read(window, length)
                {
                    self.has_digits[index] = position.has_digits.into();
                    self.write(position, out);
                } else {
                    out.push_block(b"\n", (length == 0).into());
                }
                lengths.0[index] = (out.length() - start) as u32;
            }
        });
    }
}

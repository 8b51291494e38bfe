//! The kernel for every CPU, in safe code. It reads eight bytes at a time, so the only branch that
//! depends on tidy data is the choice of notation.

use super::Scope;
use super::swar::{run_length, splat, word_at};
use crate::record::line_end_length;

/// Covers every load of one line, so that bounds are checked once.
const WINDOW: usize = 32;
const MOST_DIGITS: usize = 7;
/// Five letters make at most eight digits, which fill one word.
const MOST_LETTERS: usize = 5;

/// Up to eight characters.
#[derive(Clone, Copy)]
struct Run {
    word: u64,
    length: usize,
}

impl Run {
    #[inline(always)]
    fn read(window: &[u8], at: usize, low: u8, high: u8, most: usize) -> Option<Self> {
        let word = word_at(window, at)?;
        let length = run_length(word, low, high);
        (1..=most).contains(&length).then_some(Self { word, length })
    }

    #[inline(always)]
    fn number(window: &[u8], at: usize) -> Option<Self> {
        Self::read(window, at, b'0', b'9', MOST_DIGITS).filter(|run| run.word as u8 != b'0')
    }

    /// The value in `base`, where `mask` takes a character to its digit.
    #[inline(always)]
    fn value(self, mask: u8, base: u64) -> u64 {
        // Neighbours are joined into ever wider lanes: pairs, fours, and all eight.
        let ones = (self.word & splat(mask)) << (64 - 8 * self.length);
        let join = |lanes: u64, keep: u64, width: u32, weight: u64| {
            (lanes & keep) * weight + (lanes >> width & keep)
        };
        let pairs = join(ones, 0x00ff_00ff_00ff_00ff, 8, base);
        let fours = join(pairs, 0x0000_ffff_0000_ffff, 16, base.pow(2));
        join(fours, 0xffff_ffff, 32, base.pow(4))
    }

    /// Drops the leading zeros of eight digit values, and adds `zero` to the rest.
    #[inline(always)]
    fn spell(digits: u64, zero: u8) -> Self {
        let unused = digits.trailing_zeros() as usize / 8 % 8;
        Self { word: (digits + splat(zero)) >> (8 * unused), length: 8 - unused }
    }

    /// `value` is from 1 to 99,999,999.
    #[inline(always)]
    fn decimal(value: u64) -> Self {
        // The reverse of `value`. The multiplies and shifts divide each lane by 100 and by 10.
        let fours = (value / 10_000) | ((value % 10_000) << 32);
        let hundreds = (fours * 5243) >> 19 & 0x0000_007f_0000_007f;
        let pairs = hundreds | (fours - hundreds * 100) << 16;
        let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
        Self::spell(tens | (pairs - tens * 10) << 8, b'0')
    }

    /// `value` is from 1 to ZZZZZ.
    #[inline(always)]
    fn letters(value: u64) -> Self {
        // The value of all but the last `places` letters. These do not depend on each other.
        let head = |places: u32| {
            let weight = 26u32.pow(places);
            u64::from((value as u32).saturating_sub((weight - 1) / 25) / weight)
        };
        let digits = (0..MOST_LETTERS as u32)
            .fold(0, |word, place| word | (head(place) - 26 * head(place + 1)) << (56 - 8 * place));
        Self::spell(digits, b'A' - 1)
    }
}

/// An output line in the making. Each run is stored whole, and the next overwrites its excess.
struct Line<'a> {
    bytes: &'a mut [u8; WINDOW],
    length: usize,
}

impl Line<'_> {
    #[inline(always)]
    fn push(&mut self, run: Run) -> &mut Self {
        self.bytes[self.length..][..8].copy_from_slice(&run.word.to_le_bytes());
        self.length += run.length;
        self
    }

    #[inline(always)]
    fn push_byte(&mut self, byte: u8) -> &mut Self {
        self.bytes[self.length] = byte;
        self.length += 1;
        self
    }

    #[inline(always)]
    fn append_to(out: &mut Vec<u8>, write: impl FnOnce(&mut Line<'_>)) {
        let start = out.len();
        out.extend_from_slice(&[0; WINDOW]);
        if let Some(bytes) = out.last_chunk_mut() {
            let mut line = Line { bytes, length: 0 };
            write(&mut line);
            let end = start + line.push_byte(b'\n').length;
            out.truncate(end);
        }
    }
}

/// Converts the first line of `rest` if it is tidy, and returns its length with the line end.
#[inline(always)]
pub fn take_line(scope: &Scope, rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let window = rest.first_chunk::<WINDOW>()?;
    let letters = Run::read(window, 0, b'A', b'Z', MOST_LETTERS)?;
    let row = Run::number(window, letters.length)?;
    let after_row = letters.length + row.length;
    let on_grid = |column: u64| {
        let is_short = scope.grid.rows >= 10u32.pow(MOST_DIGITS as u32);
        column <= scope.grid.columns.into()
            && (is_short || row.value(0x0f, 10) <= scope.grid.rows.into())
    };

    if window[after_row] == b'C' {
        let digits = Run::number(window, after_row + 1)?;
        let end = after_row + 1 + digits.length;
        let line_end = line_end_length(&window[end..])?;
        let column = digits.value(0x0f, 10);
        if !(scope.r1c1 && letters.length == 1 && window[0] == b'R' && on_grid(column)) {
            return None;
        }
        Line::append_to(out, |line| _ = line.push(Run::letters(column)).push(row));
        Some(end + line_end)
    } else {
        let line_end = line_end_length(&window[after_row..])?;
        let column = letters.value(0x1f, 26);
        if !(scope.a1 && on_grid(column)) {
            return None;
        }
        Line::append_to(out, |line| {
            line.push_byte(b'R').push(row).push_byte(b'C').push(Run::decimal(column));
        });
        Some(after_row + line_end)
    }
}

//! The fast twin of [`Rules::rewrite`]. Masks pick the words that may hold a reference. It converts
//! those that are a cell or a range, and leaves any other to the readable code.

mod cells;
mod masks;

use std::ops::ControlFlow::{self, Break, Continue};

pub use self::cells::a1_origin;
use self::masks::{Words, is_separator};
use super::convert::{Pass, Rules};
use crate::address::cell::Notation;
use crate::address::sheet::quoted_length;
use crate::bytes::appender::{Appender, append};
use crate::bytes::mask::BLOCK;
use crate::invalid::Invalid;
use crate::record::MARGIN;
use crate::simd::Cpu;

/// A cell and its separator take two bytes or more, as in `A1,` or `RC,`.
const MOST_ADDED_BY_WINDOW: usize = BLOCK / 2 * "R[-1048575]C[-16383]".len();

impl Rules {
    /// Appends the converted formula that is the first `length` bytes of `padded`, and returns
    /// how many tokens were left to the readable code.
    #[cfg(any(test, feature = "xlsx"))]
    pub fn rewrite_fast(
        &self,
        padded: &[u8],
        length: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        use crate::simd::{Baseline, Simd};
        match Simd::detect() {
            Some(cpu) => self.rewrite_on(cpu, padded, length, out),
            None => self.rewrite_on(Baseline, padded, length, out),
        }
    }

    /// The same, with the instructions of `cpu`.
    #[inline(always)]
    pub(super) fn rewrite_on(
        &self,
        cpu: impl Cpu,
        padded: &[u8],
        length: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        match self.options.input_notation() {
            _ if padded.len() < length + MARGIN => {
                self.rewrite(&padded[..length], out).map(|()| length)
            }
            Notation::A1 => cpu.run(
                #[inline(always)]
                || self.window_by_window::<false>(cpu, padded, length, out),
            ),
            Notation::R1C1 => cpu.run(
                #[inline(always)]
                || self.window_by_window::<true>(cpu, padded, length, out),
            ),
        }
    }

    #[inline(always)]
    fn window_by_window<const R1C1: bool>(
        &self,
        cpu: impl Cpu,
        padded: &[u8],
        length: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        let formula = &padded[..length];
        let mut pass = Pass::new(self, formula, out)?;
        let (mut at, mut steps) = (0, 0);
        while at < length {
            let words = Words::find::<R1C1>(cpu, &padded[at..], length - at);
            let mut copied = pass.copied;
            let flow = append(
                pass.out,
                at + BLOCK - copied + MOST_ADDED_BY_WINDOW,
                #[inline(always)]
                |out| {
                    let flow = self.push_words::<R1C1>(padded, at, words, &mut copied, out);
                    if flow == Ok(Continue(length)) {
                        out.push_range::<MARGIN>(padded, copied..length);
                    }
                    flow
                },
            );
            pass.copied = copied;
            at = match flow? {
                Continue(end) if end == length => return Ok(steps),
                Continue(end) => end,
                Break(start) => pass_over_word(&mut pass, formula, start, &mut steps)?,
            };
        }
        pass.cut_out(length, length);
        Ok(steps)
    }

    /// Converts the `words` of the window that starts `at`, and says how far it came. It breaks at a
    /// word that is for the readable code.
    #[inline(always)]
    fn push_words<const R1C1: bool>(
        &self,
        padded: &[u8],
        at: usize,
        words: Words,
        copied: &mut usize,
        out: &mut Appender<'_>,
    ) -> Result<ControlFlow<usize, usize>, Invalid> {
        let reach = words.reach;
        for word in words {
            let (mut start, end) = (at + word.start, at + word.end);
            // `Q1!` is a sheet, and `LOG10(` is a function.
            if matches!(padded[end], b'!' | b'(') {
                return Ok(Break(start));
            }
            while start < end {
                let Some((cell, cell_end)) = self.read_cell::<R1C1>(padded, start) else {
                    return Ok(Break(start));
                };
                if cell_end != end && !self.is_rest_of_range::<R1C1>(padded, cell_end, end) {
                    return Ok(Break(start));
                }
                out.push_range::<MARGIN>(padded, *copied..start);
                self.push_cell(cell, out)?;
                (*copied, start) = (cell_end, cell_end + 1);
            }
        }
        Ok(if reach == 0 { Break(at) } else { Continue(at + reach) })
    }

    /// Whether a colon and a cell stand from `start` to `end`.
    #[inline(never)]
    fn is_rest_of_range<const R1C1: bool>(&self, padded: &[u8], start: usize, end: usize) -> bool {
        padded[start] == b':'
            && self.read_cell::<R1C1>(padded, start + 1).is_some_and(|(_, last)| last == end)
    }
}

/// Takes tokens from `at` on, up to a separator, and returns where that is.
#[inline(never)]
fn pass_over_word(
    pass: &mut Pass<'_>,
    formula: &[u8],
    mut at: usize,
    steps: &mut usize,
) -> Result<usize, Invalid> {
    if formula[at] == b'\''
        && let Some(length) = quoted_length(&formula[at..])
        && formula.get(at + length) == Some(&b'!')
    {
        return Ok(at + length);
    }
    loop {
        (at, *steps) = (pass.step(at)?, *steps + 1);
        if formula.get(at).is_none_or(|&byte| is_separator(byte)) {
            return Ok(at);
        }
    }
}

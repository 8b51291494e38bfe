//! Lays each result out with one shuffle, which a table gives.

use std::ops::Range;

use super::group::{Group, LANES, MOST_ROW_DIGITS};
use crate::address::Form;
use crate::bytes::append;
use crate::kernel::brief::{LONGEST, Lengths};
use crate::simd::Vector;

// A layout's number is the sum of these, and of the bits that follow the row in its lane.
/// The cell was read as R1C1.
pub const FROM_R1C1: usize = 4;
/// The first is added for each leading zero among the column's three high places, and the second
/// for each among its three low ones.
pub const PER_HIGH_ZERO: usize = 1;
pub const PER_LOW_ZERO: usize = 64;
// These two would be for a row with no digits. One writes only an LF, and the other nothing.
pub const BLANK: usize = 254;
pub const DECLINED: usize = 255;

// These are the places of a result's pieces, once its row and its column stand side by side.
const R: Range<usize> = 0..1;
const HIGH_PLACES: Range<usize> = 8..11;
const SEPARATOR: Range<usize> = 11..12;
const LOW_PLACES: Range<usize> = 12..15;
const LF: Range<usize> = 15..16;

/// The one byte that `form` needs besides the row, the column and `R`.
pub fn separator(form: Form) -> u8 {
    match form {
        Form::R1C1 => b'C',
        Form::Pair { .. } => b',',
        _ => b'$',
    }
}

/// A byte is an index that needs no bounds check.
#[repr(C, align(16))]
pub struct Layouts {
    /// Where each byte of the result comes from.
    shuffles: [[u8; LONGEST]; 256],
    /// Each length takes in the LF, and none is over `LONGEST`.
    lengths: [u32; 256],
}

impl Layouts {
    pub fn new(forms: [Form; 2]) -> Self {
        let mut layouts = Self { shuffles: [[0; LONGEST]; 256], lengths: [0; 256] };
        for id in 0..DECLINED {
            let row = R.end..R.end + MOST_ROW_DIGITS - id / 8 % 8;
            let high_zeros = id / PER_HIGH_ZERO % 4;
            let low_zeros = id / PER_LOW_ZERO;
            let high = HIGH_PLACES.start + high_zeros..HIGH_PLACES.end;
            // The last place stays, as a column may be 0.
            let dropped = if high.is_empty() { low_zeros.min(2) } else { 0 };
            let low = LOW_PLACES.start + dropped..LOW_PLACES.end;
            let dollar = |is_wanted| if is_wanted { SEPARATOR } else { 0..0 };
            let pieces: &[Range<usize>] = match forms[id / FROM_R1C1 % 2] {
                _ if id == BLANK => &[LF],
                Form::A1(fixed) => {
                    &[dollar(fixed.fixes_column()), high, low, dollar(fixed.fixes_row()), row, LF]
                }
                Form::R1C1 => &[R, row, SEPARATOR, high, low, LF],
                Form::Pair { .. } => &[row, SEPARATOR, high, low, LF],
                Form::Letters | Form::Number { .. } => &[high, low, LF],
            };
            for (slot, from) in
                layouts.shuffles[id].iter_mut().zip(pieces.iter().cloned().flatten())
            {
                *slot = from as u8;
                layouts.lengths[id] += 1;
            }
        }
        layouts
    }

    /// Appends the results one after another.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    pub fn write(&self, groups: &[Group], lengths: &mut Lengths, out: &mut Vec<u8>) {
        append(out, groups.len() * LANES * LONGEST, |out| {
            for (group, noted) in groups.iter().zip(lengths.0.as_chunks_mut().0) {
                let (blocks, lengths) = self.lay_out(group, noted);
                // SAFETY: `new` counts one for each byte of a shuffle that it fills, which has 16.
                unsafe { out.push_blocks(&blocks, lengths) };
            }
        });
    }

    /// The text of each result, and its length, which is also `noted`.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn lay_out(
        &self,
        Group { row, column, layout, .. }: &Group,
        noted: &mut [u32; LANES],
    ) -> ([[u8; LONGEST]; LANES], [usize; LANES]) {
        let ids = layout.lanes32().map(|id| usize::from(id as u8));
        let shuffled = |cell: usize, fields: Vector| {
            let shuffles = std::array::from_fn(|half| self.shuffles[ids[4 * half + cell]]);
            fields.shuffle(Vector::from_halves(shuffles)).to_halves()
        };
        let texts = [
            shuffled(0, row[0].zip_low64(column[0])),
            shuffled(1, row[0].zip_high64(column[0])),
            shuffled(2, row[1].zip_low64(column[1])),
            shuffled(3, row[1].zip_high64(column[1])),
        ];
        let length = |cell: usize| {
            noted[cell] = self.lengths[ids[cell]];
            noted[cell] as usize
        };
        (std::array::from_fn(|cell| texts[cell % 4][cell / 4]), std::array::from_fn(length))
    }
}

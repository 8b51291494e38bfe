//! Writes each line with one shuffle, which a table of layouts gives.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::group::{Group, LINES, MOST_ROW_DIGITS, Narrow};

// A layout's number is the sum of these, and of the bits that follow the row in its lane.
/// The line was R1C1.
pub const FROM_R1C1: usize = 4;
/// For each leading zero among the column's three high places, and among its three low ones.
pub const PER_HIGH_ZERO: usize = 1;
pub const PER_LOW_ZERO: usize = 64;

const LONGEST: usize = size_of::<__m128i>();

/// A byte is an index that needs no bounds check.
#[repr(C, align(16))]
struct Layouts {
    /// Where each byte of the line is, in a row and a column side by side.
    shuffles: [[u8; LONGEST]; 256],
    /// With the LF. None is over `LONGEST`.
    lengths: [u8; 256],
}

static LAYOUTS: Layouts = {
    const R: usize = 0;
    const C: usize = 11;
    const LF: usize = 15;
    let (mut layouts, mut id) = (Layouts { shuffles: [[0; LONGEST]; 256], lengths: [0; 256] }, 0);
    while id < 256 {
        let row_end = R + 1 + MOST_ROW_DIGITS - id / 8 % 8;
        if id & FROM_R1C1 == 0 {
            layouts.push(id, R, row_end);
            layouts.push(id, C, C + 1);
        }
        let (high_zeros, low_zeros) = (id / PER_HIGH_ZERO % 4, id / PER_LOW_ZERO);
        layouts.push(id, C - 3 + high_zeros, C);
        layouts.push(id, LF - 3 + if high_zeros == 3 { low_zeros } else { 0 }, LF);
        if id & FROM_R1C1 != 0 {
            layouts.push(id, R + 1, row_end);
        }
        layouts.push(id, LF, LF + 1);
        id += 1;
    }
    layouts
};

impl Layouts {
    const fn push(&mut self, id: usize, mut from: usize, end: usize) {
        while from < end {
            self.shuffles[id][self.lengths[id] as usize] = from as u8;
            self.lengths[id] += 1;
            from += 1;
        }
    }
}

/// Appends the lines from `first` up to the next declined one, and returns where they end.
#[inline(never)]
#[target_feature(enable = "avx2,bmi1")]
pub fn tidy_run(groups: &[Group], first: usize, out: &mut Vec<u8>) -> usize {
    out.reserve(groups.len() * LINES * LONGEST);
    let (buffer, mut end) = (out.as_mut_ptr(), out.len());
    let mut store = |&(text, length): &(__m128i, u8)| {
        // SAFETY: each line is stored at most once, and stays within what was reserved for it.
        unsafe { _mm_storeu_si128(buffer.add(end).cast(), text) };
        end += usize::from(length);
    };
    let mut line = first;
    loop {
        // A group's loads all come before its stores. Many virtual machines let no load pass a store
        // whose address is unknown, and there each line would wait for the length of the last.
        if line.is_multiple_of(LINES) {
            let is_tidy = |group: &&Group| _mm256_testz_si256(group.faults, group.faults) == 1;
            for group in groups[line / LINES..].iter().take_while(is_tidy) {
                lay_out(group).iter().for_each(&mut store);
                line += LINES;
            }
        }
        let Some(group) = groups.get(line / LINES) else { break };
        let is_tidy = _mm256_cmpeq_epi32(group.faults, _mm256_setzero_si256());
        let lane = line % LINES;
        let run =
            (_mm256_movemask_ps(_mm256_castsi256_ps(is_tidy)) >> lane).trailing_ones() as usize;
        lay_out(group)[lane..][..run].iter().for_each(&mut store);
        line += run;
        if lane + run < LINES {
            break;
        }
    }
    // SAFETY: the stores wrote every byte up to `end`.
    unsafe { out.set_len(end) };
    line
}

/// The text of each line, and its length.
#[inline]
#[target_feature(enable = "avx2")]
fn lay_out(group: &Group) -> [(__m128i, u8); LINES] {
    // SAFETY: the sizes are equal, and every bit pattern is valid in both types.
    let ids = unsafe { transmute::<&Narrow, &[[u8; 4]; LINES]>(&group.layout) };
    let pair = |line: usize, fields| {
        let (low, high) = (usize::from(ids[line][0]), usize::from(ids[line + 4][0]));
        let shuffle = |id: usize| LAYOUTS.shuffles[id].as_ptr().cast();
        // SAFETY: each shuffle is as large as half a vector.
        let text = _mm256_shuffle_epi8(fields, unsafe {
            _mm256_loadu2_m128i(shuffle(high), shuffle(low))
        });
        (
            (_mm256_castsi256_si128(text), LAYOUTS.lengths[low]),
            (_mm256_extracti128_si256::<1>(text), LAYOUTS.lengths[high]),
        )
    };
    let Group { row, column, .. } = group;
    let (a, e) = pair(0, _mm256_unpacklo_epi64(row[0], column[0]));
    let (b, f) = pair(1, _mm256_unpackhi_epi64(row[0], column[0]));
    let (c, g) = pair(2, _mm256_unpacklo_epi64(row[1], column[1]));
    let (d, h) = pair(3, _mm256_unpackhi_epi64(row[1], column[1]));
    [a, b, c, d, e, f, g, h]
}

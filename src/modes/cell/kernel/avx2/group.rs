//! Eight lines on their way through the kernel.

use std::arch::x86_64::*;

pub const LINES: usize = 8;
pub const MOST_ROW_DIGITS: usize = 7;

/// A 32-bit lane for each line, in order.
pub type Narrow = __m256i;
/// A 64-bit lane for each line: lines 0, 1, 4, 5 and then 2, 3, 6, 7. Shuffles stay within half a
/// vector, so this is the order that they widen to and narrow from.
pub type Wide = [__m256i; 2];

/// What the stages hand on to each other.
#[derive(Clone, Copy)]
pub struct Group {
    pub parts: [Parts; 2],
    /// `R`, and then the row's digits.
    pub row: Wide,
    /// The column's places: first their values, with 1 for A, and then the characters to write.
    pub column: Wide,
    /// The column's value in two 16-bit halves, each worth three places of the new base.
    pub halves: Narrow,
    /// All ones or all zeros.
    pub is_r1c1: Narrow,
    /// Not zero for a line that is declined.
    pub faults: Narrow,
    /// Which layout writes the line.
    pub layout: Narrow,
}

/// Four lines, each in a 64-bit lane. A line's *tail* is the digits that it ends in, the byte
/// before those is its *mark*, and the rest is its *head*.
///
/// ```text
///         head  mark  tail
/// A1      AB    C     23      the head and the mark are the column
/// R1C1    R23   C     55
/// ```
///
/// Sizes are in bits, as shifts want them. One that would be negative is huge, and shifts all out.
#[derive(Clone, Copy)]
pub struct Parts {
    /// The line's first eight bytes.
    pub front: __m256i,
    /// How much of `front` is not the head.
    pub after_head: __m256i,
    /// The mark and the tail, and then zeros.
    pub back: __m256i,
    /// How much of `back` is those zeros.
    pub after_tail: __m256i,
}

impl Group {
    // SAFETY: it is made of vectors, and every bit pattern is a vector.
    pub const BLANK: Self = unsafe { std::mem::zeroed() };
}

/// `value` in every 64-bit lane.
#[inline]
#[target_feature(enable = "avx2")]
pub fn lanes(value: u64) -> __m256i {
    _mm256_set1_epi64x(value as i64)
}

/// Turns each 64-bit lane round.
#[inline]
#[target_feature(enable = "avx2")]
pub fn reverse(bytes: __m256i) -> __m256i {
    let (first, second) = (0x0001_0203_0405_0607, 0x0809_0a0b_0c0d_0e0f);
    _mm256_shuffle_epi8(bytes, _mm256_setr_epi64x(first, second, first, second))
}

/// The low 32 bits of each lane.
#[inline]
#[target_feature(enable = "avx2")]
pub fn low_halves(wide: Wide) -> Narrow {
    narrow::<0b10_00_10_00>(wide)
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn high_halves(wide: Wide) -> Narrow {
    narrow::<0b11_01_11_01>(wide)
}

#[inline]
#[target_feature(enable = "avx2")]
fn narrow<const WHICH: i32>([a, b]: Wide) -> Narrow {
    _mm256_castps_si256(_mm256_shuffle_ps::<WHICH>(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b)))
}

//! The cells that go through the kernel together.

use crate::simd::{HALVES, Vector};

pub const LANES: usize = 4 * HALVES;
pub const MOST_ROW_DIGITS: usize = 7;

/// A 32-bit lane for each cell, in order.
pub type Narrow = Vector;
/// A 64-bit lane for each cell. Of the four cells in each half of a [`Narrow`], the first vector
/// has two and the second has the other two.
pub type Wide = [Vector; 2];

/// What the stages hand on to each other.
#[derive(Clone, Copy)]
pub struct Group {
    pub splits: [SplitCell; 2],
    /// `R`, and then the row's digits.
    pub row: Wide,
    /// The column's places: first their values, with 1 for A, and then the characters to write.
    pub column: Wide,
    /// The column's value in two 16-bit halves, each worth three places of the new base.
    pub halves: Narrow,
    /// These two are all ones or all zeros.
    pub is_r1c1: Narrow,
    pub writes_letters: Narrow,
    /// This is all ones for a cell that is empty.
    pub is_blank: Narrow,
    /// This is not zero for a cell that is declined or blank.
    pub faults: Narrow,
    /// This is the number of the layout that writes the cell.
    pub layout: Narrow,
}

/// Each cell has a 64-bit lane here. A cell's *tail* is the digits that it ends in, the byte before
/// those is its *mark*, and the rest is its *head*.
///
/// ```text
///         head  mark  tail
/// A1      AB    C     23      the head and the mark are the column
/// R1C1    R23   C     55
/// ```
///
/// Sizes are in bits, as shifts want them. One that would be negative is huge, and shifts all out.
#[derive(Clone, Copy)]
pub struct SplitCell {
    /// The cell's first eight bytes.
    pub front: Vector,
    /// How much of `front` is not the head.
    pub after_head: Vector,
    /// The mark and the tail, and then zeros.
    pub back: Vector,
    /// How much of `back` is those zeros.
    pub after_tail: Vector,
}

impl Group {
    pub const BLANK: Self = {
        let zero = Vector::ZERO;
        Self {
            splits: [SplitCell { front: zero, after_head: zero, back: zero, after_tail: zero }; 2],
            row: [zero; 2],
            column: [zero; 2],
            halves: zero,
            is_r1c1: zero,
            writes_letters: zero,
            is_blank: zero,
            faults: zero,
            layout: zero,
        }
    };
}

/// The low 32 bits of each lane.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn low_halves([a, b]: Wide) -> Narrow {
    a.evens32(b)
}

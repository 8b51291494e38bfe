//! Tells the notations apart, checks every byte of a cell, and takes out its row and its column.
//!
//! A real file keeps to one notation. The stages are built for each such case, so that the compiler
//! drops their work for the other.

use super::group::{Group, MOST_ROW_DIGITS, SplitCell, low_halves};
use crate::bytes::splat;
use crate::kernel::brief::{Brief, Input};
use crate::simd::Vector;
use crate::simd::lanes::lanes;

/// Comparisons are signed, so each byte is moved to make the least that it may be this.
const LEAST: u8 = 0x80;
const MOST_LETTERS: usize = 5;

/// What each byte of a cell may be. The options narrow this, so that a cell which they rule out
/// needs no test of its own.
pub struct Limits {
    /// These give each byte at the front the first value from `LEAST` on that it may not have.
    a1_limits: u64,
    r1c1_limits: u64,
    /// These say how far past its least each byte at the back may be.
    a1_spans: u64,
    r1c1_spans: u64,
    /// The least that each byte may be.
    r1c1_least: u64,
    back_least: u64,
}

/// Half of what `read` adds to a group.
struct HalfGroup {
    row: Vector,
    after_row: Vector,
    column: Vector,
    is_r1c1: Vector,
    faults: Vector,
}

impl Limits {
    pub fn new(&Brief { input, grid, .. }: &Brief) -> Self {
        let (a1, r1c1) = match input {
            Input::Cells { a1, r1c1 } => (a1, r1c1),
            Input::Pairs { .. } => (false, true),
            Input::Columns { .. } => (true, true),
        };
        let first_bytes = |count: usize| u64::MAX >> (64 - 8 * count);
        let letter_and_row = first_bytes(1 + MOST_ROW_DIGITS.min(grid.rows.ilog10() as usize));
        let limits = |is_allowed: bool, counts| splat(LEAST) + if is_allowed { counts } else { 0 };
        // A number starts with a digit from `first` to 9.
        let first = input.first() as u8;
        let r1c1_counts = u64::from_le_bytes([1, 10 - first, 10, 10, 10, 10, 10, 10]);
        // The mark is C. The tail's other bytes are known to be digits.
        let r1c1_spans = u64::from_le_bytes([0, 9 - first, 255, 255, 255, 255, 255, 255]);
        Self {
            a1_limits: limits(a1, splat(26) & first_bytes(MOST_LETTERS)),
            r1c1_limits: limits(r1c1, r1c1_counts & letter_and_row),
            // This mark is checked at the front, with the other letters.
            a1_spans: (r1c1_spans | 0xff) & letter_and_row,
            r1c1_spans,
            r1c1_least: u64::from_le_bytes(*b"R0000000") + (u64::from(first) << 8),
            back_least: u64::from_le_bytes([b'C', b'0' + first, 0, 0, 0, 0, 0, 0]),
        }
    }

    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    pub fn read<const N: Notations>(&self, group: &mut Group) {
        let a = self.read_half::<N>(group.splits[0]);
        let b = self.read_half::<N>(group.splits[1]);
        group.row = [a.row, b.row];
        group.layout = low_halves([a.after_row, b.after_row]);
        group.column = [a.column, b.column];
        group.is_r1c1 = low_halves([a.is_r1c1, b.is_r1c1]);
        group.faults = a.faults.saturate32(b.faults);
    }

    /// Letters that are missing or overflow their lane make column 0, which is declined later.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn read_half<const N: Notations>(&self, split: SplitCell) -> HalfGroup {
        let SplitCell { front, after_head, back, after_tail } = split;
        let is_r1c1 = known::<N>(is_r1c1(split));
        let pick = |for_a1, for_r1c1| is_r1c1.select(for_r1c1, for_a1);
        let after_mark = after_head.sub32(lanes(8));

        let moves_from = |least: u64| lanes(splat(LEAST) - least);
        let moved = front.add8(pick(moves_from(splat(b'A')), moves_from(self.r1c1_least)));
        let is_good = pick(lanes(self.a1_limits), lanes(self.r1c1_limits)).gt8(moved);
        let bad_front = lanes(u64::MAX).shr64_by(pick(after_mark, after_head)).and_not(is_good);
        let spans = pick(lanes(self.a1_spans), lanes(self.r1c1_spans));
        let bad_back = back.sub8(lanes(self.back_least)).saturating_sub8(spans);

        let letters = front.and(lanes(splat(0x1f)));
        let digits = back.and(lanes(splat(0x0f) << 8));
        HalfGroup {
            row: lanes(0xff).select(lanes(b'R'.into()), pick(back, front)),
            after_row: pick(after_tail, after_head),
            column: pick(letters, digits).shl64_by(pick(after_mark, after_tail)),
            is_r1c1,
            faults: bad_front.or(bad_back),
        }
    }
}

/// What the cells of a batch have in common. It is a number, as an enum can't be a const parameter.
pub type Notations = u8;
/// With these two, every column also changes its base.
pub const ALL_A1: Notations = 0;
pub const ALL_R1C1: Notations = 1;
pub const MIXED: Notations = 2;

/// Gives all ones for a cell whose head fits its lane, and has no letter for its second byte.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn is_r1c1(SplitCell { front, after_head, .. }: SplitCell) -> Vector {
    lanes(64).gt64(after_head.or(front.and(lanes(0x40 << 8))))
}

/// `mask` holds for the R1C1 cells of a batch. With one notation, that makes it a constant.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn known<const NOTATIONS: Notations>(mask: Vector) -> Vector {
    match NOTATIONS {
        ALL_A1 => Vector::ZERO,
        ALL_R1C1 => lanes(u64::MAX),
        _ => mask,
    }
}

/// `flips` says for A1 and for R1C1 whether the column is written in the other base.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn common_notation(groups: &[Group], flips: [bool; 2]) -> Notations {
    let common = |groups: &[Group]| {
        let mut any = Vector::ZERO;
        let mut all = lanes(u64::MAX);
        for group in groups {
            let [a, b] = [is_r1c1(group.splits[0]), is_r1c1(group.splits[1])];
            any = any.or(a.or(b));
            all = all.and(a.and(b));
        }
        match (any.lanes32().iter().all(|&lane| lane == 0), !all.lanes32().contains(&0)) {
            (true, _) if flips[0] => ALL_A1,
            (_, true) if flips[1] => ALL_R1C1,
            _ => MIXED,
        }
    };
    // A mixed batch nearly always shows it at once.
    if common(&groups[..groups.len().min(2)]) == MIXED { MIXED } else { common(groups) }
}

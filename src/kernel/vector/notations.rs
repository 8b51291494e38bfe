//! Tells the notations apart. A real file keeps to one, and the stages are built for each such
//! case, so that the compiler drops their work for the other.

use super::group::{Group, Split, lanes};
use crate::simd::Vector;

/// What the cells of a batch have in common. It is a number, as an enum can't be a const parameter.
pub type Notations = u8;
/// With these two, every column also changes its base.
pub const ALL_A1: Notations = 0;
pub const ALL_R1C1: Notations = 1;
pub const MIXED: Notations = 2;

/// All ones for a cell whose head fits its lane, and has no letter for its second byte.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn is_r1c1(Split { front, after_head, .. }: Split) -> Vector {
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
pub fn of(groups: &[Group], flips: [bool; 2]) -> Notations {
    let common = |groups: &[Group]| {
        let (mut any, mut all) = (Vector::ZERO, lanes(u64::MAX));
        for group in groups {
            let [a, b] = [is_r1c1(group.splits[0]), is_r1c1(group.splits[1])];
            (any, all) = (any.or(a.or(b)), all.and(a.and(b)));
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

#[test]
fn a_batch_of_one_notation_is_known_as_such() {
    use crate::kernel::task::WINDOW;
    use crate::record::Offsets;
    use crate::simd::Simd;

    const COUNT: usize = 64;
    let Some(_) = Simd::detect() else { return };
    for (usual, last, flips, expected) in [
        ("RC23", "BC23", [true; 2], ALL_A1),
        ("R2C3", "R4C5", [true; 2], ALL_R1C1),
        ("RC23", "R2C3", [true; 2], MIXED),
        ("R2C3", "RC23", [true; 2], MIXED),
        ("RC23", "BC23", [false, true], MIXED),
        ("R2C3", "R4C5", [true, false], MIXED),
    ] {
        let text = usual.repeat(COUNT - 1) + last + &" ".repeat(WINDOW);
        let mut offsets = Offsets { count: COUNT, ..Offsets::default() };
        (0..COUNT).for_each(|index| offsets.set(index, 4 * index..4 * index + 4));
        let mut groups = [Group::BLANK; COUNT / super::group::LANES];
        #[allow(unused_unsafe, reason = "NEON needs no detection")]
        // SAFETY: `detect` found the features that these functions enable.
        let found = unsafe {
            super::split::split(text.as_bytes(), offsets.spans(), false, &mut groups);
            of(&groups, flips)
        };
        assert_eq!(found, expected, "{usual}, then {last}");
    }
}

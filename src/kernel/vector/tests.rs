use super::group::{Group, LANES};
use super::rules::{ALL_A1, ALL_R1C1, MIXED, common_notation};
use super::split::split;
use crate::kernel::brief::WINDOW;
use crate::record::Offsets;
use crate::simd::Simd;

#[test]
fn a_batch_of_one_notation_is_known_as_such() {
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
        let mut groups = [Group::BLANK; COUNT / LANES];
        #[allow(unused_unsafe, reason = "NEON needs no detection")]
        // SAFETY: `detect` found the features that these functions enable.
        let found = unsafe {
            split(text.as_bytes(), offsets.spans(), false, &mut groups);
            common_notation(&groups, flips)
        };
        assert_eq!(found, expected, "{usual}, then {last}");
    }
}

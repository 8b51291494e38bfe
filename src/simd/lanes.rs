//! Helpers for vectors of 64-bit lanes.

use super::Vector;

/// `value` in every 64-bit lane.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn lanes(value: u64) -> Vector {
    Vector::splat64(value)
}

/// The two 64-bit lanes of every half.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn lane_pairs(first: u64, second: u64) -> Vector {
    lanes(first).low_and_high64(lanes(second))
}

/// The bytes of each 64-bit lane, from the last to the first.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn reverse_bytes(bytes: Vector) -> Vector {
    bytes.shuffle(lane_pairs(0x0001_0203_0405_0607, 0x0809_0a0b_0c0d_0e0f))
}

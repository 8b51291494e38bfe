//! Constant vectors.

use std::arch::x86_64::__m512i;
use std::mem::transmute;

#[inline(always)]
pub const fn vector(bytes: [u8; 64]) -> __m512i {
    // SAFETY: the sizes are equal, and every bit pattern is a vector.
    unsafe { transmute(bytes) }
}

/// The constant vector whose byte number `$at` is `$byte`.
macro_rules! each_byte {
    ($at:ident => $byte:expr) => {{
        let (mut bytes, mut $at) = ([0; 64], 0);
        while $at < 64 {
            bytes[$at] = $byte as u8;
            $at += 1;
        }
        vector(bytes)
    }};
}

/// The bytes from 1 to 64.
pub const fn counting() -> __m512i {
    each_byte!(at => at + 1)
}

/// Fills each lane with the low byte of the 16-bit word that has the lane's number.
pub const fn low_byte_of_each_word() -> __m512i {
    each_byte!(at => at / 8 * 2)
}

/// The same bytes in every lane.
pub const fn lanes(bytes: [u8; 8]) -> __m512i {
    two_lanes(bytes, bytes)
}

/// Shuffles count their indexes across two lanes.
pub const fn two_lanes(even: [u8; 8], odd: [u8; 8]) -> __m512i {
    each_byte!(at => [even, odd][at / 8 % 2][at % 8])
}

/// Takes four lines from lane `first` on, each from its lane in one vector and then in a second,
/// and turns them round.
pub const fn lines_forwards(first: usize) -> __m512i {
    each_byte!(at => 64 * (at / 8 % 2) + 8 * (first + at / 16) + 7 - at % 8)
}

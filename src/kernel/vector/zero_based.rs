//! Numbers that count from 0. The other stages count from 1, so these steps add 1 to what was read
//! and take it from what is written.
//!
//! A row is never parsed, so its digits are counted on like an odometer's: `R199` becomes `R200`.

use super::group::{Group, Narrow, Wide, low_halves};
use crate::bytes::splat;
use crate::simd::Vector;
use crate::simd::lanes::{lanes, reverse_bytes};

const FIRST_BYTE: u64 = 0xff;
const SECOND_BYTE: u64 = 0xff00;

/// Each 32-bit lane in the low half of a 64-bit one.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn widen(narrow: Narrow) -> Wide {
    [narrow.zip_low32(Vector::ZERO), narrow.zip_high32(Vector::ZERO)]
}

/// Adds 1 to each column that was read as digits. Its last place may then be 10, which is no harm.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn raise_columns(group: &mut Group) {
    let [a, b] = widen(group.is_r1c1.and(Vector::splat32(1)));
    group.column = [group.column[0].add8(a.shl64::<56>()), group.column[1].add8(b.shl64::<56>())];
}

/// Takes 1 from each column that is written as digits.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn lower_columns(group: &mut Group) {
    // The low three places are in the lane's high half.
    const ONE: u32 = 1 << 16;
    let borrows = group.halves.and(Vector::splat32(!(ONE - 1))).eq32(Vector::ZERO);
    let change =
        borrows.select(Vector::splat32(999 * ONE - 1), Vector::splat32(ONE.wrapping_neg()));
    group.halves = group.halves.add32(change.and_not(group.writes_letters));
}

/// Adds 1 to each row, and declines one that then has a leading zero or too many digits.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn raise_rows(group: &mut Group) {
    let raise = |row: Vector, after_row: Vector| {
        let row = count_on(row, after_row, b'9', |digits, change| digits.add8(change));
        // In `R999` the carry reaches the letter.
        let grows = row.and(lanes(FIRST_BYTE)).eq64(lanes(b'S'.into()));
        let start = lanes(u16::from_le_bytes(*b"R1").into());
        let longer = row.shl64::<8>().and_not(lanes(SECOND_BYTE)).or(start);
        let row = grows.select(longer, row);
        let after_row = after_row.sub32(grows.and(lanes(8)));
        (row, after_row, has_leading_zero(row).or(after_row.gt64(lanes(64))))
    };
    let [a, b] = widen(group.layout);
    let a = raise(group.row[0], a);
    let b = raise(group.row[1], b);
    group.row = [a.0, b.0];
    group.layout = low_halves([a.1, b.1]);
    group.faults = group.faults.or(low_halves([a.2, b.2]));
}

/// Takes 1 from each row.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn lower_rows(group: &mut Group) {
    let lower = |row: Vector, after_row: Vector| {
        let row = count_on(row, after_row, b'0', |digits, change| digits.sub8(change));
        // `R100` has become `R099`, but the zero of `R0` stays. No pair is written with the letter.
        let has_two_digits = lanes(6 * 8).gt64(after_row);
        let dropped = has_leading_zero(row).and(has_two_digits).and(lanes(8));
        (row.shr64_by(dropped), after_row.add32(dropped))
    };
    let [a, b] = widen(group.layout);
    let a = lower(group.row[0], a);
    let b = lower(group.row[1], b);
    group.row = [a.0, b.0];
    group.layout = low_halves([a.1, b.1]);
}

/// Moves the last digit by 1, and on past each digit that is at its `limit` and so wraps round.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn count_on(
    row: Vector,
    after_row: Vector,
    limit: u8,
    apply: impl Fn(Vector, Vector) -> Vector,
) -> Vector {
    // With the last digit lowest, the carry of an ordinary addition finds the digits that wrap.
    let backwards = reverse_bytes(row.shl64_by(after_row));
    let at_limit = backwards.eq8(Vector::splat8(limit));
    let carried = at_limit.sub64(lanes(u64::MAX));
    let wraps = at_limit.and_not(carried);
    let moves = carried.and_not(at_limit);
    let change = wraps.and(lanes(splat(9u8.wrapping_neg()))).or(moves);
    reverse_bytes(apply(backwards, change)).shr64_by(after_row)
}

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn has_leading_zero(row: Vector) -> Vector {
    row.and(lanes(SECOND_BYTE)).eq64(lanes(u64::from(b'0') << 8))
}

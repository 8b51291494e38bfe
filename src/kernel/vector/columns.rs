//! Changes the base of a group's columns at once, each in its own direction.

use super::group::{Group, Narrow};
use super::rules::{Notations, known};
use super::write::{BLANK, DECLINED, FROM_R1C1, PER_HIGH_ZERO, PER_LOW_ZERO, separator};
use crate::kernel::brief::{Brief, LAST_COLUMN};
use crate::simd::Vector;

/// The values of AA and AAA.
const LEAST_TWO_LETTERS: u32 = 27;
const LEAST_THREE_LETTERS: u32 = 703;

/// Puts the same 16 bits in both halves of a lane.
const fn twice(value: u32) -> u32 {
    value << 16 | value
}

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn pick(mask: Narrow, yes: u32, no: u32) -> Narrow {
    mask.select(Vector::splat32(yes), Vector::splat32(no))
}

/// Each array has a value for a cell that was read as A1, and one for R1C1.
pub struct Columns {
    last: u32,
    /// Each of these is all ones or all zeros.
    writes_letters: [u32; 2],
    /// What goes with the third and the sixth place: a zero, the separator, a zero and LF.
    backs: [u32; 2],
}

impl Columns {
    pub fn new(&Brief { forms, grid, .. }: &Brief) -> Self {
        Self {
            last: grid.columns.min(LAST_COLUMN),
            writes_letters: forms.map(|form| if form.has_letters() { u32::MAX } else { 0 }),
            backs: forms.map(|form| {
                let zero = if form.has_letters() { b'@' } else { b'0' };
                u32::from_le_bytes([zero, separator(form), zero, b'\n'])
            }),
        }
    }

    /// Whether columns that were read as letters, and as digits, are written in the other base.
    pub fn flips(&self) -> [bool; 2] {
        [self.writes_letters[0] == 0, self.writes_letters[1] != 0]
    }

    /// Finds each column's value, and declines the cells where it is not from 1 to the last.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    pub fn evaluate<const N: Notations>(&self, group: &mut Group) {
        let [a, b] = group.column;
        let is_r1c1 = known::<N>(group.is_r1c1);
        let by_old_base = |of: fn(u32) -> u32| pick(is_r1c1, of(10), of(26));
        // Multiply and add neighbours, in ever wider lanes.
        let value_of_four = |places: Vector| {
            let pairs = places.dot8(by_old_base(|base| twice(1 << 8 | base)));
            pairs.dot16(by_old_base(|base| 1 << 16 | base.pow(2)))
        };
        let first = value_of_four(a.evens32(b));
        let second = value_of_four(a.odds32(b));
        let value = first.mul32(by_old_base(|base| base.pow(4))).add32(second);
        let in_range = value.clamp32(Vector::splat32(1), Vector::splat32(self.last));
        group.faults = group.faults.or(value.xor(in_range));

        let writes_letters =
            known::<N>(pick(is_r1c1, self.writes_letters[1], self.writes_letters[0]));
        let floats =
            |letters: f32, digits: f32| pick(writes_letters, letters.to_bits(), digits.to_bits());
        // Under high letters, the low ones are at least AAA. The added half is more than a float's
        // rounding can take, and a small negative quotient becomes 0.
        let high = value.scale32(
            floats(0.5 - LEAST_THREE_LETTERS as f32, 0.5),
            floats(1.0 / 17_576.0, 1.0 / 1000.0),
        );
        let low = value.sub32(high.dot16(pick(writes_letters, 17_576, 1000)));
        group.halves = high.or(low.shl32::<16>());
        group.writes_letters = writes_letters;
    }

    /// Spells each column as its three high places, the separator, its three low places and LF.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    pub fn spell<const N: Notations>(&self, group: &mut Group) {
        let halves = group.halves;
        let is_r1c1 = known::<N>(group.is_r1c1);
        let writes_letters = known::<N>(group.writes_letters);
        let by_new_base = |of: fn(u32) -> u32| pick(writes_letters, of(26), of(10));
        // Letters count from 1, so they give up 1 before each division. A reciprocal that is
        // rounded up divides exactly, as far as ZZZ.
        let divide = |x: Vector| {
            let dividend = x.saturating_sub16(pick(writes_letters, twice(1), 0));
            let scaled = dividend.mul_high16(by_new_base(|base| twice((1 << 18) / base + 1)));
            let quotient = scaled.shr16::<2>();
            (quotient, x.sub16(quotient.mul16(by_new_base(twice))))
        };
        let (first_two, third) = divide(halves);
        let (first, second) = divide(first_two);

        let zeros =
            pick(writes_letters, u32::from_le_bytes(*b"@@@@"), u32::from_le_bytes(*b"0000"));
        let front = first.or(second.shl16::<8>()).or(zeros);
        let back = third.or(pick(is_r1c1, self.backs[1], self.backs[0]));
        group.column = [front.zip_low16(back), front.zip_high16(back)];

        // A comparison that holds is -1, so the weights are negative too.
        let is_below =
            |letters, digits| pick(writes_letters, twice(letters), twice(digits)).gt16(halves);
        let zeros = is_below(LEAST_THREE_LETTERS, 100)
            .add16(is_below(LEAST_TWO_LETTERS, 10))
            .add16(is_below(1, 1));
        let weights = -(PER_LOW_ZERO as i32) << 16 | -(PER_HIGH_ZERO as i32) & 0xffff;
        let layout = group.layout.or(pick(is_r1c1, FROM_R1C1 as u32, 0));
        let layout = layout.or(zeros.dot16(Vector::splat32(weights as u32)));
        const { assert!(BLANK == DECLINED - 1) };
        let fixed = Vector::splat32(DECLINED as u32).add32(group.is_blank);
        group.layout = group.faults.eq32(Vector::ZERO).select(layout, fixed);
    }
}

//! A set of the records of one batch.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use super::batch::BATCH;
use crate::bytes::mask::BLOCK;
use crate::simd::Cpu;

/// A bit for each record. As an iterator it gives their indexes, in order.
#[derive(Clone, Copy, Default)]
pub struct RowMask(u128);

const _: () = assert!(BATCH == u128::BITS as usize);

impl RowMask {
    /// Those of the first `count` records whose entry in `bytes` is `byte`.
    #[inline(always)]
    pub fn of<const N: usize>(cpu: impl Cpu, bytes: &[u8; N], byte: u8, count: usize) -> Self {
        const { assert!(N >= BATCH) };
        let blocks = bytes.as_chunks::<BLOCK>().0;
        let low = u128::from(cpu.byte_mask(&blocks[0], byte));
        let high = u128::from(cpu.byte_mask(&blocks[1], byte));
        Self(high << BLOCK | low) & Self::all(0..count)
    }

    /// Those of the first `count` records that are `marked`. The compiler tests many at a time, if
    /// `marked` only reads arrays and has no branch.
    #[inline(always)]
    pub fn those(cpu: impl Cpu, count: usize, marked: impl Fn(usize) -> bool) -> Self {
        let mut flags = [0; BATCH];
        for (index, flag) in flags[..count.min(BATCH)].iter_mut().enumerate() {
            *flag = marked(index).into();
        }
        Self::of(cpu, &flags, 1, count)
    }

    #[inline(always)]
    pub fn all(indexes: Range<usize>) -> Self {
        let from = |index: usize| u128::MAX.unbounded_shl(index as u32);
        Self(from(indexes.start) & !from(indexes.end))
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, is_marked: bool) {
        self.0 = self.0 & !(1 << index) | u128::from(is_marked) << index;
    }

    #[inline(always)]
    pub fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    /// The record after each of these.
    #[inline(always)]
    pub fn successors(self) -> Self {
        Self(self.0 << 1)
    }

    /// How many of `indexes` are marked.
    #[inline(always)]
    pub fn within(self, indexes: Range<usize>) -> usize {
        if self.is_empty() { 0 } else { (self & Self::all(indexes)).count() }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for RowMask {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(index)
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl BitAnd for RowMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for RowMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RowMask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Not for RowMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

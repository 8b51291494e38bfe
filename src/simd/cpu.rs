//! What a fast path asks of any CPU.

use crate::bytes;

/// The instructions that a fast path may use. Code that is generic over this is built for each.
pub trait Cpu: Copy + Send + 'static {
    /// `--stats` shows this name.
    const NAME: &str;

    /// Runs `work` with the instructions switched on for all that is inlined into it.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// Gives a bit for each `byte` in a `block` of 32 or 64 bytes.
    fn byte_mask<const N: usize>(self, block: &[u8; N], byte: u8) -> u64;

    /// A bit for each byte of `block` that `is_wanted`. The compiler tests all at once, so long as
    /// that has no branch and no table: write `|` for `||`.
    #[inline(always)]
    fn mask<const N: usize>(self, block: &[u8; N], is_wanted: impl Fn(u8) -> bool) -> u64 {
        let mut flags = [0; N];
        for (flag, &byte) in flags.iter_mut().zip(block) {
            *flag = if is_wanted(byte) { u8::MAX } else { 0 };
        }
        self.byte_mask(&flags, u8::MAX)
    }

    /// The bits from each odd one of `quotes` up to the next, without that next.
    #[inline(always)]
    fn between_pairs(self, quotes: u64) -> u64 {
        // Each quote flips all the bits from its own on.
        [1, 2, 4, 8, 16, 32].iter().fold(quotes, |flips, by| flips ^ flips << by)
    }

    /// Fills the start of `slots` with `base` plus the place of each bit of `mask`, and returns how
    /// many bits it has. There is room for a block of them, and those past the count may get junk.
    #[inline(always)]
    fn offsets<const USUAL: usize>(self, mask: u64, base: u32, slots: &mut [u32]) -> usize {
        bytes::for_each_bit::<USUAL>(mask, slots, |mask| base + mask.trailing_zeros())
    }

    /// Fills `slots` as [`Self::offsets`] does, but counts only the bits of `among`, up to and with
    /// each bit of `mask`.
    #[inline(always)]
    fn ranks(self, mask: u64, among: u64, base: u32, slots: &mut [u32]) -> usize {
        let up_to_lowest = |mask: u64| mask ^ mask.wrapping_sub(1);
        bytes::for_each_bit::<3>(mask, slots, |mask| {
            base + (among & up_to_lowest(mask)).count_ones()
        })
    }

    /// Hints that `bytes[at]` will soon be read. It may be past the end.
    fn prefetch(self, _bytes: &[u8], _at: usize) {}
}

/// Only what every CPU of the family has.
#[derive(Clone, Copy)]
pub struct Baseline;

impl Cpu for Baseline {
    const NAME: &str = "portable";

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn byte_mask<const N: usize>(self, block: &[u8; N], byte: u8) -> u64 {
        bytes::byte_mask(block, byte)
    }
}

//! Finds the lines of a batch, and loads them. This is the only code that reads the input.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::group::{Group, LINES, Narrow};
use crate::bytes::mask::BLOCK;

/// A batch ends at the first block that reaches either limit, so that it stays in the L1 cache.
const BATCH_LINES: usize = 128;
const BATCH_BYTES: usize = 4096;
/// The last block can add a line for each of its bytes.
pub const MOST_LINES: usize = BATCH_LINES + BLOCK;
/// How many bytes are loaded from the start of a line, however short it is.
const WINDOW: usize = size_of::<__m128i>();

/// Whole groups of whole lines, at the start of `bytes`.
pub struct Batch<'a> {
    bytes: &'a [u8],
    /// Where each line starts, and then where the last one ends. `bytes` has a window from each.
    starts: &'a [u32],
}

/// Eight lines as they were read.
pub struct Text {
    /// Those of lines 0 and 4, 1 and 5, 2 and 6, and 3 and 7.
    pub windows: [__m256i; 4],
    /// With the LF.
    pub lengths: Narrow,
}

impl<'a> Batch<'a> {
    #[inline]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    pub fn find(bytes: &'a [u8], starts: &'a mut [u32; MOST_LINES + 1]) -> Self {
        let searched = bytes.len().saturating_sub(WINDOW).min(BATCH_BYTES);
        let (mut count, mut after) = (0, 1);
        starts[0] = 0;
        for block in bytes[..searched].as_chunks::<BLOCK>().0 {
            if count >= BATCH_LINES {
                break;
            }
            let mut mask = line_ends(block);
            let found = mask.count_ones() as usize;
            // Writing a fixed number of starts costs less than a mispredicted end of loop.
            // The next block overwrites the excess.
            let mut extract = |starts: &mut [u32]| {
                for start in starts {
                    *start = after + mask.trailing_zeros();
                    mask &= mask.wrapping_sub(1);
                }
            };
            let new = &mut starts[count + 1..][..BLOCK];
            extract(&mut new[..6]);
            if found > 6 {
                extract(&mut new[6..10]);
                if found > 10 {
                    extract(&mut new[10..found]);
                }
            }
            count += found;
            after += BLOCK as u32;
        }
        // Lines that do not fill a group wait for the next batch.
        Self { bytes, starts: &starts[..=count - count % LINES] }
    }

    pub fn lines(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn start_of(&self, line: usize) -> usize {
        self.starts[line] as usize
    }

    /// Hands each group its text.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn load(&self, groups: &mut [Group], take: impl Fn(Text, &mut Group)) {
        let at = |offset: u32| self.bytes.as_ptr().wrapping_add(offset as usize);
        let (starts, ends) = (self.starts.as_chunks().0, self.starts[1..].as_chunks().0);
        for ((starts, ends), group) in starts.iter().zip(ends).zip(groups) {
            // SAFETY: the sizes are equal, and every bit pattern is a vector.
            let [from, to] =
                unsafe { transmute::<[[u32; LINES]; 2], [Narrow; 2]>([*starts, *ends]) };
            // SAFETY: `find` left a window of bytes after the last that it searched.
            let pair = |line: usize| unsafe {
                _mm256_loadu2_m128i(at(starts[line + 4]).cast(), at(starts[line]).cast())
            };
            let windows = [pair(0), pair(1), pair(2), pair(3)];
            take(Text { windows, lengths: _mm256_sub_epi32(to, from) }, group);

            // A mapped file comes from main memory. Asking from this loop spreads the requests out.
            let next_batch = at(starts[0]).wrapping_add(BATCH_BYTES);
            #[allow(unused_unsafe, reason = "Rust 1.89 still calls a prefetch unsafe")]
            // SAFETY: a prefetch is only a hint, and faults on no address.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(next_batch.cast());
                _mm_prefetch::<_MM_HINT_T0>(next_batch.wrapping_add(BLOCK).cast());
            }
        }
    }
}

/// A bit for each LF, as `block::places` gives, but in half as many vectors.
#[inline]
#[target_feature(enable = "avx2")]
fn line_ends(block: &[u8; BLOCK]) -> u64 {
    // SAFETY: the sizes are equal, and every bit pattern is a vector.
    let [low, high] = unsafe { transmute::<[u8; BLOCK], [__m256i; 2]>(*block) };
    let find = |half| _mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_set1_epi8(b'\n' as i8)));
    u64::from(find(low) as u32) | u64::from(find(high) as u32) << 32
}

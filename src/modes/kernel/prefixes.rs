//! Remembers sheet prefixes that the readable parser found valid. A file names few sheets, many
//! times over, so nearly every check is a look-up with no branch on the kind of prefix.

use std::ops::Range;

use wide::u8x16;

use super::task::WINDOW;
use crate::address::parse::prefix_length;

const SLOT_BITS: u32 = 8;

/// A prefix and the junk after it, with its length in the last byte.
type Slot = [u8; WINDOW];

/// An unused slot holds no prefix at all, which is valid.
pub struct Prefixes([Slot; 1 << SLOT_BITS]);

impl Default for Prefixes {
    fn default() -> Self {
        Self([[0; WINDOW]; 1 << SLOT_BITS])
    }
}

impl Prefixes {
    #[inline(always)]
    pub fn is_valid(&mut self, bytes: &[u8], prefix: Range<usize>) -> bool {
        let length = prefix.end - prefix.start;
        let window = bytes.get(prefix.start..prefix.start + WINDOW).and_then(<[u8]>::first_chunk);
        let Some(window) = window.filter(|_| length < WINDOW) else {
            return is_prefix(&bytes[prefix]);
        };
        let slot = &mut self.0[hash(window, length)];
        if usize::from(slot[WINDOW - 1]) == length && common_start(slot, window) >= length {
            return true;
        }
        let is_valid = is_prefix(&bytes[prefix]);
        if is_valid {
            *slot = *window;
            slot[WINDOW - 1] = length as u8;
        }
        is_valid
    }
}

#[cold]
fn is_prefix(text: &[u8]) -> bool {
    prefix_length(text) == Ok(text.len())
}

/// Of the length and the last seven bytes, which is where the names of sheets differ most.
#[inline(always)]
fn hash(window: &Slot, length: usize) -> usize {
    let from = length.saturating_sub(7);
    let word = u64::from_le_bytes(*window[from..].first_chunk().unwrap_or(&[0; 8]));
    let key = (word << 8 | length as u64) << (56 - 8 * (length - from));
    ((key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
}

#[inline(always)]
fn common_start(one: &Slot, other: &Slot) -> usize {
    let halves = one.as_chunks().0.iter().zip(other.as_chunks().0).rev();
    let equal = |(&one, &other)| u8x16::from(one).simd_eq(u8x16::from(other)).to_bitmask();
    halves.map(equal).fold(0, |mask, half| mask << 16 | half).trailing_ones() as usize
}

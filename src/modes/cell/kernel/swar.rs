//! Tests on eight bytes at once, in an ordinary register. The first byte is the lowest.

/// `byte` in all eight places.
pub const fn splat(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

const HIGH_BITS: u64 = splat(0x80);

/// The eight bytes at `at`.
#[inline(always)]
pub fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// How many bytes at the start of `word` are from `low` to `high`, which are ASCII.
#[inline(always)]
pub fn run_length(word: u64, low: u8, high: u8) -> usize {
    // A borrow or carry spoils only the bytes after one that is already outside.
    let below = word.wrapping_sub(splat(low));
    let above = word.wrapping_add(splat(0x7f - high));
    ((word | below | above) & HIGH_BITS).trailing_zeros() as usize / 8
}

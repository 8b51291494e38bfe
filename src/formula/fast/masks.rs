//! Cuts up to 64 bytes of a formula into words, and picks those that may hold a reference.
//!
//! A *separator* is a sign that ends a token and starts none, and a *word* is a run of other bytes.
//! A string is part of a word, whatever is in it.
//!
//! ```text
//! =IF(A1:B2="a,b",DAYS360(Data!$C$1,0),#N/A)
//!  ^^ ^^^^^ ^^^^^ ^^^^^^^ ^^^^ ^^^^ ^  ^^ ^    words
//!     ^^^^^                    ^^^^    ^^      picked
//! ```
//!
//! A `"` in brackets or in a sheet's name spoils the masks after it. But the word that opens those
//! is picked and is no cell, and the caller makes new masks after such a word.

use std::ops::Range;

use crate::bytes::mask::BLOCK;
use crate::record::MARGIN;
use crate::simd::Cpu;

/// Spaces, controls, and the signs but for `" # $ ' . : ? [ \ ] _ |` and some rare ones.
#[inline(always)]
pub fn is_separator(byte: u8) -> bool {
    let is_operator = (b'%'..=b'/').contains(&byte) & (byte != b'\'') & (byte != b'.');
    (byte <= b'!') | is_operator | (b';'..=b'>').contains(&byte) | (byte == b'^')
}

/// The picked words of one window, as offsets in it.
pub struct Words {
    starts: u64,
    /// The byte after each.
    ends: u64,
    /// Where the last separator is, or the formula's end. A word after that is left out.
    pub reach: usize,
}

impl Words {
    /// The first `length` bytes of `padded` are the rest of a formula. They start at a separator, or
    /// are all of it, and a margin follows them.
    #[inline(always)]
    pub fn find<const R1C1: bool>(cpu: impl Cpu, padded: &[u8], length: usize) -> Self {
        let halves = padded.as_chunks::<MARGIN>().0;
        let mut kinds = kinds_of(cpu, &halves[0]);
        if length > MARGIN {
            for (kind, high) in kinds.iter_mut().zip(kinds_of(cpu, &halves[1])) {
                *kind |= high << MARGIN;
            }
        }
        let [separators, quotes, letters, digits, dots, r1c1_kinds @ ..] = kinds;
        let [brackets, parentheses, numeric, r_or_c, l, t_or_a] = r1c1_kinds;

        let end = 1u64.unbounded_shl(length.min(BLOCK) as u32);
        let inside = cpu.between_pairs(quotes);
        let strings = inside | quotes;
        // The minus of `R[-1]C` is no separator.
        let signs = if R1C1 { brackets << 1 } else { 0 };
        let separators =
            (separators & !signs & !strings & end.wrapping_sub(1)) | (end & !(inside << 1));
        let reach = (separators | 1).ilog2() as usize;
        let words = !separators & ((1 << reach) - 1);
        let starts = words & !(words << 1);

        // Adding a word's own bits to it carries a bit to the byte after it.
        let having = |bytes: u64| (words + (words & bytes)) & !words;
        // No reference starts with four letters, or with a digit, unless it has a colon.
        let is_name =
            having(starts & (digits | letters & letters >> 1 & letters >> 2 & letters >> 3));
        let mut picked = having(!(letters | digits | dots)) | having(!letters) & !is_name;
        if R1C1 {
            let is_bare = !having(!r_or_c);
            // Such as the German `Z(-1)S`. What follows the window may be a number.
            let may_be_foreign = parentheses & !(!numeric >> 1) & !is_name;
            let may_be_let_or_lambda = parentheses & t_or_a << 1 & (l << 3 | l << 6);
            picked |= is_bare | may_be_foreign | may_be_let_or_lambda;
        }
        Self { starts, ends: picked & having(!strings), reach }
    }
}

/// A mask for each kind of byte. The compiler drops those that are not used.
#[inline(always)]
fn kinds_of(cpu: impl Cpu, bytes: &[u8; MARGIN]) -> [u64; 11] {
    let small = |byte: u8| byte | 0x20;
    [
        cpu.mask(bytes, is_separator),
        cpu.byte_mask(bytes, b'"'),
        cpu.mask(bytes, |byte| small(byte).is_ascii_lowercase() | (byte == b'_')),
        cpu.mask(bytes, |byte| byte.is_ascii_digit()),
        cpu.byte_mask(bytes, b'.'),
        cpu.byte_mask(bytes, b'['),
        cpu.byte_mask(bytes, b'('),
        cpu.mask(bytes, |byte| (b'+'..=b'9').contains(&byte)),
        cpu.mask(bytes, |byte| (small(byte) == b'r') | (small(byte) == b'c')),
        cpu.mask(bytes, |byte| small(byte) == b'l'),
        cpu.mask(bytes, |byte| (small(byte) == b't') | (small(byte) == b'a')),
    ]
}

impl Iterator for Words {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        let end = (self.ends != 0).then(|| self.ends.trailing_zeros())?;
        self.ends &= self.ends - 1;
        let start = (self.starts & ((1 << end) - 1) | 1).ilog2();
        Some(start as usize..end as usize)
    }
}

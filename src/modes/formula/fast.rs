//! The fast twin of [`Rules::rewrite`]. Masks let it jump over text that can hold no reference.
//! Where it lands it takes an everyday cell, number or string itself, and leaves any other token
//! to the readable code.

use wide::u8x16;

use super::declarations::declares_names;
use super::reference::{Axis, is_token_byte};
use super::rewrite::{Pass, Rules};
use super::{a1, r1c1};
use crate::address::axis::index;
use crate::address::cell::{Cell, Notation};
use crate::address::sheet::quoted_length;
use crate::bytes::push_prefix;
use crate::bytes::word::{Chars, splat};
use crate::invalid::Invalid;
use crate::record::MARGIN;

const STEP: usize = size_of::<u8x16>();

impl Rules {
    /// Appends the converted formula that is the first `length` bytes of `padded`, and returns
    /// how many tokens were left to the readable code.
    pub fn rewrite_fast(
        &self,
        padded: &[u8],
        length: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        if padded.len() < length + MARGIN {
            return self.rewrite(&padded[..length], out).map(|()| length);
        }
        match self.options.input_notation() {
            Notation::A1 => self.jump::<false>(padded, length, out),
            Notation::R1C1 => self.jump::<true>(padded, length, out),
        }
    }

    fn jump<const R1C1: bool>(
        &self,
        padded: &[u8],
        length: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        let formula = &padded[..length];
        let mut pass = Pass::new(self, formula, out)?;
        // `done` is the end of a token, and all before it has been dealt with.
        let (mut base, mut done, mut steps) = (0, 0, 0);
        while base < length {
            let mut landmarks = landmarks::<R1C1>(&padded[base..], length - base);
            while landmarks != 0 {
                let landmark = base + landmarks.trailing_zeros() as usize;
                let in_token =
                    formula[done..landmark].iter().rev().take_while(|&byte| is_token_byte(byte));
                let start = landmark - in_token.count();
                done = if let Some((cell, end)) = self.everyday_cell::<R1C1>(padded, start, length)
                {
                    copy(padded, pass.copied, start, pass.out);
                    self.push_cell(cell, pass.out)?;
                    pass.copied = end;
                    end
                } else if let Some(end) = plain_token(formula, start) {
                    end
                } else {
                    steps += 1;
                    pass.step(start)?
                };
                landmarks &=
                    u64::MAX.checked_shl(done.saturating_sub(base).min(64) as u32).unwrap_or(0);
            }
            base = done.max(base + 64);
        }
        copy(padded, pass.copied, length, pass.out);
        Ok(steps)
    }

    /// Reads a cell that is sure to be a reference, and no end of an open range.
    #[inline(always)]
    fn everyday_cell<const R1C1: bool>(
        &self,
        padded: &[u8],
        start: usize,
        length: usize,
    ) -> Option<([a1::Part; 2], usize)> {
        let (cell, end) =
            if R1C1 { self.r1c1_cell(padded, start)? } else { a1_cell(padded, start)? };
        let is_whole = |end: usize| end == length || (end < length && is_plain_sign(padded[end]));
        let is_before_cell = || {
            let last =
                if R1C1 { self.r1c1_cell(padded, end + 1) } else { a1_cell(padded, end + 1) };
            padded[end] == b':' && last.is_some_and(|(_, end)| is_whole(end))
        };
        (is_whole(end) || (end < length && is_before_cell())).then_some((cell, end))
    }

    #[inline(always)]
    fn r1c1_cell(&self, padded: &[u8], start: usize) -> Option<([a1::Part; 2], usize)> {
        let (row, at) = r1c1_part(padded, start, b'R')?;
        let (column, end) = r1c1_part(padded, at, b'C')?;
        Some(([self.resolve(Axis::Row, row).ok()?, self.resolve(Axis::Column, column).ok()?], end))
    }

    #[inline(always)]
    fn push_cell(&self, [row, column]: [a1::Part; 2], out: &mut Vec<u8>) -> Result<(), Invalid> {
        let (row, column) = (self.adjust(Axis::Row, row)?, self.adjust(Axis::Column, column)?);
        if self.options.to == Notation::A1 {
            push_a1_part(column, Chars::letters(column.index.get().into()), out);
            push_a1_part(row, Chars::decimal(row.index.get().into()), out);
        } else {
            push_r1c1_part(b'R', self.relate(Axis::Row, row)?, out);
            push_r1c1_part(b'C', self.relate(Axis::Column, column)?, out);
        }
        Ok(())
    }
}

/// A bit for each of the next 64 bytes that could matter. Every token that the readable code would
/// change, refuse or pass over as a whole has such a byte in it, or just after it.
#[inline(always)]
fn landmarks<const R1C1: bool>(padded: &[u8], length: usize) -> u64 {
    let mut mask = 0;
    for at in (0..length.min(64)).step_by(STEP) {
        let load = |at: usize| u8x16::from(*padded[at..].first_chunk().unwrap_or(&[0; STEP]));
        let (bytes, next) = (load(at), load(at + 1));
        let is = |bytes: u8x16, byte| bytes.simd_eq(u8x16::splat(byte));
        let within = |bytes: u8x16, low, high| {
            is((bytes - u8x16::splat(low)).saturating_sub(u8x16::splat(high - low)), 0)
        };
        // These are `" # $`, and `. / :` with the digits.
        let mut found = within(bytes, b'"', b'$') | within(bytes, b'.', b':');
        // A byte that is not ASCII has its top bit set already.
        found |= bytes | is(bytes, b'\'') | is(bytes, b'[') | is(bytes, b'|');
        if R1C1 {
            let (small, ends_letters) =
                (bytes | u8x16::splat(0x20), !within(next | u8x16::splat(0x20), b'a', b'z'));
            // A bare `RC`; the end of LET or LAMBDA; and an offset as other languages write it.
            found |= (is(small, b'r') | is(small, b'c')) & ends_letters;
            found |= (is(small, b't') | is(small, b'a')) & is(next, b'(');
            found |= is(bytes, b'(') & within(next, b'+', b'9');
        }
        mask |= u64::from(found.to_bitmask()) << at;
    }
    if length < 64 { mask & ((1 << length) - 1) } else { mask }
}

/// Whether `byte` ends a token with no bearing on what the token is.
#[inline(always)]
fn is_plain_sign(byte: u8) -> bool {
    const SIGNS: u64 = {
        let (mut mask, mut signs) = (0, b"\n %&)*+,-/;<=>".as_slice());
        while let [sign, rest @ ..] = signs {
            (mask, signs) = (mask | 1 << *sign, rest);
        }
        mask
    };
    byte < 64 && SIGNS >> byte & 1 == 1
}

/// Where the token at `start` ends, if it is sure to be copied.
#[inline(always)]
fn plain_token(formula: &[u8], start: usize) -> Option<usize> {
    let text = &formula[start..];
    let end = match text[0] {
        b'"' => {
            // An empty string must not touch a reference.
            let is_clear = |byte: Option<&u8>| {
                byte.is_none_or(|&byte| matches!(byte, b'(') || is_plain_sign(byte))
            };
            quoted_length(text).filter(|&end| {
                end > 2 || is_clear(formula[..start].last()) && is_clear(text.get(end))
            })?
        }
        b'\'' => quoted_length(text).filter(|&end| text.get(end) == Some(&b'!'))?,
        b'/' | b'(' => 1,
        b':' if text.get(1) != Some(&b'.') => 1,
        b'0'..=b'9' => {
            let end = text.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
            text.get(end).is_none_or(|&byte| is_plain_sign(byte)).then_some(end)?
        }
        _ => {
            // A function, a sheet or a name of letters alone. A short one could be R1C1.
            let end = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            let (name, next) = (&text[..end], text.get(end));
            let is_whole =
                next.is_none_or(|&byte| matches!(byte, b'(' | b'!') || is_plain_sign(byte));
            (is_whole && (end > 2 || name == b"IF") && !declares_names(name)).then_some(end)?
        }
    };
    Some(start + end)
}

#[inline(always)]
fn a1_cell(padded: &[u8], start: usize) -> Option<([a1::Part; 2], usize)> {
    let window = padded.get(start..)?.first_chunk::<STEP>()?;
    let letters_at = usize::from(window[0] == b'$');
    let letters = Chars::read(window, letters_at, splat(0x20), b'a', b'z', 3)?;
    let after_letters = letters_at + letters.length;
    let digits_at = after_letters + usize::from(window[after_letters] == b'$');
    let digits = Chars::read(window, digits_at, 0, b'0', b'9', 7)?;
    let row = a1::Part {
        index: index(digits.digits_value(), Axis::Row.size()).ok()?,
        is_absolute: digits_at > after_letters,
    };
    let column = a1::Part {
        index: index(letters.letters_value(), Axis::Column.size()).ok()?,
        is_absolute: letters_at > 0,
    };
    Some(([row, column], start + digits_at + digits.length))
}

/// Reads an origin that is the first `length` bytes of `padded`, if it is one cell in A1.
#[inline(always)]
pub fn a1_origin(padded: &[u8], length: usize) -> Option<Cell> {
    let ([row, column], end) = a1_cell(padded, 0)?;
    (end == length).then_some(Cell { row: row.index, column: column.index })
}

/// Reads `R`, `R5`, `R[5]` or `R[-5]`, with `letter` for the R.
#[inline(always)]
fn r1c1_part(padded: &[u8], start: usize, letter: u8) -> Option<(r1c1::Part, usize)> {
    let window = padded.get(start..)?.first_chunk::<STEP>().filter(|window| window[0] == letter)?;
    let is_offset = window[1] == b'[';
    let is_negative = is_offset & (window[2] == b'-');
    let digits_at = 1 + usize::from(is_offset) + usize::from(is_negative);
    let Some(digits) = Chars::read(window, digits_at, 0, b'0', b'9', 7) else {
        // What follows is then no C and no plain sign, if it is a bracket or too many digits.
        return Some((r1c1::Part::Offset(0), start + 1));
    };
    let (value, end) = (digits.digits_value(), digits_at + digits.length);
    if !is_offset {
        return Some((r1c1::Part::Index(value), start + end));
    }
    let offset = if is_negative { -(value as i64) } else { value as i64 };
    (window[end] == b']').then_some((r1c1::Part::Offset(offset), start + end + 1))
}

#[inline(always)]
fn copy(padded: &[u8], start: usize, end: usize, out: &mut Vec<u8>) {
    match padded[start..].first_chunk::<MARGIN>() {
        Some(block) if end - start <= MARGIN => push_prefix(out, block, end - start),
        _ => out.extend_from_slice(&padded[start..end]),
    }
}

/// `text` has at most seven bytes, so the `$` fits in its word.
#[inline(always)]
fn push_a1_part(part: a1::Part, text: Chars, out: &mut Vec<u8>) {
    let word = if part.is_absolute { text.word << 8 | u64::from(b'$') } else { text.word };
    push_prefix(out, &word.to_le_bytes(), text.length + usize::from(part.is_absolute));
}

#[inline(always)]
fn push_r1c1_part(letter: u8, part: r1c1::Part, out: &mut Vec<u8>) {
    let (opening, value, is_offset) = match part {
        r1c1::Part::Offset(0) => return out.push(letter),
        r1c1::Part::Offset(offset) => (2 + usize::from(offset < 0), offset.unsigned_abs(), true),
        r1c1::Part::Index(value) => (1, value, false),
    };
    push_prefix(out, &[letter, b'[', b'-', 0], opening);
    // At most seven digits, so the bracket fits in their word.
    let digits = Chars::decimal(value);
    let word = digits.word | u64::from(b']') << (8 * digits.length);
    push_prefix(out, &word.to_le_bytes(), digits.length + usize::from(is_offset));
}

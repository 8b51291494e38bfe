//! Small tools for byte strings. Nothing here knows of spreadsheets.

use std::ops::Range;

mod appender;
mod mask;
mod memo;
#[cfg(test)]
mod tests;
mod windows;
mod word;

pub use self::appender::{Appender, append, seldom};
pub use self::mask::{BLOCK, byte_mask, equal_start, for_each_bit};
pub use self::memo::Memo;
pub use self::windows::for_each_window;
pub use self::word::{Chars, run_length, splat};

/// Splits `text` after the bytes at its start that are `in_run`.
#[inline]
pub fn split_run(text: &[u8], in_run: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !in_run(byte)).unwrap_or(text.len()))
}

/// Whether all of `text` passes a `test` that has no branch. It takes 16 bytes at a time, and the
/// last 16 may overlap those before.
#[inline(always)]
pub fn are_all(text: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let pass = |bytes: &[u8]| bytes.iter().fold(0, |any, &byte| any | u8::from(!test(byte))) == 0;
    match text.last_chunk::<16>() {
        Some(last) => pass(last) && text.as_chunks::<16>().0.iter().all(|block| pass(block)),
        None => pass(text),
    }
}

/// Whether `text` is one or more digits.
#[inline]
pub fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Whether `text` is a number of any kind. `inf` and `nan` would parse too, but they are names.
pub fn is_float(text: &str) -> bool {
    text.contains(|digit: char| digit.is_ascii_digit()) && text.trim().parse::<f64>().is_ok()
}

/// Appends `number` in decimal.
#[inline]
pub fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends the first `length` bytes of `block`. One copy of a fixed size is a single store,
/// where a copy of `length` bytes would be a call.
#[inline(always)]
pub fn push_start<const N: usize>(out: &mut Vec<u8>, block: &[u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(block);
    out.truncate(end);
}

/// The `N` bytes from `at` on, with zeros for those that are past the end.
#[inline(always)]
pub fn window<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    #[cold]
    fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
        let mut window = [0; N];
        window[..rest.len()].copy_from_slice(rest);
        window
    }
    let rest = bytes.get(at..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| padded(rest))
}

/// Whether `c` is a space that is ignored around a record.
pub fn is_padding(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}' | '\u{3000}')
}

/// Where `text` is, without the spaces, tabs, no-break and ideographic spaces around it.
#[inline(always)]
pub fn trimmed_range(text: &[u8]) -> Range<usize> {
    let is_solid = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_solid(text.first()) && is_solid(text.last()) {
        return 0..text.len();
    }
    unpadded_range(text)
}

/// The spaces of [`is_padding`], as UTF-8.
#[inline]
fn unpadded_range(text: &[u8]) -> Range<usize> {
    let mut rest = text;
    while let [b' ' | b'\t', more @ ..] | [0xc2, 0xa0, more @ ..] | [0xe3, 0x80, 0x80, more @ ..] =
        rest
    {
        rest = more;
    }
    let start = text.len() - rest.len();
    while let [more @ .., b' ' | b'\t'] | [more @ .., 0xc2, 0xa0] | [more @ .., 0xe3, 0x80, 0x80] =
        rest
    {
        rest = more;
    }
    start..start + rest.len()
}

/// `text` without the spaces around it.
#[inline]
pub fn trim(text: &[u8]) -> &[u8] {
    &text[trimmed_range(text)]
}

/// Where `text` is, without the spaces and one pair of double quotes around it.
#[inline(always)]
pub fn unwrapped_range(text: &[u8]) -> Range<usize> {
    let outer = trimmed_range(text);
    let [b'"', inner @ .., b'"'] = &text[outer.clone()] else { return outer };
    let Range { start, end } = trimmed_range(inner);
    outer.start + 1 + start..outer.start + 1 + end
}

/// Whether `text` has a space at either end.
pub fn is_padded(text: &[u8]) -> bool {
    trim(text).len() < text.len()
}

/// `text` without the spaces and one pair of double quotes around it.
#[inline]
pub fn unwrap_value(text: &[u8]) -> &[u8] {
    &text[unwrapped_range(text)]
}

/// Whether `character` could drive a terminal, break a line, or change the direction of its text.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells a name so that those which differ only in letter case are equal.
pub fn fold_case(name: &str) -> String {
    let small = name.to_lowercase();
    // Greek has a second small sigma, for the end of a word.
    if small.is_ascii() { small } else { small.replace('ς', "σ") }
}

//! Small tools for byte strings. Nothing here knows of spreadsheets.

pub mod appender;
pub mod mask;
pub mod trim;
pub mod windows;
pub mod word;

/// Splits `text` after the bytes at its start that are `in_run`.
#[inline]
pub fn split_run(text: &[u8], in_run: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !in_run(byte)).unwrap_or(text.len()))
}

/// Whether `text` is one or more digits.
#[inline]
pub fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Appends `number` in decimal.
#[inline]
pub fn push_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends the first `length` bytes of `block`. One copy of a fixed size is a single store,
/// where a copy of `length` bytes would be a call.
#[inline(always)]
pub fn push_prefix<const N: usize>(out: &mut Vec<u8>, block: &[u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(block);
    out.truncate(end);
}

//! What a mode's fast path does. It accepts a record or declines it, and never diagnoses.

use super::batch::{Results, Values};

/// A chunk's output is written in its turn once it passes this size, so that memory does not grow
/// with what the records give.
pub const OUTPUT_LIMIT: usize = 1 << 20;

/// A fast path leaves longer lines to the loop that knows the limits of records and of output.
pub const LONGEST_LINE: usize = 16 << 10;

pub trait FastPath: Send {
    /// For `--stats`.
    fn name(&self) -> &'static str {
        "portable"
    }

    /// Appends the result of each of `lines` that it accepts, with an LF. It may return at any
    /// line; the caller converts the rest one record at a time.
    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>);

    /// Adds an entry to `results` for each record of a table. No result has a double quote or a
    /// line end that its value lacks.
    fn values(&mut self, values: Values<'_>, results: &mut Results);
}

/// A fast path's hold on the chunk loop, so that a declined record costs only itself.
/// After `None` from either method, the fast path must return.
pub trait Cursor {
    /// Moves past `count` lines that the fast path converted, which end at offset `end`.
    fn accept(&mut self, count: usize, end: usize, out: &mut Vec<u8>) -> Option<()>;

    /// Converts the next record with the readable code, and returns the offset after it.
    fn fall_back(&mut self, out: &mut Vec<u8>) -> Option<usize>;
}

/// Drives a fast path that takes one line at a time. `take` gets the rest of the chunk, appends a
/// result, and returns the length of the first line with its line end.
#[inline(always)]
pub fn line_by_line(
    lines: &[u8],
    cursor: &mut dyn Cursor,
    out: &mut Vec<u8>,
    mut take: impl FnMut(&[u8], &mut Vec<u8>) -> Option<usize>,
) -> Option<()> {
    let mut at = 0;
    loop {
        let (mut count, mut end) = (0, out.len());
        while end < OUTPUT_LIMIT
            && let Some(length) = take(&lines[at..], out)
        {
            out.push(b'\n');
            (at, count, end) = (at + length, count + 1, out.len());
        }
        out.truncate(end);
        cursor.accept(count, at, out)?;
        if end < OUTPUT_LIMIT {
            at = cursor.fall_back(out)?;
        }
    }
}

/// Drives a fast path that takes one value at a time. `take` gets the value's index.
#[inline(always)]
pub fn value_by_value(
    values: Values<'_>,
    results: &mut Results,
    mut take: impl FnMut(usize, &[u8], &mut Vec<u8>) -> Option<()>,
) {
    for index in 0..values.first.count {
        let value = &values.bytes[values.first.get(index)];
        results.push(|out| if value.is_empty() { None } else { take(index, value, out) });
    }
}

/// The length of the LF or CRLF that `bytes` starts with.
#[inline(always)]
pub fn line_end_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

//! The fast path for tables. The field of each row in a batch becomes a line, the mode's own fast
//! path converts those lines, and the results go back into the rows.

use std::ops::Range;

use memchr::{memchr, memchr3};

use super::dialect::{QUOTE, Row, Span};
use super::rows::{Parts, Rows};
use crate::bytes::mask::{BLOCK, byte_mask};
use crate::bytes::push_prefix;
use crate::record::convert::{Convert, Cursor};
use crate::record::framing::{Framing, RECORD_LIMIT};
use crate::record::lines::first_line;

/// Enough to keep a kernel busy, and few enough to stay in the L1 cache.
const BATCH_ROWS: usize = 256;

/// A batch of rows. Its buffers are kept from chunk to chunk.
#[derive(Default)]
pub struct Batch {
    rows: Vec<(Row, Span)>,
    /// A line for each row: its field, or nothing if the row is to be declined.
    fields: Vec<u8>,
    /// A line for each row: its result, or nothing if the row is to be declined.
    results: Vec<u8>,
}

impl Batch {
    /// Converts the rows of `bytes`, and declines those that are not tidy or not valid.
    pub fn convert(
        &mut self,
        table: &Rows,
        mode: &dyn Convert,
        bytes: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let mut at = 0;
        loop {
            self.gather(table, &bytes[at..]);
            let is_full = self.rows.len() == BATCH_ROWS;
            if !self.rows.is_empty() {
                self.results.clear();
                let mut fields = Fields { mode, lines: &self.fields, at: 0 };
                mode.tidy_lines(&self.fields, &mut fields, &mut self.results);
                while fields.decline(&mut self.results).is_some() {}
                at = self.scatter(table, bytes, at, cursor, out)?;
            }
            if !is_full {
                at = cursor.decline(out)?;
            }
        }
    }

    /// Takes rows until the batch is full, or one is not tidy.
    #[inline(never)]
    fn gather(&mut self, table: &Rows, mut bytes: &[u8]) {
        self.fields.clear();
        while self.rows.len() < BATCH_ROWS
            && let Some((row, whole)) = table.dialect.split_tidy(bytes, table.field)
        {
            let is_valid = row.fields <= table.most_fields && row.end <= RECORD_LIMIT;
            let field =
                verbatim_value(table, bytes, whole).filter(|_| is_valid).unwrap_or_default();
            push_start(&mut self.fields, &bytes[field.text.start..], field.text.len());
            self.fields.push(b'\n');
            bytes = &bytes[row.length..];
            self.rows.push((row, field));
        }
    }

    /// Writes the rows, which start at offset `at`, and returns where they end.
    fn scatter(
        &mut self,
        table: &Rows,
        bytes: &[u8],
        mut at: usize,
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> Option<usize> {
        let mut results = &self.results[..];
        let drops_in =
            !table.append && memchr3(table.dialect.delimiter, QUOTE, b'\r', results).is_none();
        for (row, field) in self.rows.drain(..) {
            let (rest, result, length) = (&bytes[at..], results, line_length(results)?);
            (at, results) = (at + row.length, &results[length + 1..]);
            let start = out.len();
            let is_written = if length == 0 {
                false
            } else if drops_in {
                push_start(out, rest, field.text.start);
                push_start(out, result, length);
                push_start(out, &rest[field.text.end..], row.length - field.text.end);
                true
            } else {
                let parts = Parts { bytes: &rest[..row.length], row, field: Some(field) };
                let paste = |out: &mut Vec<u8>| {
                    push_start(out, result, length);
                    Ok(())
                };
                table.write(&parts, out, paste).is_ok()
            };
            if is_written {
                cursor.accept(1, at);
            } else {
                out.truncate(start);
                cursor.decline(out)?;
            }
        }
        Some(at)
    }
}

/// The value of the field at `whole`, if its bytes can stand as a line just as they are.
#[inline(always)]
fn verbatim_value(table: &Rows, row: &[u8], whole: Range<usize>) -> Option<Span> {
    let span = match row[whole.clone()] {
        [QUOTE, .., QUOTE] if table.dialect.quotes => {
            Span { text: whole.start + 1..whole.end - 1, is_quoted: true }
        }
        [QUOTE, ..] => return None,
        _ => Span { text: whole, is_quoted: false },
    }
    .trimmed(row);
    // A CR at the end would pass for part of the line end.
    (!span.is_escaped(row) && !row[span.text.clone()].ends_with(b"\r")).then_some(span)
}

/// Appends the first `length` of `bytes`, with no call if they are few.
#[inline(always)]
fn push_start(out: &mut Vec<u8>, bytes: &[u8], length: usize) {
    match bytes.first_chunk::<BLOCK>() {
        Some(block) if length <= BLOCK => push_prefix(out, block, length),
        _ => out.extend_from_slice(&bytes[..length]),
    }
}

/// Where the first LF is, with no call if it is near.
#[inline(always)]
fn line_length(lines: &[u8]) -> Option<usize> {
    match lines.first_chunk().map(|block| byte_mask(block, b'\n')) {
        Some(line_ends @ 1..) => Some(line_ends.trailing_zeros() as usize),
        _ => memchr(b'\n', lines),
    }
}

/// Converts the fields that the mode's fast path declines. An invalid one gives an empty line.
struct Fields<'a> {
    mode: &'a dyn Convert,
    lines: &'a [u8],
    at: usize,
}

impl Cursor for Fields<'_> {
    fn accept(&mut self, _: usize, end: usize) {
        self.at = end;
    }

    fn decline(&mut self, out: &mut Vec<u8>) -> Option<usize> {
        let (field, length @ 1..) = first_line(&self.lines[self.at..]) else { return None };
        let start = out.len();
        if !field.is_empty() && self.mode.record(field, None, out).is_err() {
            out.truncate(start);
        }
        out.push(b'\n');
        self.at += length;
        Some(self.at)
    }
}

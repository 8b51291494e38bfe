//! Splitting a row into fields, and quoting a field.
//!
//! Quoting is RFC 4180, with these decisions:
//!
//! - A quote opens a field only at its start, after any spaces. `5" pipe` is plain text.
//! - Spaces may follow the closing quote. If other text follows on the same line, as in the
//!   formula `"x"&A1`, the whole field is plain text, quotes and all.
//! - If other text follows on a later line, or the quote never closes, the quote is stray: it has
//!   probably swallowed rows, so the row is invalid.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use crate::bytes::trim::{trim, trimmed_range};

pub const QUOTE: u8 = b'"';

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// LF, which a CR may precede, or CR alone. An LF outside quotes ends a row in either case.
    pub line_end: u8,
    pub quotes: bool,
}

/// Where a field's text is in its row, without its quotes.
#[derive(Clone, Default)]
pub struct Span {
    pub text: Range<usize>,
    pub is_quoted: bool,
}

impl Span {
    /// The same field without the spaces around its text.
    #[inline]
    pub fn trimmed(&self, row: &[u8]) -> Self {
        let inner = trimmed_range(&row[self.text.clone()]);
        Self { text: self.text.start + inner.start..self.text.start + inner.end, ..*self }
    }

    /// Whether the text has doubled quotes.
    #[inline]
    pub fn is_escaped(&self, row: &[u8]) -> bool {
        self.is_quoted && row[self.text.clone()].contains(&QUOTE)
    }

    /// Appends the text, with doubled quotes made single.
    pub fn unescape(&self, row: &[u8], out: &mut Vec<u8>) {
        let mut rest = &row[self.text.clone()];
        while self.is_quoted
            && let Some(quote) = memchr(QUOTE, rest)
        {
            out.extend_from_slice(&rest[..=quote]);
            rest = rest.get(quote + 2..).unwrap_or_default();
        }
        out.extend_from_slice(rest);
    }
}

/// The extent of a row.
#[derive(Debug, PartialEq)]
pub struct Row {
    /// Where its line end starts.
    pub end: usize,
    /// Where the next row starts.
    pub length: usize,
    /// Whether its line end was seen, so that more input can't change it.
    pub is_whole: bool,
    pub fields: usize,
    pub lines: u64,
    pub has_stray_quote: bool,
}

/// Where the quote that closes a field is. `text` starts after the opening one.
#[inline]
pub fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr(QUOTE, &text[at..])?;
        if text.get(at + 1) != Some(&QUOTE) {
            return Some(at);
        }
        at += 2;
    }
}

impl Dialect {
    /// Splits the first row of `bytes`, and hands `visit` each field with its index. Fields from a
    /// stray quote on are not visited.
    #[inline]
    pub fn split(&self, bytes: &[u8], mut visit: impl FnMut(usize, Span)) -> Row {
        let (mut start, mut fields, mut lines, mut has_stray_quote) = (0, 0, 1, false);
        loop {
            let quoted = self.quoted_text(bytes, start);
            let plain = quoted.as_ref().map_or(start, |text| bytes.len().min(text.end + 1));
            let stop = plain + self.plain_length(&bytes[plain..]);
            let is_last = bytes.get(stop) != Some(&self.delimiter);
            let end = stop - usize::from(is_last && bytes[plain..stop].ends_with(b"\r"));

            let mut span = Span { text: start..end, is_quoted: false };
            if let Some(text) = quoted {
                let breaks = self.count_line_ends(&bytes[text.clone()]);
                lines += breaks;
                if text.end == bytes.len() {
                    has_stray_quote = true;
                    lines -= u64::from(bytes.ends_with(&[self.line_end]));
                } else if trim(&bytes[plain..end]).is_empty() {
                    span = Span { text, is_quoted: true };
                } else {
                    has_stray_quote |= breaks > 0;
                }
            }
            if !has_stray_quote {
                visit(fields, span);
            }
            fields += 1;
            if is_last {
                let is_whole = stop < bytes.len();
                let length = stop + usize::from(is_whole);
                // Among lone CRs, an LF by itself is taken as the end of the CRLF before it.
                lines -= u64::from(self.line_end == b'\r' && bytes.starts_with(b"\n"));
                return Row { end, length, is_whole, fields, lines, has_stray_quote };
            }
            start = stop + 1;
        }
    }

    /// If a quote opens the field at `start`: the text up to its partner, or to the end of `bytes`.
    #[inline]
    fn quoted_text(&self, bytes: &[u8], start: usize) -> Option<Range<usize>> {
        let mut open = start;
        while bytes.get(open) == Some(&b' ') && self.delimiter != b' ' {
            open += 1;
        }
        if !self.quotes || bytes.get(open) != Some(&QUOTE) {
            return None;
        }
        let text = &bytes[open + 1..];
        Some(open + 1..open + 1 + closing_quote(text).unwrap_or(text.len()))
    }

    #[inline]
    fn plain_length(&self, bytes: &[u8]) -> usize {
        let is_stop = |&byte: &u8| byte == self.delimiter || byte == self.line_end || byte == b'\n';
        bytes.iter().position(is_stop).unwrap_or(bytes.len())
    }

    pub fn count_line_ends(&self, bytes: &[u8]) -> u64 {
        memchr_iter(self.line_end, bytes).count() as u64
    }

    /// Whether `text` would not be read back as one field.
    #[inline]
    pub fn needs_quotes(&self, text: &[u8]) -> bool {
        text.iter().fold(false, |needs, &byte| {
            needs | (byte == self.delimiter) | (byte == b'\n') | (byte == b'\r')
        })
    }
}

/// Doubles the quotes in `out[start..]`.
#[inline]
pub fn escape_from(start: usize, out: &mut Vec<u8>) {
    let mut unmoved = out.len();
    let mut gap = out[start..].iter().filter(|&&byte| byte == QUOTE).count();
    out.resize(unmoved + gap, QUOTE);
    // From the back, so that no byte is overwritten before it has moved.
    while gap > 0 {
        unmoved -= 1;
        let byte = out[unmoved];
        out[unmoved + gap] = byte;
        if byte == QUOTE {
            gap -= 1;
            out[unmoved + gap] = QUOTE;
        }
    }
}

/// Makes `out[start..]` a quoted field.
pub fn quote_from(start: usize, out: &mut Vec<u8>) {
    escape_from(start, out);
    out.insert(start, QUOTE);
    out.push(QUOTE);
}

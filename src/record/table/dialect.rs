//! Splitting a row into fields, and quoting a field. `masks.rs` is the fast twin.
//!
//! Quoting is RFC 4180, with these decisions:
//!
//! - A quote opens a field only at its start, after any spaces. `5" pipe` is plain text.
//! - Spaces may follow the closing quote. If other text follows on the same line, as in the
//!   formula `"x"&A1`, the whole field is plain text, quotes and all.
//! - If other text follows on a later line, or the quote never closes, the quote is stray: it has
//!   probably swallowed rows, so the row is invalid.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memchr2, memchr2_iter};

use crate::bytes::{is_float, is_padded, trim, trimmed_range};
use crate::invalid::Invalid;

pub const QUOTE: u8 = b'"';

#[derive(Clone, Copy)]
pub struct CsvDialect {
    pub delimiter: u8,
    /// LF, which a CR may precede, or CR alone. An LF outside quotes ends a row in either case.
    pub line_end: u8,
    pub quotes: bool,
}

/// Where a field's text is in its row, without its quotes.
#[derive(Clone, Default)]
pub struct FieldSpan {
    pub text: Range<usize>,
    /// Where the field starts, with any spaces and quote.
    pub start: usize,
    pub is_quoted: bool,
}

impl FieldSpan {
    /// Gives the field without the spaces around its text.
    #[inline]
    pub fn trimmed(&self, row: &[u8]) -> Self {
        let inner = trimmed_range(&row[self.text.clone()]);
        Self { text: self.text.start + inner.start..self.text.start + inner.end, ..*self }
    }

    /// Appends the text, with doubled quotes made single.
    pub fn unescape(&self, row: &[u8], out: &mut Vec<u8>) {
        let text = &row[self.text.clone()];
        if self.is_quoted { unescape_quotes(text, out) } else { out.extend_from_slice(text) }
    }
}

/// Appends `text`, with doubled quotes made single.
pub fn unescape_quotes(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(quote) = memchr(QUOTE, text) {
        out.extend_from_slice(&text[..=quote]);
        text = text.get(quote + 2..).unwrap_or_default();
    }
    out.extend_from_slice(text);
}

/// The extent of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowExtent {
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

/// Finds where fields end. It keeps its place, so it can go on when more bytes have arrived.
#[derive(Default)]
pub struct Scanner {
    at: usize,
    state: State,
    /// The text of the last field that a quote opened.
    quoted: Range<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// The field has had only spaces so far.
    #[default]
    Start,
    Plain,
    Quoted,
    /// That quote closed the field, unless another follows.
    AfterQuote,
}

impl Scanner {
    /// Moves past the next byte outside quotes that `is_stop`, and returns where it is.
    #[inline]
    pub fn next_stop(
        &mut self,
        bytes: &[u8],
        quotes: bool,
        is_stop: impl Fn(u8) -> bool,
    ) -> Option<usize> {
        while let Some(&byte) = bytes.get(self.at) {
            self.at += 1;
            self.state = match (self.state, byte) {
                (State::Quoted, QUOTE) => {
                    self.quoted.end = self.at - 1;
                    State::AfterQuote
                }
                (State::Quoted, _) | (State::AfterQuote, QUOTE) => State::Quoted,
                _ if is_stop(byte) => {
                    self.state = State::Start;
                    return Some(self.at - 1);
                }
                (State::Start, QUOTE) if quotes => {
                    self.quoted.start = self.at;
                    State::Quoted
                }
                (State::Start, b' ') => State::Start,
                _ => State::Plain,
            };
            let rest = &bytes[self.at..];
            self.at += match self.state {
                State::Quoted => memchr(QUOTE, rest).unwrap_or(rest.len()),
                State::Plain => rest.iter().position(|&byte| is_stop(byte)).unwrap_or(rest.len()),
                State::Start | State::AfterQuote => 0,
            };
        }
        None
    }
}

impl CsvDialect {
    /// A result that has several columns is written in this dialect.
    pub const COMMAS: Self = Self { delimiter: b',', line_end: b'\n', quotes: true };

    /// Moves `scanner` past the next delimiter or line end, and returns where that is.
    #[inline]
    pub fn next_stop(&self, scanner: &mut Scanner, bytes: &[u8]) -> Option<usize> {
        let is_stop = |byte| byte == self.delimiter || byte == self.line_end || byte == b'\n';
        scanner.next_stop(bytes, self.quotes, is_stop)
    }

    /// Where some row near the end of `bytes` ends, if that shows without a look at all that comes
    /// before.
    ///
    /// A lone quote after a letter or a digit either closes a field or is plain text. Both leave
    /// the scanner outside quotes, so a scan may start there.
    pub fn late_row_end(&self, bytes: &[u8]) -> Option<usize> {
        let from = bytes.len() - (bytes.len() / 2).min(2048);
        let start = memchr_iter(QUOTE, &bytes[from..]).map(|at| from + at - 1).find(|&start| {
            matches!(bytes[start..], [last, _, next, ..]
                if last.is_ascii_alphanumeric() && last != self.delimiter && next != QUOTE)
        })?;
        let row = self.split(&bytes[start..], |_, _| {});
        row.is_whole.then_some(start + row.length)
    }

    /// Splits the first row of `bytes`, and hands `visit` each field with its index. Fields from a
    /// stray quote on are not visited.
    #[inline(always)]
    pub fn split(&self, bytes: &[u8], mut visit: impl FnMut(usize, FieldSpan)) -> RowExtent {
        let mut start = 0;
        let mut fields = 0;
        let mut lines = 1;
        let mut has_stray_quote = false;
        let mut scanner = Scanner::default();
        loop {
            let stop = self.next_stop(&mut scanner, bytes).unwrap_or(bytes.len());
            let is_open = scanner.state == State::Quoted;
            let is_last = bytes.get(stop) != Some(&self.delimiter);
            let end =
                stop - usize::from(is_last && !is_open && bytes[start..stop].ends_with(b"\r"));

            let mut span = FieldSpan { text: start..end, start, is_quoted: false };
            if is_open {
                has_stray_quote = true;
                let text = &bytes[scanner.quoted.start..];
                lines += self.count_line_ends(text.strip_suffix(&[self.line_end]).unwrap_or(text));
            } else if scanner.quoted.start > start {
                let text = scanner.quoted.clone();
                let breaks = self.count_line_ends(&bytes[text.clone()]);
                lines += breaks;
                if trim(&bytes[text.end + 1..end]).is_empty() {
                    span = FieldSpan { text, start, is_quoted: true };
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
                return RowExtent { end, length, is_whole, fields, lines, has_stray_quote };
            }
            start = stop + 1;
        }
    }

    /// Among lone CRs an LF ends a line too, so a stray quote can't take in LF rows unnoticed.
    pub fn count_line_ends(&self, bytes: &[u8]) -> u64 {
        let is_new_end = |&at: &usize| bytes[at] == self.line_end || !bytes[..at].ends_with(b"\r");
        memchr2_iter(self.line_end, b'\n', bytes).filter(is_new_end).count() as u64
    }

    /// Whether `text` must be quoted to be read back as it is. Only a new field needs that for a
    /// quote at its start: in a field that was read, that quote was plain text, and stays so.
    #[inline]
    pub fn needs_quotes(&self, text: &[u8], is_new: bool) -> bool {
        // With no early exit, the compiler tests many bytes at a time.
        text.iter().fold(is_new && self.quotes && text.starts_with(&[QUOTE]), |needs, &byte| {
            needs | (byte == self.delimiter) | (byte == b'\n') | (byte == b'\r')
        })
    }

    /// Whether `line`, which has commas between its fields, needs only [`Self::replace_commas`].
    #[inline]
    pub fn is_plain(&self, line: &[u8]) -> bool {
        let own = if self.delimiter == b',' { QUOTE } else { self.delimiter };
        memchr2(QUOTE, own, line).is_none()
    }

    #[inline(always)]
    pub fn replace_commas(&self, line: &mut [u8]) {
        line.iter_mut().for_each(|byte| *byte = if *byte == b',' { self.delimiter } else { *byte });
    }

    /// Quotes the field `out[start..]` if it needs that. It fails if quotes are off.
    #[inline]
    pub fn quote_if_needed(
        &self,
        is_new: bool,
        start: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        if !self.needs_quotes(&out[start..], is_new) {
            return Ok(());
        }
        self.quotes.then(|| quote_from(start, out)).ok_or(Invalid::NeedsQuotes)
    }

    /// Quotes the name `out[start..]` if it needs that. A name is ours to spell, so it keeps to RFC
    /// 4180, which has no quote in a bare field, and quotes keep the spaces at its ends.
    pub fn quote_name(&self, start: usize, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let name = &out[start..];
        if self.quotes && (name.contains(&QUOTE) || is_padded(name)) {
            quote_from(start, out);
            return Ok(());
        }
        self.quote_if_needed(true, start, out)
    }
}

/// Doubles the quotes in `out[start..]`.
#[inline]
pub fn escape_from(start: usize, out: &mut Vec<u8>) {
    let mut unmoved = out.len();
    let mut gap = out[start..].iter().filter(|&&byte| byte == QUOTE).count();
    out.resize(unmoved + gap, QUOTE);
    // The bytes move from the back, so that no byte is overwritten before it has moved.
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

/// Appends `text` for a field that a spreadsheet is to show as it is. One that it would take for a
/// formula, and run, gets a `'` before it.
pub fn push_as_text(text: &[u8], out: &mut Vec<u8>) {
    const STARTS: [char; 11] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\t', '\r', '\n'];
    let is_number = || str::from_utf8(text).is_ok_and(is_float);
    if text.chars().next().is_some_and(|first| STARTS.contains(&first)) && !is_number() {
        out.push(b'\'');
    }
    out.extend_from_slice(text);
}

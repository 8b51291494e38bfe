//! The framing of a table's rows.

use std::iter::repeat_n;

use memchr::{memchr, memrchr2};

use super::dialect::{Dialect, QUOTE, Row, Span, escape_from, quote_from};
use super::tidy::Batch;
use crate::bytes::trim::trim;
use crate::invalid::Invalid;
use crate::record::convert::{Convert, Cursor};
use crate::record::framing::{Content, Filler, Framing, Record, is_over_limit};

/// A table whose header has been read. Fields count from 0.
pub struct Rows {
    pub(super) dialect: Dialect,
    pub(super) field: usize,
    pub(super) origin_field: Option<usize>,
    pub(super) append: bool,
    /// How many fields the header has, or 0.
    pub(super) width: usize,
    /// A header that named the field vouches for it only in rows that are no wider.
    pub(super) most_fields: usize,
    /// The first row's line end, for ending a last row that has none.
    pub newline: &'static [u8],
}

pub struct Parts<'a> {
    /// The row with its line end.
    pub(super) bytes: &'a [u8],
    pub(super) row: Row,
    /// The field to convert, trimmed, if the row has it.
    pub(super) field: Option<Span>,
}

impl Rows {
    fn content<'a>(
        &self,
        parts: &Parts<'a>,
        origin: Option<Span>,
        scratch: &'a mut Vec<u8>,
    ) -> Content<'a> {
        let Parts { bytes, row, field } = parts;
        let invalid = |cause| {
            let mut fields = bytes[..row.end].split(|&byte| byte == self.dialect.delimiter);
            let is_blank = fields.all(|field| trim(field).is_empty());
            if is_blank { Content::Blank } else { Content::Invalid(cause) }
        };
        let missing =
            |index| invalid(Invalid::MissingField { field: index + 1, fields: row.fields });
        let field = match (field, self.origin_field) {
            _ if row.has_stray_quote => return invalid(Invalid::StrayQuote { lines: row.lines }),
            _ if row.fields > self.most_fields => {
                return invalid(Invalid::ExtraFields { fields: row.fields, header: self.width });
            }
            (None, _) => return missing(self.field),
            (Some(field), _) if field.text.is_empty() => return Content::Blank,
            (_, Some(index)) if origin.is_none() => return missing(index),
            (Some(field), _) => field,
        };

        let origin = origin.map(|span| span.trimmed(bytes));
        if !field.is_escaped(bytes) && !origin.as_ref().is_some_and(|span| span.is_escaped(bytes)) {
            let origin = origin.map(|span| &bytes[span.text]);
            return Content::Value { text: &bytes[field.text.clone()], origin };
        }
        scratch.clear();
        field.unescape(bytes, scratch);
        let split = scratch.len();
        origin.iter().for_each(|span| span.unescape(bytes, scratch));
        Content::Value { text: &scratch[..split], origin: origin.map(|_| &scratch[split..]) }
    }

    /// Appends the row up to the place of its result, and returns the rest of the row.
    #[inline(always)]
    fn open_place<'a>(&self, parts: &Parts<'a>, field: &Span, out: &mut Vec<u8>) -> &'a [u8] {
        let Parts { bytes, row, .. } = parts;
        if self.append {
            out.extend_from_slice(&bytes[..row.end]);
            out.extend(repeat_n(self.dialect.delimiter, self.width.saturating_sub(row.fields) + 1));
            &bytes[row.end..]
        } else {
            out.extend_from_slice(&bytes[..field.text.start]);
            &bytes[field.text.end..]
        }
    }
}

impl Framing for Rows {
    type Parts<'a> = Parts<'a>;
    type Buffers = Batch;

    fn cut(&self, bytes: &[u8]) -> usize {
        let mut cut = 0;
        loop {
            // Every line end before the next quote ends a row. Counting quotes would not do from
            // there on, as a quote inside a field is plain text.
            let rest = &bytes[cut..];
            let quote = self.dialect.quotes.then(|| memchr(QUOTE, rest)).flatten();
            let plain = &rest[..quote.unwrap_or(rest.len())];
            cut += memrchr2(self.dialect.line_end, b'\n', plain).map_or(0, |end| end + 1);
            let first_row = |rows| match self.dialect.split_tidy(rows, 0) {
                Some((row, _)) => row,
                None => self.dialect.split(rows, |_, _| {}),
            };
            match quote.map(|_| first_row(&bytes[cut..])) {
                Some(row) if row.is_whole => cut += row.length,
                _ => return if cut == 0 && is_over_limit(bytes) { bytes.len() } else { cut },
            }
        }
    }

    fn tidy_records(
        &self,
        mode: &dyn Convert,
        bytes: &[u8],
        cursor: &mut dyn Cursor,
        batch: &mut Batch,
        out: &mut Vec<u8>,
    ) {
        // A line has no room for an origin.
        if self.origin_field.is_none() {
            batch.convert(self, mode, bytes, cursor, out);
        }
    }

    #[inline]
    fn next<'a>(&self, bytes: &'a [u8], scratch: &'a mut Vec<u8>) -> Record<'a, Parts<'a>> {
        let (mut field, mut origin) = (None, None);
        let row = self.dialect.split(bytes, |index, span| {
            if Some(index) == self.origin_field {
                origin = Some(span.clone());
            }
            if index == self.field {
                field = Some(span.trimmed(bytes));
            }
        });
        let (text, length, lines) = (&bytes[..row.end], row.length, row.lines);
        let parts = Parts { bytes: &bytes[..length], row, field };
        Record { text, length, lines, content: self.content(&parts, origin, scratch), parts }
    }

    #[inline]
    fn write(
        &self,
        parts: &Parts<'_>,
        out: &mut Vec<u8>,
        convert: impl FnOnce(&mut Vec<u8>) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let field = parts.field.clone().unwrap_or_default();
        let rest = self.open_place(parts, &field, out);
        let start = out.len();
        convert(out)?;
        if field.is_quoted && !self.append {
            escape_from(start, out);
        } else if field.is_quoted || self.dialect.needs_quotes(&out[start..]) {
            if !self.dialect.quotes {
                return Err(Invalid::NeedsQuotes);
            }
            quote_from(start, out);
        }
        out.extend_from_slice(rest);
        Ok(())
    }

    fn fill(&self, record: &Record<'_, Parts<'_>>, filler: Filler, out: &mut Vec<u8>) {
        let parts @ Parts { bytes, row, field } = &record.parts;
        let is_blank_line = row.fields == 1 && trim(record.text).is_empty();
        let has_place = if self.append {
            !is_blank_line && !row.has_stray_quote
        } else {
            filler == Filler::Nothing
        };
        if !has_place {
            return out.extend_from_slice(bytes);
        }
        let field = field.clone().unwrap_or_default();
        let rest = self.open_place(parts, &field, out);
        if filler == Filler::Original {
            let quote = field.is_quoted.then_some(QUOTE);
            out.extend(quote.iter().chain(&bytes[field.text]).chain(&quote));
        }
        out.extend_from_slice(rest);
    }
}

//! The framing of a table's rows, in readable code.

use std::iter::repeat_n;
use std::ops::Range;

use memchr::memrchr2;

use super::dialect::{CsvDialect, FieldSpan, RowExtent, Scanner, escape_from, quote_from};
use super::fast::Batch;
use super::layout::{Layout, Wiring};
use super::masks::{first_quote, whole_rows};
use crate::bytes::{is_padded, split_run, trim};
use crate::invalid::Invalid;
use crate::record::batch::Results;
use crate::record::convert::{Convert, Cursor, FastPath, Inputs};
use crate::record::framing::{Framing, Outcome, Record};
use crate::record::policy::Filler;
use crate::simd::{Cpu, run_on, with_cpu};

/// A field that a binding reads.
struct FieldValue {
    /// Where it is in the row.
    span: FieldSpan,
    /// Where it is in the buffer, with doubled quotes made single.
    unescaped: Range<usize>,
}

#[derive(Default)]
pub struct RowBuffers {
    /// The fields of one binding after those of another, where the row has them.
    values: Vec<Option<FieldValue>>,
    unescaped: Vec<u8>,
}

/// A row that has been split.
pub struct Fields<'a> {
    /// The row with its line end.
    bytes: &'a [u8],
    row: RowExtent,
    /// Where the fields that the header allows end. `None` if the row has too many.
    allowed_end: Option<usize>,
    buffers: &'a RowBuffers,
}

impl<'a> Fields<'a> {
    /// The texts of `values`.
    #[inline(always)]
    fn texts(&self, values: &[Option<FieldValue>]) -> Inputs<'a> {
        let mut texts = Inputs::default();
        for (text, value) in texts.iter_mut().zip(values) {
            *text = value
                .as_ref()
                .map_or(b"", |value| &self.buffers.unescaped[value.unescaped.clone()]);
        }
        texts
    }
}

impl Layout {
    /// Blames the whole row, unless it holds only delimiters and spaces.
    fn invalid_row<'a>(&self, fields: &Fields<'a>, cause: Invalid) -> Outcome<'a> {
        let text = &fields.bytes[..fields.row.end];
        let mut pieces = text.split(|&byte| byte == self.dialect.delimiter);
        if pieces.all(|piece| trim(piece).is_empty()) {
            Outcome::Blank
        } else {
            Outcome::Invalid(cause, text)
        }
    }

    /// Where the header's fields end in a wider `row`, if only the spare, empty ones follow them.
    #[cold]
    fn end_before_spare_fields(&self, row: &[u8]) -> Option<usize> {
        let Layout { dialect, most_fields, spare_fields, .. } = *self;
        let mut end = None;
        let mut are_empty = true;
        let RowExtent { fields, .. } = dialect.split(row, |index, span| {
            if index >= most_fields {
                end.get_or_insert(span.start - 1);
                are_empty &= span.trimmed(row).text.is_empty();
            }
        });
        end.filter(|_| are_empty && fields - most_fields <= spare_fields)
    }

    /// Appends the bare result of a `binding`, whose fields have these `values`.
    #[inline(always)]
    fn convert<'a>(
        &self,
        fields: &Fields<'a>,
        binding: &[usize],
        values: &[Option<FieldValue>],
        mode: &dyn Convert,
        out: &mut Vec<u8>,
    ) -> Outcome<'a> {
        let texts = &fields.texts(values)[..values.len()];
        let is_joined = self.wiring == Wiring::Joined;
        // An empty field stays so, whatever its context. Half a record is the mode's to refuse.
        let is_blank =
            texts[0].is_empty() && (!is_joined || texts.iter().all(|text| text.is_empty()));
        if is_blank && values[0].is_some() {
            return Outcome::Blank;
        } else if let Some(lacking) = values.iter().position(Option::is_none) {
            let cause =
                Invalid::MissingField { field: binding[lacking] + 1, fields: fields.row.fields };
            return self.invalid_row(fields, cause);
        }
        let is_bare = values[0].as_ref().is_some_and(|value| !value.span.is_quoted);
        // A message shows the text to blame. Of joined fields any may be, so it shows the row.
        match mode.convert_fields(texts, out) {
            Ok(()) => Outcome::Converted,
            Err(cause) if is_joined => self.invalid_row(fields, cause),
            Err(cause) if mode.blames_context(cause) => {
                Outcome::Invalid(cause, texts[texts.len() - 1])
            }
            Err(Invalid::UnclosedParenthesis) if is_bare && binding[0] + 1 < fields.row.fields => {
                Outcome::Invalid(Invalid::CutFormula, texts[0])
            }
            Err(cause) => Outcome::Invalid(cause, texts[0]),
        }
    }

    /// Appends the row, with what `convert` appends for each binding as its result.
    #[inline(always)]
    fn write_row<'a>(
        &self,
        fields: &Fields<'a>,
        filler: Filler,
        out: &mut Vec<u8>,
        mut convert: impl FnMut(&[usize], &[Option<FieldValue>], &mut Vec<u8>) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let Fields { bytes, row, buffers, .. } = fields;
        let mut copied = 0;
        let mut outcome = Outcome::Blank;
        if self.appends {
            copied = row.end;
            out.extend_from_slice(&bytes[..fields.allowed_end.unwrap_or(copied)]);
            out.extend(repeat_n(self.dialect.delimiter, self.width.saturating_sub(row.fields)));
        }
        let mut later_values = &buffers.values[..];
        for binding in &self.bindings {
            let values;
            (values, later_values) = later_values.split_at(binding.len());
            let span = values[0].as_ref().map(|value| &value.span);
            if self.appends {
                out.push(self.dialect.delimiter);
            } else if let Some(span) = span {
                out.extend_from_slice(&bytes[copied..span.text.start]);
                copied = span.text.end;
            }
            let start = out.len();
            let mut result = convert(binding, values, out);
            if let (Outcome::Converted, Some(span)) = (result, span)
                && let Err(cause) = self.quote_result(fields, span, start, &mut copied, out)
            {
                result = Outcome::Invalid(cause, fields.texts(values)[0]);
            }
            if !matches!(result, Outcome::Converted) {
                out.truncate(start);
                let is_kept = filler == Filler::Original && matches!(result, Outcome::Invalid(..));
                self.fill(bytes, span.filter(|_| is_kept), out);
            }
            // The row's outcome is its first fault, and it is blank only if all its values are.
            if !matches!((outcome, result), (Outcome::Invalid(..), _) | (_, Outcome::Blank)) {
                outcome = result;
            }
        }
        out.extend_from_slice(&bytes[copied..]);
        outcome
    }

    /// Makes fields of the result that starts at `start`.
    #[inline]
    fn quote_result(
        &self,
        Fields { bytes, row, .. }: &Fields<'_>,
        span: &FieldSpan,
        mut start: usize,
        copied: &mut usize,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        let Layout { dialect, appends, .. } = *self;
        if span.is_quoted && !appends {
            // The field's own quotes are among the bytes that are copied round the result.
            escape_from(start, out);
            return Ok(());
        }
        if let Wiring::Split(_) = self.wiring {
            return self.split_result(start, out);
        } else if self.wiring == Wiring::Joined {
            return dialect.quote_name(start, out);
        } else if span.is_quoted {
            quote_from(start, out);
            return Ok(());
        } else if !appends && dialect.quotes && dialect.needs_quotes(&out[start..], false) {
            // Most readers know a quote only at the very edge of a field, so the padding goes
            // inside.
            let rest = &bytes[*copied..row.end];
            let padding = split_run(rest, |&byte| byte != dialect.delimiter).0;
            out.extend_from_slice(padding);
            start -= span.text.start - span.start;
            *copied += padding.len();
        }
        dialect.quote_if_needed(appends, start, out)
    }

    /// Makes new fields of the line of CSV that starts at `start`.
    fn split_result(&self, start: usize, out: &mut Vec<u8>) -> Result<(), Invalid> {
        if self.dialect.is_plain(&out[start..]) {
            self.dialect.replace_commas(&mut out[start..]);
            return Ok(());
        }
        let line = out.split_off(start);
        let mut result = Ok(());
        CsvDialect::COMMAS.split(&line, |_, span| {
            let start = out.len();
            span.unescape(&line, out);
            if !self.dialect.quotes && is_padded(&out[start..]) {
                // Only quotes would keep the spaces at its ends.
                result = Err(Invalid::NeedsQuotes);
            }
            result = result.and(self.dialect.quote_name(start, out));
            out.push(self.dialect.delimiter);
        });
        out.pop();
        result
    }

    /// Appends what stands for a binding that has no result: the `kept` field, or nothing.
    fn fill(&self, row: &[u8], kept: Option<&FieldSpan>, out: &mut Vec<u8>) {
        out.extend(repeat_n(self.dialect.delimiter, self.columns() - 1));
        let Some(span) = kept.filter(|_| self.wiring == Wiring::Each) else { return };
        let start = out.len();
        if !self.appends {
            return out.extend_from_slice(&row[span.text.clone()]);
        }
        span.unescape(row, out);
        if span.is_quoted {
            quote_from(start, out);
        } else {
            // With quotes off, what is kept is copied as it is.
            _ = self.dialect.quote_if_needed(true, start, out);
        }
    }
}

impl Framing for Layout {
    type Content<'a> = Fields<'a>;
    type Buffers = RowBuffers;
    type Batch = Batch;
    type Search = Scanner;

    fn has_record(&self, bytes: &[u8], scanner: &mut Scanner) -> bool {
        let dialect = &self.dialect;
        std::iter::from_fn(|| dialect.next_stop(scanner, bytes))
            .any(|stop| bytes[stop] != dialect.delimiter)
    }

    fn cut(&self, bytes: &[u8]) -> usize {
        let dialect = self.dialect;
        let mut cut = dialect.late_row_end(bytes).unwrap_or(0);
        loop {
            // Every line end before the next quote ends a row. Counting quotes would not do from
            // there on, as a quote inside a field is plain text.
            let rest = &bytes[cut..];
            let quote = with_cpu!(self.instructions, |cpu| first_quote(cpu, dialect, rest));
            let plain = &rest[..quote.unwrap_or(rest.len())];
            cut += memrchr2(dialect.line_end, b'\n', plain).map_or(0, |end| end + 1);
            if quote.is_none() {
                return cut;
            }
            cut += with_cpu!(self.instructions, |cpu| whole_rows(cpu, dialect, &bytes[cut..]));
            match dialect.split(&bytes[cut..], |_, _| {}) {
                RowExtent { is_whole: true, length, .. } => cut += length,
                _ => return cut,
            }
        }
    }

    fn fast_records(
        &self,
        fast_path: &mut dyn FastPath,
        bytes: &[u8],
        cursor: &mut dyn Cursor,
        batch: &mut Batch,
        out: &mut Vec<u8>,
    ) {
        _ = with_cpu!(self.instructions, |cpu| run_on!(
            cpu,
            batch.convert(cpu, self, fast_path, bytes, cursor, out)
        ));
    }

    #[inline(always)]
    fn next<'a>(&self, bytes: &'a [u8], buffers: &'a mut RowBuffers) -> Record<'a, Fields<'a>> {
        let RowBuffers { values, unescaped } = buffers;
        values.clear();
        // Most fields are only passed over, and one bit tells which.
        let bit = |field: usize| 1u64 << (field % 64);
        let mut wanted = 0;
        for &field in self.bindings.iter().flatten() {
            values.push(None);
            wanted |= bit(field);
        }
        unescaped.clear();
        let row = self.dialect.split(
            bytes,
            #[inline(always)]
            |index, span| {
                if wanted & bit(index) == 0 {
                    return;
                }
                let keeps_spaces = span.is_quoted && self.wiring == Wiring::Joined;
                let span = if keeps_spaces { span } else { span.trimmed(bytes) };
                let start = unescaped.len();
                span.unescape(bytes, unescaped);
                for (&field, value) in self.bindings.iter().flatten().zip(&mut *values) {
                    if field == index {
                        *value = Some(FieldValue {
                            span: span.clone(),
                            unescaped: start..unescaped.len(),
                        });
                    }
                }
            },
        );
        let is_wide = row.fields > self.most_fields;
        let allowed_end = if is_wide { self.end_before_spare_fields(bytes) } else { Some(row.end) };
        let content = Fields { bytes: &bytes[..row.length], row, allowed_end, buffers };
        Record { text: &bytes[..row.end], length: row.length, lines: row.lines, content }
    }

    #[inline(always)]
    fn write<'a>(
        &self,
        Record { text, content: fields, .. }: &Record<'a, Self::Content<'a>>,
        mode: &dyn Convert,
        filler: Filler,
        out: &mut Vec<u8>,
    ) -> Outcome<'a> {
        let row = fields.row;
        let stray_quote = Outcome::Invalid(Invalid::StrayQuote { lines: row.lines }, text);
        if row.has_stray_quote && !self.appends && row.fields <= self.most_fields {
            // The fields before the quote are still the ones that were meant.
            return self.write_row(fields, filler, out, |_, _, _| stray_quote);
        }
        // In these rows no field can be trusted to be the one that was meant, so none is touched.
        let outcome = if row.has_stray_quote {
            stray_quote
        } else if fields.allowed_end.is_none() {
            let cause = Invalid::ExtraFields { fields: row.fields, header: self.most_fields };
            self.invalid_row(fields, cause)
        } else if row.fields == 1 && trim(text).is_empty() {
            Outcome::Blank
        } else {
            return self.write_row(
                fields,
                filler,
                out,
                #[inline(always)]
                |binding, values, out| self.convert(fields, binding, values, mode, out),
            );
        };
        out.extend_from_slice(fields.bytes);
        outcome
    }

    fn inputs<'a>(&self, Record { content, .. }: &Record<'a, Self::Content<'a>>) -> Inputs<'a> {
        content.texts(&content.buffers.values)
    }

    fn repeat(
        &self,
        Record { content: fields, .. }: &Record<'_, Fields<'_>>,
        results: &Results,
        index: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        let start = out.len();
        if !fields.row.is_whole {
            out.extend_from_slice(self.newline);
        }
        let paste = |_: &[usize], _: &[_], out: &mut Vec<u8>| {
            out.extend_from_slice(results.get(index));
            Outcome::Converted
        };
        if let Outcome::Invalid(cause, _) = self.write_row(fields, Filler::Nothing, out, paste) {
            out.truncate(start);
            return Err(cause);
        }
        Ok(1)
    }
}

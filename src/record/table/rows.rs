//! The framing of a table's rows, in readable code.

use std::iter::repeat_n;
use std::ops::Range;

use memchr::memrchr2;

use super::dialect::{FieldSpan, Row, Scanner, escape_from, quote_from};
use super::fast::Batch;
use super::layout::{Binding, Layout, Second};
use super::masks::{first_quote, whole_rows};
use crate::bytes::{split_run, trim};
use crate::invalid::Invalid;
use crate::record::batch::Results;
use crate::record::convert::{Convert, Cursor, FastPath};
use crate::record::framing::{Framing, Outcome, Record};
use crate::record::policy::Filler;
use crate::simd::with_cpu;

/// A field that a binding reads.
struct Value {
    /// Where it is in the row, trimmed.
    span: FieldSpan,
    /// Where it is in the buffer, with doubled quotes made single.
    unescaped: Range<usize>,
}

#[derive(Default)]
pub struct RowBuffers {
    /// For each binding, its first and its second field, if the row has them.
    values: Vec<[Option<Value>; 2]>,
    unescaped: Vec<u8>,
}

/// A row that has been split.
pub struct Fields<'a> {
    /// The row with its line end.
    bytes: &'a [u8],
    row: Row,
    /// Where the fields that the header allows end. `None` if the row has too many.
    allowed_end: Option<usize>,
    buffers: &'a RowBuffers,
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
        let (mut end, mut are_empty) = (None, true);
        let Row { fields, .. } = dialect.split(row, |index, span| {
            if index >= most_fields {
                end.get_or_insert(span.start - 1);
                are_empty &= span.trimmed(row).text.is_empty();
            }
        });
        end.filter(|_| are_empty && fields - most_fields <= spare_fields)
    }

    /// Appends the bare result of one binding.
    #[inline(always)]
    fn convert<'a>(
        &self,
        fields: &Fields<'a>,
        index: usize,
        mode: &dyn Convert,
        out: &mut Vec<u8>,
    ) -> Outcome<'a> {
        let (binding, [first, second]) = (self.bindings[index], &fields.buffers.values[index]);
        let missing = |field: usize| {
            let cause = Invalid::MissingField { field: field + 1, fields: fields.row.fields };
            self.invalid_row(fields, cause)
        };
        let Some(first) = first else { return missing(binding.field) };
        let text_of = |value: &Value| &fields.buffers.unescaped[value.unescaped.clone()];
        let (text, second) = (text_of(first), second.as_ref().map(text_of));
        let may_be_cut = !first.span.is_quoted && binding.field + 1 < fields.row.fields;
        let result = match (binding.second, second) {
            // An empty field stays so, whatever its context. Half a value is the mode's to refuse.
            (None | Some(Second::Context(_)), _) | (_, None | Some([])) if text.is_empty() => {
                return Outcome::Blank;
            }
            (None, _) => mode.convert(text, out),
            (Some(Second::Half(field) | Second::Context(field)), None) => return missing(field),
            (Some(_), Some(second)) => mode.convert_two([text, second], out),
        };
        // A message shows the text to blame. Of two halves either may be, so it shows the row.
        match (result, binding.second, second) {
            (Ok(()), ..) => Outcome::Converted(text),
            (Err(cause), Some(Second::Half(_)), _) => self.invalid_row(fields, cause),
            (Err(cause), _, Some(text)) if mode.blames_context(cause) => {
                Outcome::Invalid(cause, text)
            }
            (Err(Invalid::UnclosedParenthesis), ..) if may_be_cut => {
                Outcome::Invalid(Invalid::CutFormula, text)
            }
            (Err(cause), ..) => Outcome::Invalid(cause, text),
        }
    }

    /// Appends the row, with what `convert` appends for each binding as its result.
    #[inline(always)]
    fn write_row<'a>(
        &self,
        fields: &Fields<'a>,
        filler: Filler,
        out: &mut Vec<u8>,
        mut convert: impl FnMut(usize, &mut Vec<u8>) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let Fields { bytes, row, buffers, .. } = fields;
        let (mut copied, mut outcome) = (0, Outcome::Blank);
        if self.appends {
            copied = row.end;
            out.extend_from_slice(&bytes[..fields.allowed_end.unwrap_or(copied)]);
            out.extend(repeat_n(self.dialect.delimiter, self.width.saturating_sub(row.fields)));
        }
        for (index, (&binding, [value, _])) in self.bindings.iter().zip(&buffers.values).enumerate()
        {
            let span = value.as_ref().map(|value| &value.span);
            if self.appends {
                out.push(self.dialect.delimiter);
            } else if let Some(span) = span {
                out.extend_from_slice(&bytes[copied..span.text.start]);
                copied = span.text.end;
            }
            let start = out.len();
            let mut result = convert(index, out);
            if let (Outcome::Converted(text), Some(span)) = (result, span)
                && let Err(cause) =
                    self.quote_result(binding, fields, span, start, &mut copied, out)
            {
                result = Outcome::Invalid(cause, text);
            }
            if !matches!(result, Outcome::Converted(_)) {
                out.truncate(start);
                let is_kept = filler == Filler::Original && matches!(result, Outcome::Invalid(..));
                self.fill(binding, bytes, span.filter(|_| is_kept), out);
            }
            // The row's outcome is its first fault, or else its last value.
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
        binding: Binding,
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
        if binding.columns > 1 {
            return self.split_result(start, out);
        } else if span.is_quoted && binding.is_one_to_one() {
            quote_from(start, out);
            return Ok(());
        } else if !appends && dialect.quotes && dialect.needs_quotes(&out[start..], false) {
            // Most readers know a quote only at the very edge of a field, so the padding goes inside.
            let rest = &bytes[*copied..row.end];
            let padding = split_run(rest, |&byte| byte != dialect.delimiter).0;
            out.extend_from_slice(padding);
            (start, *copied) = (start - (span.text.start - span.start), *copied + padding.len());
        }
        dialect.quote_if_needed(appends, start, out)
    }

    /// Makes new fields of the result that starts at `start`: a name if it has one, and two numbers.
    fn split_result(&self, start: usize, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let dialect = self.dialect;
        // The numbers move aside while what is before them is quoted.
        let mut numbers = [0; "4294967295,4294967295".len()];
        let digits = out[start..].rsplit(|&byte| byte == b',').take(2).map(<[u8]>::len);
        let numbers = &mut numbers[..digits.sum::<usize>() + 1];
        let name_end = out.len() - numbers.len();
        numbers.copy_from_slice(&out[name_end..]);
        out.truncate(name_end);
        if name_end > start {
            out.pop();
            dialect.quote_name(start, out)?;
            out.push(dialect.delimiter);
        }
        for number in numbers.split(|&byte| byte == b',') {
            let start = out.len();
            out.extend_from_slice(number);
            dialect.quote_if_needed(true, start, out)?;
            out.push(dialect.delimiter);
        }
        out.pop();
        Ok(())
    }

    /// Appends what stands for a binding that has no result: the `kept` field, or nothing.
    fn fill(&self, binding: Binding, row: &[u8], kept: Option<&FieldSpan>, out: &mut Vec<u8>) {
        out.extend(repeat_n(self.dialect.delimiter, binding.columns - 1));
        let Some(span) = kept.filter(|_| binding.is_one_to_one()) else { return };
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
                Row { is_whole: true, length, .. } => cut += length,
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
        // A name may hold commas and quotes, which the fast path would not tell from its own.
        if self.bindings.iter().all(|binding| binding.columns <= 2) {
            _ = with_cpu!(self.instructions, |cpu| batch
                .convert(cpu, self, fast_path, bytes, cursor, out));
        }
    }

    #[inline(always)]
    fn next<'a>(&self, bytes: &'a [u8], buffers: &'a mut RowBuffers) -> Record<'a, Fields<'a>> {
        let RowBuffers { values, unescaped } = buffers;
        values.clear();
        // Most fields are only passed over, and one bit tells which.
        let (bit, mut wanted) = (|field: usize| 1u64 << (field % 64), 0);
        for binding in &self.bindings {
            values.push([None, None]);
            wanted |= bit(binding.field) | binding.second_field().map_or(0, bit);
        }
        unescaped.clear();
        let row = self.dialect.split(
            bytes,
            #[inline(always)]
            |index, span| {
                if wanted & bit(index) == 0 {
                    return;
                }
                for (binding, values) in self.bindings.iter().zip(&mut *values) {
                    for (field, value) in
                        [Some(binding.field), binding.second_field()].into_iter().zip(values)
                    {
                        if field == Some(index) {
                            let (span, start) = (span.trimmed(bytes), unescaped.len());
                            span.unescape(bytes, unescaped);
                            *value = Some(Value { span, unescaped: start..unescaped.len() });
                        }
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
            return self.write_row(fields, filler, out, |_, _| stray_quote);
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
                |index, out| self.convert(fields, index, mode, out),
            );
        };
        out.extend_from_slice(fields.bytes);
        outcome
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
        let paste = |_, out: &mut Vec<u8>| {
            out.extend_from_slice(results.get(index));
            Outcome::Converted(b"")
        };
        if let Outcome::Invalid(cause, _) = self.write_row(fields, Filler::Nothing, out, paste) {
            out.truncate(start);
            return Err(cause);
        }
        Ok(1)
    }
}

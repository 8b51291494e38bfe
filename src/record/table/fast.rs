//! The fast path for tables. Masks find the fields of a batch of rows, the mode's own fast path
//! converts each binding's values, and the results go between the bytes that are copied.
//!
//! It declines a row that needs padding, and one whose value is padded with more than plain spaces.

use std::ops::{ControlFlow, Range};

use memchr::{memchr, memchr_iter, memchr3};

use super::dialect::QUOTE;
use super::index::{Gathered, Index};
use super::layout::{Binding, Layout};
use crate::bytes::appender::{Appender, append};
use crate::bytes::mask::BLOCK;
use crate::record::batch::{BATCH, MARGIN, Offsets, Results, RowMask, Tail, Values};
use crate::record::convert::{Cursor, FastPath, Taken, run_by_run};
use crate::simd::{Cpu, run_on};

/// A batch of rows. Its buffers are kept from chunk to chunk.
#[derive(Default)]
pub struct Batch {
    index: Index,
    /// One for each binding.
    columns: Vec<Column>,
}

#[derive(Default)]
struct Column {
    first: Offsets,
    second: Offsets,
    results: Results,
    /// The length of each result, with its LF.
    lengths: Vec<u32>,
    /// The rows that have nothing to convert.
    blank: RowMask,
    /// The results that are to be given quotes.
    quoted: RowMask,
}

impl Batch {
    pub fn convert(
        &mut self,
        cpu: impl Cpu,
        layout: &Layout,
        fast_path: &mut dyn FastPath,
        chunk: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> ControlFlow<()> {
        self.columns.resize_with(layout.bindings.len(), Column::default);
        let (mut at, mut tail) = (0, Tail::default());
        loop {
            let bytes = tail.pad(&chunk[at..]);
            run_on!(cpu, self.index.find(cpu, layout, bytes));
            let (index, rows) = (&self.index, self.index.rows);
            if rows == 0 {
                at = cursor.fall_back(out)?;
                continue;
            }
            let (mut declined, mut blank) = (RowMask::default(), RowMask::all(0..rows));
            for (&binding, column) in layout.bindings.iter().zip(&mut self.columns) {
                let mut gathered = run_on!(cpu, column.gather(cpu, layout, binding, index, bytes));
                declined |= gathered.declined;
                let escaped = gathered.escaped;
                if !fast_path.takes_doubled_quotes() {
                    declined |= escaped;
                }
                let second = binding.second.map(|_| &column.second);
                column.results.clear();
                fast_path.values(
                    Values { bytes, first: &column.first, second, escaped },
                    &mut column.results,
                );
                if layout.has_one_value() && cursor.can_settle() {
                    // A fast path may decline a blank value, which must not count as invalid.
                    let rows = column.results.declined(cpu) & !(declined | escaped | column.blank);
                    let emptied = column.settle(rows, bytes, cursor);
                    gathered.quoted = gathered.quoted & !emptied;
                }
                declined |= run_on!(
                    cpu,
                    column.prepare_results(cpu, layout, binding, bytes, gathered.quoted)
                );
                blank = blank & column.blank;
            }
            run_by_run(rows, declined, cursor, out, |run, out| {
                run_on!(cpu, self.scatter(layout, bytes, run.clone(), out));
                let (start, end) = (index.row_start(run.start), index.row_start(run.end));
                let lines = if index.has_breaks {
                    memchr_iter(b'\n', &bytes[start..end]).count()
                } else {
                    run.len()
                };
                Taken { lines, records: run.len() - blank.within(run), end: at + end }
            })?;
            at += index.row_start(rows);
        }
    }

    /// Appends `rows` with their results.
    #[inline(always)]
    fn scatter(&self, layout: &Layout, bytes: &[u8], rows: Range<usize>, out: &mut Vec<u8>) {
        let (start, end) = (self.index.row_start(rows.start), self.index.row_start(rows.end));
        let mut copied = start;
        // A result may gain two quotes and a delimiter.
        let added = |column: &Column| column.results.extent(rows.clone()).len() + 3 * rows.len();
        let most = end - copied + self.columns.iter().map(added).sum::<usize>();
        // With room for the longest pieces, `merge` need not check each.
        let most = most.max(rows.len() * (BLOCK + MARGIN));
        let rows = rows.start..rows.end.min(BATCH);
        append(
            out,
            most,
            #[inline(always)]
            |out| {
                let mut copy_to = |out: &mut Appender<'_>, place: Range<usize>| {
                    out.push_range::<BLOCK>(bytes, copied..place.start);
                    copied = place.end;
                };
                let delimiter = layout.dialect.delimiter;
                let has_halves = layout.bindings.iter().any(|binding| binding.columns == 2);
                let drops_fields = layout.appends && layout.spare_fields > 0;
                match &self.columns[..] {
                    // The usual cases have loops of their own, which keep all in registers.
                    // In them all loads come before the stores: see `Appender::push_blocks`.
                    [column] if column.quoted.is_empty() && !has_halves && !drops_fields => {
                        let (text, lengths) =
                            (column.results.text(), &column.lengths[rows.clone()]);
                        let mut at = column.results.extent(rows.clone()).start;
                        if !layout.appends {
                            let Offsets { starts, ends, .. } = &column.first;
                            let places = [&starts[rows.clone()], &ends[rows.clone()]];
                            out.merge::<MARGIN>(bytes, start, places, &text[at..], lengths);
                            return out
                                .push_range::<BLOCK>(bytes, ends[rows.end - 1] as usize..end);
                        }
                        for (row, &length) in rows.zip(lengths) {
                            let row_end = self.index.row_end(row, bytes);
                            copy_to(out, row_end..row_end);
                            out.push_byte(delimiter);
                            out.push_range::<MARGIN>(text, at..at + length as usize - 1);
                            at += length as usize;
                        }
                    }
                    columns if layout.appends => {
                        for row in rows {
                            copy_to(out, self.index.beyond(row, layout.most_fields, bytes));
                            for column in columns {
                                // A blank result still has two halves.
                                out.push_block(
                                    &[delimiter; 2],
                                    1 + usize::from(has_halves && column.blank.has(row)),
                                );
                                column.push_result(row, out);
                            }
                        }
                    }
                    columns => {
                        for row in rows {
                            for column in columns {
                                copy_to(out, column.first.get(row));
                                column.push_result(row, out);
                            }
                        }
                    }
                }
                copy_to(out, end..end);
            },
        );
    }
}

impl Column {
    /// Finds the values of `binding`.
    #[inline(always)]
    fn gather(
        &mut self,
        cpu: impl Cpu,
        layout: &Layout,
        binding: Binding,
        index: &Index,
        bytes: &[u8],
    ) -> Gathered {
        let mut gathered = index.gather(cpu, layout, binding.field, bytes, &mut self.first);
        if let Some(field) = binding.second_field() {
            let second = index.gather(cpu, layout, field, bytes, &mut self.second);
            gathered.declined |= second.declined | second.escaped;
        }
        self.blank = self.first.blank(cpu);
        if layout.appends && !self.blank.is_empty() {
            // A blank line gets no new column.
            gathered.declined |=
                self.blank & RowMask::those(cpu, index.rows, |row| index.fields_in(row) == 1);
        }
        gathered
    }

    /// Has the chunk loop convert the values of `rows`, which is far cheaper than for it to split the
    /// rows again. Returns those that are left empty.
    #[inline(never)]
    fn settle(&mut self, rows: RowMask, bytes: &[u8], cursor: &mut dyn Cursor) -> RowMask {
        let mut emptied = RowMask::default();
        self.results.rewrite(rows, |row, out| {
            let (value, start) = (&bytes[self.first.get(row)], out.len());
            // A result with a CR is given quotes, but a field that is kept is not.
            if value.contains(&b'\r') {
                return false;
            }
            cursor.settle(value, out);
            if out.len() == start {
                emptied.set(row, true);
            }
            true
        });
        emptied
    }

    /// Decides which results get quotes, and returns the rows whose results can't be copied.
    #[inline(always)]
    fn prepare_results(
        &mut self,
        cpu: impl Cpu,
        layout: &Layout,
        binding: Binding,
        bytes: &[u8],
        quoted_fields: RowMask,
    ) -> RowMask {
        let (delimiter, results) = (layout.dialect.delimiter, &mut self.results);
        let mut declined = results.declined(cpu);
        self.lengths.clear();
        self.lengths.extend(results.lengths());
        // In place, a field's quotes are among the bytes that are copied.
        let takes_quotes = layout.appends && binding.is_one_to_one();
        self.quoted = if takes_quotes { quoted_fields & !self.blank } else { RowMask::default() };
        let quote = if layout.appends { QUOTE } else { delimiter };
        if binding.columns == 2 {
            for byte in results.text_mut() {
                *byte = if *byte == b',' { delimiter } else { *byte };
            }
            if delimiter.is_ascii_digit() {
                declined = RowMask::all(0..results.count());
            }
        } else if memchr3(delimiter, b'\r', quote, results.text()).is_some() {
            let are_enclosed = if layout.appends { self.quoted } else { quoted_fields };
            for row in RowMask::all(0..results.count()) & !are_enclosed {
                let result = results.get(row);
                if layout.dialect.needs_quotes(result, layout.appends) {
                    self.quoted.set(row, true);
                    // New quotes must take in a field's padding.
                    let Range { start, end } = self.first.get(row);
                    let is_padded = !layout.appends
                        && (![delimiter, b'\r', b'\n'].contains(&bytes[end])
                            || start > 0 && ![delimiter, b'\n'].contains(&bytes[start - 1]));
                    if is_padded || !layout.dialect.quotes || memchr(QUOTE, result).is_some() {
                        declined.set(row, true);
                    }
                }
            }
        }
        results.pad();
        declined
    }

    #[inline(always)]
    fn push_result(&self, row: usize, out: &mut Appender<'_>) {
        let (text, Range { start, end }) = (self.results.text(), self.results.extent(row..row + 1));
        if self.quoted.has(row) {
            out.push_byte(QUOTE);
            out.push_range::<MARGIN>(text, start..end - 1);
            out.push_byte(QUOTE);
        } else {
            out.push_range::<MARGIN>(text, start..end - 1);
        }
    }
}

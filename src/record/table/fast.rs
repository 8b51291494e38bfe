//! The fast path for tables. Masks find the fields of a batch of rows, the mode's own fast path
//! converts each binding's values, and the results go between the bytes that are copied.
//!
//! It declines a row that needs padding, and one whose value is padded with more than plain spaces.

use std::ops::{ControlFlow, Range};

use memchr::{memchr, memchr_iter, memchr3};

use super::dialect::QUOTE;
use super::index::{Gathered, Index};
use super::layout::{Layout, Wiring};
use crate::bytes::{Appender, BLOCK, append};
use crate::record::batch::{BATCH, MARGIN, Offsets, Results, RowMask, Tail, Values};
use crate::record::convert::{Cursor, FastPath, Taken, run_by_run};
use crate::simd::{Cpu, run_on};

/// A batch of rows. Its buffers are kept from chunk to chunk.
#[derive(Default)]
pub struct Batch {
    index: Index,
    /// One for each binding.
    columns: Vec<BoundColumn>,
}

#[derive(Default)]
struct BoundColumn {
    /// The values of each of the binding's fields.
    fields: Vec<Offsets>,
    results: Results,
    /// The length of each result, with its LF.
    lengths: Vec<u32>,
    /// The rows that have nothing to convert.
    blank: RowMask,
    /// The results that are to be given quotes.
    quoted: RowMask,
}

impl Batch {
    #[inline(always)]
    pub fn convert(
        &mut self,
        cpu: impl Cpu,
        layout: &Layout,
        fast_path: &mut dyn FastPath,
        chunk: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> ControlFlow<()> {
        self.columns.resize_with(layout.bindings.len(), BoundColumn::default);
        let mut at = 0;
        let mut tail = Tail::default();
        loop {
            let bytes = tail.pad(&chunk[at..]);
            run_on!(cpu, self.index.find(cpu, layout, bytes));
            let index = &self.index;
            let rows = self.index.rows;
            if rows == 0 {
                at = cursor.fall_back(out)?;
                continue;
            }
            let mut declined = RowMask::default();
            let mut blank = RowMask::all(0..rows);
            for (binding, column) in layout.bindings.iter().zip(&mut self.columns) {
                let gathered = run_on!(cpu, column.gather(cpu, layout, binding, index, bytes));
                declined |= column.convert(cpu, layout, bytes, gathered, fast_path, cursor);
                blank = blank & column.blank;
            }
            run_by_run(
                rows,
                declined,
                cursor,
                out,
                #[inline(always)]
                |run, out| {
                    run_on!(cpu, self.scatter(layout, bytes, run.clone(), out));
                    let start = index.row_start(run.start);
                    let end = index.row_start(run.end);
                    let lines = if index.has_breaks {
                        memchr_iter(b'\n', &bytes[start..end]).count()
                    } else {
                        run.len()
                    };
                    Taken { lines, records: run.len() - blank.within(run), end: at + end }
                },
            )?;
            at += index.row_start(rows);
        }
    }

    /// Appends `rows` with their results.
    #[inline(always)]
    fn scatter(&self, layout: &Layout, bytes: &[u8], rows: Range<usize>, out: &mut Vec<u8>) {
        let extent = self.index.row_start(rows.start)..self.index.row_start(rows.end);
        // A result may gain two quotes, and a delimiter for each of its columns.
        let added = |column: &BoundColumn| {
            column.results.extent(rows.clone()).len() + (2 + layout.columns()) * rows.len()
        };
        let most = extent.len() + self.columns.iter().map(added).sum::<usize>();
        // With room for the longest pieces, `merge` need not check each.
        let most = most.max(rows.len() * (BLOCK + MARGIN));
        let rows = rows.start..rows.end.min(BATCH);
        let drops_fields = layout.appends && layout.spare_fields > 0;
        append(
            out,
            most,
            #[inline(always)]
            |out| {
                let copied = match &self.columns[..] {
                    [column] if column.is_usual(layout) && !drops_fields => {
                        self.scatter_usual(layout, column, bytes, rows, out)
                    }
                    _ => self.scatter_any(layout, bytes, rows, out),
                };
                out.push_range::<BLOCK>(bytes, copied..extent.end);
            },
        );
    }

    /// Appends `rows` up to their last result, and returns how far that has copied `bytes`.
    #[inline(always)]
    fn scatter_any(
        &self,
        layout: &Layout,
        bytes: &[u8],
        rows: Range<usize>,
        out: &mut Appender<'_>,
    ) -> usize {
        let mut copied = self.index.row_start(rows.start);
        let mut copy_up_to = |replaced: Range<usize>, out: &mut Appender<'_>| {
            out.push_range::<BLOCK>(bytes, copied..replaced.start);
            copied = replaced.end;
        };
        for row in rows {
            if layout.appends {
                copy_up_to(self.index.beyond(row, layout.most_fields, bytes), out);
            }
            for column in &self.columns {
                if layout.appends {
                    // A blank result still has all its columns.
                    let delimiters = if column.blank.has(row) { layout.columns() } else { 1 };
                    out.push_block(&[layout.dialect.delimiter; 8], delimiters);
                } else {
                    copy_up_to(column.fields[0].get(row), out);
                }
                column.push_result(row, out);
            }
        }
        copied
    }

    /// Does the work of `scatter_any` for one `column` that needs no more than to be copied. These
    /// loops keep all in registers, and their loads come before their stores: see
    /// `Appender::push_blocks`.
    #[inline(always)]
    fn scatter_usual(
        &self,
        layout: &Layout,
        column: &BoundColumn,
        bytes: &[u8],
        rows: Range<usize>,
        out: &mut Appender<'_>,
    ) -> usize {
        let text = column.results.text();
        let lengths = &column.lengths[rows.clone()];
        let mut copied = self.index.row_start(rows.start);
        let mut at = column.results.extent(rows.clone()).start;
        if !layout.appends {
            let Offsets { starts, ends, .. } = &column.fields[0];
            out.merge::<MARGIN>(
                bytes,
                copied,
                [&starts[rows.clone()], &ends[rows.clone()]],
                &text[at..],
                lengths,
            );
            return ends[rows.end - 1] as usize;
        }
        let delimiter = layout.dialect.delimiter;
        for (row, &length) in rows.zip(lengths) {
            let row_end = self.index.row_end(row, bytes);
            out.push_range::<BLOCK>(bytes, copied..row_end);
            out.push_byte(delimiter);
            out.push_range::<MARGIN>(text, at..at + length as usize - 1);
            copied = row_end;
            at += length as usize;
        }
        copied
    }
}

impl BoundColumn {
    /// Finds the values of `binding`. What it returns is about the first of them.
    #[inline(always)]
    fn gather(
        &mut self,
        cpu: impl Cpu,
        layout: &Layout,
        binding: &[usize],
        index: &Index,
        bytes: &[u8],
    ) -> Gathered {
        self.fields.resize_with(binding.len(), Offsets::default);
        let mut first = Gathered::default();
        for (place, (&field, values)) in binding.iter().zip(&mut self.fields).enumerate() {
            let gathered = index.gather(cpu, layout, field, bytes, values);
            let blank = values.blank(cpu);
            if place == 0 {
                first = gathered;
                self.blank = blank;
            } else {
                first.declined |= gathered.declined | gathered.escaped;
            }
            if layout.wiring == Wiring::Joined {
                self.blank = self.blank & blank;
                // These have lost spaces that they were to keep.
                for row in gathered.quoted {
                    let Range { start, end } = values.get(row);
                    if [bytes[start - 1], bytes[end]] != [QUOTE; 2] {
                        first.declined.set(row, true);
                    }
                }
            }
        }
        if layout.appends && !self.blank.is_empty() {
            // A blank line gets no new column.
            first.declined |=
                self.blank & RowMask::those(cpu, index.rows, |row| index.fields_in(row) == 1);
        }
        first
    }

    /// Gets the results for the values that were gathered, and returns the rows that are declined.
    #[inline(always)]
    fn convert(
        &mut self,
        cpu: impl Cpu,
        layout: &Layout,
        bytes: &[u8],
        Gathered { mut quoted, escaped, mut declined }: Gathered,
        fast_path: &mut dyn FastPath,
        cursor: &mut dyn Cursor,
    ) -> RowMask {
        if !fast_path.takes_doubled_quotes() {
            declined |= escaped;
        }
        self.results.clear();
        fast_path.values(Values { bytes, fields: &self.fields, escaped }, &mut self.results);
        if layout.has_one_value() && cursor.can_settle() {
            // A fast path may decline a blank value, which must not count as invalid.
            let rows = self.results.declined(cpu) & !(declined | escaped | self.blank);
            quoted = quoted & !self.settle(rows, bytes, cursor);
        }
        declined | run_on!(cpu, self.prepare_results(cpu, layout, bytes, quoted))
    }

    /// Whether each result is only to be copied.
    #[inline(always)]
    fn is_usual(&self, layout: &Layout) -> bool {
        self.quoted.is_empty() && (layout.columns() == 1 || self.blank.is_empty())
    }

    /// Has the chunk loop convert the values of `rows`, which is far cheaper than for it to split
    /// the rows again. Returns those that are left empty.
    #[inline(never)]
    fn settle(&mut self, rows: RowMask, bytes: &[u8], cursor: &mut dyn Cursor) -> RowMask {
        let mut emptied = RowMask::default();
        self.results.rewrite(rows, |row, out| {
            let value = &bytes[self.fields[0].get(row)];
            let start = out.len();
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
        bytes: &[u8],
        quoted_fields: RowMask,
    ) -> RowMask {
        let delimiter = layout.dialect.delimiter;
        let results = &mut self.results;
        let mut declined = results.declined(cpu);
        self.lengths.clear();
        self.lengths.extend(results.lengths());
        // In place, a field's quotes are among the bytes that are copied.
        let takes_quotes = layout.appends && layout.wiring == Wiring::Each;
        self.quoted = if takes_quotes { quoted_fields & !self.blank } else { RowMask::default() };
        let quote = if layout.appends { QUOTE } else { delimiter };
        if let Wiring::Split(_) = layout.wiring {
            if !layout.dialect.is_plain(results.text()) {
                declined |= RowMask::those(cpu, results.count(), |row| {
                    !layout.dialect.is_plain(results.get(row))
                });
            }
            layout.dialect.replace_commas(results.text_mut());
        } else if memchr3(delimiter, b'\r', quote, results.text()).is_some() {
            let are_enclosed = if layout.appends { self.quoted } else { quoted_fields };
            for row in RowMask::all(0..results.count()) & !are_enclosed {
                let result = results.get(row);
                if layout.dialect.needs_quotes(result, layout.appends) {
                    self.quoted.set(row, true);
                    // New quotes must take in a field's padding.
                    let Range { start, end } = self.fields[0].get(row);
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
        let text = self.results.text();
        let Range { start, end } = self.results.extent(row..row + 1);
        if self.quoted.has(row) {
            out.push_byte(QUOTE);
            out.push_range::<MARGIN>(text, start..end - 1);
            out.push_byte(QUOTE);
        } else {
            out.push_range::<MARGIN>(text, start..end - 1);
        }
    }
}

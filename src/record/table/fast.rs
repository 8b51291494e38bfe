//! The fast path for tables. Masks find the fields of a batch of rows, the mode's own fast path
//! converts each binding's values, and the results go between the bytes that are copied.
//!
//! It declines a row of several lines, one that needs padding, and one whose value has a doubled
//! quote or is padded with more than plain spaces.

use std::ops::Range;

use memchr::{memchr, memchr3};

use super::bindings::Binding;
use super::dialect::QUOTE;
use super::layout::Layout;
use super::masks::{Blocks, Stops};
use crate::bytes::appender::{Appender, append};
use crate::bytes::mask::{BLOCK, for_each_bit};
use crate::bytes::trim::{is_bare, trimmed_range};
use crate::record::batch::{BATCH, MARGIN, Offsets, Results, Tail, Values};
use crate::record::convert::Convert;
use crate::record::fast_path::{Cursor, FastPath};
use crate::simd::Cpu;

/// A batch ends at the first block that reaches this, so that it stays in the cache.
const BATCH_BYTES: usize = 16 << 10;

/// A batch of rows. Its buffers are kept from chunk to chunk.
pub struct Batch {
    index: Index,
    /// One for each binding.
    columns: Vec<Column>,
    is_declined: [bool; BATCH],
}

impl Default for Batch {
    fn default() -> Self {
        let index = Index {
            starts: vec![0; 1 + BATCH_BYTES + BLOCK],
            first_fields: [0; 1 + BATCH],
            rows: 0,
        };
        Self { index, columns: Vec::new(), is_declined: [false; BATCH] }
    }
}

/// Where the fields of a batch are.
struct Index {
    /// Where each field starts, row after row. A field ends one byte before the next starts.
    starts: Vec<u32>,
    /// Which of those is the first of each row, and of the row after the last.
    first_fields: [u32; 1 + BATCH],
    rows: usize,
}

struct Column {
    first: Offsets,
    second: Offsets,
    /// First whether the field is quoted, and then whether its result must be given quotes.
    quotes: [bool; BATCH],
    results: Results,
}

impl Default for Column {
    fn default() -> Self {
        Self {
            first: Offsets::default(),
            second: Offsets::default(),
            quotes: [false; BATCH],
            results: Results::default(),
        }
    }
}

impl Batch {
    pub fn convert(
        &mut self,
        cpu: impl Cpu,
        layout: &Layout,
        (mode, fast_path): (&dyn Convert, &mut dyn FastPath),
        chunk: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        self.columns.resize_with(layout.bindings.len(), Column::default);
        let (mut at, mut tail) = (0, Tail::default());
        loop {
            let bytes = tail.pad(&chunk[at..]);
            cpu.run(
                #[inline(always)]
                || self.index.find(cpu, layout, bytes),
            );
            let rows = self.index.rows;
            if rows == 0 {
                at = cursor.fall_back(out)?;
                continue;
            }
            self.is_declined.fill(false);
            for (&binding, column) in layout.bindings.iter().zip(&mut self.columns) {
                column.gather(layout, binding, &self.index, bytes, &mut self.is_declined);
                if mode.checks_for_cuts() {
                    column.decline_cut_values(mode, binding, &self.index, bytes);
                }
                let second = binding.second.map(|_| &column.second);
                column.results.clear();
                fast_path
                    .values(Values { bytes, first: &column.first, second }, &mut column.results);
                column.prepare_results(layout, binding, &mut self.is_declined[..rows]);
            }

            let mut row = 0;
            while row < rows {
                let accepted = self.is_declined[row..rows].iter().take_while(|&&is| !is).count();
                if accepted > 0 {
                    cpu.run(
                        #[inline(always)]
                        || self.scatter(layout, bytes, row..row + accepted, out),
                    );
                    row += accepted;
                    cursor.accept(accepted, at + self.index.row_start(row), out)?;
                }
                if row < rows {
                    cursor.fall_back(out)?;
                    row += 1;
                }
            }
            at += self.index.row_start(rows);
        }
    }

    /// Appends `rows` with their results.
    #[inline(always)]
    fn scatter(&self, layout: &Layout, bytes: &[u8], rows: Range<usize>, out: &mut Vec<u8>) {
        let (mut copied, end) = (self.index.row_start(rows.start), self.index.row_start(rows.end));
        // A result may gain two quotes and a delimiter.
        let added = |column: &Column| column.results.extent(rows.clone()).len() + 3 * rows.len();
        let most = end - copied + self.columns.iter().map(added).sum::<usize>();
        append(
            out,
            most,
            #[inline(always)]
            |out| {
                let mut copy_to = |out: &mut Appender<'_>, place: Range<usize>| {
                    out.push_range::<BLOCK>(bytes, copied..place.start);
                    copied = place.end;
                };
                match &self.columns[..] {
                    columns if layout.appends => {
                        for row in rows {
                            let line_feed = self.index.row_start(row + 1) - 1;
                            let row_end = line_feed - usize::from(bytes[line_feed - 1] == b'\r');
                            copy_to(out, row_end..row_end);
                            for column in columns {
                                out.push_byte(layout.dialect.delimiter);
                                column.push_result(row, out);
                            }
                        }
                    }
                    // The usual case has a loop of its own, which keeps all in registers.
                    [column] => {
                        for row in rows {
                            copy_to(out, column.first.get(row));
                            column.push_result(row, out);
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

impl Index {
    /// Finds the rows at the start of `bytes`, up to one that the masks can't split.
    #[inline(always)]
    fn find(&mut self, cpu: impl Cpu, layout: &Layout, bytes: &[u8]) {
        let searched = bytes.len().saturating_sub(MARGIN).min(BATCH_BYTES);
        let (mut fields, mut rows, mut after) = (0, 0, 1);
        for Stops { stops, row_ends, quoted_breaks } in
            Blocks::new(cpu, layout.dialect, &bytes[..searched])
        {
            let below_lowest = |mask: u64| mask.wrapping_sub(1) & !mask;
            let next_row =
                |ends: u64| fields as u32 + 1 + (stops & below_lowest(ends)).count_ones();
            rows += for_each_bit::<3>(
                row_ends & below_lowest(quoted_breaks),
                &mut self.first_fields[1 + rows..],
                next_row,
            );
            let next_field = |stops: u64| after + stops.trailing_zeros();
            fields += for_each_bit::<12>(stops, &mut self.starts[1 + fields..], next_field);
            after += BLOCK as u32;
            // A block can add a row for each of its bytes.
            if rows >= BATCH - BLOCK || quoted_breaks != 0 {
                break;
            }
        }
        self.rows = rows;
    }

    #[inline(always)]
    fn row_start(&self, row: usize) -> usize {
        self.starts[self.first_fields[row] as usize] as usize
    }

    #[inline(always)]
    fn fields_in(&self, row: usize) -> usize {
        (self.first_fields[row + 1] - self.first_fields[row]) as usize
    }

    /// Fills `values` with one field of each row, and tells `note` whether it is quoted, or `None`
    /// if the row is declined.
    #[inline(always)]
    fn gather(
        &self,
        layout: &Layout,
        field: usize,
        bytes: &[u8],
        values: &mut Offsets,
        mut note: impl FnMut(usize, Option<bool>),
    ) {
        let widths = field.saturating_add(1).max(if layout.appends { layout.width } else { 0 })
            ..=layout.most_fields;
        values.set_count(self.rows);
        for row in 0..self.rows.min(BATCH) {
            let fields = self.fields_in(row);
            let value = widths.contains(&fields).then(|| {
                let at = self.first_fields[row] as usize + field;
                let whole = self.starts[at] as usize..self.starts[at + 1] as usize - 1;
                value_in(layout, bytes, whole, field + 1 == fields)
            });
            match value.flatten() {
                Some((value, is_quoted)) => {
                    values.set(row, value);
                    note(row, Some(is_quoted));
                }
                None => {
                    values.set(row, self.row_start(row)..self.row_start(row));
                    note(row, None);
                }
            }
        }
    }
}

/// Where the value of the field at `whole` is, and whether it is quoted.
#[inline(always)]
fn value_in(
    layout: &Layout,
    bytes: &[u8],
    mut whole: Range<usize>,
    is_last: bool,
) -> Option<(Range<usize>, bool)> {
    whole.end -= usize::from(is_last && bytes[whole.clone()].ends_with(b"\r"));
    let field = &bytes[whole.clone()];
    if is_bare(field) {
        return Some((whole, false));
    }
    let spaces = field.iter().take_while(|&&byte| byte == b' ').count();
    let text = trimmed_range(field);
    let start = whole.start + text.start;
    match &field[text.clone()] {
        _ if text.start != spaces => None,
        [QUOTE, inner @ .., QUOTE] if layout.dialect.quotes => {
            let Range { start: from, end: to } = trimmed_range(inner);
            (!inner.contains(&QUOTE)).then_some((start + 1 + from..start + 1 + to, true))
        }
        [QUOTE, ..] => None,
        _ => Some((start..whole.start + text.end, false)),
    }
}

impl Column {
    #[inline(never)]
    fn gather(
        &mut self,
        layout: &Layout,
        binding: Binding,
        index: &Index,
        bytes: &[u8],
        is_declined: &mut [bool; BATCH],
    ) {
        // An empty value is declined by the mode.
        let note = |row: usize, is_quoted| self.quotes[row] = is_quoted == Some(true);
        index.gather(layout, binding.field, bytes, &mut self.first, note);
        if let Some(field) = binding.second_field() {
            let note =
                |row: usize, is_quoted: Option<bool>| is_declined[row] |= is_quoted.is_none();
            index.gather(layout, field, bytes, &mut self.second, note);
        }
    }

    fn decline_cut_values(
        &mut self,
        mode: &dyn Convert,
        binding: Binding,
        index: &Index,
        bytes: &[u8],
    ) {
        for row in 0..index.rows {
            let may_be_cut = !self.quotes[row] && binding.field < index.fields_in(row) - 1;
            if may_be_cut && mode.check_uncut(&bytes[self.first.get(row)]).is_err() {
                self.first.ends[row] = self.first.starts[row];
            }
        }
    }

    /// Decides which results get quotes, and declines the rows whose results can't be copied.
    #[inline(never)]
    fn prepare_results(&mut self, layout: &Layout, binding: Binding, is_declined: &mut [bool]) {
        let (delimiter, results) = (layout.dialect.delimiter, &mut self.results);
        results.mark_declined(is_declined);
        let is_quoted = self.quotes;
        if !(layout.appends && binding.is_one_to_one()) {
            self.quotes.fill(false);
        }
        if binding.splits_result {
            for byte in results.text_mut() {
                *byte = if *byte == b',' { delimiter } else { *byte };
            }
            if delimiter.is_ascii_digit() {
                is_declined.fill(true);
            }
        } else if memchr3(
            delimiter,
            b'\r',
            if layout.appends { QUOTE } else { delimiter },
            results.text(),
        )
        .is_some()
        {
            for (row, is_declined) in is_declined.iter_mut().enumerate() {
                let result = &results.text()[results.get(row).unwrap_or_default()];
                if (layout.appends || !is_quoted[row]) && layout.needs_quotes(result) {
                    self.quotes[row] = true;
                    *is_declined |= !layout.dialect.quotes || memchr(QUOTE, result).is_some();
                }
            }
        }
        results.pad();
    }

    #[inline(always)]
    fn push_result(&self, row: usize, out: &mut Appender<'_>) {
        let (text, Range { start, end }) = (self.results.text(), self.results.extent(row..row + 1));
        if self.quotes[row] {
            out.push_byte(QUOTE);
            out.push_range::<MARGIN>(text, start..end - 1);
            out.push_byte(QUOTE);
        } else {
            out.push_range::<MARGIN>(text, start..end - 1);
        }
    }
}

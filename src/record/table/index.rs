//! Where the fields of a batch of rows are, and the value in each.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use memchr::memchr;

use super::dialect::QUOTE;
use super::layout::Layout;
use super::masks::{Stops, for_each_block};
use crate::bytes::{BLOCK, for_each_window, trimmed_range};
use crate::record::batch::{BATCH, MARGIN, Offsets, RowMask};
use crate::record::framing::without_end;
use crate::record::peel::{Peeled, peel};
use crate::simd::{Baseline, Cpu};

/// A batch ends at the first block that reaches this, so that it stays in the cache.
const BATCH_BYTES: usize = 16 << 10;

pub struct Index {
    /// Where each field starts, row after row. A field ends one byte before the next starts.
    starts: Box<[u32; 1 + BATCH_BYTES + BLOCK]>,
    /// This says which of those is the first of each row, and of the row after the last. There is
    /// room for a last block that is all line ends.
    first_fields: [u32; 1 + BATCH + BLOCK],
    pub rows: usize,
    /// Whether a row may have several lines.
    pub has_breaks: bool,
}

impl Default for Index {
    fn default() -> Self {
        Self { starts: Box::new([0; _]), first_fields: [0; _], rows: 0, has_breaks: false }
    }
}

/// What is to be known of one field of each row, besides its value.
#[derive(Clone, Copy, Default)]
pub struct Gathered {
    pub quoted: RowMask,
    /// These quoted fields have a further quote in them.
    pub escaped: RowMask,
    pub declined: RowMask,
}

impl Index {
    /// Finds the rows at the start of `bytes`, up to one that the masks can't split.
    #[inline(always)]
    pub fn find(&mut self, cpu: impl Cpu, layout: &Layout, bytes: &[u8]) {
        let searched = bytes.len().saturating_sub(MARGIN).min(BATCH_BYTES);
        let starts = &mut *self.starts;
        let first_fields = &mut self.first_fields;
        let mut fields = 0;
        let mut rows = 0;
        let mut after = 1;
        self.has_breaks = for_each_block(
            cpu,
            layout.dialect,
            &bytes[..searched],
            #[inline(always)]
            |Stops { stops, row_ends }| {
                rows += cpu.ranks(row_ends, stops, fields as u32, &mut first_fields[1 + rows..]);
                fields += match stops.count_ones() {
                    ..=4 => cpu.offsets::<4>(stops, after, &mut starts[1 + fields..]),
                    _ => cpu.offsets::<12>(stops, after, &mut starts[1 + fields..]),
                };
                after += BLOCK as u32;
                if rows < BATCH { Continue(()) } else { Break(()) }
            },
        );
        self.rows = rows.min(BATCH);
    }

    #[inline(always)]
    pub fn row_start(&self, row: usize) -> usize {
        self.starts[self.first_fields[row] as usize] as usize
    }

    /// Where the LF or CRLF of a row that is not empty starts.
    #[inline(always)]
    pub fn row_end(&self, row: usize, bytes: &[u8]) -> usize {
        let line_feed = self.row_start(row + 1) - 1;
        line_feed - usize::from(bytes[line_feed - 1] == b'\r')
    }

    #[inline(always)]
    pub fn fields_in(&self, row: usize) -> u32 {
        self.first_fields[row + 1] - self.first_fields[row]
    }

    /// Where the fields of a row after its first `kept` are, with the delimiter before each.
    #[inline(always)]
    pub fn beyond(&self, row: usize, kept: usize, bytes: &[u8]) -> Range<usize> {
        let end = self.row_end(row, bytes);
        if self.fields_in(row) as usize <= kept {
            return end..end;
        }
        self.starts[self.first_fields[row] as usize + kept] as usize - 1..end
    }

    /// The rows that end in more fields than the header has, but only in the empty ones that it
    /// allows.
    #[inline(never)]
    fn with_spare_fields(&self, layout: &Layout, bytes: &[u8]) -> RowMask {
        RowMask::those(Baseline, self.rows, |row| {
            let spare = (self.fields_in(row) as usize).saturating_sub(layout.most_fields);
            (1..=layout.spare_fields).contains(&spare)
                && self.beyond(row, layout.most_fields, bytes).len() == spare
        })
    }

    /// Fills `values` with one field of each row.
    #[inline(always)]
    pub fn gather(
        &self,
        cpu: impl Cpu,
        layout: &Layout,
        field: usize,
        bytes: &[u8],
        values: &mut Offsets,
    ) -> Gathered {
        let rows = self.rows.min(BATCH);
        // No row of a batch has more fields than this, so larger numbers need not be told apart.
        let narrow = |fields: usize| fields.min(BATCH_BYTES + 1) as u32;
        let field = narrow(field);
        let most = narrow(layout.most_fields);
        let least = (field + 1).max(if layout.appends { narrow(layout.width) } else { 0 });
        let mut declined = RowMask::those(cpu, rows, |row| {
            (self.fields_in(row) < least) | (self.fields_in(row) > most)
        });
        if layout.spare_fields > 0 && field < most {
            declined = declined & !self.with_spare_fields(layout, bytes);
        }

        let mut fields = Offsets { count: rows, ..Offsets::default() };
        let mut places = [0; BATCH];
        for (row, place) in places.iter_mut().enumerate() {
            // A row that lacks the field lends its last one.
            *place =
                (self.first_fields[row] + field).min(self.first_fields[row + 1].wrapping_sub(1));
        }
        for_each_window(&*self.starts, &places, rows, |row, &[start, end]| {
            fields.starts[row] = start;
            fields.ends[row] = end;
        });
        let Peeled { mut quoted, doubtful } =
            peel(cpu, bytes, fields.spans(), layout.dialect.quotes, values);
        for row in doubtful {
            let Range { start, end } = fields.get(row);
            let text = if bytes[end - 1] == b'\n' {
                without_end(&bytes[start..end])
            } else {
                &bytes[start..end - 1]
            };
            match value_in(text, layout.dialect.quotes) {
                Some((value, is_quoted)) => {
                    values.set(row, start + value.start..start + value.end);
                    quoted.set(row, is_quoted);
                }
                None => declined.set(row, true),
            }
        }
        let escaped =
            if quoted.is_empty() { quoted } else { with_quotes(cpu, bytes, values, quoted) };
        Gathered { quoted, escaped, declined }
    }
}

/// Where the value of a padded `field` is, and whether it is quoted.
fn value_in(field: &[u8], quotes: bool) -> Option<(Range<usize>, bool)> {
    let spaces = field.iter().take_while(|&&byte| byte == b' ').count();
    let text = trimmed_range(field);
    match &field[text.clone()] {
        _ if text.start != spaces => None,
        [QUOTE, inner @ .., QUOTE] if quotes => {
            let Range { start, end } = trimmed_range(inner);
            Some((spaces + 1 + start..spaces + 1 + end, true))
        }
        [QUOTE, ..] => None,
        _ => Some((text, false)),
    }
}

/// Says which of the `quoted` values have a further quote in them.
#[inline(always)]
fn with_quotes(cpu: impl Cpu, bytes: &[u8], values: &Offsets, quoted: RowMask) -> RowMask {
    let mut before_quote = [0; BATCH];
    for_each_window(
        bytes,
        &values.starts,
        values.count,
        #[inline(always)]
        |row, window: &[u8; MARGIN]| {
            before_quote[row] = (cpu.byte_mask(window, QUOTE) as u32).trailing_zeros();
        },
    );
    // That also marks each value that is longer than its window.
    let length = |row: usize| values.ends[row] - values.starts[row];
    let mut marks =
        quoted & RowMask::those(cpu, values.count, |row| before_quote[row] < length(row));
    for row in marks {
        marks.set(row, memchr(QUOTE, &bytes[values.get(row)]).is_some());
    }
    marks
}

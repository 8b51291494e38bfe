//! Takes one batch of lines or values through a kernel, by the shortest way that suits it.

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::areas::{Areas, Piece};
use super::brief::{Brief, CellBatch, Input, Kernel, Lengths, Spelling, WINDOW};
use super::pairs::{self, Joined};
use crate::bytes::{BLOCK, append, unwrap_value, unwrapped_range};
use crate::record::{BATCH, MARGIN, Offsets, RowMask, Spans, first_line, peel, without_end};
use crate::simd::{Cpu, run_on};

/// How many values at the start of a batch are looked at, to guess whether it is plain.
const SAMPLED: usize = 2;

/// Each method appends a line to `out` for each record that it does not decline.
pub struct Converter<K> {
    pub brief: Brief,
    kernel: K,
    /// These are the lengths of the last batch's results.
    pub lengths: Lengths,
    /// Whether all of those were plain cells. The next batch is then likely to be so too.
    was_plain: bool,
    /// The values, without what is ignored around them.
    values: Offsets,
    /// The values are copied here as lines, if they hold more than single cells.
    lines: Vec<u8>,
    areas: Areas,
    joined: Joined,
}

impl<K: Kernel> Converter<K> {
    pub fn new(brief: Brief, kernel: K) -> Self {
        Self {
            brief,
            kernel,
            lengths: Lengths::default(),
            was_plain: false,
            values: Offsets::default(),
            lines: Vec::new(),
            areas: Areas::default(),
            joined: Joined::default(),
        }
    }

    pub fn cpu(&self) -> K::Cpu {
        self.kernel.cpu()
    }

    /// Converts the first lines of `bytes` where they stand, if they look like areas that need no
    /// trimming. It notes their lengths only if some are declined.
    #[inline(always)]
    pub fn convert_bare_areas(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> Option<Piece> {
        // Where ranges are declined, this pass would mostly be followed by another.
        let is_worth_trying = !self.was_plain && self.brief.takes_ranges;
        let sample = bytes.get(..BLOCK).filter(|text| is_worth_trying && self.may_have_areas(text));
        let first = &bytes[..sample.and_then(|_| memchr(b'\n', bytes))?];
        if first.ends_with(b"\r") || unwrap_value(first).len() < first.len() {
            return None;
        }
        let piece = self.areas.convert((&mut self.kernel, &self.brief), bytes, false, out)?;
        if piece.has_declined {
            self.areas.measure(&mut self.lengths.0[..piece.lines]);
        }
        Some(piece)
    }

    /// Converts `records`, which are whole lines or are trimmed, as their plain spelling says.
    /// Returns those that are declined, and those that are blank.
    ///
    /// A wrong guess costs one pass through the kernel, so no mix of lines is much slower than
    /// another.
    #[inline(always)]
    pub fn convert(&mut self, records: CellBatch<'_>, out: &mut Vec<u8>) -> (RowMask, RowMask) {
        if self.was_plain || self.looks_plain(records.bytes, records.spans) {
            let start = out.len();
            self.kernel.convert(records, &mut self.lengths, out);
            let (declined, blank) = self.declined_and_blank(records.spans.count);
            self.was_plain = (declined | blank).is_empty();
            if !is_worth_second_pass(declined, records.spans.count) {
                return (declined, blank);
            }
            out.truncate(start);
        }
        self.convert_any(records, out)
    }

    /// Converts `records` of any spelling. It trims them first, and so costs more than the plain
    /// pass.
    #[inline(always)]
    pub fn convert_any(&mut self, records: CellBatch<'_>, out: &mut Vec<u8>) -> (RowMask, RowMask) {
        let cpu = self.cpu();
        let CellBatch { bytes, spans: records, spelling } = records;
        if spelling == Spelling::PlainLine {
            trim_lines(cpu, bytes, records, &mut self.values);
        } else {
            self.values =
                Offsets { starts: *records.starts, ends: *records.ends, count: records.count };
        }
        if let Input::Columns { .. } = self.brief.input {
            pairs::drop_point_zeros(bytes, &mut self.values);
        }
        if self.may_have_areas(&bytes[self.values.spans().extent()]) {
            run_on!(cpu, self.convert_areas(bytes, out));
        } else {
            let cells = CellBatch { bytes, spans: self.values.spans(), spelling: Spelling::Any };
            self.kernel.convert(cells, &mut self.lengths, out);
        }
        self.declined_and_blank(records.count)
    }

    /// Says which of the last batch's `count` records were declined, and which were blank.
    #[inline(always)]
    pub fn declined_and_blank(&self, count: usize) -> (RowMask, RowMask) {
        self.lengths.declined_and_blank(self.cpu(), count)
    }

    /// Converts pairs whose rows and columns stand apart.
    #[inline(always)]
    pub fn convert_apart(&mut self, bytes: &[u8], numbers: [&Offsets; 2], out: &mut Vec<u8>) {
        let start = out.len();
        let count = numbers[0].count;
        self.join_and_convert(bytes, numbers, out);
        if is_worth_second_pass(self.declined_and_blank(count).0, count) {
            out.truncate(start);
            // pandas ends each number in `.0` if its column has gaps.
            let mut numbers = numbers.map(Offsets::clone);
            numbers.iter_mut().for_each(|numbers| pairs::drop_point_zeros(bytes, numbers));
            self.join_and_convert(bytes, numbers.each_ref(), out);
        }
    }

    #[inline(always)]
    pub(super) fn looks_plain(&self, bytes: &[u8], records: Spans<'_>) -> bool {
        // A pair has a comma or a space in it.
        let signs = if let Input::Pairs { .. } = self.brief.input { *b", " } else { [0; 2] };
        let is_plain = |byte: u8| {
            byte.is_ascii_uppercase()
                | byte.is_ascii_digit()
                | (byte <= b'\r')
                | (byte == signs[0])
                | (byte == signs[1])
                | (K::TAKES_ANY_SPELLING & ((byte == b'$') | byte.is_ascii_lowercase()))
        };
        for record in (0..SAMPLED.min(records.count)).map(|index| records.get(index)) {
            let Some(window) = bytes[record.start..].first_chunk::<WINDOW>() else { return false };
            if (self.cpu().mask(window, is_plain).trailing_ones() as usize) < record.len() {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn may_have_areas(&self, text: &[u8]) -> bool {
        let colon = if self.brief.takes_ranges { b':' } else { b'!' };
        (self.brief.takes_prefixes && memchr2(b'!', colon, text).is_some())
            || (self.brief.takes_lists && memchr3(b',', b';', b' ', text).is_some())
    }

    /// Copies the values to lines of their own, and converts those.
    #[inline(always)]
    fn convert_areas(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        let Self { brief, kernel, lengths, values, lines, areas, .. } = self;
        join::<false>(bytes, values, lines);
        if memchr_iter(b'\n', lines).count() > values.count {
            join::<true>(bytes, values, lines);
        }
        lengths.0.fill(0);
        lines.extend([0; BLOCK + MARGIN]);
        let mut done = 0;
        let mut at = 0;
        while done < values.count {
            if let Some(piece) = areas.convert((kernel, brief), &lines[at..], true, out) {
                areas.measure(&mut lengths.0[done..][..piece.lines]);
                done += piece.lines;
                at += piece.length;
            } else {
                done += 1;
                at += first_line(&lines[at..]).1;
            }
        }
    }

    #[inline(always)]
    fn join_and_convert(&mut self, bytes: &[u8], numbers: [&Offsets; 2], out: &mut Vec<u8>) {
        let (bytes, spans) = self.joined.join(bytes, numbers);
        self.kernel.convert(
            CellBatch { bytes, spans, spelling: Spelling::Plain },
            &mut self.lengths,
            out,
        );
    }
}

/// Fills `lines` with the `values`. One with a line break would pass for two, so if there are
/// `BREAKS`, a `?` stands for it and is declined.
#[inline(always)]
fn join<const BREAKS: bool>(bytes: &[u8], values: &Offsets, lines: &mut Vec<u8>) {
    lines.clear();
    append(lines, values.spans().extent().len() + BATCH, |lines| {
        for value in (0..values.count.min(BATCH)).map(|index| values.get(index)) {
            match BREAKS && bytes[value.clone()].contains(&b'\n') {
                true => lines.push_byte(b'?'),
                false => lines.push_range::<MARGIN>(bytes, value),
            }
            lines.push_byte(b'\n');
        }
    });
}

/// A second pass about doubles the cost of a line, and the readable parser costs over ten times
/// that.
#[inline(always)]
pub fn is_worth_second_pass(declined: RowMask, count: usize) -> bool {
    declined.count() > count / 16
}

/// Fills `values` with what is left of `lines` without their ends, and spaces and quotes round
/// them.
#[inline(always)]
fn trim_lines(cpu: impl Cpu, bytes: &[u8], lines: Spans<'_>, values: &mut Offsets) {
    run_on!(cpu, {
        for index in peel(cpu, bytes, lines, true, values).doubtful {
            let line = lines.get(index);
            let value = unwrapped_range(without_end(&bytes[line.clone()]));
            values.set(index, line.start + value.start..line.start + value.end);
        }
    });
}

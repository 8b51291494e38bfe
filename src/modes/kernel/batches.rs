//! Takes lines or a table's values through the finder and a kernel, and writes the results.

use std::ops::Range;

use super::finder::Finder;
use super::task::{Input, Kernel, LONGEST, Report, Spans, Spelling, Task, WINDOW};
use crate::bytes::appender::{Appender, append};
use crate::bytes::mask::{BLOCK, for_each_bit};
use crate::bytes::trim::{is_bare, unwrapped_range};
use crate::record::{BATCH, Cursor, FastPath, Offsets, Results, Tail, Values};
use crate::simd::Cpu;

/// A batch of lines ends at the first block that reaches this, so that it stays in the L1 cache.
const BATCH_BYTES: usize = 8192;
/// The finder about doubles the cost of a line, and the readable parser costs over ten times that.
const DECLINED_SHARE_WORTH_FINDER: usize = 16;
/// How many batches get the same treatment before a cheaper one is tried again.
const FINDER_BATCHES: u32 = 128;
const IDLE_BATCHES: u32 = 7;

/// What the last batches called for.
#[derive(Clone, Copy, PartialEq)]
enum Approach {
    /// Each value is taken as a plain cell, with no finder.
    Shortcut,
    Finder {
        batches: u32,
    },
    /// Nearly all was declined, so the kernel would only add its own cost.
    Idle {
        batches: u32,
    },
}

pub struct Batches<K> {
    task: Task,
    kernel: K,
    approach: Approach,
    finder: Finder,
    /// On the first and the last corner of each value. In the end the first tells what is declined.
    reports: [Report; 2],
    /// The results for those corners, where they have to be joined or given a prefix.
    corners: [Vec<u8>; 2],
    /// The length of each whole result, if it was so put together.
    lengths: Option<[u16; BATCH]>,
    /// Results that wait for a declined line before them, or pairs that were joined from two fields.
    held: Vec<u8>,
}

impl<K: Kernel> Batches<K> {
    pub fn new(task: Task, kernel: K) -> Self {
        Self {
            task,
            kernel,
            approach: Approach::Shortcut,
            finder: Finder::default(),
            reports: Default::default(),
            corners: Default::default(),
            lengths: None,
            held: Vec::new(),
        }
    }

    /// Appends the results of `values`, which are whole lines or are trimmed, as `plain` says.
    /// Returns how many it declined.
    #[inline(always)]
    fn convert(
        &mut self,
        bytes: &[u8],
        values: Spans<'_>,
        plain: Spelling,
        out: &mut Vec<u8>,
    ) -> usize {
        let (count, start) = (values.count, out.len());
        self.lengths = None;
        let batches = match self.approach {
            Approach::Shortcut => {
                let declined = self.kernel.convert(bytes, values, plain, &mut self.reports[0], out);
                if declined <= count / DECLINED_SHARE_WORTH_FINDER {
                    return declined;
                }
                out.truncate(start);
                // One odd line in the short batch at a chunk's end says little about the next.
                FINDER_BATCHES.min(declined.pow(2) as u32)
            }
            Approach::Finder { batches } => batches,
            Approach::Idle { batches: 0 } => FINDER_BATCHES,
            Approach::Idle { batches } => {
                self.approach = Approach::Idle { batches: batches - 1 };
                self.reports[0].lengths.fill(0);
                return count;
            }
        };
        let declined = self.convert_with_finder(bytes, values, plain, out);
        self.approach = match batches {
            _ if count >= BLOCK && declined > count - count / 16 => {
                Approach::Idle { batches: IDLE_BATCHES }
            }
            0 => Approach::Shortcut,
            _ => Approach::Finder { batches: batches - 1 },
        };
        declined
    }

    #[inline(always)]
    fn convert_with_finder(
        &mut self,
        bytes: &[u8],
        values: Spans<'_>,
        plain: Spelling,
        out: &mut Vec<u8>,
    ) -> usize {
        let (cpu, finder) = (self.kernel.cpu(), &mut self.finder);
        if plain == Spelling::PlainLine {
            finder.find(
                cpu,
                &self.task,
                bytes,
                values,
                #[inline(always)]
                |line| value_of_line(bytes, line),
            );
        } else {
            finder.find(cpu, &self.task, bytes, values, |value| value);
        }
        if !finder.has_ranges && !finder.has_prefixes {
            let cells = Spans::from(&finder.corners[0]);
            return self.kernel.convert(bytes, cells, Spelling::Any, &mut self.reports[0], out);
        }
        for corner in 0..1 + usize::from(finder.has_ranges) {
            let (cells, text) = (Spans::from(&finder.corners[corner]), &mut self.corners[corner]);
            text.clear();
            self.kernel.convert(bytes, cells, Spelling::Any, &mut self.reports[corner], text);
            text.extend([0; LONGEST]);
        }
        // Each prefix is within the batch's bytes.
        let most = values.get(values.count - 1).end + values.count * 2 * LONGEST;
        if self.finder.has_ranges {
            cpu.run(
                #[inline(always)]
                || {
                    append(
                        out,
                        most,
                        #[inline(always)]
                        |out| self.put_together::<true>(bytes, values.count, out),
                    )
                },
            );
        } else {
            cpu.run(
                #[inline(always)]
                || {
                    append(
                        out,
                        most,
                        #[inline(always)]
                        |out| self.put_together::<false>(bytes, values.count, out),
                    )
                },
            );
        }
        self.reports[0].count_declined(values.count)
    }

    /// Writes each value's prefix and corners.
    #[inline(always)]
    fn put_together<const HAS_RANGES: bool>(
        &mut self,
        bytes: &[u8],
        count: usize,
        out: &mut Appender<'_>,
    ) {
        let (lengths, [first, last]) = (self.lengths.insert([0; BATCH]), &mut self.reports);
        let (firsts, lasts) = (&self.corners[0][..], &self.corners[1][..]);
        let (mut first_at, mut last_at) = (0, 0);
        for (index, length) in lengths.iter_mut().enumerate().take(count) {
            let start = out.length();
            let first_text = first_at..first_at + usize::from(first.lengths[index]);
            first_at = first_text.end;
            if HAS_RANGES {
                let last_text = last_at..last_at + usize::from(last.lengths[index]);
                last_at = last_text.end;
                if first_text.is_empty()
                    || last_text.is_empty()
                    || first.notations[index] != last.notations[index]
                {
                    first.lengths[index] = 0;
                    continue;
                }
                // A single cell is its own last corner, which overwrites the first.
                let is_range = usize::from(self.finder.is_range(index));
                out.push_range::<WINDOW>(bytes, self.finder.prefix(index));
                out.push_range::<LONGEST>(
                    firsts,
                    first_text.start..first_text.start + (first_text.len() - 1) * is_range,
                );
                out.push_block(b":", is_range);
                out.push_range::<LONGEST>(lasts, last_text);
            } else if !first_text.is_empty() {
                out.push_range::<WINDOW>(bytes, self.finder.prefix(index));
                out.push_range::<LONGEST>(firsts, first_text);
            }
            *length = (out.length() - start) as u16;
        }
    }

    /// The length of each result of the last batch.
    #[inline(always)]
    fn result_lengths(&self) -> [u16; BATCH] {
        self.lengths.unwrap_or_else(|| self.reports[0].lengths.map(u16::from))
    }

    #[inline(always)]
    fn convert_lines(
        &mut self,
        lines: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let (mut at, mut bounds, mut tail) = (0, [0; 1 + BATCH], Tail::default());
        loop {
            let bytes = tail.pad(&lines[at..]);
            let batch = find_lines(self.kernel.cpu(), bytes, &mut bounds)?;
            if batch.count == 0 {
                // A very long line, or one with no line end.
                at = cursor.fall_back(out)?;
                continue;
            }
            let (start, end) = (out.len(), at + batch.get(batch.count - 1).end);
            if self.convert(bytes, batch, Spelling::PlainLine, out) == 0 {
                cursor.accept(batch.count, end, out)?;
            } else {
                self.merge_declined(batch, at, start, cursor, out)?;
            }
            at = end;
        }
    }

    /// Puts the declined lines' results among the others of `batch`, which are `out[start..]`.
    /// The batch is at offset `at` of the chunk.
    #[inline(always)]
    fn merge_declined(
        &mut self,
        batch: Spans<'_>,
        at: usize,
        start: usize,
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let (cpu, mut line, mut taken) = (self.kernel.cpu(), 0, 0);
        while line <= batch.count {
            let declined = self.reports[0].next_declined(cpu, line).min(batch.count);
            let length = match &self.lengths {
                Some(lengths) => lengths[line..declined].iter().sum::<u16>().into(),
                None => self.reports[0].total_length(line..declined),
            };
            if line == 0 {
                // The results before the first declined line are in their place already.
                self.held.clear();
                self.held.extend_from_slice(&out[start + length..]);
                out.truncate(start + length);
            } else {
                out.extend_from_slice(&self.held[taken..taken + length]);
                taken += length;
            }
            if declined > line {
                cursor.accept(declined - line, at + batch.get(declined - 1).end, out)?;
            }
            if declined < batch.count {
                cursor.fall_back(out)?;
            }
            line = declined + 1;
        }
        Some(())
    }

    #[inline(always)]
    fn convert_values(&mut self, bytes: &[u8], values: &Offsets, results: &mut Results) {
        results.fill(
            values.count,
            #[inline(always)]
            |text, ends| {
                let mut length = text.len() as u32;
                self.convert(bytes, values.into(), Spelling::Plain, text);
                for (end, added) in ends.iter_mut().zip(self.result_lengths()) {
                    length += u32::from(added);
                    *end = length;
                }
            },
        );
    }
}

impl<K: Kernel> FastPath for Batches<K> {
    fn name(&self) -> &'static str {
        K::NAME
    }

    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        self.kernel.cpu().run(
            #[inline(always)]
            || self.convert_lines(lines, cursor, out),
        );
    }

    fn values(&mut self, Values { bytes, first, second }: Values<'_>, results: &mut Results) {
        self.kernel.cpu().run(
            #[inline(always)]
            || {
                let mut joined = std::mem::take(&mut self.held);
                let pairs;
                let (bytes, values) = match (second, self.task.input) {
                    (Some(columns), Input::Pairs { .. }) => {
                        pairs = join_pairs(bytes, first, columns, &mut joined);
                        (&joined[..], &pairs)
                    }
                    _ => (bytes, first),
                };
                self.convert_values(bytes, values, results);
                self.held = joined;
            },
        );
    }
}

/// Finds the lines at the start of `bytes` that have a window of bytes after them. `bounds` gets
/// a 0, and then where each ends.
#[inline(always)]
fn find_lines<'a>(
    cpu: impl Cpu,
    bytes: &[u8],
    bounds: &'a mut [u32; 1 + BATCH],
) -> Option<Spans<'a>> {
    let searched = bytes.len().saturating_sub(WINDOW).min(BATCH_BYTES);
    let (mut count, mut after) = (0, 1);
    for block in bytes[..searched].as_chunks::<BLOCK>().0 {
        // A block can add a line for each of its bytes.
        if count >= BATCH - BLOCK {
            break;
        }
        let end_of = |mask: u64| after + mask.trailing_zeros();
        count += for_each_bit::<6>(cpu.byte_mask(block, b'\n'), &mut bounds[1 + count..], end_of);
        // A mapped file comes from main memory. Asking from this loop spreads the requests out.
        cpu.prefetch(block, 4096);
        after += BLOCK as u32;
    }
    // Lines that would leave a kernel's lanes empty wait for the next batch.
    if count > 8 {
        count -= count % 8;
    } else {
        bounds[1 + count..=8].fill(0);
    }
    Some(Spans { starts: bounds.first_chunk()?, ends: bounds.last_chunk()?, count })
}

/// Where the value is in `line`, which ends in LF.
#[inline(always)]
fn value_of_line(bytes: &[u8], line: Range<usize>) -> Range<usize> {
    let text = &bytes[line.start..line.end - 1];
    if is_bare(text) {
        return line.start..line.end - 1;
    }
    let Range { start, end } = unwrapped_range(text.strip_suffix(b"\r").unwrap_or(text));
    line.start + start..line.start + end
}

/// Writes each row and its column to `joined` as one pair, and returns where the pairs are.
#[inline(always)]
fn join_pairs(bytes: &[u8], rows: &Offsets, columns: &Offsets, joined: &mut Vec<u8>) -> Offsets {
    const MOST_DIGITS: usize = 8;
    let mut pairs = Offsets { count: rows.count, ..Offsets::default() };
    joined.clear();
    append(
        joined,
        rows.count * 2 * (MOST_DIGITS + 1) + WINDOW,
        #[inline(always)]
        |out| {
            for index in 0..rows.count {
                let (start, row, column) = (out.length(), rows.get(index), columns.get(index));
                // Two fields `(1` and `2)` are no pair, though they would join to one.
                if row.len().max(column.len()) <= MOST_DIGITS && bytes.get(row.start) != Some(&b'(')
                {
                    out.push_range::<MOST_DIGITS>(bytes, row);
                    out.push_byte(b',');
                    out.push_range::<MOST_DIGITS>(bytes, column);
                }
                pairs.set(index, start..out.length());
                out.push_byte(b'\n');
            }
            out.push_block(&[0; WINDOW], WINDOW);
        },
    );
    pairs
}

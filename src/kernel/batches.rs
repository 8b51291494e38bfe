//! Feeds the converter with batches of lines or of a table's values, and hands the results on.

use std::ops::{ControlFlow, Range};

use super::converter::{Converter, trim_lines};
use super::lists;
use super::task::{Input, Kernel, Spelling, Task, WINDOW, Written};
use crate::bytes::mask::{BLOCK, for_each_bit};
use crate::record::{
    BATCH, Cursor, FastPath, Offsets, Results, RowMask, Spans, Tail, Taken, Values, run_by_run,
};
use crate::simd::Cpu;

/// A batch of lines ends at the first block that reaches this, so that it stays in the L1 cache.
const BATCH_BYTES: usize = 8192;

pub struct Batches<K> {
    converter: Converter<K>,
    /// Those of a batch of lines that are lists.
    results: Results,
}

impl<K: Kernel> Batches<K> {
    pub fn new(task: Task, kernel: K) -> Self {
        Self { converter: Converter::new(task, kernel), results: Results::default() }
    }

    #[inline(always)]
    fn convert_lines(
        &mut self,
        chunk: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> ControlFlow<()> {
        let cpu = self.converter.cpu();
        let (mut at, mut bounds, mut tail) = (0, [0; _], Tail::default());
        loop {
            let bytes = tail.pad(&chunk[at..]);
            let lines = find_lines(cpu, bytes, &mut bounds);
            if lines.count == 0 {
                // A very long line, or one with no line end.
                at = cursor.fall_back(out)?;
                continue;
            }
            let taken = |run: Range<usize>, blanks: usize| Taken {
                lines: run.len(),
                records: run.len() - blanks,
                end: at + lines.get(run.end - 1).end,
            };
            if self.may_have_lists(bytes, lines) {
                let blank = self.convert_lines_of_lists(bytes, lines);
                let results = &self.results;
                run_by_run(lines.count, results.declined(cpu), cursor, out, |run, out| {
                    out.extend_from_slice(&results.text()[results.extent(run.clone())]);
                    taken(run.clone(), blank.within(run))
                })?;
            } else if let Written::ToOutput { blanks } =
                self.converter.convert(bytes, lines, Spelling::PlainLine, Some(out))
            {
                cursor.accept(taken(0..lines.count, blanks), out)?;
            } else {
                let parts = self.converter.parts();
                let (declined, blank) = (parts.declined(cpu), parts.blank(cpu));
                run_by_run(
                    lines.count,
                    declined,
                    cursor,
                    out,
                    #[inline(always)]
                    |run, out| {
                        parts.write(cpu, bytes, run.clone(), out);
                        taken(run.clone(), blank.within(run))
                    },
                )?;
            }
            at += lines.extent().end;
        }
    }

    #[inline(always)]
    fn may_have_lists(&self, bytes: &[u8], records: Spans<'_>) -> bool {
        self.converter.task.takes_lists && lists::may_be_in(&bytes[records.extent()])
    }

    /// Fills the results, and returns the lines that are blank.
    #[inline(never)]
    fn convert_lines_of_lists(&mut self, bytes: &[u8], lines: Spans<'_>) -> RowMask {
        let (cpu, mut values) = (self.converter.cpu(), Offsets::default());
        trim_lines(cpu, bytes, lines, &mut values);
        self.results.clear();
        lists::convert(&mut self.converter, bytes, &values, &mut self.results);
        values.blank(cpu)
    }

    #[inline(always)]
    fn convert_values(
        &mut self,
        Values { bytes, first, second, .. }: Values<'_>,
        results: &mut Results,
    ) {
        if let (Some(columns), Input::Pairs { .. }) = (second, self.converter.task.input) {
            self.converter.convert_apart(bytes, [first, columns]);
        } else if self.may_have_lists(bytes, first.spans()) {
            return lists::convert(&mut self.converter, bytes, first, results);
        } else {
            self.converter.convert(bytes, first.spans(), Spelling::Plain, None);
        }
        let (cpu, parts) = (self.converter.cpu(), self.converter.parts());
        results.fill(
            first.count,
            #[inline(always)]
            |text, ends| {
                parts.find_ends(text.len(), ends);
                parts.write(cpu, bytes, 0..first.count, text);
            },
        );
    }
}

impl<K: Kernel> FastPath for Batches<K> {
    fn name(&self) -> &'static str {
        K::Cpu::NAME
    }

    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        _ = self.converter.cpu().run(
            #[inline(always)]
            || self.convert_lines(lines, cursor, out),
        );
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        self.converter.cpu().run(
            #[inline(always)]
            || self.convert_values(values, results),
        );
    }
}

/// Finds the lines at the start of `bytes` that have a window of bytes after them. `bounds` gets
/// a 0, and then where each ends. It has room for a last block that is all line ends.
#[inline(always)]
fn find_lines<'a>(
    cpu: impl Cpu,
    bytes: &[u8],
    bounds: &'a mut [u32; 1 + BATCH + BLOCK],
) -> Spans<'a> {
    let searched = bytes.len().saturating_sub(WINDOW).min(BATCH_BYTES);
    let (mut count, mut after) = (0, 1);
    for block in bytes[..searched].as_chunks::<BLOCK>().0 {
        if count >= BATCH {
            break;
        }
        let end_of = |mask: u64| after + mask.trailing_zeros();
        count += for_each_bit::<6>(cpu.byte_mask(block, b'\n'), &mut bounds[1 + count..], end_of);
        // A mapped file comes from main memory. Asking from this loop spreads the requests out.
        cpu.prefetch(block, 4096);
        after += BLOCK as u32;
    }
    if count < BATCH {
        // A kernel's spare lanes load from these.
        bounds[1 + count..BATCH].fill(0);
    }
    Spans::between(bounds, count.min(BATCH))
}

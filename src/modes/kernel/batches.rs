//! Feeds the converter with batches of lines or of a table's values, and hands the results on.

use std::ops::ControlFlow;

use super::converter::Converter;
use super::pairs;
use super::task::{Input, Kernel, Spelling, Task, WINDOW, Written};
use crate::bytes::mask::{BLOCK, for_each_bit};
use crate::record::{
    BATCH, Cursor, FastPath, Offsets, Results, Spans, Tail, Taken, Values, run_by_run,
};
use crate::simd::Cpu;

/// A batch of lines ends at the first block that reaches this, so that it stays in the L1 cache.
const BATCH_BYTES: usize = 8192;

pub struct Batches<K> {
    converter: Converter<K>,
    /// Pairs that were joined from two fields, and where each is.
    joined: (Vec<u8>, Offsets),
}

impl<K: Kernel> Batches<K> {
    pub fn new(task: Task, kernel: K) -> Self {
        Self { converter: Converter::new(task, kernel), joined: Default::default() }
    }

    #[inline(always)]
    fn convert_lines(
        &mut self,
        chunk: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> ControlFlow<()> {
        let (cpu, converter) = (self.converter.cpu(), &mut self.converter);
        let (mut at, mut bounds, mut tail) = (0, [0; _], Tail::default());
        loop {
            let bytes = tail.pad(&chunk[at..]);
            let lines = find_lines(cpu, bytes, &mut bounds);
            if lines.count == 0 {
                // A very long line, or one with no line end.
                at = cursor.fall_back(out)?;
                continue;
            }
            let taken = |run: std::ops::Range<usize>, blanks: usize| Taken {
                lines: run.len(),
                records: run.len() - blanks,
                end: at + lines.get(run.end - 1).end,
            };
            match converter.convert(bytes, lines, Spelling::PlainLine, Some(out)) {
                Written::ToOutput { blanks } => {
                    cursor.accept(taken(0..lines.count, blanks), out)?
                }
                Written::ToTexts => {
                    let parts = converter.parts();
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
            }
            at += lines.get(lines.count - 1).end;
        }
    }

    #[inline(always)]
    fn convert_values(
        &mut self,
        Values { mut bytes, first, second }: Values<'_>,
        results: &mut Results,
    ) {
        let (cpu, converter, (joined, places)) =
            (self.converter.cpu(), &mut self.converter, &mut self.joined);
        if let (Some(columns), Input::Pairs { .. }) = (second, converter.task.input) {
            pairs::join(bytes, first, columns, joined, places);
            bytes = joined;
            converter.convert_cells(bytes, places.spans(), Spelling::Plain, None);
        } else {
            converter.convert(bytes, first.spans(), Spelling::Plain, None);
        }
        let parts = converter.parts();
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
        K::NAME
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

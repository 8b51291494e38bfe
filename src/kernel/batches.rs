//! Feeds the converter with batches of lines or of a table's values, and hands the results on.

use std::ops::{ControlFlow, Range};

use super::brief::{Brief, CellBatch, Kernel, Spelling};
use super::converter::{Converter, is_worth_second_pass};
use crate::bytes::{BLOCK, append};
use crate::record::{
    BATCH, Cursor, FastPath, Results, Spans, Tail, Taken, Values, batch_blocks, run_by_run,
};
use crate::simd::{Cpu, run_on};

pub struct Batches<K> {
    converter: Converter<K>,
    /// The results of a batch of lines wait here, while the declined lines among them take their
    /// turns.
    results: Vec<u8>,
}

impl<K: Kernel> Batches<K> {
    pub fn new(brief: Brief, kernel: K) -> Self {
        Self { converter: Converter::new(brief, kernel), results: Vec::new() }
    }

    #[inline(always)]
    fn convert_lines(
        &mut self,
        chunk: &[u8],
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> ControlFlow<()> {
        let Self { converter, results } = self;
        let cpu = converter.cpu();
        let mut at = 0;
        let mut bounds = [0; _];
        let mut tail = Tail::default();
        loop {
            let bytes = tail.pad(&chunk[at..]);
            let start = out.len();
            let areas = converter.convert_bare_areas(bytes, out);
            if let Some(piece) = areas.filter(|piece| !piece.has_declined) {
                at += piece.length;
                let records = piece.lines - piece.blanks;
                cursor.accept(Taken { lines: piece.lines, records, end: at }, out)?;
                continue;
            }
            let lines =
                find_lines(cpu, bytes, areas.map_or(BATCH, |piece| piece.lines), &mut bounds);
            if lines.count == 0 {
                // A very long line, or one with no line end.
                at = cursor.fall_back(out)?;
                continue;
            }
            let records = CellBatch { bytes, spans: lines, spelling: Spelling::PlainLine };
            let (declined, blank) = match areas.map(|_| converter.declined_and_blank(lines.count)) {
                None => converter.convert(records, out),
                Some((declined, _)) if is_worth_second_pass(declined, lines.count) => {
                    out.truncate(start);
                    converter.convert_any(records, out)
                }
                Some(outcome) => outcome,
            };
            let taken = |run: Range<usize>| Taken {
                lines: run.len(),
                records: run.len() - blank.within(run.clone()),
                end: at + lines.get(run.end - 1).end,
            };
            if declined.is_empty() {
                cursor.accept(taken(0..lines.count), out)?;
            } else {
                results.clear();
                results.extend_from_slice(&out[start..]);
                out.truncate(start);
                let mut ends = [0; 1 + BATCH];
                converter.lengths.find_ends(0, &mut ends[1..]);
                run_by_run(
                    lines.count,
                    declined,
                    cursor,
                    out,
                    #[inline(always)]
                    |run, out| {
                        let text = ends[run.start] as usize..ends[run.end] as usize;
                        append(out, text.len(), |out| out.push_range::<BLOCK>(results, text));
                        taken(run)
                    },
                )?;
            }
            at += lines.extent().end;
        }
    }
}

impl<K: Kernel> FastPath for Batches<K> {
    fn name(&self) -> &'static str {
        K::Cpu::NAME
    }

    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        _ = run_on!(self.converter.cpu(), self.convert_lines(lines, cursor, out));
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        let Values { bytes, fields, .. } = values;
        let first = &fields[0];
        let converter = &mut self.converter;
        results.fill(first.count, |text, ends| {
            let start = text.len() as u32;
            let records = CellBatch { bytes, spans: first.spans(), spelling: Spelling::Plain };
            run_on!(converter.cpu(), {
                match fields.get(1) {
                    Some(columns) => converter.convert_apart(bytes, [first, columns], text),
                    None => _ = converter.convert(records, text),
                }
                converter.lengths.find_ends(start, ends);
            });
        });
    }
}

/// Finds up to `most` lines at the start of `bytes`. `bounds` gets a 0, and then where each ends.
/// It has room for a last block that is all line ends.
#[inline(always)]
fn find_lines<'a>(
    cpu: impl Cpu,
    bytes: &[u8],
    most: usize,
    bounds: &'a mut [u32; 1 + BATCH + BLOCK],
) -> Spans<'a> {
    let mut count = 0;
    let mut after = 1;
    for block in batch_blocks(bytes) {
        if count >= BATCH {
            break;
        }
        count += cpu.offsets::<6>(cpu.byte_mask(block, b'\n'), after, &mut bounds[1 + count..]);
        // A mapped file comes from main memory. Asking from this loop spreads the requests out.
        cpu.prefetch(block, 4096);
        after += BLOCK as u32;
    }
    if count < BATCH {
        // A kernel's spare lanes load from these.
        bounds[1 + count..BATCH].fill(0);
    }
    Spans::between(bounds, count.min(most))
}

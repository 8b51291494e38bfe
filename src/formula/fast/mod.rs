//! The fast twin of [`Rules::convert`](super::convert::Rules::convert), for a batch of formulas at once.
//!
//! ```text
//! text       =IF(A1="a,b",'Q1 Data'!$B$2,T[Net])    one formula after another, with LFs between
//! skeleton    IF(A1="a,b",_________!$B$2,______)    the head and the rare tokens are blanked out
//! masks          ^^                 ^^^^            they check the grammar, and pick these words
//! lanes          RC                 R2C2            many are converted at once
//! result     =IF(RC="a,b",'Q1 Data'!R2C2,T[Net])    the gaps between them are copied
//! ```
//!
//! A formula with anything that these can't vouch for is declined.

#![expect(unsafe_code, reason = "instructions that were detected at run time")]

mod cells;
mod masks;
mod skeleton;

use std::ops::{ControlFlow, Range};

use bytemuck::must_cast;
use memchr::memchr_iter;

use self::cells::{Block, Cells, LANES, LAYOUTS, Layouts};
use self::masks::Scanner;
use self::skeleton::{LEAD, Skeleton};
use super::options::FormulaOptions;
use crate::address::axis::Grid;
use crate::address::cell::{Cell, Notation};
use crate::address::parse;
use crate::bytes::appender::append;
use crate::bytes::mask::BLOCK;
use crate::bytes::trimmed_range;
use crate::record::{
    BATCH, Cursor, FastPath, LONGEST_LINE, Offsets, Results, RowMask, Taken, Values, run_by_run,
    without_end,
};
use crate::simd::lanes::lanes;
use crate::simd::{Cpu, Instructions, Simd, Vector, run_on, with_cpu};

/// So many picks go through each stage before the next, so that the CPU can overlap them.
const PICKS: usize = 64;

pub struct Batch {
    cpu: Simd,
    /// The masks may use wider ones than the lanes.
    instructions: Instructions,
    skeleton: Skeleton,
    scanner: Scanner,
    layouts: &'static Layouts,
    /// The row and the column of each formula. Zeros stand for none, and for a bad one.
    origins: [[u32; 2]; 256],
    /// Those of a batch of lines.
    results: Option<Results>,
}

/// Some of the picks, on their way through the lanes.
struct Stage {
    /// First the words, and then their results.
    blocks: [Block; PICKS],
    origins: [[u32; 2]; PICKS],
    /// The length of each word, and the layout of its result. One that is left to the tokenizer is longer than any.
    lengths: [[u32; 2]; PICKS],
    formulas: [u8; PICKS],
    cells: [Cells; PICKS / LANES],
}

impl Batch {
    pub fn new(instructions: Instructions, options: FormulaOptions) -> Option<Self> {
        let (scanner, results) = Default::default();
        Some(Self {
            cpu: instructions.vector()?,
            instructions,
            skeleton: Skeleton::new(options),
            scanner,
            layouts: Layouts::of(options.to),
            origins: [[0; 2]; _],
            results,
        })
    }

    /// Returns those that are bad.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn read_origins(&mut self, Values { bytes, first, second, .. }: Values<'_>) -> RowMask {
        let options = &self.skeleton.options;
        // From A1 to A1 any origin gives the same.
        let none =
            [u32::from((options.input_notation(), options.to) == (Notation::A1, Notation::A1)); 2];
        let numbers =
            |origin: Option<Cell>| origin.map_or(none, |cell| [cell.row(), cell.column()]);
        let Some(fields) = second else {
            self.origins.fill(numbers(options.origin));
            let is_bad = options.origin.is_some_and(|origin| !origin.is_on(Grid::EXCEL));
            return RowMask::all(0..if is_bad { first.count } else { 0 });
        };
        let (mut bad, mut sizes) = (RowMask::default(), [0u64; BATCH]);
        let groups = fields.ends.as_chunks::<LANES>().0.iter().take(fields.count.div_ceil(LANES));
        for ((ends, origins), sizes) in groups
            .zip(self.origins.as_chunks_mut::<LANES>().0)
            .zip(sizes.as_chunks_mut::<LANES>().0)
        {
            let cells =
                Cells::read::<false>(ends.map(|end| block_before(bytes, end)), [Vector::ZERO; 2]);
            *origins =
                must_cast(*cells.parts[0].index.or(cells.parts[1].index.shl64::<32>()).lanes32());
            *sizes = must_cast(
                *cells.size.or(cells.faults.eq64(Vector::ZERO).xor(lanes(u64::MAX))).lanes32(),
            );
        }
        let is_other = |index: usize| {
            sizes[index] as u32 != 8u32.wrapping_mul(fields.ends[index] - fields.starts[index])
        };
        for index in RowMask::those(self.cpu, fields.count, is_other) {
            let origin = parse::origin_field(&bytes[fields.get(index)]);
            bad.set(index, origin.is_err());
            self.origins[index] = numbers(origin.unwrap_or_default());
        }
        bad
    }

    /// Converts up to [`PICKS`] of the picks. `formula` is the one that has the first.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn convert_picks<const R1C1: bool>(
        &self,
        picks: Range<usize>,
        formula: &mut u8,
        stage: &mut Stage,
    ) {
        let (bytes, picks, mut index) =
            (&self.skeleton.bytes[..], &self.scanner.picks[picks], *formula);
        for (at, &end) in picks[..picks.len().min(PICKS)].iter().enumerate() {
            let block = &bytes[end as usize - size_of::<Block>()..][..size_of::<Block>()];
            stage.blocks[at].copy_from_slice(block);
            (stage.origins[at], stage.formulas[at]) = (self.origins[usize::from(index)], index);
            index = index.wrapping_add(block.ends_with(b"\n").into());
        }
        *formula = index;
        let FormulaOptions { to, absolute, .. } = self.skeleton.options;
        let groups = picks.len().min(PICKS).div_ceil(LANES);
        let origins_of = |group: usize| {
            let both = Vector::from_lanes32(must_cast(stage.origins.as_chunks::<LANES>().0[group]));
            [both.and(lanes(u32::MAX.into())), both.shr64_by(lanes(32))]
        };
        for group in 0..groups {
            stage.cells[group] =
                Cells::read::<R1C1>(stage.blocks.as_chunks().0[group], origins_of(group));
        }
        for group in 0..groups {
            let (mut cells, origins, blocks) =
                (stage.cells[group], origins_of(group), &mut stage.blocks.as_chunks_mut().0[group]);
            let (characters, layouts) = cells.spell(to, absolute, origins);
            let is_good = cells.faults.eq64(Vector::ZERO);
            let words = is_good.select(
                cells.size.shr16::<3>(),
                lanes(u32::MAX.into()).and_not(cells.is_line_feed),
            );
            let layouts = is_good.select(layouts, lanes(LAYOUTS as u64 - 1));
            let lengths = &mut stage.lengths.as_chunks_mut::<LANES>().0[group];
            *lengths = must_cast(*words.or(layouts.shl64::<32>()).lanes32());
            *blocks = self.layouts.apply(characters, lengths.map(|[_, layout]| layout as usize));
        }
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn convert<const R1C1: bool>(&mut self, values: Values<'_>, results: &mut Results) {
        let cpu = self.cpu;
        run_on!(cpu, self.skeleton.fill(values));
        let bad = self.read_origins(values) & !values.first.blank(cpu);
        self.skeleton.declined |= bad;
        let count =
            with_cpu!(self.instructions, |cpu| self.scanner.scan::<R1C1>(cpu, &mut self.skeleton));

        let mut stage = Stage {
            blocks: [[0; _]; _],
            origins: [[0; _]; _],
            lengths: [[0; _]; _],
            formulas: [0; _],
            cells: [Cells::NONE; _],
        };
        let (mut formula, mut copied, mut ends) = (0, LEAD, [0; _]);
        results.fill(values.first.count, |out, bounds| {
            for first in (0..count).step_by(PICKS) {
                let picks = first..count.min(first + PICKS);
                self.convert_picks::<R1C1>(picks.clone(), &mut formula, &mut stage);
                let mut at = 0;
                loop {
                    (at, copied) =
                        run_on!(cpu, self.merge(picks.clone(), &stage, at, copied, &mut ends, out));
                    let Some(&end) = self.scanner.picks[picks.clone()].get(at) else { break };
                    let index = usize::from(stage.formulas[at]);
                    let [row, column] = self.origins[index];
                    copied = self.skeleton.convert_word(
                        index,
                        Cell::new(row, column),
                        copied,
                        end as usize,
                        out,
                    );
                    at += 1;
                }
            }
            bounds.copy_from_slice(&ends[..bounds.len()]);
        });
        results.decline(self.skeleton.declined);
    }

    /// Appends the gap before each pick from `at` on, and then its result, and notes where each formula
    /// `ends`. It stops at one that the lanes left, and returns that and how far the text is `copied`.
    #[inline(always)]
    fn merge(
        &self,
        picks: Range<usize>,
        stage: &Stage,
        mut at: usize,
        mut copied: usize,
        ends: &mut [u32; 256],
        out: &mut Vec<u8>,
    ) -> (usize, usize) {
        let (text, picks) = (&self.skeleton.text[..], &self.scanner.picks[picks]);
        append(
            out,
            text.len() - copied + size_of::<Block>() * PICKS,
            #[inline(always)]
            |out| {
                while at < picks.len().min(PICKS) {
                    let ([word, layout], end) = (stage.lengths[at], picks[at] as usize);
                    if copied + word as usize > end {
                        break;
                    }
                    out.push_range::<BLOCK>(text, copied..end - word as usize);
                    out.push_block(
                        &stage.blocks[at],
                        usize::from(self.layouts.lengths[layout as usize % LAYOUTS]),
                    );
                    (ends[usize::from(stage.formulas[at])], copied, at) =
                        (out.length() as u32, end, at + 1);
                }
            },
        );
        (at, copied)
    }

    /// Converts the lines at the start of `chunk[at..]`, and returns where they end.
    fn convert_lines(
        &mut self,
        chunk: &[u8],
        at: usize,
        cursor: &mut dyn Cursor,
        out: &mut Vec<u8>,
    ) -> ControlFlow<(), usize> {
        let bytes = &chunk[at..];
        let (mut values, mut bounds) = (Offsets::default(), [0; BATCH + 1]);
        for end in memchr_iter(b'\n', &bytes[..bytes.len().min(LONGEST_LINE)]).take(BATCH) {
            let start = bounds[values.count];
            let value = trimmed_range(without_end(&bytes[start..=end]));
            values.set(values.count, start + value.start..start + value.end);
            values.count += 1;
            bounds[values.count] = end + 1;
        }
        if values.count == 0 {
            return cursor.fall_back(out);
        }
        let mut results = self.results.take().unwrap_or_default();
        results.clear();
        self.values(
            Values { bytes, first: &values, second: None, escaped: RowMask::default() },
            &mut results,
        );
        let (results, blank) = (&*self.results.insert(results), values.blank(self.cpu));
        run_by_run(values.count, results.declined(self.cpu), cursor, out, |run, out| {
            out.extend_from_slice(&results.text()[results.extent(run.clone())]);
            let (lines, end) = (run.len(), at + bounds[run.end]);
            Taken { lines, records: lines - blank.within(run), end }
        })?;
        ControlFlow::Continue(at + bounds[values.count])
    }
}

/// The bytes before `end`, or zeros if there are too few.
#[inline(always)]
fn block_before(bytes: &[u8], end: u32) -> Block {
    *bytes.get(..end as usize).and_then(<[u8]>::last_chunk).unwrap_or(&[0; _])
}

impl FastPath for Batch {
    fn name(&self) -> &'static str {
        Simd::NAME
    }

    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        let mut at = 0;
        while let ControlFlow::Continue(end) = self.convert_lines(lines, at, cursor, out) {
            at = end;
        }
    }

    fn takes_doubled_quotes(&self) -> bool {
        true
    }

    #[allow(unused_unsafe, reason = "NEON needs no detection")]
    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        // SAFETY: `self.cpu` shows that the CPU has the features that this function enables.
        unsafe {
            match self.skeleton.options.input_notation() {
                Notation::A1 => self.convert::<false>(values, results),
                Notation::R1C1 => self.convert::<true>(values, results),
            }
        }
    }
}

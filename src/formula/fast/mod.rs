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

use std::array::from_fn;
use std::ops::{ControlFlow, Range};

use memchr::memchr_iter;

use self::cells::{Block, Cells, LANES, LAYOUTS, Layouts};
use self::masks::Scanner;
use self::skeleton::{LEAD, Skeleton};
use super::options::FormulaOptions;
use crate::address::axis::Grid;
use crate::address::cell::{Cell, Notation};
use crate::address::parse;
use crate::bytes::appender::{append, seldom};
use crate::bytes::mask::BLOCK;
use crate::bytes::trimmed_range;
use crate::bytes::windows::for_each_window;
use crate::record::{
    BATCH, Cursor, FastPath, LONGEST_LINE, Offsets, Results, RowMask, Taken, Values, run_by_run,
    without_end,
};
use crate::simd::{Cpu, Instructions, Simd, run_on, with_cpu};

/// So many picks go through each stage before the next, so that the CPU can overlap them.
const PICKS: usize = 64;
/// More than the longest result of a pick, which is `R[-1048575].:.R[-1048575]`.
const LONGEST_RESULT: usize = 32;

pub struct Batch {
    cpu: Simd,
    /// The masks may use wider ones than the lanes.
    instructions: Instructions,
    skeleton: Skeleton,
    scanner: Scanner,
    layouts: &'static Layouts,
    stage: Stage,
    /// Where the result of each formula ends.
    ends: [u32; 256],
    /// Those of a batch of lines.
    results: Option<Results>,
}

/// Some of the picks, on their way through the lanes.
struct Stage {
    /// First the words, and then their results.
    blocks: [Block; PICKS],
    /// First their origins, and then the lengths that [`Cells::spell`] gives.
    pairs: [[u32; 2]; PICKS],
    formulas: [u8; PICKS],
    cells: Vec<Cells>,
}

impl Batch {
    pub fn new(instructions: Instructions, options: FormulaOptions) -> Option<Self> {
        let (scanner, cells, results) = Default::default();
        Some(Self {
            cpu: instructions.vector()?,
            instructions,
            skeleton: Skeleton::new(options),
            scanner,
            layouts: Layouts::of(options.to),
            stage: Stage { blocks: [[0; _]; _], pairs: [[0; _]; _], formulas: [0; _], cells },
            ends: [0; _],
            results,
        })
    }

    /// Returns those that are bad.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn read_origins(&mut self, Values { bytes, first, second, .. }: Values<'_>) -> RowMask {
        let Skeleton { options, origins, .. } = &mut self.skeleton;
        // From A1 to A1 any origin gives the same.
        let needs_none = options.input_notation() == Notation::A1 && options.to == Notation::A1;
        let numbers = |origin: Option<Cell>| {
            origin.map_or([needs_none.into(); 2], |cell| [cell.row(), cell.column()])
        };
        let Some(fields) = second else {
            origins.fill(numbers(options.origin));
            let is_bad = options.origin.is_some_and(|origin| !origin.is_on(Grid::EXCEL));
            return RowMask::all(0..if is_bad { first.count } else { 0 });
        };
        let (mut bad, mut sizes) = (RowMask::default(), [[0; 2]; BATCH]);
        for group in 0..fields.count.min(BATCH).div_ceil(LANES) {
            let blocks = from_fn(|lane| block_before(bytes, fields.ends[group * LANES + lane]));
            (origins.as_chunks_mut().0[group], sizes.as_chunks_mut().0[group]) =
                Cells::read::<false>(blocks, [[0; _]; _]).numbers();
        }
        let size = |index: usize| 8u32.wrapping_mul(fields.ends[index] - fields.starts[index]);
        let is_other = |index: usize| sizes[index] != [size(index), u32::MAX];
        for index in RowMask::those(self.cpu, fields.count, is_other) {
            let origin = parse::origin_field(&bytes[fields.get(index)]);
            bad.set(index, origin.is_err());
            origins[index] = numbers(origin.unwrap_or_default());
        }
        bad
    }

    /// Converts up to [`PICKS`] picks. `formula` has the first, and it returns which has the next.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn convert_picks<const R1C1: bool>(&mut self, picks: Range<usize>, mut formula: u8) -> u8 {
        let Skeleton { bytes, origins, options, .. } = &self.skeleton;
        let Stage { blocks, pairs, formulas, cells } = &mut self.stage;
        let starts = &self.scanner.picks[picks.start..].as_chunks::<PICKS>().0[0];
        for_each_window(bytes, starts, picks.len(), |at, block: &[u8; LEAD]| {
            (blocks[at], pairs[at], formulas[at]) = (*block, origins[formula as usize], formula);
            formula = formula.wrapping_add(block.ends_with(b"\n").into());
        });
        let (blocks, pairs) = (blocks.as_chunks_mut().0, pairs.as_chunks_mut().0);
        cells.clear();
        for (&blocks, &origins) in blocks.iter().zip(&*pairs).take(picks.len().div_ceil(LANES)) {
            cells.push(Cells::read::<R1C1>(blocks, origins));
        }
        for ((cells, blocks), pairs) in cells.iter().zip(blocks).zip(pairs) {
            (*blocks, *pairs) = cells.spell(self.layouts, options, *pairs);
        }
        formula
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn convert<const R1C1: bool>(&mut self, values: Values<'_>, results: &mut Results) {
        let cpu = self.cpu;
        run_on!(cpu, self.skeleton.fill(values));
        let bad = self.read_origins(values) & !values.first.blank(cpu);
        self.skeleton.declined |= bad;
        let count =
            with_cpu!(self.instructions, |cpu| self.scanner.scan::<R1C1>(cpu, &mut self.skeleton));

        let (mut formula, mut copied) = (0, LEAD);
        results.fill(values.first.count, |out, bounds| {
            for first in (0..count).step_by(PICKS) {
                let picks = first..count.min(first + PICKS);
                formula = self.convert_picks::<R1C1>(picks.clone(), formula);
                copied = run_on!(cpu, self.merge(picks, copied, out));
            }
            bounds.copy_from_slice(&self.ends[..bounds.len()]);
        });
        results.decline(self.skeleton.declined);
    }

    /// Appends the gap before each of `picks`, and then its result. Returns how far the text is `copied`.
    #[inline(always)]
    fn merge(&mut self, picks: Range<usize>, mut copied: usize, out: &mut Vec<u8>) -> usize {
        let Self { skeleton, scanner, stage, layouts, ends, .. } = self;
        append(
            out,
            skeleton.text.len() - copied + LONGEST_RESULT * PICKS,
            #[inline(always)]
            |out| {
                for (at, &start) in (0..PICKS).zip(&scanner.picks[picks]) {
                    let [word, layout] = stage.pairs[at].map(|number| number as usize);
                    let (index, end) = (usize::from(stage.formulas[at]), start as usize + LEAD);
                    if copied + word <= end {
                        out.push_range::<BLOCK>(&skeleton.text, copied..end - word);
                        out.push_block(&stage.blocks[at], layouts.lengths[layout % LAYOUTS].into());
                        (ends[index], copied) = (out.length() as u32, end);
                    } else {
                        seldom();
                        let place = skeleton.convert_word(index, copied, end);
                        out.push_range::<BLOCK>(&skeleton.text, copied..place.start);
                        out.push_slice(&skeleton.result);
                        copied = place.end;
                    }
                }
                copied
            },
        )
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
        let escaped = RowMask::default();
        self.values(Values { bytes, first: &values, second: None, escaped }, &mut results);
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

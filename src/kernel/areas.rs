//! Lines that hold more than one cell: sheet prefixes, ranges and lists of areas.
//!
//! ```text
//! text      'Q1 Data'!$B$2:C3, D4␤
//! find      └──── item ───┘└─┘╵└─┘     an item ends at a colon, a gap or an LF outside quotes
//! split               ^                its cell follows the `!` of a well-formed prefix
//! convert             R2C2 R3C3 R4C4   the kernel takes all the cells at once
//! merge     'Q1 Data'!R2C2:R3C3, R4C4␤ all that stands between two cells is copied
//! ```
//!
//! Before the merge, `judge` *declines* each line that has a faulty item. Such a line gets no
//! output here, and the readable parser takes it. A prefix that the masks don't know stays in its
//! cell, and the kernel declines that cell for its `!`.

use std::ops::Range;

use super::brief::{Brief, CellBatch, Kernel, LONGEST, Lengths, Spelling};
use super::prefixes::Prefixes;
use crate::bytes::{BLOCK, append, for_each_window};
use crate::record::{BATCH, Offsets, RowMask, batch_blocks};
use crate::simd::{Cpu, run_on};

/// The whole lines at the start of a text whose items fit in one batch.
#[derive(Clone, Copy)]
pub struct Piece {
    pub lines: usize,
    pub blanks: usize,
    pub length: usize,
    pub has_declined: bool,
}

pub struct Areas {
    /// Item `i` is `bounds[i]..bounds[i + 1]`, with the byte that ends it. This and `marks` have
    /// room for a last block that is all items.
    bounds: [u32; 1 + BATCH + BLOCK],
    /// A mark is the offset after the item's `!`, or after the byte that ends it if it has no
    /// prefix. Marks are stale unless some item has a prefix.
    marks: [u32; 1 + BATCH + BLOCK],
    cells: Offsets,
    results: Vec<u8>,
    lengths: Lengths,
    /// A `RowMask` has a bit for each item here. These items end a line.
    last: RowMask,
    /// All the items of the lines that are declined.
    declined: RowMask,
}

impl Default for Areas {
    fn default() -> Self {
        Self {
            bounds: [0; _],
            marks: [0; _],
            cells: Offsets::default(),
            results: Vec::new(),
            lengths: Lengths::default(),
            last: RowMask::default(),
            declined: RowMask::default(),
        }
    }
}

impl Areas {
    /// Appends the result of each line of a piece that is not declined. It gives `None` if no batch
    /// holds the first line. Unless the text `is_trimmed`, a line that needs trimming is declined.
    /// The `brief` says what the options allow.
    #[inline(always)]
    pub fn convert(
        &mut self,
        (kernel, brief): (&mut impl Kernel, &Brief),
        text: &[u8],
        is_trimmed: bool,
        out: &mut Vec<u8>,
    ) -> Option<Piece> {
        let cpu = kernel.cpu();
        let endings = run_on!(cpu, {
            let found = match self.find::<false>(cpu, brief, text, is_trimmed) {
                None => self.find::<true>(cpu, brief, text, is_trimmed)?,
                Some(found) => found,
            };
            self.split(cpu, text, found)
        })?;
        self.results.clear();
        let cells = CellBatch { bytes: text, spans: self.cells.spans(), spelling: Spelling::Any };
        kernel.convert(cells, &mut self.lengths, &mut self.results);
        // `merge` copies so many bytes at a time.
        self.results.extend([0; LONGEST]);
        run_on!(cpu, {
            let blanks = self.judge(kernel, endings);
            self.merge(text, out);
            let lines = self.last.count();
            let length = self.bounds[self.cells.count] as usize;
            Some(Piece { lines, blanks, length, has_declined: !self.declined.is_empty() })
        })
    }

    /// Finds where items end. Prefixes are costly, so the first try has no `PREFIXES`. It gives up
    /// at a `!`, if the brief takes them.
    #[inline(always)]
    fn find<const PREFIXES: bool>(
        &mut self,
        cpu: impl Cpu,
        brief: &Brief,
        text: &[u8],
        is_trimmed: bool,
    ) -> Option<FoundItems> {
        let mut items = 0;
        let mut marks = 0;
        // Offsets count from 1, so that each points past its byte.
        let mut after = 1;
        let mut all_signs = 0;
        let mut prefixes = Prefixes::new(is_trimmed);
        for block in batch_blocks(text) {
            if items >= BATCH {
                break;
            }
            let line_ends = cpu.byte_mask(block, b'\n');
            let mut signs = if brief.takes_ranges { cpu.byte_mask(block, b':') } else { 0 };
            if brief.takes_lists {
                signs |= cpu.mask(block, |byte| (byte == b',') | (byte == b';') | (byte == b' '));
            }
            // The 4 and the 8 are the usual counts in a block, and are no limits.
            if PREFIXES {
                let mark_bits;
                (signs, mark_bits) = prefixes.read(cpu, block, line_ends, signs);
                marks += cpu.offsets::<4>(mark_bits, after, &mut self.marks[marks..]);
                items += cpu.offsets::<4>(line_ends | signs, after, &mut self.bounds[1 + items..]);
            } else if brief.takes_prefixes && cpu.byte_mask(block, b'!') != 0 {
                return None;
            } else {
                items += cpu.offsets::<8>(line_ends | signs, after, &mut self.bounds[1 + items..]);
            }
            cpu.prefetch(block, 4096);
            after += BLOCK as u32;
            all_signs |= signs;
        }
        Some(FoundItems {
            items: items.min(BATCH),
            has_prefixes: PREFIXES,
            has_signs: all_signs != 0,
        })
    }

    /// Finds the cell of each item up to the last LF, and what kind of byte ends the item.
    #[inline(always)]
    fn split(&mut self, cpu: impl Cpu, text: &[u8], found: FoundItems) -> Option<Endings> {
        let cells = &mut self.cells;
        let marks = &self.marks;
        // The whole batch is filled, so entries past the last item are junk and may wrap.
        for (index, bounds) in self.bounds.windows(2).take(BATCH).enumerate() {
            let end = bounds[1].wrapping_sub(1);
            // A prefix alone would leave an empty cell, which would pass for a blank.
            let has_prefix = found.has_prefixes & (marks[index] < end);
            cells.starts[index] = if has_prefix { marks[index] } else { bounds[0] };
            cells.ends[index] = end;
        }
        let mut endings = Endings::default();
        self.last = RowMask::all(0..found.items);
        if found.has_signs {
            let mut ending_bytes = [0; BATCH];
            for_each_window(text, &cells.ends, found.items, |index, &[byte]| {
                ending_bytes[index] = byte
            });
            self.last = RowMask::of(cpu, &ending_bytes, b'\n', found.items);
            endings.before_colon = RowMask::of(cpu, &ending_bytes, b':', found.items);
            endings.before_space = RowMask::of(cpu, &ending_bytes, b' ', found.items);
            let has_prefix = |index: usize| cells.starts[index] != self.bounds[index];
            if found.has_prefixes {
                endings.prefixed = RowMask::those(cpu, BATCH, has_prefix);
            }
        }
        cells.set_count(self.last.last()? + 1);
        Some(endings)
    }

    /// Declines each line that has a faulty item, and returns how many lines are blank.
    #[inline(always)]
    fn judge(&mut self, kernel: &impl Kernel, endings: Endings) -> usize {
        let Endings { before_colon, before_space, prefixed } = endings;
        let count = self.cells.count;
        let last = self.last;
        let (declined, blank) = self.lengths.declined_and_blank(kernel.cpu(), count);
        // `successors` moves each bit to the next item. An item is the first of its line unless the
        // one before it lets the line go on.
        let goes_on = !last;
        let first = !goes_on.successors();

        // A second corner can't have a prefix, a further colon or another notation.
        let second_corner = before_colon.successors();
        let is_r1c1 =
            if before_colon.is_empty() { RowMask::default() } else { kernel.read_as_r1c1() };
        let changes_notation = is_r1c1 ^ is_r1c1.successors();
        let bad_corner = second_corner & (prefixed | before_colon | changes_notation);

        // Spaces may follow a separator, and each ends a blank item. Any other blank in a list is a
        // fault.
        let in_gap = !first & !second_corner & before_space;
        let stray_blank = blank & !(first & last) & !in_gap;

        // `Q1 Data!A1` may name one sheet, so a prefix can't follow a cell that has none after only
        // spaces.
        let space_after_separator = blank & (!before_space).successors();
        let may_start_sheet = before_space & !prefixed & !space_after_separator;
        let unclear = prefixed & may_start_sheet.successors();

        let faulty = declined | stray_blank | bad_corner | unclear;
        self.declined = RowMask::default();
        for item in faulty & RowMask::all(0..count) {
            let start = (first & RowMask::all(0..item + 1)).last().unwrap_or(0);
            let end = (last & RowMask::all(item..count)).next().unwrap_or(item);
            self.declined |= RowMask::all(start..end + 1);
        }
        (blank & first & last).count()
    }

    /// Appends each run of lines that lies between the declined ones.
    #[inline(always)]
    fn merge(&self, text: &[u8], out: &mut Vec<u8>) {
        let Offsets { starts, ends, count } = &self.cells;
        let lengths = &self.lengths.0;
        let size = |items: Range<usize>| lengths[items].iter().sum::<u32>() as usize;
        append(
            out,
            self.bounds[*count] as usize + BATCH * (BLOCK + LONGEST),
            #[inline(always)]
            |out| {
                let mut results = &self.results[..];
                let mut done = 0;
                while let Some(start) = (!self.declined & RowMask::all(done..*count)).next() {
                    let run = start
                        ..(self.declined & RowMask::all(start..*count)).next().unwrap_or(*count);
                    results = &results[size(done..start)..];
                    done = run.end;
                    let places = [&starts[run.clone()], &ends[run.clone()]];
                    let from = self.bounds[start] as usize;
                    results = out.merge::<LONGEST>(text, from, places, results, &lengths[run]);
                    out.push_byte(b'\n');
                }
            },
        );
    }

    /// Notes how much was appended for each line of the last piece. A result's length takes in an
    /// LF, which stands for the byte that ends its item.
    #[inline(always)]
    pub fn measure(&self, lengths: &mut [u32]) {
        let mut sizes = [0; BATCH];
        for (index, size) in sizes.iter_mut().enumerate().take(self.cells.count) {
            *size = self.cells.starts[index] - self.bounds[index] + self.lengths.0[index];
        }
        self.declined.for_each(|index| sizes[index] = 0);
        if lengths.len() == self.cells.count {
            // Each line has one item, so nothing needs adding up.
            return lengths.copy_from_slice(&sizes[..lengths.len()]);
        }
        let mut first = 0;
        for (length, last) in lengths.iter_mut().zip(self.last) {
            *length = sizes[first..=last].iter().sum();
            first = last + 1;
        }
    }
}

#[derive(Clone, Copy)]
struct FoundItems {
    items: usize,
    has_prefixes: bool,
    /// Whether some item ends before its line does.
    has_signs: bool,
}

/// These matter only in a line of several items.
#[derive(Default)]
struct Endings {
    before_colon: RowMask,
    before_space: RowMask,
    prefixed: RowMask,
}

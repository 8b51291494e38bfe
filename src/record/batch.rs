//! Many values at once, on their way to a mode's fast path and back.

use std::ops::Range;

use derive_more::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

use crate::bytes::BLOCK;
use crate::simd::Cpu;

/// The most values in a batch: enough to keep a kernel busy, and few enough for the L1 cache.
pub const BATCH: usize = 128;
/// A batch leaves this many bytes after its last value, so that vectors can be loaded from there.
pub const MARGIN: usize = 32;

/// The blocks at the start of `bytes` that a batch of lines may end in: those that leave a margin,
/// and few enough to stay in the L1 cache.
#[inline(always)]
pub fn batch_blocks(bytes: &[u8]) -> &[[u8; BLOCK]] {
    bytes[..bytes.len().saturating_sub(MARGIN).min(8 << 10)].as_chunks().0
}

/// Room for the end of a chunk, with a margin after it.
pub struct Tail([u8; Self::LONGEST + MARGIN]);

impl Default for Tail {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Tail {
    const LONGEST: usize = 256;

    /// `rest` as it is, or a copy with zeros after it if it is the last few records of a chunk.
    #[inline(always)]
    pub fn pad<'a>(&'a mut self, rest: &'a [u8]) -> &'a [u8] {
        if rest.len() > Self::LONGEST {
            return rest;
        }
        self.0.fill(0);
        self.0[..rest.len()].copy_from_slice(rest);
        &self.0
    }
}

/// Where each value of a batch is, in ascending order. Entries past `count` hold junk.
#[derive(Clone)]
pub struct Offsets {
    pub starts: [u32; BATCH],
    pub ends: [u32; BATCH],
    pub count: usize,
}

impl Default for Offsets {
    fn default() -> Self {
        Self { starts: [0; BATCH], ends: [0; BATCH], count: 0 }
    }
}

impl Offsets {
    /// This also zeroes the further starts, which a kernel's spare lanes load from.
    #[inline(always)]
    pub fn set_count(&mut self, count: usize) {
        self.count = count;
        self.starts[count..].fill(0);
    }

    #[inline(always)]
    pub fn spans(&self) -> Spans<'_> {
        Spans { starts: &self.starts, ends: &self.ends, count: self.count }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Range<usize> {
        self.starts[index] as usize..self.ends[index] as usize
    }

    #[inline(always)]
    pub fn blank(&self, cpu: impl Cpu) -> RowMask {
        RowMask::those(cpu, self.count, |index| self.starts[index] == self.ends[index])
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, range: Range<usize>) {
        self.starts[index] = range.start as u32;
        self.ends[index] = range.end as u32;
    }
}

/// Borrowed [`Offsets`]. Lines need only one array, as each starts where the last one ends.
#[derive(Clone, Copy)]
pub struct Spans<'a> {
    pub starts: &'a [u32; BATCH],
    pub ends: &'a [u32; BATCH],
    pub count: usize,
}

impl<'a> Spans<'a> {
    /// The `count` spans from each of `bounds` to the next.
    #[inline(always)]
    pub fn between<const N: usize>(bounds: &'a [u32; N], count: usize) -> Self {
        const { assert!(N > BATCH) };
        Self { starts: &bounds.as_chunks().0[0], ends: &bounds[1..].as_chunks().0[0], count }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Range<usize> {
        self.starts[index] as usize..self.ends[index] as usize
    }

    /// Gives all from the start of the first span to the end of the last. There must be at least
    /// one.
    #[inline(always)]
    pub fn extent(self) -> Range<usize> {
        self.get(0).start..self.get(self.count - 1).end
    }
}

/// The trimmed values of one or more records. A blank record has an empty result.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub bytes: &'a [u8],
    /// Where each of a record's values is.
    pub fields: &'a [Offsets],
    /// In these records the first value has its quotes doubled, as a quoted field does. Its result
    /// must too.
    pub escaped: RowMask,
}

/// Results in order, each with an LF after it. A value that was declined has not even that.
pub struct Results {
    text: Vec<u8>,
    /// A 0, and then where each result ends.
    bounds: Vec<u32>,
    /// The text that [`Self::rewrite`] last replaced, kept for its memory.
    spare: Vec<u8>,
}

impl Default for Results {
    fn default() -> Self {
        Self { text: Vec::new(), bounds: vec![0], spare: Vec::new() }
    }
}

impl Results {
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub(super) fn text_mut(&mut self) -> &mut [u8] {
        &mut self.text
    }

    /// A result without its LF. It is empty if the value was declined.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u8] {
        self.text[self.extent(index..index + 1)].split_last().map_or(&[], |(_, result)| result)
    }

    /// Where the results at `indexes` are in the text, with their LFs.
    #[inline(always)]
    pub fn extent(&self, indexes: Range<usize>) -> Range<usize> {
        self.bounds[indexes.start] as usize..self.bounds[indexes.end] as usize
    }

    /// Gives the length of each result, with its LF.
    #[inline(always)]
    pub(super) fn lengths(&self) -> impl Iterator<Item = u32> {
        self.bounds.iter().zip(&self.bounds[1..]).map(|(start, end)| end - start)
    }

    /// Says which values of a batch were declined.
    #[inline(always)]
    pub fn declined(&self, cpu: impl Cpu) -> RowMask {
        let starts = &self.bounds[..self.count()];
        let ends = &self.bounds[1..];
        RowMask::those(cpu, ends.len(), |index| starts[index] == ends[index])
    }

    /// Adds a margin after the last result.
    pub fn pad(&mut self) {
        self.text.extend([0; MARGIN]);
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.bounds.truncate(1);
    }

    /// Adds `count` results. `write` appends their text, and notes where each ends.
    #[inline(always)]
    pub fn fill(&mut self, count: usize, write: impl FnOnce(&mut Vec<u8>, &mut [u32])) {
        let first = self.bounds.len();
        self.bounds.resize(first + count, 0);
        write(&mut self.text, &mut self.bounds[first..]);
    }

    /// Adds what `write` appends if it returns true, or else a declined value.
    #[inline(always)]
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>) -> bool) {
        self.bounds.push(try_result(&mut self.text, write));
    }

    /// Replaces the result of each of `rows` with what `write` appends, as in [`Self::push`].
    pub(super) fn rewrite(
        &mut self,
        rows: RowMask,
        mut write: impl FnMut(usize, &mut Vec<u8>) -> bool,
    ) {
        if rows.is_empty() {
            return;
        }
        let count = self.count();
        let Self { text, bounds, spare: old } = self;
        std::mem::swap(text, old);
        text.clear();
        // The first result that is yet to be copied, and where it is in the old text.
        let mut next = 0;
        let mut start = 0;
        for row in rows.chain([count]) {
            let kept = &mut bounds[next + 1..=row];
            let shift = (text.len() as u32).wrapping_sub(start);
            text.extend_from_slice(&old[start as usize..*kept.last().unwrap_or(&start) as usize]);
            kept.iter_mut().for_each(|end| *end = end.wrapping_add(shift));
            next = row + 1;
            if let Some(end) = bounds.get_mut(next) {
                start = std::mem::replace(end, try_result(text, |out| write(row, out)));
            }
        }
    }
}

/// Keeps what `write` appends, with an LF, if it returns true. Returns where `text` then ends.
#[inline(always)]
fn try_result(text: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> bool) -> u32 {
    let start = text.len();
    if write(text) {
        text.push(b'\n');
    } else {
        text.truncate(start);
    }
    text.len() as u32
}

/// A bit for each record. As an iterator it gives their indexes, in order.
#[derive(Clone, Copy, Default, BitAnd, BitOr, BitOrAssign, BitXor, Not)]
pub struct RowMask(u128);

const _: () = assert!(BATCH == u128::BITS as usize);

impl RowMask {
    /// Each byte has the bits of eight records.
    pub fn from_bytes(bytes: [u8; BATCH / 8]) -> Self {
        Self(u128::from_le_bytes(bytes))
    }

    /// Marks each of the first `count` records whose entry in `bytes` is `byte`.
    #[inline(always)]
    pub fn of<const N: usize>(cpu: impl Cpu, bytes: &[u8; N], byte: u8, count: usize) -> Self {
        const { assert!(N >= BATCH) };
        let blocks = bytes.as_chunks::<BLOCK>().0;
        let low = u128::from(cpu.byte_mask(&blocks[0], byte));
        let high = u128::from(cpu.byte_mask(&blocks[1], byte));
        Self(high << BLOCK | low) & Self::all(0..count)
    }

    /// Marks each of the first `count` records that is `marked`. The compiler tests many at a time,
    /// if `marked` only reads arrays and has no branch.
    #[inline(always)]
    pub fn those(cpu: impl Cpu, count: usize, marked: impl Fn(usize) -> bool) -> Self {
        let mut flags = [0; BATCH];
        for (index, flag) in flags[..count.min(BATCH)].iter_mut().enumerate() {
            *flag = marked(index).into();
        }
        Self::of(cpu, &flags, 1, count)
    }

    #[inline(always)]
    pub fn all(indexes: Range<usize>) -> Self {
        let from = |index: usize| u128::MAX.unbounded_shl(index as u32);
        Self(from(indexes.start) & !from(indexes.end))
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, is_marked: bool) {
        self.0 = self.0 & !(1 << index) | u128::from(is_marked) << index;
    }

    #[inline(always)]
    pub fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    /// The record after each of these.
    #[inline(always)]
    pub fn successors(self) -> Self {
        Self(self.0 << 1)
    }

    /// How many of `indexes` are marked.
    #[inline(always)]
    pub fn within(self, indexes: Range<usize>) -> usize {
        if self.is_empty() { 0 } else { (self & Self::all(indexes)).count() }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for RowMask {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(index)
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline(always)]
    fn last(self) -> Option<usize> {
        Some(self.0.checked_ilog2()? as usize)
    }
}

//! A file mapped into memory. Its pages are given back as they are done with.

#![expect(unsafe_code, reason = "mapping a file")]

use std::ops::Range;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

use super::system::Watched;

/// Pages are given back in steps of this size: each step interrupts the other cores.
const RELEASE_STEP: usize = 2 << 20;

pub struct Mapped {
    file: Watched,
    map: Arc<Mmap>,
    unread: Range<usize>,
    chunk_size: usize,
}

impl Mapped {
    /// `None` if the file can't be mapped, or is so small that reading costs less.
    pub fn new(file: &Watched, chunk_size: usize) -> Option<Self> {
        let size = usize::try_from(file.remaining()?).ok().filter(|&size| size > chunk_size)?;
        let start = file.extent()?.start;
        // SAFETY: no mapping can rule out another process changing the file. Changed bytes give
        // changed results, as they would with reads, but no stray access: every unchecked offset
        // comes from lengths, or from a search that was bounded by them. If the file shrinks, the
        // system raises SIGBUS, which the command handles; the public API never maps.
        let map = unsafe { MmapOptions::new().offset(start).len(size).map(file.file()) }.ok()?;
        Some(Self { file: file.clone(), map: Arc::new(map), unread: 0..chunk_size, chunk_size })
    }

    pub fn size(&self) -> u64 {
        self.map.len() as u64
    }

    pub fn unread(&self) -> &[u8] {
        &self.map[self.unread.clone()]
    }

    pub fn file(&self) -> &Watched {
        &self.file
    }

    pub fn chunk_size(&self) -> usize {
        self.chunk_size
    }

    /// Returns `false` at the end of the mapping.
    pub fn fill(&mut self) -> bool {
        let end = self.unread.end;
        self.unread.end = self.map.len().min(end + self.chunk_size);
        self.unread.end > end
    }

    pub fn take(&mut self, length: usize) -> Pages {
        let start = self.unread.start;
        self.unread.start += length;
        Pages { map: Arc::clone(&self.map), range: start..self.unread.start }
    }
}

/// A part of a mapping. Parts are dropped in order, and each gives back the steps that end in it.
pub struct Pages {
    map: Arc<Mmap>,
    range: Range<usize>,
}

impl Pages {
    pub fn bytes(&self) -> &[u8] {
        &self.map[self.range.clone()]
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let [start, end] = [self.range.start, self.range.end].map(|at| at - at % RELEASE_STEP);
        if start < end {
            release(&self.map, start..end);
        }
    }
}

#[cfg(unix)]
fn release(map: &Mmap, range: Range<usize>) {
    let advice = memmap2::UncheckedAdvice::DontNeed;
    // SAFETY: the mapping is shared and read-only, so a page that is touched again comes back
    // from the file with the same bytes. A refusal costs only memory.
    _ = unsafe { map.unchecked_advise_range(advice, range.start, range.len()) };
}

/// Windows trims clean pages from a working set by itself.
#[cfg(not(unix))]
fn release(_: &Mmap, _: Range<usize>) {}

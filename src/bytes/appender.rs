//! Appends many short pieces to a `Vec`, with a store or two for each.
//!
//! A piece is stored as a block of a fixed size, and the next one overwrites the excess. A copy of
//! the piece's own length would be a call.

#![expect(unsafe_code, reason = "writing to a Vec's room without zeroing it first")]

use std::marker::PhantomData;
use std::ops::Range;

use super::mask::BLOCK;
use super::word::Chars;

/// The most that one push stores. This much room follows the limit, so one comparison checks a
/// push.
const SLACK: usize = 128;

/// Every byte from `start` to `next` has been written. The `Vec` has room up to [`SLACK`] past
/// `limit`.
pub struct Appender<'a> {
    start: *mut u8,
    next: *mut u8,
    limit: *mut u8,
    vec: PhantomData<&'a mut Vec<u8>>,
}

/// Appends what `write` pushes, which is at most `most` bytes.
#[inline(always)]
pub fn append<R>(out: &mut Vec<u8>, most: usize, write: impl FnOnce(&mut Appender<'_>) -> R) -> R {
    out.reserve(most.saturating_add(SLACK));
    let start = out.as_mut_ptr();
    let next = start.wrapping_add(out.len());
    let mut appender = Appender { start, next, limit: next.wrapping_add(most), vec: PhantomData };
    let result = write(&mut appender);
    // SAFETY: each method stores at least as many bytes as it moves `next`.
    unsafe { out.set_len(appender.length()) };
    result
}

impl Appender<'_> {
    /// The length of the whole `Vec` so far.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.next.addr() - self.start.addr()
    }

    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) {
        self.push_block(&[byte], 1);
    }

    #[inline(always)]
    pub fn push_chars(&mut self, chars: Chars) {
        self.push_block(&chars.word.to_le_bytes(), chars.length);
    }

    /// Pushes the first `length` bytes of `block`.
    #[inline(always)]
    pub fn push_block<const N: usize>(&mut self, block: &[u8; N], length: usize) {
        assert!(length <= N);
        // SAFETY: the one length is at most `N`, as was just asserted.
        unsafe { self.push_blocks(std::array::from_ref(block), [length]) };
    }

    /// Pushes the start of each block.
    ///
    /// The lengths are all loaded first. Many virtual machines let no load pass a store whose
    /// address is unknown, and there each block would wait for the length of the last.
    ///
    /// # Safety
    ///
    /// No length is over `N`.
    #[inline(always)]
    pub unsafe fn push_blocks<const N: usize, const COUNT: usize>(
        &mut self,
        blocks: &[[u8; N]; COUNT],
        lengths: [usize; COUNT],
    ) {
        const { assert!(N * COUNT <= SLACK) };
        assert!(self.next <= self.limit);
        for (&block, length) in blocks.iter().zip(lengths) {
            debug_assert!(length <= N);
            // SAFETY: all the blocks fit in the slack, and none before this took over its own size.
            unsafe { self.next.cast::<[u8; N]>().write(block) };
            self.next = self.next.wrapping_add(length);
        }
    }

    /// Pushes `bytes[range]`, as one block if it has at most `N` bytes.
    #[inline(always)]
    pub fn push_range<const N: usize>(&mut self, bytes: &[u8], range: Range<usize>) {
        let length = range.end - range.start;
        if length <= N && range.start < bytes.len().saturating_sub(N - 1) {
            // SAFETY: the test above found `N` bytes from the start on.
            let block = unsafe { &*bytes.as_ptr().add(range.start).cast::<[u8; N]>() };
            self.push_block(block, length);
        } else {
            seldom();
            self.push_slice(&bytes[range]);
        }
    }

    /// Pushes `text` from `copied` to the end of the last of some places, with a result in each
    /// place. The `results` follow each other, and each of their `lengths` takes in one more byte,
    /// which is dropped. Returns the rest of them.
    #[inline(always)]
    pub fn merge<'r, const N: usize>(
        &mut self,
        text: &[u8],
        mut copied: usize,
        [starts, ends]: [&[u32]; 2],
        results: &'r [u8],
        lengths: &[u32],
    ) -> &'r [u8] {
        let starts = &starts[..lengths.len()];
        let ends = &ends[..lengths.len()];
        let pieces = starts.iter().zip(ends).zip(lengths).map(|((&a, &b), &c)| [a, b, c]);
        // Checking all the pieces at once costs less than checking each, unless there are few.
        if (16..=1024).contains(&lengths.len()) {
            let gaps = starts[1..].iter().zip(ends).map(|(start, &end)| start.wrapping_sub(end));
            let longest_gap =
                (starts[0] as usize).checked_sub(copied).unwrap_or(usize::MAX).max(most(gaps));
            let size =
                lengths.iter().fold(0, |sum: u32, &length| sum.wrapping_add(length)) as usize;
            let are_short = longest_gap <= BLOCK
                && most(lengths.iter().map(|length| length.wrapping_sub(1))) <= N;
            let last_gap = most(ends.iter().copied()).max(copied);
            let can_be_read =
                last_gap.saturating_add(BLOCK) <= text.len() && size + N <= results.len();
            if are_short
                && can_be_read
                && self.next.addr() + lengths.len() * (longest_gap + N) <= self.limit.addr()
            {
                // SAFETY: by `are_short`, no result is over `N` and no gap over the size that is
                // chosen here. By `can_be_read`, a block follows the start of each gap in `text`,
                // and `N` bytes follow that of each result, whose lengths add up to `size`. The
                // last test gives each piece room for its longest gap and result before the limit.
                unsafe {
                    match longest_gap {
                        ..=16 => self.merge_blocks::<16, N>(text, copied as u32, pieces, results),
                        17..=32 => self.merge_blocks::<32, N>(text, copied as u32, pieces, results),
                        _ => self.merge_blocks::<BLOCK, N>(text, copied as u32, pieces, results),
                    }
                }
                return &results[size..];
            }
        }
        let mut at = 0;
        for [start, end, length] in pieces.map(|piece| piece.map(|number| number as usize)) {
            self.push_range::<BLOCK>(text, copied..start);
            self.push_range::<N>(results, at..at + length - 1);
            copied = end;
            at += length;
        }
        &results[at..]
    }

    /// # Safety
    ///
    /// No gap is over `GAP` bytes, and no result over `N`. So many can be read from the start of
    /// each, and all of them end by the limit.
    #[inline(always)]
    unsafe fn merge_blocks<const GAP: usize, const N: usize>(
        &mut self,
        text: &[u8],
        mut copied: u32,
        pieces: impl Iterator<Item = [u32; 3]>,
        results: &[u8],
    ) {
        const { assert!(GAP + N <= SLACK) };
        let mut result = results.as_ptr();
        for [start, end, length] in pieces {
            let after_gap = self.next.wrapping_add(start.wrapping_sub(copied) as usize);
            // SAFETY: the caller vouches for the loads, and both stores fit in the slack.
            unsafe {
                self.next.copy_from_nonoverlapping(text.as_ptr().add(copied as usize), GAP);
                after_gap.copy_from_nonoverlapping(result, N);
            }
            self.next = after_gap.wrapping_add(length as usize - 1);
            copied = end;
            result = result.wrapping_add(length as usize);
        }
    }

    #[inline(always)]
    pub fn push_slice(&mut self, bytes: &[u8]) {
        assert!(self.next <= self.limit && bytes.len() <= self.limit.addr() - self.next.addr());
        // SAFETY: the bytes end by the limit. They are not in the `Vec`, which `append` has
        // borrowed.
        unsafe { self.next.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.next = self.next.wrapping_add(bytes.len());
    }
}

#[inline(always)]
fn most(numbers: impl Iterator<Item = u32>) -> usize {
    numbers.fold(0, u32::max) as usize
}

/// Tells the compiler to keep its registers for the other branch.
#[cold]
#[inline(always)]
pub fn seldom() {}

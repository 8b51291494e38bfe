//! Appends many short pieces to a `Vec`, with a store or two for each.
//!
//! A piece is stored as a block of a fixed size, and the next one overwrites the excess. A copy of
//! the piece's own length would be a call.

#![expect(unsafe_code, reason = "writing to a Vec's room without zeroing it first")]

use std::mem::MaybeUninit;
use std::ops::Range;

use super::mask::BLOCK;
use super::word::splat;

/// Room for the excess of the last piece.
const SLACK: usize = BLOCK;

/// Every byte of `room` before `length` has been written.
pub struct Appender<'a> {
    room: &'a mut [MaybeUninit<u8>],
    length: usize,
    /// How long the `Vec` was.
    start: usize,
}

/// Appends what `write` pushes, which is at most `most` bytes.
#[inline(always)]
pub fn append<R>(out: &mut Vec<u8>, most: usize, write: impl FnOnce(&mut Appender<'_>) -> R) -> R {
    out.reserve(most + SLACK);
    let mut appender = Appender { start: out.len(), room: out.spare_capacity_mut(), length: 0 };
    let result = write(&mut appender);
    let length = appender.length();
    // SAFETY: each method stores at least as many bytes as it adds to the length.
    unsafe { out.set_len(length) };
    result
}

#[inline(always)]
fn store(room: &mut [MaybeUninit<u8>], at: usize, bytes: &[u8]) {
    // SAFETY: the two types have the same layout, and this slice is only read.
    let bytes = unsafe { &*(std::ptr::from_ref(bytes) as *const [MaybeUninit<u8>]) };
    room[at..at + bytes.len()].copy_from_slice(bytes);
}

#[cold]
fn store_long(room: &mut [MaybeUninit<u8>], at: usize, bytes: &[u8]) {
    store(room, at, bytes);
}

impl Appender<'_> {
    /// The length of the whole `Vec` so far.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.start + self.length
    }

    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) {
        self.push_block(&[byte], 1);
    }

    /// Pushes the first `length` bytes of `block`.
    #[inline(always)]
    pub fn push_block<const N: usize>(&mut self, block: &[u8; N], length: usize) {
        assert!(length <= N);
        store(self.room, self.length, block);
        self.length += length;
    }

    /// Pushes the start of each block.
    ///
    /// The lengths are all loaded first. Many virtual machines let no load pass a store whose
    /// address is unknown, and there each block would wait for the length of the last.
    ///
    /// # Safety
    ///
    /// No length is over 16.
    #[inline(always)]
    pub unsafe fn push_blocks<const N: usize>(
        &mut self,
        blocks: [[u8; 16]; N],
        lengths: [usize; N],
    ) {
        let (room, mut at) = (&mut self.room[self.length..self.length + 16 * N], 0);
        for (block, length) in blocks.into_iter().zip(lengths) {
            debug_assert!(length <= 16 && at + 16 <= room.len());
            // SAFETY: each block before this one took at most its own share of the room.
            unsafe { room.as_mut_ptr().add(at).cast::<[u8; 16]>().write(block) };
            at += length;
        }
        self.length += at;
    }

    /// As [`Self::push_blocks`], with a length in each byte of `lengths`.
    #[inline(always)]
    pub fn push_eight(&mut self, blocks: &[[u8; 16]; 8], lengths: u64) {
        assert!((lengths | lengths.wrapping_add(splat(0x7f - 16))) & splat(0x80) == 0);
        // SAFETY: a length over 16 would have set its top bit in the line above.
        unsafe { self.push_blocks(*blocks, lengths.to_le_bytes().map(usize::from)) };
    }

    /// Pushes `bytes[range]`, as one block if it has at most `N` bytes.
    #[inline(always)]
    pub fn push_range<const N: usize>(&mut self, bytes: &[u8], range: Range<usize>) {
        let length = range.end - range.start;
        match bytes.get(range.start..range.start + N).and_then(<[u8]>::first_chunk::<N>) {
            Some(block) if length <= N => self.push_block(block, length),
            _ => {
                store_long(self.room, self.length, &bytes[range]);
                self.length += length;
            }
        }
    }
}

//! From a file or a reader to plain UTF-8, handed out in chunks.
//!
//! The public API takes readers. Only the command opens files, so `file` and `system`, and the
//! crates that they need, are behind the feature `cli`.

pub mod decode;
#[cfg(feature = "cli")]
mod file;
#[cfg(feature = "cli")]
mod system;
#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind, Read};
use std::mem;
use std::ops::{Deref, Range};
use std::sync::Arc;

use self::decode::{Decoded, Reader};
#[cfg(feature = "cli")]
pub use self::system::{Blocking, OsStream, is_regular_file, widen_pipe};

/// How to open an input.
#[derive(Clone, Copy)]
pub struct ReadOptions {
    /// About how many bytes a chunk has.
    pub chunk_size: usize,
    /// Leave a lone CR as it is, instead of reading it as LF.
    pub keep_line_ends: bool,
}

impl ReadOptions {
    /// The text that `raw` holds, in any encoding.
    fn decode(self, raw: Reader<'_>) -> io::Result<Decoded<'_>> {
        let decoded = decode::open(raw, self.keep_line_ends)?;
        if decoded.is_zip {
            let message = "this is a workbook or another zip file; list it with the workbook mode, \
                           or save a sheet as CSV";
            return Err(io::Error::new(ErrorKind::InvalidData, message));
        }
        Ok(decoded)
    }
}

/// A file that is mapped into memory.
trait Mapping: Deref<Target = [u8]> + Send + Sync {
    /// Gives back the memory of a `part` that is done with. Parts must come in order.
    fn release(&self, part: Range<usize>);
}

/// Bytes of a [`Source`]. Its buffer goes round for the next chunk.
#[derive(Default)]
pub struct Chunk {
    /// If there is one, the bytes are in this, and not in the buffer.
    mapping: Option<Arc<dyn Mapping>>,
    buffer: Vec<u8>,
    range: Range<usize>,
}

impl Chunk {
    pub fn bytes(&self) -> &[u8] {
        match &self.mapping {
            Some(mapping) => &mapping[self.range.clone()],
            None => &self.buffer[self.range.clone()],
        }
    }

    /// Lets go of the bytes.
    pub fn clear(&mut self) {
        let range = mem::take(&mut self.range);
        if let Some(mapping) = self.mapping.take() {
            mapping.release(range);
        }
    }
}

/// An open input. Bytes first become *unread*, and are then taken from the front. They come from
/// the mapping, if there is one, and after its end from the reader.
pub struct Source<'a> {
    unread: Chunk,
    reader: Reader<'a>,
    chunk_size: usize,
    /// How many bytes there are in all, if that is known in advance.
    pub size: Option<u64>,
    /// Tells whether `fill` might wait for another process.
    pub may_block: Box<dyn Fn() -> bool + Send>,
    /// A terminal can be read again after its end, and would wait for a second one.
    has_ended: bool,
}

impl<'a> Source<'a> {
    /// Opens a reader, in any encoding.
    pub fn from_reader(reader: impl Read + Send + 'a, options: ReadOptions) -> io::Result<Self> {
        Ok(Self::new(options.decode(Box::new(reader))?.reader, options.chunk_size))
    }

    /// `reader` gives plain text.
    fn new(reader: Reader<'a>, chunk_size: usize) -> Self {
        let unread = Chunk::default();
        let may_block = Box::new(|| false);
        Self { unread, reader, chunk_size, size: None, may_block, has_ended: false }
    }

    pub fn unread(&self) -> &[u8] {
        self.unread.bytes()
    }

    /// Adds to the unread bytes with at most one read, so that no answer waits for a full buffer.
    /// It may add none. Returns `false` if the input has ended.
    pub fn fill(&mut self) -> io::Result<bool> {
        let Chunk { mapping, buffer, range } = &mut self.unread;
        match mapping {
            Some(mapped) if range.end < mapped.len() => {
                range.end = mapped.len().min(range.end + self.chunk_size);
            }
            // Reading on finds what the file has gained. It also finds a cut within the last page,
            // which the mapping shows as zeros, with no signal.
            Some(mapped) => {
                *buffer = mapped[range.clone()].to_vec();
                *mapping = None;
                *range = 0..buffer.len();
            }
            None if self.has_ended => {}
            None => self.read()?,
        }
        Ok(!self.has_ended)
    }

    fn read(&mut self) -> io::Result<()> {
        let Chunk { buffer, range, .. } = &mut self.unread;
        if range.start > 0 {
            buffer.copy_within(range.clone(), 0);
            *range = 0..range.len();
        }
        let room = range.end..range.end + self.chunk_size;
        self.grow_to(room.end);
        match self.reader.read(&mut self.unread.buffer[room]) {
            Ok(0) => self.has_ended = true,
            Ok(length) => self.unread.range.end += length,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Drops the first `length` unread bytes.
    pub fn consume(&mut self, length: usize) {
        let part = self.advance(length);
        if let Some(mapping) = &self.unread.mapping {
            mapping.release(part);
        }
    }

    /// Moves the first `length` unread bytes to `chunk`.
    pub fn take(&mut self, length: usize, chunk: &mut Chunk) {
        chunk.range = self.advance(length);
        chunk.mapping = self.unread.mapping.clone();
        if chunk.mapping.is_none() {
            // The two trade buffers, so that only the unfinished record is copied.
            mem::swap(&mut self.unread.buffer, &mut chunk.buffer);
            let rest = &chunk.buffer[self.unread.range.clone()];
            self.unread.range = 0..rest.len();
            self.grow_to(rest.len());
            self.unread.buffer[..rest.len()].copy_from_slice(rest);
        }
    }

    /// Passes the first `length` unread bytes, and returns where they are.
    fn advance(&mut self, length: usize) -> Range<usize> {
        let start = self.unread.range.start;
        self.unread.range.start += length;
        start..start + length
    }

    fn grow_to(&mut self, length: usize) {
        /// Room for an unfinished record of a usual length, so that a buffer grows only once.
        const SLACK: usize = 4096;
        let buffer = &mut self.unread.buffer;
        if buffer.len() < length {
            // Growing by a half keeps the copying in step with a long record that comes in small
            // reads. Fresh zeroed memory costs nothing until it is read into.
            let length = length.max(self.chunk_size).max(buffer.len() * 3 / 2);
            let mut larger = vec![0; length.next_multiple_of(SLACK) + SLACK];
            larger[..buffer.len()].copy_from_slice(buffer);
            *buffer = larger;
        }
    }
}

//! From a file or a reader to plain UTF-8, handed out in chunks.
//!
//! The public API takes readers. Only the command opens files, so `mapped` and `system`, and the
//! crates that they need, are behind the feature `cli`.

pub mod decode;
#[cfg(feature = "cli")]
mod mapped;
mod stream;
#[cfg(feature = "cli")]
mod system;
#[cfg(test)]
mod tests;

use std::io::{self, Read};
use std::ops::Range;

pub use self::stream::Reading;
use self::stream::{Readiness, Stream};
#[cfg(feature = "cli")]
pub use self::system::{Blocking, OsStream, is_regular_file, widen_pipe};

/// An open input. Bytes first become *unread*, and are then taken from the front.
pub struct Source<'a>(Backing<'a>);

enum Backing<'a> {
    #[cfg(feature = "cli")]
    Mapped(mapped::Mapped),
    Stream(Stream<'a>),
}

/// Bytes taken from a [`Source`]. Its buffer goes round for the next chunk.
#[derive(Default)]
pub struct Chunk {
    #[cfg(feature = "cli")]
    pages: Option<mapped::Pages>,
    buffer: Vec<u8>,
    range: Range<usize>,
}

impl Chunk {
    pub fn bytes(&self) -> &[u8] {
        #[cfg(feature = "cli")]
        if let Some(pages) = &self.pages {
            return pages.bytes();
        }
        &self.buffer[self.range.clone()]
    }

    /// Lets go of the bytes.
    pub fn clear(&mut self) {
        #[cfg(feature = "cli")]
        self.pages.take();
        self.range = 0..0;
    }
}

impl<'a> Source<'a> {
    /// Opens `file` at its current position. It is mapped if `may_map`, and if that can help.
    #[cfg(feature = "cli")]
    pub fn from_file(file: std::fs::File, may_map: bool, reading: Reading) -> io::Result<Self> {
        let file = system::Watched::new(file)?;
        if may_map
            && let Some(mapped) = mapped::Mapped::new(&file, reading.chunk_size)
            && decode::is_plain(mapped.unread(), reading.keep_line_ends)
        {
            file.skip_to_end()?;
            return Ok(Self(Backing::Mapped(mapped)));
        }
        let (readiness, size) = (file.readiness(), file.remaining());
        Stream::open(Box::new(file), readiness, size, reading)
            .map(|stream| Self(Backing::Stream(stream)))
    }

    /// Opens a reader, in any encoding.
    pub fn from_reader(reader: impl Read + Send + 'a, reading: Reading) -> io::Result<Self> {
        let stream = Stream::open(Box::new(reader), Readiness::Always, None, reading)?;
        Ok(Self(Backing::Stream(stream)))
    }

    pub(crate) fn unread(&self) -> &[u8] {
        match &self.0 {
            #[cfg(feature = "cli")]
            Backing::Mapped(mapped) => mapped.unread(),
            Backing::Stream(stream) => stream.unread(),
        }
    }

    /// Adds to the unread bytes with at most one read, so that no answer waits for a full buffer.
    /// It may add none. Returns `false` if the input has ended.
    pub(crate) fn fill(&mut self) -> io::Result<bool> {
        match &mut self.0 {
            #[cfg(feature = "cli")]
            Backing::Mapped(mapped) => {
                if !mapped.fill() {
                    // Reading on finds what the file has gained. It also finds a cut within the last
                    // page, which the mapping shows as zeros, with no signal.
                    let file = Box::new(mapped.file().clone());
                    self.0 =
                        Backing::Stream(Stream::resume(mapped.unread(), file, mapped.chunk_size()));
                }
                Ok(true)
            }
            Backing::Stream(stream) => stream.fill(),
        }
    }

    /// Whether `fill` might wait for another process.
    pub(crate) fn may_block(&self) -> bool {
        matches!(&self.0, Backing::Stream(stream) if stream.may_block())
    }

    /// Drops the first `length` unread bytes.
    pub(crate) fn consume(&mut self, length: usize) {
        match &mut self.0 {
            #[cfg(feature = "cli")]
            Backing::Mapped(mapped) => drop(mapped.take(length)),
            Backing::Stream(stream) => stream.consume(length),
        }
    }

    /// Moves the first `length` unread bytes to `chunk`.
    pub(crate) fn take(&mut self, length: usize, chunk: &mut Chunk) {
        match &mut self.0 {
            #[cfg(feature = "cli")]
            Backing::Mapped(mapped) => chunk.pages = Some(mapped.take(length)),
            Backing::Stream(stream) => chunk.range = stream.take(length, &mut chunk.buffer),
        }
    }

    /// How many bytes there are in all, if that is known in advance.
    pub fn size(&self) -> Option<u64> {
        match &self.0 {
            #[cfg(feature = "cli")]
            Backing::Mapped(mapped) => Some(mapped.size()),
            Backing::Stream(stream) => stream.size(),
        }
    }
}

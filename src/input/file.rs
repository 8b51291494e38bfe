//! A file as a [`Source`]. It is mapped into memory where that helps, and is otherwise read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

use super::decode::{self, Decoded};
use super::system::{Blocking, is_readable, is_regular_file, widen_pipe};
use super::{Chunk, Mapping, ReadOptions, Source};

/// A larger read would empty a pipe at once, and leave the next thread waiting for its writer.
const PIPE_READ_SIZE: usize = 64 << 10;

impl Source<'static> {
    /// Opens `file` at its current position. It is mapped if `may_map`, and if that can help.
    pub fn from_file(mut file: File, may_map: bool, options: ReadOptions) -> io::Result<Self> {
        let Some(Ok(start)) = is_regular_file(&file).then(|| file.stream_position()) else {
            return Self::from_pipe(file, options);
        };
        let end = file.metadata()?.len();
        let chunk_size = options.chunk_size;
        // The files in `/proc` have a size of 0, whatever they hold.
        let size = (start < end).then(|| end - start);
        // A small file costs less to read.
        if may_map
            && size > Some(chunk_size as u64)
            && let Some(map) = map(&file, start..end)
            && decode::is_plain(&map[..chunk_size], options.keep_line_ends)
        {
            // This leaves a shared descriptor where reading would have.
            file.seek(SeekFrom::Start(end))?;
            let unread =
                Chunk { mapping: Some(Arc::new(map)), buffer: Vec::new(), range: 0..chunk_size };
            return Ok(Self {
                unread,
                size,
                ..Self::new(Box::new(Watched { file, end }), chunk_size)
            });
        }
        let Decoded { reader, keeps_size, .. } = options.decode(Box::new(Watched { file, end }))?;
        Ok(Self { size: size.filter(|_| keeps_size), ..Self::new(reader, chunk_size) })
    }

    /// Opens a pipe, a terminal, or whatever else has no position.
    fn from_pipe(file: File, options: ReadOptions) -> io::Result<Self> {
        widen_pipe(&file);
        let file = Arc::new(file);
        let decoded = options.decode(Box::new(Blocking(Arc::clone(&file))))?;
        // Bytes that are ready may not be enough for the decompressor.
        let may_block = Box::new(move || decoded.is_compressed || !is_readable(&file));
        Ok(Self { may_block, ..Self::new(decoded.reader, options.chunk_size.min(PIPE_READ_SIZE)) })
    }
}

/// A regular file that fails, instead of ending early, if it shrinks.
struct Watched {
    file: File,
    /// The file had this size when it was opened.
    end: u64,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match Blocking(&self.file).read(buffer)? {
            0 if self.file.metadata()?.len() < self.end => {
                Err(io::Error::other("the file shrank while it was being read"))
            }
            length => Ok(length),
        }
    }
}

#[expect(unsafe_code, reason = "mapping a file")]
fn map(file: &File, part: Range<u64>) -> Option<Mmap> {
    let length = usize::try_from(part.end - part.start).ok()?;
    // SAFETY: no mapping can rule out another process changing the file. Changed bytes give
    // changed results, as they would with reads, but no stray access: every unchecked offset
    // comes from lengths, or from a search that was bounded by them. If the file shrinks, the
    // system raises SIGBUS, which the command handles; the public API never maps.
    unsafe { MmapOptions::new().offset(part.start).len(length).map(file) }.ok()
}

impl Mapping for Mmap {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "giving back mapped pages")]
    fn release(&self, part: Range<usize>) {
        /// A part gives back the steps of this size that end in it: each interrupts the other
        /// cores.
        const STEP: usize = 2 << 20;
        let [start, end] = [part.start, part.end].map(|at| at - at % STEP);
        if start < end {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the mapping is shared and read-only, so a page that is touched again comes
            // back from the file with the same bytes. A refusal costs only memory.
            _ = unsafe { self.unchecked_advise_range(advice, start, end - start) };
        }
    }

    /// Windows trims clean pages from a working set by itself.
    #[cfg(not(unix))]
    fn release(&self, _: Range<usize>) {}
}

//! Buffered reads from anything that is not mapped.

use std::io::{self, ErrorKind};
use std::ops::Range;

use super::decode::{self, Reader};

/// A larger read would empty a pipe at once, and leave the next thread waiting for its writer.
const PIPE_READ_SIZE: usize = 64 << 10;

/// How to open an input.
#[derive(Clone, Copy)]
pub struct Reading {
    /// About how many bytes a chunk has.
    pub chunk_size: usize,
    /// Leave a lone CR as it is, instead of reading it as LF.
    pub keep_line_ends: bool,
}

/// How to tell whether a read would return at once.
pub enum Readiness {
    Always,
    Ask(Box<dyn Fn() -> bool + Send>),
    Unknown,
}

pub struct Stream<'a> {
    reader: Reader<'a>,
    readiness: Readiness,
    size: Option<u64>,
    chunk_size: usize,
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// A terminal can be read again after its end, and would wait for a second one.
    has_ended: bool,
}

impl<'a> Stream<'a> {
    pub fn open(
        raw: Reader<'a>,
        readiness: Readiness,
        size: Option<u64>,
        reading: Reading,
    ) -> io::Result<Self> {
        let decoded = decode::open(raw, reading.keep_line_ends)?;
        if decoded.is_zip {
            let message = "this is a workbook or another zip file; list it with the workbook mode, \
                           or save a sheet as CSV";
            return Err(io::Error::new(ErrorKind::InvalidData, message));
        }
        Ok(Self {
            reader: decoded.reader,
            chunk_size: match readiness {
                Readiness::Ask(_) => reading.chunk_size.min(PIPE_READ_SIZE),
                _ => reading.chunk_size,
            },
            readiness: match readiness {
                // Bytes that are ready may not be enough for the decompressor.
                Readiness::Ask(_) if decoded.is_compressed => Readiness::Unknown,
                readiness => readiness,
            },
            size: size.filter(|_| decoded.keeps_size),
            buffer: Vec::new(),
            unread: 0..0,
            has_ended: false,
        })
    }

    /// Goes on with a file of plain text, of which `unread` has been fetched already.
    pub fn resume(unread: &[u8], reader: Reader<'a>, chunk_size: usize) -> Self {
        Self {
            reader,
            readiness: Readiness::Always,
            size: None,
            chunk_size,
            buffer: unread.to_vec(),
            unread: 0..unread.len(),
            has_ended: false,
        }
    }

    pub fn size(&self) -> Option<u64> {
        self.size
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    pub fn may_block(&self) -> bool {
        match &self.readiness {
            Readiness::Always => false,
            Readiness::Ask(is_ready) => !is_ready(),
            Readiness::Unknown => true,
        }
    }

    pub fn fill(&mut self) -> io::Result<bool> {
        if self.has_ended {
            return Ok(false);
        }
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        let room = self.unread.end..self.unread.end + self.chunk_size;
        self.grow_to(room.end);
        match self.reader.read(&mut self.buffer[room]) {
            Ok(0) => self.has_ended = true,
            Ok(length) => self.unread.end += length,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(!self.has_ended)
    }

    pub fn consume(&mut self, length: usize) {
        self.unread.start += length;
    }

    /// Trades buffers with the caller, so that only the unfinished record is copied.
    pub fn take(&mut self, length: usize, buffer: &mut Vec<u8>) -> Range<usize> {
        std::mem::swap(&mut self.buffer, buffer);
        let taken = self.unread.start..self.unread.start + length;
        let rest = &buffer[taken.end..self.unread.end];
        self.unread = 0..rest.len();
        self.grow_to(rest.len());
        self.buffer[..rest.len()].copy_from_slice(rest);
        taken
    }

    fn grow_to(&mut self, length: usize) {
        /// Room for an unfinished record of a usual length, so that a buffer grows only once.
        const SLACK: usize = 4096;
        if self.buffer.len() < length {
            // Growing by a half keeps the copying in step with a long record that comes in small
            // reads. Fresh zeroed memory costs nothing until it is read into.
            let length = length.max(self.chunk_size).max(self.buffer.len() * 3 / 2);
            let mut larger = vec![0; length.next_multiple_of(SLACK) + SLACK];
            larger[..self.buffer.len()].copy_from_slice(&self.buffer);
            self.buffer = larger;
        }
    }
}

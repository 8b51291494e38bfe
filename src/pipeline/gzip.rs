//! Gzip output that the pipeline's threads compress side by side.
//!
//! The text is cut into blocks of one size. Each is deflated on its own, with the text before it
//! as its dictionary, and ends on a byte boundary, so the blocks in order are one gzip member.
//! Blocks are not chunks: where a chunk ends depends on how the input was read, and the bytes of
//! the output should depend only on its text.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use flate2::{Compress, Compression, Crc, FlushCompress, Status};

use crate::sync::lock;

/// Large enough that a new compressor and its dictionary cost little beside the block.
const BLOCK_SIZE: usize = 256 << 10;
/// How far back deflate can point.
const WINDOW: usize = 32 << 10;
/// On cells, this is within 3% of the size at gzip's default of 6, in a fraction of the time.
const LEVEL: Compression = Compression::new(3);
/// The signature and the method; no flags, name or time; and an unknown operating system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// Text to deflate.
#[derive(Default)]
struct Uncompressed {
    /// The dictionary, and then the block's own text.
    bytes: Vec<u8>,
    dictionary: usize,
    is_last: bool,
}

struct Compressed {
    bytes: Vec<u8>,
    crc: Crc,
}

impl Uncompressed {
    fn text(&self) -> &[u8] {
        &self.bytes[self.dictionary..]
    }

    /// The empty block that follows this one.
    fn next(&self) -> Self {
        let dictionary = self.bytes.len().min(WINDOW);
        let mut bytes = Vec::with_capacity(dictionary + BLOCK_SIZE);
        bytes.extend_from_slice(&self.bytes[self.bytes.len() - dictionary..]);
        Self { bytes, dictionary, is_last: false }
    }

    fn deflate(&self) -> io::Result<Compressed> {
        // A new compressor, so that nothing depends on which blocks this thread took before.
        let mut compressor = Compress::new(LEVEL, false);
        compressor.set_dictionary(&self.bytes[..self.dictionary])?;
        let text = self.text();
        let mut bytes = Vec::new();
        let mut crc = Crc::new();
        let flush = if self.is_last { FlushCompress::Finish } else { FlushCompress::Sync };
        // Text that does not compress is stored, at a few bytes for each 64 KiB.
        bytes.reserve(text.len() + text.len() / 8 + 64);
        let status = compressor.compress_vec(text, &mut bytes, flush)?;
        if bytes.len() == bytes.capacity() || (status == Status::StreamEnd) != self.is_last {
            return Err(io::Error::other("a block outgrew its room when it was compressed"));
        }
        crc.update(text);
        Ok(Compressed { bytes, crc })
    }
}

/// The blocks that wait for any thread to deflate them.
#[derive(Default)]
pub struct Backlog {
    /// Each block comes with the channel for its result.
    blocks: Mutex<VecDeque<(Uncompressed, SyncSender<io::Result<Compressed>>)>>,
    threads: AtomicUsize,
}

impl Backlog {
    /// Lets enough blocks be under way to keep `threads` busy.
    pub(crate) fn share_among(&self, threads: usize) {
        self.threads.store(threads, Relaxed);
    }

    /// Deflates blocks until none waits.
    pub(crate) fn work_off(&self) {
        while self.deflate_one() {}
    }

    /// Returns `false` if none waits.
    fn deflate_one(&self) -> bool {
        let Some((block, sender)) = lock(&self.blocks).pop_front() else { return false };
        // Nobody receives it if the output has failed.
        _ = sender.send(block.deflate());
        true
    }
}

/// Writes one gzip member. What no other thread takes from its [`Backlog`], it deflates itself.
pub struct Gzip<W> {
    writer: W,
    filling: Uncompressed,
    backlog: Arc<Backlog>,
    /// The blocks that are cut off and not yet written, oldest first.
    under_way: VecDeque<Receiver<io::Result<Compressed>>>,
    /// This sums the text that has been written. It is `None` until the header has been.
    crc: Option<Crc>,
}

impl<W: Write> Gzip<W> {
    /// Nothing is written yet.
    pub fn new(writer: W) -> Self {
        Self {
            writer,
            filling: Uncompressed::default(),
            backlog: Arc::default(),
            under_way: VecDeque::new(),
            crc: None,
        }
    }

    /// The writer that it was given.
    pub fn get_ref(&self) -> &W {
        &self.writer
    }

    /// A [`Sink`](super::Sink) hands this to its threads.
    pub fn backlog(&self) -> Arc<Backlog> {
        Arc::clone(&self.backlog)
    }

    /// Ends the member.
    pub fn finish(mut self) -> io::Result<W> {
        self.filling.is_last = true;
        self.cut_block();
        self.write_blocks(0)?;
        let crc = self.crc.unwrap_or_default();
        self.writer.write_all([crc.sum(), crc.amount()].map(u32::to_le_bytes).as_flattened())?;
        Ok(self.writer)
    }

    fn cut_block(&mut self) {
        let next = self.filling.next();
        let (sender, receiver) = sync_channel(1);
        lock(&self.backlog.blocks).push_back((std::mem::replace(&mut self.filling, next), sender));
        self.under_way.push_back(receiver);
    }

    /// Writes the blocks that are ready in their turn, and more until at most `most` are under way.
    fn write_blocks(&mut self, most: usize) -> io::Result<()> {
        while let Some(oldest) = self.under_way.front() {
            let block = match oldest.try_recv() {
                Ok(block) => block,
                Err(_) if self.under_way.len() <= most => break,
                Err(_) if self.backlog.deflate_one() => continue,
                // Another thread is at work on it.
                Err(_) => oldest.recv().map_err(io::Error::other)?,
            }?;
            self.under_way.pop_front();
            if self.crc.is_none() {
                self.writer.write_all(&HEADER)?;
            }
            self.crc.get_or_insert_default().combine(&block.crc);
            self.writer.write_all(&block.bytes)?;
        }
        Ok(())
    }
}

impl<W: Write> Write for Gzip<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = bytes.len().min(BLOCK_SIZE - self.filling.text().len());
        self.filling.bytes.extend_from_slice(&bytes[..length]);
        if self.filling.text().len() == BLOCK_SIZE {
            self.cut_block();
            // One chunk may give each thread several blocks.
            self.write_blocks(4 * self.backlog.threads.load(Relaxed))?;
        }
        Ok(length)
    }

    /// Ends the block early, so that a reader can have all the text so far.
    fn flush(&mut self) -> io::Result<()> {
        if !self.filling.text().is_empty() {
            self.cut_block();
        }
        self.write_blocks(0)?;
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests;

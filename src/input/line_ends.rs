//! Reads the lone CRs of an old Mac file as LFs. The first line end decides whether it is one.

use std::io::{self, ErrorKind, Read};

/// Whether `head` is sure to have LF or CRLF as its first line end.
#[cfg(feature = "cli")]
pub fn first_end_is_lf(head: &[u8]) -> bool {
    let first_end = memchr::memchr2(b'\n', b'\r', head).map(|at| &head[at..]);
    matches!(first_end, Some([b'\n', ..] | [b'\r', b'\n', ..]))
}

pub struct LineEnds<R> {
    reader: R,
    /// The first line ended in LF or CRLF, so the rest is left alone.
    has_lf_ends: bool,
    crs: u64,
    follows_cr: bool,
}

impl<R> LineEnds<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, has_lf_ends: false, crs: 0, follows_cr: false }
    }

    /// A CR becomes an LF at once, and an LF after it is dropped, so that a line is never kept
    /// waiting to see what follows. Returns how many bytes are left.
    fn translate(&mut self, bytes: &mut [u8]) -> usize {
        let mut kept = 0;
        for at in 0..bytes.len() {
            let byte = bytes[at];
            if !(byte == b'\n' && self.follows_cr) {
                bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += 1;
            }
            if byte == b'\n' && self.crs == u64::from(self.follows_cr) {
                self.has_lf_ends = true;
                bytes.copy_within(at + 1.., kept);
                return kept + bytes.len() - (at + 1);
            }
            self.follows_cr = byte == b'\r';
            self.crs += u64::from(self.follows_cr);
        }
        kept
    }
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        if self.has_lf_ends || length == 0 {
            return Ok(length);
        }
        match self.translate(&mut buffer[..length]) {
            0 => Err(ErrorKind::Interrupted.into()),
            kept => Ok(kept),
        }
    }
}

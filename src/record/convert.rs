//! What a mode does: bytes in, bytes out, with no knowledge of quoting or error policy.

use crate::invalid::Invalid;

/// One mode's conversion.
pub trait Convert: Sync + Send {
    /// Appends the result for `text`, which is trimmed and not empty. `origin` is the text of the
    /// row's origin field, if it has one. After an error the caller drops what was appended.
    fn record(&self, text: &[u8], origin: Option<&[u8]>, out: &mut Vec<u8>) -> Result<(), Invalid>;

    /// The fast path: appends the results of the tidy lines in `lines`, each with its LF.
    ///
    /// It accepts a line or declines it, and never diagnoses. It may return at any line; the
    /// caller converts the rest one record at a time.
    fn tidy_lines(&self, _lines: &[u8], _cursor: &mut dyn Cursor, _out: &mut Vec<u8>) {}

    /// The name of the fast path, for `--stats`.
    fn kernel(&self) -> &'static str {
        "portable"
    }

    /// The result for `text`, for the library's functions on strings.
    fn record_to_string(&self, text: &str) -> Result<String, Invalid> {
        let mut out = Vec::with_capacity(text.len());
        self.record(text.as_bytes(), None, &mut out)?;
        // Modes change only ASCII, so nothing is lost.
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}

/// A fast path's hold on the chunk loop, so that an untidy line costs only itself.
pub trait Cursor {
    /// Moves past `count` lines that the fast path converted, which end at offset `end`.
    fn accept(&mut self, count: usize, end: usize);

    /// Converts the next record the readable way. Returns the offset after it, or `None` if
    /// the fast path must return.
    fn decline(&mut self, out: &mut Vec<u8>) -> Option<usize>;
}

/// Drives a fast path that takes one line at a time. `take` gets the rest of the chunk and
/// returns the length of its first line with the line end, or `None` with `out` as it was.
#[inline(always)]
pub fn line_by_line(
    lines: &[u8],
    cursor: &mut dyn Cursor,
    out: &mut Vec<u8>,
    take: impl Fn(&[u8], &mut Vec<u8>) -> Option<usize>,
) {
    let mut at = 0;
    loop {
        let mut count = 0;
        while let Some(length) = take(&lines[at..], out) {
            at += length;
            count += 1;
        }
        cursor.accept(count, at);
        match cursor.decline(out) {
            Some(next) => at = next,
            None => return,
        }
    }
}

/// The length of the LF or CRLF that `bytes` starts with.
#[inline(always)]
pub fn line_end_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

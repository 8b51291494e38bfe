//! Records that are whole lines. Each gives one line of output.

use memchr::{memchr, memrchr};

use super::convert::{Convert, Cursor};
use super::framing::{Content, Filler, Framing, Record, is_over_limit};
use crate::bytes::trim::{trim, unwrap_value};
use crate::invalid::Invalid;

/// The first line of `bytes` without its line end, and its length with it.
#[inline]
pub fn first_line(bytes: &[u8]) -> (&[u8], usize) {
    let (line, length) = match memchr(b'\n', bytes) {
        Some(end) => (&bytes[..end], end + 1),
        None => (bytes, bytes.len()),
    };
    (line.strip_suffix(b"\r").unwrap_or(line), length)
}

/// The grammar of records that can span lines, and that blank lines only separate.
pub trait Grouping: Sync {
    /// Where the last record in `lines` that no further line could extend ends.
    fn cut(&self, lines: &[u8]) -> usize;

    /// The length of the first record with its line end, and how many lines it has.
    fn first(&self, lines: &[u8]) -> (usize, u64);

    /// Whether a line that stands alone holds no record.
    fn ignores(&self, line: &[u8]) -> bool;
}

#[derive(Clone, Copy)]
pub struct Lines {
    /// Whether one pair of double quotes around a record is ignored.
    pub unquote: bool,
    /// Without this, each line is a record.
    pub grouping: Option<&'static dyn Grouping>,
}

impl Lines {
    #[inline]
    pub(super) fn value<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        if self.unquote { unwrap_value(text) } else { trim(text) }
    }
}

impl Framing for Lines {
    type Parts<'a> = ();
    type Buffers = ();

    fn cut(&self, bytes: &[u8]) -> usize {
        let (lines, unfinished) = bytes.split_at(memrchr(b'\n', bytes).map_or(0, |end| end + 1));
        let cut = self.grouping.map_or(lines.len(), |grouping| grouping.cut(lines));
        let first_is_too_long = || is_over_limit(unfinished) || is_over_limit(without_end(lines));
        if cut == 0 && first_is_too_long() { bytes.len() } else { cut }
    }

    fn tidy_records(
        &self,
        mode: &dyn Convert,
        bytes: &[u8],
        cursor: &mut dyn Cursor,
        (): &mut (),
        out: &mut Vec<u8>,
    ) {
        mode.tidy_lines(bytes, cursor, out);
    }

    #[inline]
    fn next<'a>(&self, bytes: &'a [u8], _: &'a mut Vec<u8>) -> Record<'a, ()> {
        let (length, lines) = match self.grouping {
            Some(grouping) => grouping.first(bytes),
            None => (first_line(bytes).1, 1),
        };
        let text = without_end(&bytes[..length]);
        let value = self.value(text);
        let is_ignored =
            lines == 1 && self.grouping.is_some_and(|grouping| grouping.ignores(value));
        let content = match value {
            [_, ..] if !is_ignored => Content::Value { text: value, origin: None },
            _ => Content::Blank,
        };
        Record { text, length, lines, content, parts: () }
    }

    #[inline]
    fn write(
        &self,
        (): &(),
        out: &mut Vec<u8>,
        convert: impl FnOnce(&mut Vec<u8>) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        convert(out)?;
        out.push(b'\n');
        Ok(())
    }

    fn fill(&self, record: &Record<'_, ()>, filler: Filler, out: &mut Vec<u8>) {
        match filler {
            Filler::Blank if self.grouping.is_some() => {}
            Filler::Blank | Filler::Nothing => out.push(b'\n'),
            Filler::Original => {
                for line in record.text.split_inclusive(|&byte| byte == b'\n') {
                    let has_end = line.ends_with(b"\n");
                    out.extend_from_slice(if has_end { without_end(line) } else { line });
                    out.push(b'\n');
                }
            }
        }
    }
}

#[inline]
pub(super) fn without_end(lines: &[u8]) -> &[u8] {
    let lines = lines.strip_suffix(b"\n").unwrap_or(lines);
    lines.strip_suffix(b"\r").unwrap_or(lines)
}

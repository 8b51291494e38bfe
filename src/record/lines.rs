//! Records that are whole lines. Each gives one line of output.

use bstr::ByteSlice;
use memchr::{memchr, memrchr};

use super::batch::Results;
use super::convert::{Convert, Cursor, FastPath, Inputs};
use super::framing::{Framing, Outcome, Record, is_over_limit, without_end};
use super::policy::Filler;
use crate::bytes::{trim, unwrap_value};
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
    /// Whether no further line could extend the first record of `lines`. Each call with one `open`
    /// has more lines than the last.
    fn has_record(&self, lines: &[u8], open: &mut OpenGroup) -> bool;

    /// Where the last record in `lines` that no further line could extend ends.
    fn cut(&self, lines: &[u8]) -> usize;

    /// The first record. Its length includes its line end.
    fn first(&self, lines: &[u8]) -> OpenGroup;

    /// Whether a line that stands alone holds no record.
    fn ignores(&self, line: &[u8]) -> bool;
}

/// What a [`Grouping`] remembers of the lines that it need not look at again.
#[derive(Clone, Copy, Default)]
pub struct OpenGroup {
    pub length: usize,
    pub lines: u64,
    /// How far it is from being whole, in a `unit` that only the grouping knows the meaning of.
    pub lacking: usize,
    pub unit: u8,
}

/// How far [`Framing::has_record`] has looked, so that a long record in small reads is read once.
#[derive(Default)]
pub struct LineSearch {
    searched: usize,
    /// Where the unfinished line starts.
    last_line: usize,
    open: OpenGroup,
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
    /// The value, which is empty in a blank line.
    type Content<'a> = &'a [u8];
    type Buffers = ();
    type Batch = ();
    type Search = LineSearch;

    fn has_record(&self, bytes: &[u8], search: &mut LineSearch) -> bool {
        let from = std::mem::replace(&mut search.searched, bytes.len());
        memrchr(b'\n', &bytes[from..]).is_some_and(|end| {
            search.last_line = from + end + 1;
            let lines = &bytes[..search.last_line];
            self.grouping.is_none_or(|grouping| grouping.has_record(lines, &mut search.open))
        })
    }

    /// The unfinished line may not belong to the lines before it.
    fn is_too_long(&self, bytes: &[u8], search: &LineSearch) -> bool {
        let (lines, unfinished) = bytes.split_at(search.last_line);
        is_over_limit(lines) || is_over_limit(unfinished)
    }

    fn cut(&self, bytes: &[u8]) -> usize {
        let lines = &bytes[..memrchr(b'\n', bytes).map_or(0, |end| end + 1)];
        self.grouping.map_or(lines.len(), |grouping| grouping.cut(lines))
    }

    fn fast_records(
        &self,
        fast_path: &mut dyn FastPath,
        bytes: &[u8],
        cursor: &mut dyn Cursor,
        (): &mut (),
        out: &mut Vec<u8>,
    ) {
        fast_path.lines(bytes, cursor, out);
    }

    #[inline(always)]
    fn next<'a>(&self, bytes: &'a [u8], (): &'a mut ()) -> Record<'a, &'a [u8]> {
        let (length, lines) = match self.grouping.map(|grouping| grouping.first(bytes)) {
            Some(group) => (group.length, group.lines),
            None => (first_line(bytes).1, 1),
        };
        let text = without_end(&bytes[..length]);
        let value = self.value(text);
        let is_ignored =
            lines == 1 && self.grouping.is_some_and(|grouping| grouping.ignores(value));
        Record { text, length, lines, content: if is_ignored { b"" } else { value } }
    }

    #[inline(always)]
    fn write<'a>(
        &self,
        &Record { text, lines, content: value, .. }: &Record<'a, Self::Content<'a>>,
        mode: &dyn Convert,
        filler: Filler,
        out: &mut Vec<u8>,
    ) -> Outcome<'a> {
        if value.is_empty() {
            // Where records span lines, output can't line up with input, so blank lines give none.
            out.extend(self.grouping.is_none().then_some(b'\n'));
            return Outcome::Blank;
        }
        let start = out.len();
        let Err(cause) = mode.convert(value, out) else {
            out.push(b'\n');
            return Outcome::Converted;
        };
        out.truncate(start);
        match filler {
            Filler::Nothing => out.push(b'\n'),
            Filler::Original if lines == 1 => {
                out.extend_from_slice(text);
                out.push(b'\n');
            }
            Filler::Original => {
                for line in text.lines() {
                    out.extend_from_slice(line);
                    out.push(b'\n');
                }
            }
        }
        Outcome::Invalid(cause, value)
    }

    fn inputs<'a>(&self, record: &Record<'a, Self::Content<'a>>) -> Inputs<'a> {
        [record.content, b"", b"", b"", b""]
    }

    fn repeat(
        &self,
        _: &Record<'_, &[u8]>,
        results: &Results,
        _: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        out.extend_from_slice(results.text());
        Ok(results.count())
    }
}

//! How input divides into records, and how results take their place.

use super::batch::Results;
use super::convert::{Convert, Cursor, FastPath, Inputs};
use super::policy::Filler;
use crate::invalid::Invalid;

/// The longest record, without its line end.
pub const RECORD_LIMIT: usize = 1 << 20;

/// One record.
pub struct Record<'a, Content> {
    /// All of it but its last line end.
    pub text: &'a [u8],
    /// How many bytes it takes, with that line end.
    pub length: usize,
    /// How many lines it takes.
    pub lines: u64,
    /// What the framing found in it.
    pub content: Content,
}

/// What came of writing a record.
#[derive(Clone, Copy)]
pub enum Outcome<'a> {
    /// It has no value.
    Blank,
    Converted,
    /// It has the first cause, and the text to blame.
    Invalid(Invalid, &'a [u8]),
}

/// One way to divide input into records. It knows no mode and no error policy.
pub trait Framing: Sync {
    /// What a [`Record`] carries from `next` to the writing methods.
    type Content<'a>;
    /// What `next` reuses from record to record.
    type Buffers: Default;
    /// What the fast path reuses from chunk to chunk.
    type Batch: Default;
    /// How far the search for the end of a record has come.
    type Search: Default;

    /// Whether the first record of `bytes` is whole. Each call with one `search` has more bytes
    /// than the last, and looks only at the new ones.
    fn has_record(&self, bytes: &[u8], search: &mut Self::Search) -> bool;

    /// Whether the first record is sure to be over the limit, when `search` has not found its end.
    fn is_too_long(&self, bytes: &[u8], _search: &Self::Search) -> bool {
        is_over_limit(bytes)
    }

    /// Where the last whole record in `bytes` ends. `bytes` starts at a record, and more may
    /// follow.
    fn cut(&self, bytes: &[u8]) -> usize;

    /// Puts records through the mode's fast path. It may return at any record.
    fn fast_records(
        &self,
        fast_path: &mut dyn FastPath,
        bytes: &[u8],
        cursor: &mut dyn Cursor,
        batch: &mut Self::Batch,
        out: &mut Vec<u8>,
    );

    /// The first record of `bytes`, which are whole records and not empty.
    fn next<'a>(
        &self,
        bytes: &'a [u8],
        buffers: &'a mut Self::Buffers,
    ) -> Record<'a, Self::Content<'a>>;

    /// Appends the record with its results, and with `filler` for each value that is invalid.
    fn write<'a>(
        &self,
        record: &Record<'a, Self::Content<'a>>,
        mode: &dyn Convert,
        filler: Filler,
        out: &mut Vec<u8>,
    ) -> Outcome<'a>;

    /// The values that the first result of the record is made from.
    fn inputs<'a>(&self, record: &Record<'a, Self::Content<'a>>) -> Inputs<'a>;

    /// Appends the record again for one or more of `results`, from `first` on. Returns for how
    /// many.
    fn repeat(
        &self,
        record: &Record<'_, Self::Content<'_>>,
        results: &Results,
        first: usize,
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid>;
}

/// Whether the start of a record is sure to be too long. It may end in a line end, or half of one.
pub fn is_over_limit(unfinished: &[u8]) -> bool {
    without_end(unfinished).len() > RECORD_LIMIT
}

#[inline]
pub fn without_end(lines: &[u8]) -> &[u8] {
    let lines = lines.strip_suffix(b"\n").unwrap_or(lines);
    lines.strip_suffix(b"\r").unwrap_or(lines)
}

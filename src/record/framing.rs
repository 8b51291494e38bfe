//! How input divides into records, and how results take their place.

use super::convert::{Convert, Cursor};
use crate::invalid::Invalid;

/// The longest record, without its line end.
pub const RECORD_LIMIT: usize = 1 << 20;

/// One record.
pub struct Record<'a, Parts> {
    /// All of it but its last line end.
    pub text: &'a [u8],
    /// How many bytes it takes, with that line end.
    pub length: usize,
    /// How many lines it takes.
    pub lines: u64,
    pub content: Content<'a>,
    /// What the framing needs again to write it.
    pub parts: Parts,
}

/// What a record holds for the mode.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Blank,
    Value { text: &'a [u8], origin: Option<&'a [u8]> },
    Invalid(Invalid),
}

/// What takes the place of a record's value, when no result does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filler {
    /// The record was blank.
    Blank,
    /// The record is invalid, and is copied.
    Original,
    /// The record is invalid, and its place is left empty.
    Nothing,
}

/// One way to divide input into records. It knows no mode and no error policy.
pub trait Framing: Sync {
    /// What a [`Record`] carries from `next` to the writing methods.
    type Parts<'a>;

    /// The buffers of the fast path, which each chunk hands on to a later one.
    type Buffers: Default + Send;

    /// Where the last whole record in `bytes` ends. `bytes` starts at a record, and more may
    /// follow. If the first record is already over the limit, this is all of `bytes`, so that
    /// the record is refused without being read to its end.
    fn cut(&self, bytes: &[u8]) -> usize;

    /// The fast path: puts tidy records through that of `mode`. As there, it accepts a record or
    /// declines it, and may return at any record.
    fn tidy_records(
        &self,
        mode: &dyn Convert,
        bytes: &[u8],
        cursor: &mut dyn Cursor,
        buffers: &mut Self::Buffers,
        out: &mut Vec<u8>,
    );

    /// The first record of `bytes`, which are whole records and not empty. Values that have to
    /// be unescaped go to `scratch`.
    fn next<'a>(&self, bytes: &'a [u8], scratch: &'a mut Vec<u8>) -> Record<'a, Self::Parts<'a>>;

    /// Appends the record, with what `convert` appends as its result.
    fn write(
        &self,
        parts: &Self::Parts<'_>,
        out: &mut Vec<u8>,
        convert: impl FnOnce(&mut Vec<u8>) -> Result<(), Invalid>,
    ) -> Result<(), Invalid>;

    /// Appends a record that has no result.
    fn fill(&self, record: &Record<'_, Self::Parts<'_>>, filler: Filler, out: &mut Vec<u8>);
}

/// Whether the start of a record, which may end in the CR of a CRLF, is sure to be too long.
pub fn is_over_limit(unfinished: &[u8]) -> bool {
    unfinished.strip_suffix(b"\r").unwrap_or(unfinished).len() > RECORD_LIMIT
}

//! The one loop over records, and the one place that applies the error policy.

use super::convert::{Convert, Cursor};
use super::framing::{Content, Filler, Framing, RECORD_LIMIT};
use crate::error::BadRecord;
use crate::invalid::Invalid;

/// How many of the invalid records that are let pass are described. The rest are only counted.
pub const REPORTED: usize = 10;

/// What to do with an invalid record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnError {
    /// Write all that came before it, and fail.
    #[default]
    Stop,
    /// Drop it.
    Skip,
    /// Copy it.
    Keep,
    /// Leave its place empty.
    Blank,
}

/// A converted chunk. Its line numbers count from 0 at the start of the chunk.
#[derive(Debug, Default, PartialEq)]
pub struct Converted {
    pub out: Vec<u8>,
    pub lines: u64,
    /// Valid and invalid ones, but not blank ones.
    pub records: u64,
    /// How many invalid records were let pass, and the first few of them.
    pub invalid: u64,
    pub first_invalid: Vec<BadRecord>,
    /// The record that ends the run. `out` has all that came before it.
    pub fatal: Option<BadRecord>,
    scratch: Vec<u8>,
}

/// All that it takes to convert any chunk of one input.
pub struct Job<'a, F> {
    pub framing: &'a F,
    pub mode: &'a dyn Convert,
    pub on_error: OnError,
    /// Off only where the readable code is measured, or is the oracle.
    pub fast_paths: bool,
}

impl<F: Framing> Job<'_, F> {
    /// Converts the whole records in `bytes`, reusing `buffers` and those of `converted`.
    pub fn convert(&self, bytes: &[u8], converted: &mut Converted, buffers: &mut F::Buffers) {
        let mut out = std::mem::take(&mut converted.out);
        out.clear();
        converted.first_invalid.clear();
        (converted.lines, converted.records, converted.invalid) = (0, 0, 0);
        converted.fatal = None;

        let mut walk = Walk { job: self, bytes, at: 0, converted };
        if self.fast_paths {
            self.framing.tidy_records(self.mode, bytes, &mut walk, buffers, &mut out);
        }
        while walk.decline(&mut out).is_some() {}
        converted.out = out;
    }
}

struct Walk<'a, F> {
    job: &'a Job<'a, F>,
    bytes: &'a [u8],
    at: usize,
    converted: &'a mut Converted,
}

impl<F: Framing> Cursor for Walk<'_, F> {
    fn accept(&mut self, count: usize, end: usize) {
        self.converted.lines += count as u64;
        self.converted.records += count as u64;
        self.at = end;
    }

    #[inline]
    fn decline(&mut self, out: &mut Vec<u8>) -> Option<usize> {
        let Job { framing, mode, on_error, .. } = *self.job;
        let converted = &mut *self.converted;
        if self.at == self.bytes.len() || converted.fatal.is_some() {
            return None;
        }
        let record = framing.next(&self.bytes[self.at..], &mut converted.scratch);
        let start = out.len();
        let fault = match record.content {
            _ if record.text.len() > RECORD_LIMIT => Some((Invalid::TooLong, record.text)),
            Content::Blank => {
                framing.fill(&record, Filler::Blank, out);
                None
            }
            Content::Value { text, origin } => {
                framing.write(&record.parts, out, |out| mode.record(text, origin, out)).err().map(
                    |cause| (cause, origin.filter(|_| cause == Invalid::BadOrigin).unwrap_or(text)),
                )
            }
            Content::Invalid(cause) => Some((cause, record.text)),
        };

        if let Some((cause, text)) = fault {
            out.truncate(start);
            let bad_record = || BadRecord::new(converted.lines, cause, text);
            match if cause == Invalid::TooLong { OnError::Stop } else { on_error } {
                OnError::Stop => {
                    converted.fatal = Some(bad_record());
                    return None;
                }
                OnError::Skip => {}
                OnError::Keep => framing.fill(&record, Filler::Original, out),
                OnError::Blank => framing.fill(&record, Filler::Nothing, out),
            }
            if converted.first_invalid.len() < REPORTED {
                converted.first_invalid.push(bad_record());
            }
            converted.invalid += 1;
        }
        converted.records += u64::from(!matches!(record.content, Content::Blank));
        converted.lines += record.lines;
        self.at += record.length;
        Some(self.at)
    }
}

//! Where converted chunks go, in order: the output, and the totals.

use std::io::Write;
use std::sync::Arc;

use super::gzip::Backlog;
use crate::error::{BadRecord, Error};
use crate::record::{Converted, REPORTED};

/// What a conversion did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How many records there were, valid or not. Blank lines and headers are not records.
    pub records: u64,
    /// How many bytes of text were read, after any decompression and decoding.
    pub bytes: u64,
    /// How many invalid records [`OnError`](crate::OnError) skipped, kept or left blank.
    pub invalid: u64,
    /// The first ten of those. [`convert_and_report`](crate::convert_and_report) gives them all.
    pub first_invalid: Vec<BadRecord>,
}

/// Hears of a conversion while it runs.
pub trait Observer: Send {
    /// Whether it is to hear of every invalid record, and not only of the first ten.
    fn hears_all(&self) -> bool {
        false
    }

    /// `record` is invalid, and did not end the run. The output is written up to it.
    fn invalid_record(&mut self, _record: &BadRecord) {}

    /// `bytes` of this input are done.
    fn advanced(&mut self, _bytes: u64) {}
}

impl Observer for () {}

/// Hands each invalid record to a function.
pub(super) struct EveryInvalid<F>(pub F);

impl<F: FnMut(&BadRecord) + Send> Observer for EveryInvalid<F> {
    fn hears_all(&self) -> bool {
        true
    }

    fn invalid_record(&mut self, record: &BadRecord) {
        self.0(record);
    }
}

/// The output of a whole run, over all its inputs.
pub struct Sink<W> {
    writer: W,
    /// Work that the writer leaves to the threads, which they do outside its lock.
    pub(crate) backlog: Option<Arc<Backlog>>,
    pub(crate) summary: Summary,
    pub(crate) fast_records: u64,
    pub(crate) threads: usize,
    /// The last byte that was written.
    last: Option<u8>,
    /// A line end that the next input's output must start with.
    owed: &'static [u8],
}

impl<W: Write> Sink<W> {
    /// `writer` is flushed after every chunk, and before every wait for input.
    pub fn new(writer: W) -> Self {
        Self {
            writer,
            backlog: None,
            summary: Summary::default(),
            fast_records: 0,
            threads: 1,
            last: None,
            owed: b"",
        }
    }

    /// For a writer that ends in a [`Gzip`](super::Gzip).
    pub fn with_backlog(self, backlog: Option<Arc<Backlog>>) -> Self {
        Self { backlog, ..self }
    }

    /// How many records a fast path took. Unlike the summary, this depends on where chunks end.
    pub fn fast_records(&self) -> u64 {
        self.fast_records
    }

    /// How many threads have run.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Each run has flushed what it wrote.
    pub fn into_summary(self) -> Summary {
        self.summary
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if let Some(&last) = bytes.last() {
            self.writer.write_all(std::mem::take(&mut self.owed)).map_err(Error::Write)?;
            self.writer.write_all(bytes).map_err(Error::Write)?;
            self.last = Some(last);
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::Write)
    }

    /// Makes any further output start on a new line.
    pub(super) fn end_table(&mut self, newline: &'static [u8]) {
        if self.owed.is_empty() && !matches!(self.last, None | Some(b'\n' | b'\r')) {
            self.owed = newline;
        }
    }

    /// Writes a chunk that follows `lines_before` lines of its input, and accounts for it.
    pub(crate) fn deliver(
        &mut self,
        chunk: &mut Converted,
        lines_before: u64,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        self.deliver_part(&chunk.out, &mut chunk.described, lines_before, observer)?;
        self.summary.records += chunk.records;
        self.summary.invalid += chunk.invalid;
        chunk.fatal.take().map_or(Ok(()), |record| Err(Error::Record(after(lines_before, record))))
    }

    /// Writes some of a chunk's output, and reports the invalid records that it came from.
    pub(super) fn deliver_part(
        &mut self,
        out: &[u8],
        described: &mut Vec<BadRecord>,
        lines_before: u64,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        self.write(out)?;
        self.flush()?;
        for record in described.drain(..).map(|record| after(lines_before, record)) {
            if self.summary.first_invalid.len() < REPORTED {
                observer.invalid_record(&record);
                self.summary.first_invalid.push(record);
            } else if observer.hears_all() {
                observer.invalid_record(&record);
            }
        }
        Ok(())
    }
}

/// Makes the line number of `record` count from 1 in its input, and not from 0 in its chunk.
fn after(lines_before: u64, record: BadRecord) -> BadRecord {
    BadRecord { line: lines_before + 1 + record.line, ..record }
}

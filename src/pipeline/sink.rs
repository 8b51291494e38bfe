//! Where converted chunks go, in order: the output, and the totals.

use std::io::{BufWriter, Write};
use std::sync::Arc;

use super::gzip::Backlog;
use crate::error::{BadRecord, Error};
use crate::record::{BOM, Converted, EarlierTables, REPORTED};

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

/// What a run did, over all its inputs.
#[derive(Default)]
pub struct Totals {
    pub summary: Summary,
    /// How many records a fast path took. Unlike the summary, this depends on where chunks end.
    pub fast_records: u64,
    /// Whether any task has had output.
    pub has_results: bool,
    /// The most threads that have run tasks at once.
    pub threads: usize,
}

/// Hears of a run while it goes on.
pub trait Observer: Send {
    /// Whether it is to hear of every invalid record, and not only of the first ten.
    fn hears_all(&self) -> bool {
        false
    }

    /// What follows is about the input `name`, whose `size` may be known.
    fn begin_input(&mut self, _name: &str, _size: Option<u64>) {}

    /// `record` is invalid, and did not end the run. The output is written up to it.
    fn invalid_record(&mut self, _record: &BadRecord) {}

    /// This input has failed, and the run goes on with the next.
    fn input_failed(&mut self, _error: Error) {}

    /// `bytes` more of this input are done.
    fn advanced(&mut self, _bytes: u64) {}
}

impl Observer for () {}

/// A function hears of every invalid record.
impl<F: FnMut(&BadRecord) + Send> Observer for F {
    fn hears_all(&self) -> bool {
        true
    }

    fn invalid_record(&mut self, record: &BadRecord) {
        self(record);
    }
}

/// The output of a whole run, over all its inputs.
pub struct Sink<'a> {
    /// It is flushed after every chunk, and before every wait for input.
    writer: BufWriter<&'a mut (dyn Write + Send)>,
    pub observer: &'a mut dyn Observer,
    /// Work that the writer leaves to the threads, which they do outside its lock.
    pub backlog: Option<Arc<Backlog>>,
    pub totals: Totals,
    /// How many lines of the current input are done.
    pub(super) lines: u64,
    pub(super) tables: EarlierTables,
    /// The last byte that was written. A byte order mark starts no line, so it does not count.
    last: Option<u8>,
    /// A line end that the next input's output must start with.
    owed: &'static [u8],
}

impl<'a> Sink<'a> {
    pub fn new(writer: &'a mut (dyn Write + Send), observer: &'a mut dyn Observer) -> Self {
        Self {
            writer: BufWriter::new(writer),
            observer,
            backlog: None,
            totals: Totals::default(),
            lines: 0,
            tables: EarlierTables::default(),
            last: None,
            owed: b"",
        }
    }

    /// Lets go of the writer and the observer.
    pub fn finish(self) -> Totals {
        self.totals
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if let Some(&last) = bytes.last() {
            self.writer.write_all(std::mem::take(&mut self.owed)).map_err(Error::Write)?;
            self.writer.write_all(bytes).map_err(Error::Write)?;
            self.last = (bytes != BOM).then_some(last);
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::Write)
    }

    /// Makes any further output start on a new line.
    pub(super) fn end_table(&mut self, newline: &'static [u8]) {
        if self.owed.is_empty() && !matches!(self.last, None | Some(b'\n' | b'\r')) {
            self.owed = newline;
        }
    }

    /// Writes `chunk`, reports its invalid records, adds up its totals, and leaves it empty. It
    /// fails if the chunk has the record that ends the run.
    pub fn deliver(&mut self, chunk: &mut Converted) -> Result<(), Error> {
        self.totals.has_results |= !chunk.out.is_empty();
        self.write(&chunk.out)?;
        self.flush()?;
        let Totals { summary, fast_records, .. } = &mut self.totals;
        // A message counts lines from 1 in the input, and not from 0 in the chunk.
        let in_input =
            |record: BadRecord| BadRecord { line: self.lines + 1 + record.line, ..record };
        for record in chunk.described.drain(..).map(in_input) {
            if summary.first_invalid.len() < REPORTED {
                self.observer.invalid_record(&record);
                summary.first_invalid.push(record);
            } else if self.observer.hears_all() {
                self.observer.invalid_record(&record);
            }
        }
        let fatal = chunk.fatal.take().map(in_input);
        self.lines += chunk.lines;
        *fast_records += chunk.fast_records;
        summary.records += chunk.records;
        summary.invalid += chunk.invalid;
        summary.bytes += chunk.bytes;
        self.observer.advanced(chunk.bytes);
        chunk.clear();
        fatal.map_or(Ok(()), |record| Err(Error::Record(record)))
    }
}

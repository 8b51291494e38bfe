//! What comes before the records: a byte order mark, header lines, the count line, a heading.
//! It is read once, serially, so that the framing never changes while threads use it.

use std::ops::ControlFlow::Continue;

use super::chunk::{Converted, Job, Scratch};
use super::convert::Convert;
use super::framing::{Framing, is_over_limit, without_end};
use super::lines::Lines;
use super::policy::OnError;
use crate::error::{BadRecord, Error, excerpt};
use crate::invalid::Invalid;

pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// The start of an input, and the output that it goes to.
pub trait Lookahead {
    /// The bytes that have arrived and are not yet consumed.
    fn unread(&self) -> &[u8];

    /// Waits for more bytes, which may be none. Returns `false` if the input has ended.
    fn more(&mut self) -> Result<bool, Error>;

    fn consume(&mut self, length: usize);

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error>;

    /// Writes and reports a record that came after `lines` lines. It fails if that ends the run.
    fn deliver(&mut self, lines: u64, record: &mut Converted) -> Result<(), Error>;
}

/// The number of records that an input says it has.
pub struct CountLine {
    line: u64,
    digits: String,
    count: Option<u64>,
}

impl CountLine {
    /// Fails unless the input had `found` records.
    pub fn check(self, found: u64) -> Result<(), Error> {
        if self.count == Some(found) {
            return Ok(());
        }
        Err(Error::Count { line: self.line, declared: self.digits, found })
    }
}

/// A mode, as it is for the first record: it also refuses a heading.
struct FirstRecord<'a> {
    mode: &'a dyn Convert,
    row: u64,
}

impl Convert for FirstRecord<'_> {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        if self.mode.is_heading(&[value]) {
            Err(Invalid::Heading { row: self.row })
        } else {
            self.mode.convert(value, out)
        }
    }

    fn convert_fields(&self, values: &[&[u8]], out: &mut Vec<u8>) -> Result<(), Invalid> {
        if self.mode.is_heading(values) {
            Err(Invalid::Heading { row: self.row })
        } else {
            self.mode.convert_fields(values, out)
        }
    }
}

/// Reads a preamble, and counts its lines.
pub struct Preamble<'a> {
    pub(super) input: &'a mut dyn Lookahead,
    pub lines: u64,
    /// How many of the rows that a header could take were read. A table's row may have many lines.
    pub(super) rows: u64,
}

impl<'a> Preamble<'a> {
    pub fn new(input: &'a mut dyn Lookahead) -> Self {
        Self { input, lines: 0, rows: 0 }
    }

    /// Copies `header` lines, and then reads the count line if one is `expected` and there.
    pub fn before_lines(
        &mut self,
        framing: Lines,
        header: u64,
        expected: bool,
    ) -> Result<Option<CountLine>, Error> {
        self.take_bom()?;
        let mut line = Vec::new();
        let single = &Lines { grouping: None, ..framing };
        while self.lines < header && self.peek_record(single, &mut line)? {
            self.input.write(without_end(&line))?;
            self.input.write(b"\n")?;
            self.consume(&line, 1);
        }
        while expected && self.peek_record(single, &mut line)? {
            let value = framing.value(without_end(&line));
            if !value.iter().all(u8::is_ascii_digit) {
                break;
            }
            self.consume(&line, 1);
            if !value.is_empty() {
                let count = String::from_utf8_lossy(value).parse().ok();
                return Ok(Some(CountLine { line: self.lines, digits: excerpt(value), count }));
            } else if framing.grouping.is_none() {
                self.input.write(b"\n")?;
            }
        }
        Ok(None)
    }

    /// Copies blank records, and then applies `on_error` to the first other one if it is a heading
    /// or is otherwise invalid. A valid one is left unread, so the rule costs the rest nothing. It
    /// gives up after `most` records.
    pub fn refuse_heading<F: Framing>(
        &mut self,
        framing: &F,
        mode: &dyn Convert,
        on_error: OnError,
        most: u64,
    ) -> Result<(), Error> {
        let mut bytes = Vec::new();
        let mut scratch = Scratch::new(None);
        let end = self.rows.saturating_add(most);
        while self.rows < end && self.peek_record(framing, &mut bytes)? {
            let mode = &FirstRecord { mode, row: self.rows + 1 };
            let job = Job { framing, mode, on_error, describes_all: false };
            let mut record = Converted::default();
            job.convert(&bytes, &mut record, &mut scratch, &mut |_| Continue(()));
            let lines = record.lines;
            let is_invalid = record.invalid > 0 || record.fatal.is_some();
            if is_invalid {
                // The bytes are counted as they are consumed.
                self.input.deliver(self.lines, &mut Converted { bytes: 0, ..record })?;
            } else if record.records == 0 {
                self.input.write(&record.out)?;
            } else {
                break;
            }
            self.consume(&bytes, lines);
            if is_invalid {
                break;
            }
        }
        Ok(())
    }

    /// Consumes a UTF-8 byte order mark, and returns it or nothing.
    pub(super) fn take_bom(&mut self) -> Result<&'static [u8], Error> {
        let may_become_bom = |bytes: &[u8]| bytes.len() < BOM.len() && BOM.starts_with(bytes);
        while may_become_bom(self.input.unread()) && self.input.more()? {}
        let bom = if self.input.unread().starts_with(BOM) { BOM } else { b"" };
        self.input.consume(bom.len());
        Ok(bom)
    }

    fn peek_record<F: Framing>(
        &mut self,
        framing: &F,
        record: &mut Vec<u8>,
    ) -> Result<bool, Error> {
        let mut search = F::Search::default();
        let mut buffers = F::Buffers::default();
        self.peek(record, |bytes| {
            framing.has_record(bytes, &mut search).then(|| framing.next(bytes, &mut buffers).length)
        })
    }

    fn consume(&mut self, row: &[u8], lines: u64) {
        self.input.consume(row.len());
        self.lines += lines;
        self.rows += 1;
    }

    /// Copies the next record to `record`, reading until `find_end` knows where it ends.
    /// Returns `false` at the end of the input.
    pub(super) fn peek(
        &mut self,
        record: &mut Vec<u8>,
        mut find_end: impl FnMut(&[u8]) -> Option<usize>,
    ) -> Result<bool, Error> {
        let end = loop {
            let end = find_end(self.input.unread());
            if end.is_some() || is_over_limit(self.input.unread()) || !self.input.more()? {
                break end.unwrap_or(self.input.unread().len());
            }
        };
        let bytes = &self.input.unread()[..end];
        if is_over_limit(bytes) {
            return Err(self.bad_record(Invalid::TooLong, bytes));
        }
        record.clear();
        record.extend_from_slice(bytes);
        Ok(end > 0)
    }

    pub(super) fn bad_record(&self, cause: Invalid, text: &[u8]) -> Error {
        Error::Record(BadRecord::new(self.lines + 1, cause, text))
    }
}

//! What comes before the records: a byte order mark, header lines, the count line.
//! It is read once, serially, so that the framing never changes while threads use it.

use memchr::memchr;

use super::framing::{is_over_limit, without_end};
use super::lines::Lines;
use crate::error::{BadRecord, Error, excerpt};
use crate::invalid::Invalid;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// The start of an input, and the output that it goes to.
pub trait Lookahead {
    /// The bytes that have arrived and are not yet consumed.
    fn unread(&self) -> &[u8];

    /// Waits for more bytes, which may be none. Returns `false` if the input has ended.
    fn more(&mut self) -> Result<bool, Error>;

    fn consume(&mut self, length: usize);

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error>;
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

/// Reads a preamble, and counts its lines.
pub struct Preamble<'a> {
    pub(super) input: &'a mut dyn Lookahead,
    pub lines: u64,
}

impl<'a> Preamble<'a> {
    pub fn new(input: &'a mut dyn Lookahead) -> Self {
        Self { input, lines: 0 }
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
        while self.lines < header && self.peek_line(&mut line)? {
            self.input.write(without_end(&line))?;
            self.input.write(b"\n")?;
            self.consume_line(&line);
        }
        while expected && self.peek_line(&mut line)? {
            let value = framing.value(without_end(&line));
            if !value.iter().all(u8::is_ascii_digit) {
                break;
            }
            self.consume_line(&line);
            if !value.is_empty() {
                let count = String::from_utf8_lossy(value).parse().ok();
                return Ok(Some(CountLine { line: self.lines, digits: excerpt(value), count }));
            } else if framing.grouping.is_none() {
                self.input.write(b"\n")?;
            }
        }
        Ok(None)
    }

    /// Consumes a UTF-8 byte order mark, and returns it or nothing.
    pub(super) fn take_bom(&mut self) -> Result<&'static [u8], Error> {
        let may_become_bom = |bytes: &[u8]| bytes.len() < BOM.len() && BOM.starts_with(bytes);
        while may_become_bom(self.input.unread()) && self.input.more()? {}
        let bom = if self.input.unread().starts_with(BOM) { BOM } else { b"" };
        self.input.consume(bom.len());
        Ok(bom)
    }

    fn peek_line(&mut self, line: &mut Vec<u8>) -> Result<bool, Error> {
        let mut searched = 0;
        self.peek(line, |bytes| {
            let from = std::mem::replace(&mut searched, bytes.len());
            memchr(b'\n', &bytes[from..]).map(|end| from + end + 1)
        })
    }

    fn consume_line(&mut self, line: &[u8]) {
        self.input.consume(line.len());
        self.lines += 1;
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

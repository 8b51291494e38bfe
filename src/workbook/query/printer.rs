//! Spells lines, and hands them on in bounded portions.

use std::io::Write;

use super::question::{Line, Location};
use crate::address::cell::Notation;
use crate::address::range::CellRange;
use crate::error::Error;
use crate::pipeline::{Observer, Sink};
use crate::record::{Converted, CsvDialect, OUTPUT_LIMIT};
use crate::workbook::place::Place;

const TABS: CsvDialect = CsvDialect { delimiter: b'\t', line_end: b'\n', quotes: true };

/// How fields are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Under `formula`, so that the list can be read back as a table: fields are quoted where they
    /// need it, and an array's place is its bare range.
    Exact,
    /// Under `workbook`, for `grep` and terminals: each control character becomes a space.
    Harmless,
}

/// Lines that are not yet written, and the totals of the entries that they came from.
#[derive(Default)]
pub struct Portion {
    pub converted: Converted,
    pub xml_bytes: u64,
    pub fast_formulas: u64,
}

impl Portion {
    pub fn is_full(&self) -> bool {
        self.converted.out.len() >= OUTPUT_LIMIT
    }

    /// Leaves it empty. It fails if it ends with the formula that ends the run.
    pub fn write_to(
        &mut self,
        sink: &mut Sink<impl Write>,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        sink.summary.bytes += std::mem::take(&mut self.xml_bytes);
        sink.fast_records += std::mem::take(&mut self.fast_formulas);
        let delivered = sink.deliver(&mut self.converted, 0, observer);
        self.converted.clear();
        observer.advanced(sink.summary.bytes);
        delivered
    }
}

/// It must write a portion that is full, and may write any other.
pub type Offer<'a> = &'a mut dyn FnMut(&mut Portion) -> Result<(), Error>;

/// The lines of one workbook. The last of them stay in the portion, for its owner to write.
pub struct Printer<'a> {
    style: Style,
    /// What each line starts with: a file's path and a tab, or nothing.
    start: Vec<u8>,
    pub portion: &'a mut Portion,
    offer: Offer<'a>,
    pub lines: u64,
}

impl<'a> Printer<'a> {
    pub fn new(
        style: Style,
        path: Option<&[u8]>,
        portion: &'a mut Portion,
        offer: Offer<'a>,
    ) -> Self {
        let mut start = Vec::new();
        if let Some(path) = path {
            style.push_field(path, &mut start);
            start.push(b'\t');
        }
        Self { style, start, portion, offer, lines: 0 }
    }

    pub fn print(
        &mut self,
        Line { sheet, location, text, expected }: Line<'_>,
    ) -> Result<(), Error> {
        let (style, out) = (self.style, &mut self.portion.converted.out);
        out.extend_from_slice(&self.start);
        style.push_field(sheet.unwrap_or_default().as_bytes(), out);
        out.push(b'\t');
        let mut push_cells = |cells: CellRange| cells.push(Notation::A1.form(), out);
        match location {
            Location::Cells(cells) => push_cells(cells),
            Location::Of(&Place::Cell(cell)) => push_cells(cell.into()),
            Location::Of(&Place::Array(cells)) if style == Style::Exact => push_cells(cells),
            Location::Of(place) => out.extend_from_slice(place.to_string().as_bytes()),
        }
        for field in [text].into_iter().chain(expected) {
            out.push(b'\t');
            style.push_field(field, out);
        }
        out.push(b'\n');
        self.lines += 1;
        if self.portion.is_full() { self.offer() } else { Ok(()) }
    }

    pub fn offer(&mut self) -> Result<(), Error> {
        (self.offer)(self.portion)
    }
}

impl Style {
    #[inline]
    fn push_field(self, text: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Exact => {
                let start = out.len();
                out.extend_from_slice(text);
                // This fails only where quotes are off.
                _ = TABS.quote_if_needed(true, start, out);
            }
            Self::Harmless if may_have_control(text) => push_without_controls(text, out),
            Self::Harmless => out.extend_from_slice(text),
        }
    }
}

/// With no early exit, so that it is compiled to vector instructions.
#[inline]
fn may_have_control(text: &[u8]) -> bool {
    // U+0080 to U+009F start with 0xc2.
    text.iter().fold(false, |found, &byte| found | byte.is_ascii_control() | (byte == 0xc2))
}

/// A path may have bytes that are not UTF-8. They are copied, so that it still names its file.
#[cold]
fn push_without_controls(text: &[u8], out: &mut Vec<u8>) {
    for chunk in text.utf8_chunks() {
        out.extend_from_slice(chunk.valid().replace(char::is_control, " ").as_bytes());
        out.extend_from_slice(chunk.invalid());
    }
}

//! What turns entries into lines. It knows no zip file, no error policy and no output.

use super::printer::{Line, Location, Print};
use crate::address::cell::Notation;
use crate::address::sheet::SheetNames;
use crate::error::Error;
use crate::workbook::entry::EntryRef;

/// An entry that has passed the error policy and any search.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub entry: EntryRef<'a>,
    pub formula: &'a [u8],
    /// That of `formula`. It is `None` if the entry is invalid, and `formula` only stands in for it.
    pub notation: Option<Notation>,
    /// Why it is not sure to read the target of the search.
    pub note: Option<&'static str>,
}

impl<'a> Listed<'a> {
    /// Its formula in the notation `to`.
    #[inline]
    pub fn shown(self, sheets: &SheetNames, to: Notation, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let is_converted = self.notation == Some(to.other())
            && self.entry.convert(sheets, to, self.entry.info.origin, buffer).is_ok();
        if is_converted { buffer } else { self.formula }
    }
}

/// Turns the entries of one section into lines.
pub trait Answer {
    /// Takes the next entry, and gives the lines that it completes.
    fn add(&mut self, listed: Listed<'_>, print: Print<'_>) -> Result<(), Error>;

    /// Gives the lines that still wait, as there are no more entries.
    fn finish(&mut self, _print: Print<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Gives those of them that are true even though the sheet is not read to its end.
    fn break_off(&mut self, print: Print<'_>) -> Result<(), Error> {
        self.finish(print)
    }

    /// What the lines that wait count for against the limit on memory.
    fn remembered(&self) -> usize {
        0
    }
}

/// A line for each entry.
pub struct Each<'a> {
    sheets: &'a SheetNames,
    to: Notation,
    buffer: Vec<u8>,
}

impl<'a> Each<'a> {
    pub fn new(sheets: &'a SheetNames, to: Notation) -> Self {
        Self { sheets, to, buffer: Vec::new() }
    }
}

impl Answer for Each<'_> {
    #[inline]
    fn add(&mut self, listed: Listed<'_>, print: Print<'_>) -> Result<(), Error> {
        let info = listed.entry.info;
        print(Line {
            sheet: self.sheets.get(info.sheet),
            location: info
                .place
                .as_deref()
                .map_or(Location::Cells(info.origin.into()), Location::Of),
            formula: listed.shown(self.sheets, self.to, &mut self.buffer),
            note: listed.note.map(str::as_bytes),
        })
    }
}

//! What turns entries into lines. It knows no zip file and no error policy.

use std::io;

use super::printer::{Line, Printer};
use super::search::Note;
use crate::address::Notation;
use crate::workbook::entry::{EntryInfo, EntryRef};

/// An entry that has passed the error policy and any search.
pub struct Listed<'a> {
    pub entry: EntryRef<'a>,
    pub formula: &'a [u8],
    /// This is the notation of `formula`. It is `None` if the entry is a value or is invalid, and
    /// `formula` only stands in for one.
    pub notation: Option<Notation>,
    /// What a search says of it.
    pub note: Option<Note>,
}

impl<'a> Listed<'a> {
    /// Gives its formula in the notation that is to be printed.
    #[inline]
    pub fn shown(&self, printer: &mut Printer<'_>, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let to = printer.request.to;
        let is_converted = self.notation == Some(to.other())
            && self
                .entry
                .convert(&mut printer.templates, to, self.entry.info.origin, buffer)
                .is_ok();
        if is_converted { buffer } else { self.formula }
    }
}

/// Turns the entries of one section into lines.
pub trait Answer {
    /// Takes the next entry, and gives the lines that it completes.
    fn add(&mut self, listed: Listed<'_>, printer: &mut Printer<'_>) -> io::Result<()>;

    /// Gives the lines that still wait, as there are no more entries.
    fn finish(&mut self, _printer: &mut Printer<'_>) -> io::Result<()> {
        Ok(())
    }

    /// Gives those of them that are true even though the sheet is not read to its end.
    fn break_off(&mut self, printer: &mut Printer<'_>) -> io::Result<()> {
        self.finish(printer)
    }

    /// What the lines that wait count for against the limit on memory.
    fn remembered(&self) -> usize {
        0
    }
}

/// A line for each entry.
#[derive(Default)]
pub struct Each {
    buffer: Vec<u8>,
}

impl Answer for Each {
    #[inline]
    fn add(&mut self, listed: Listed<'_>, printer: &mut Printer<'_>) -> io::Result<()> {
        let EntryInfo { sheet, origin, ref place, .. } = *listed.entry.info;
        let formula = listed.shown(printer, &mut self.buffer);
        let note = listed.note.as_ref().map(Note::to_string);
        let note = note.as_deref().map(str::as_bytes);
        printer.print(Line { sheet, place: place.as_deref(), cells: origin.into(), formula, note })
    }
}

//! What turns entries into lines. It knows no zip file and no error policy.

use std::collections::HashMap;
use std::io;
use std::rc::Rc;

use super::printer::{Line, Printer};
use crate::address::cell::Notation;
use crate::workbook::entry::{EntryInfo, EntryRef};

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
    /// Its formula in the notation that is to be printed.
    #[inline]
    pub fn shown(self, printer: &mut Printer<'_>, buffer: &'a mut Vec<u8>) -> &'a [u8] {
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
        let note = listed.note.map(str::as_bytes);
        printer.print(Line { sheet, place: place.as_deref(), cells: origin.into(), formula, note })
    }
}

/// What has been worked out of a sheet's recent formulas, by their R1C1. Most cells repeat a formula,
/// and then cost only a look-up.
pub struct Memo<T> {
    by_r1c1: HashMap<Vec<u8>, Rc<T>>,
    bytes: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { by_r1c1: HashMap::new(), bytes: 0 }
    }
}

impl<T> Memo<T> {
    pub fn get(&mut self, r1c1: &[u8], work_out: impl FnOnce() -> T) -> Rc<T> {
        if let Some(known) = self.by_r1c1.get(r1c1) {
            return Rc::clone(known);
        }
        if self.bytes > 512 << 10 {
            *self = Self::default();
        }
        self.bytes += r1c1.len() + size_of::<T>();
        Rc::clone(self.by_r1c1.entry(r1c1.to_vec()).or_insert(work_out().into()))
    }
}

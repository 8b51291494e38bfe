//! Puts one workbook's entries to a question, and applies the error policy.

use std::io::{Read, Seek};
use std::sync::Arc;

use super::groups::Groups;
use super::odd::OddCells;
use super::options::{Query, Request};
use super::printer::{Printer, Style};
use super::question::{EveryEntry, Line, Question, Untaken};
use super::reads::Readers;
use crate::error::{BadRecord, Error, excerpt};
use crate::invalid::Invalid;
use crate::pipeline::Threads;
use crate::record::{Filler, OnError};
use crate::workbook::book::Workbook;
use crate::workbook::entry::{Holding, LentEntry};
use crate::workbook::place::Place;
use crate::workbook::read::{Detail, EntryReader, Parcel, read_tables};
use crate::workbook::sheet_names::SheetNames;

/// What the listing of one workbook found.
pub struct Findings {
    sheets: Arc<SheetNames>,
    /// How many lines it has.
    pub lines: u64,
    /// Whether the workbook lacks the target's sheet.
    pub lacks_target: bool,
    /// How many lines were left out that may read the target in a way that can't be known.
    pub unknown_readers: u64,
}

impl Findings {
    /// The names of the workbook's sheets, as a message may show them.
    pub fn sheets(&self) -> impl Iterator<Item = String> {
        self.sheets.all().iter().map(|name| excerpt(name.as_bytes()))
    }
}

/// A formula that ends the run is no error here: it is in the printer's portion, after its lines.
pub fn list_workbook(
    file: impl Read + Seek + Send,
    request: &Request,
    threads: &Threads,
    mut printer: Printer<'_>,
) -> Result<Findings, Error> {
    let &Request { ref query, to, absolute, style, on_error, .. } = request;
    let detail = match (query, style) {
        (Query::Odd, _) => Detail::Numbers,
        (_, Style::Exact) => Detail::Cells,
        (_, Style::Harmless) => Detail::All,
    };
    let mut workbook = Workbook::open_for(file, detail).map_err(Error::Read)?;
    let (mut package, catalog, mut budget) = workbook.parts();
    let sheets = &*catalog.sheets;
    let mut list = |question: &mut dyn Question, package, budget| {
        let reader = EntryReader::new(package, catalog, detail, budget);
        Listing { sheets, question, on_error, printer: &mut printer }.list(reader, threads)
    };

    let (mut lacks_target, mut unknown_readers) = (false, 0);
    match query {
        Query::Everything => list(&mut EveryEntry::new(sheets, to, absolute), package, budget)?,
        Query::Groups => {
            let joins_arrays = style == Style::Harmless;
            list(&mut Groups::new(sheets, to, joins_arrays), package, budget)?;
        }
        Query::Odd => list(&mut OddCells::new(sheets, to), package, budget)?,
        Query::Reads(target) => match target.sheet_among(sheets) {
            None => lacks_target = true,
            Some(sheet) => {
                let path = catalog.sheet_paths[sheet].as_deref();
                let mut readers = path
                    .map_or(Ok(Vec::new()), |path| read_tables(&mut package, path, &mut budget))
                    .and_then(|tables| {
                        Readers::new(target, sheets, &catalog.names, tables, to, &mut budget)
                    })
                    .map_err(Error::Read)?;
                list(&mut readers, package, budget)?;
                unknown_readers = readers.unknown;
            }
        },
    }
    let sheets = Arc::clone(&catalog.sheets);
    Ok(Findings { sheets, lines: printer.lines, lacks_target, unknown_readers })
}

struct Listing<'a, 'p> {
    sheets: &'a SheetNames,
    question: &'a mut dyn Question,
    on_error: OnError,
    printer: &'a mut Printer<'p>,
}

impl Listing<'_, '_> {
    fn list(mut self, mut reader: EntryReader<'_>, threads: &Threads) -> Result<(), Error> {
        let [mut parcel, mut next] = <[Parcel; 2]>::default();
        let mut filled = reader.fill(&mut parcel);
        loop {
            filled.map_err(Error::Read)?;
            if reader.is_in_sheet() {
                // Only a long sheet is worth a second thread, which reads while this one lists.
                filled = Ok(());
                threads.beside(|| filled = reader.fill(&mut next), || self.add_part(&parcel))?;
                if self.has_stopped() {
                    // Damage may be the true cause of a bad formula, and only the checksum can tell.
                    return filled.and_then(|()| reader.skip_rest_of_sheet()).map_err(|damage| {
                        self.printer.portion.converted.fatal = None;
                        Error::Read(damage)
                    });
                }
                std::mem::swap(&mut parcel, &mut next);
            } else {
                self.add_all(&parcel)?;
                if self.has_stopped() || reader.is_done() {
                    return Ok(());
                }
                self.question.end_sheet(&mut |line| self.printer.print(line))?;
                filled = reader.fill(&mut parcel);
            }
        }
    }

    fn has_stopped(&self) -> bool {
        self.printer.portion.converted.fatal.is_some()
    }

    /// Takes a parcel from a sheet that goes on. Its lines should not wait for all the rest.
    fn add_part(&mut self, parcel: &Parcel) -> Result<(), Error> {
        self.add_all(parcel)?;
        if self.has_stopped() { Ok(()) } else { self.printer.offer() }
    }

    fn add_all(&mut self, parcel: &Parcel) -> Result<(), Error> {
        self.printer.portion.xml_bytes += parcel.xml_bytes;
        self.printer.portion.fast_formulas += parcel.fast_formulas;
        for entry in parcel.iter() {
            match self.question.add(entry, &mut |line| self.printer.print(line)) {
                Ok(()) => {}
                Err(Untaken::Invalid(cause)) => self.apply_policy(entry, cause)?,
                Err(Untaken::Failed(error)) => return Err(error),
            }
            if self.has_stopped() {
                break;
            }
            let is_record = entry.stored.facts.holding != Holding::Number;
            self.printer.portion.converted.records += u64::from(is_record);
            parcel.budget.plus(self.question.remembered()).map_err(Error::Read)?;
        }
        Ok(())
    }

    #[cold]
    fn apply_policy(&mut self, entry: LentEntry<'_>, cause: Invalid) -> Result<(), Error> {
        let answer = &mut |line: Line<'_>| self.printer.print(line);
        match self.on_error.filler() {
            _ if self.on_error.stops_at(cause) => self.question.break_off(answer)?,
            Some(Filler::Original) => {
                let mut text = Vec::new();
                entry.stored.copy(&mut text);
                self.question.add_invalid(entry, &text, answer)?;
            }
            Some(Filler::Nothing) => self.question.add_invalid(entry, b"", answer)?,
            None => {}
        }
        let describe = || describe(entry, self.sheets, cause);
        _ = self.printer.portion.converted.note_invalid(cause, self.on_error, describe);
        Ok(())
    }
}

fn describe(entry: LentEntry<'_>, sheets: &SheetNames, cause: Invalid) -> BadRecord {
    let origin = entry.stored.facts.origin;
    let place = match entry.place {
        Place::Array(_) => origin.to_string(),
        place => excerpt(place.to_string().as_bytes()),
    };
    let culprit = match (cause, entry.place) {
        (
            Invalid::BadOrigin,
            Place::Format(areas) | Place::Validation(areas) | Place::Sparkline(areas),
        ) => areas,
        _ => entry.stored.text(),
    };
    let prefix = sheets.get(entry.sheet).map(|sheet| excerpt(sheet.as_bytes()) + "!");
    BadRecord {
        cell: Some(prefix.unwrap_or_default() + &place),
        ..BadRecord::new(u64::from(origin.row() - 1), cause, culprit.as_bytes())
    }
}

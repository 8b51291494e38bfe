//! Takes the entries of one section through the error policy, and puts them to the question.

use std::io::{self, Read, Seek};
use std::mem::{replace, take};
use std::ops::Range;
use std::thread;

use super::FileResult;
use super::answer::{Answer, Each, Listed};
use super::groups::Groups;
use super::odd::OddCells;
use super::printer::Printer;
use super::reads::{Readers, Search};
use super::request::{FileName, Question, Request};
use crate::address::cell::Notation::{self, R1C1};
use crate::error::{BadRecord, Error, excerpt};
use crate::formula::stored::Templates;
use crate::invalid::Invalid;
use crate::pipeline::Turn;
use crate::record::{Converted, Filler};
use crate::workbook::entry::{EntryBatch, EntryKind, EntryRef};
use crate::workbook::place::Place;
use crate::workbook::read::{Archive, Catalog, Detail, SectionReader, Zip, inflate_ahead};
use crate::workbook::refusal::check_memory;

/// Less XML than this is listed sooner than threads start.
pub const XML_WORTH_THREADS: u64 = 1 << 20;

/// What the sections of one workbook share.
pub struct Listing<'a> {
    zip: &'a dyn Archive,
    catalog: &'a Catalog,
    request: &'a Request,
    name: &'a FileName,
    search: Option<Search<'a>>,
}

/// Opens a workbook for `list`, unless it lacks the sheet that a search is for.
pub fn with_listing(
    request: &Request,
    file: impl Read + Seek + Send,
    name: &FileName,
    list: impl FnOnce(&Listing<'_>) -> Result<(), Error>,
) -> FileResult {
    let detail = if let Question::Odd = request.question { Detail::Numbers } else { Detail::All };
    let zip = &Zip::open(file).map_err(Error::Read)?;
    let catalog = &Catalog::read(zip, detail).map_err(Error::Read)?;
    if request.target().is_none_or(|target| target.sheet_among(&catalog.sheets).is_some()) {
        let search = request.target().map(|target| Search::new(target, catalog)).transpose();
        list(&Listing { zip, catalog, request, name, search: search.map_err(Error::Read)? })?;
    }
    Ok(catalog.sheets.clone())
}

impl Listing<'_> {
    pub fn sections(&self) -> Range<usize> {
        0..self.catalog.sections.len()
    }

    /// How much XML each sheet has.
    pub fn sheet_sizes(&self) -> impl Iterator<Item = u64> {
        self.catalog.sections.iter().map(|section| section.size)
    }

    /// With `has_spare_thread`, a large sheet is inflated on that one.
    ///
    /// A formula that ends the run is no error here: it is in `output`, after its lines.
    pub fn list(
        &self,
        section: usize,
        has_spare_thread: bool,
        output: &mut Converted,
        turn: &dyn Turn,
    ) -> Result<(), Error> {
        if output.fatal.is_some() {
            return Ok(());
        }
        let Self { zip, catalog, request, name, .. } = *self;
        let (sheets, templates) = (&catalog.sheets, Templates::new(&catalog.sheets));
        let printer = &mut Printer {
            request,
            name,
            sheets,
            templates,
            output,
            turn,
            head: Default::default(),
        };
        thread::scope(|scope| {
            let open = |path| match has_spare_thread && zip.size(path) >= Some(XML_WORTH_THREADS) {
                true => inflate_ahead(zip, path, scope),
                false => zip.inflate(path),
            };
            let reader = SectionReader::new(catalog, section, request.simd, open)?;
            // Formulas are compared in R1C1.
            match request.question {
                Question::Odd => self.ask(OddCells::default(), R1C1, reader, printer),
                Question::Entries { group: true, .. } => {
                    self.ask(Groups::default(), R1C1, reader, printer)
                }
                _ if self.search.is_some() => self.ask(Each::default(), R1C1, reader, printer),
                _ => self.ask(Each::default(), request.to, reader, printer),
            }
        })
        .map_err(Error::Read)
    }

    /// Gives `answer` each entry, with its formula in `notation`.
    fn ask(
        &self,
        mut answer: impl Answer,
        notation: Notation,
        mut reader: SectionReader<'_>,
        printer: &mut Printer<'_>,
    ) -> io::Result<()> {
        let on_error = self.request.on_error;
        let mut readers = self.search.as_ref().map(Readers::new);

        let (mut batch, mut buffer, mut counted) = (EntryBatch::default(), Vec::new(), 0);
        while reader.fill(&mut batch)? {
            let (read, remembered) = (reader.bytes_read(), reader.remembered());
            printer.output.bytes += read - replace(&mut counted, read);
            printer.output.fast_records += take(&mut reader.fast_formulas);
            for entry in batch.iter() {
                let fault = entry
                    .convert(&mut printer.templates, notation, entry.info.origin, &mut buffer)
                    .err();
                if let Some(cause) = fault {
                    if on_error.stops_at(cause) {
                        answer.break_off(printer)?;
                        // Damage may be the true cause, and only the checksum can tell.
                        reader.skip_rest()?;
                    }
                    let describe = || self.describe(entry, cause);
                    if printer.output.note_invalid(cause, on_error, false, describe).is_break() {
                        return Ok(());
                    }
                }
                printer.output.records += u64::from(entry.info.kind != EntryKind::Number);
                match (fault, on_error.filler()) {
                    (None, _) => {}
                    (_, None) => continue,
                    (_, Some(Filler::Original)) => entry.copy(&mut buffer),
                    (_, Some(Filler::Nothing)) => buffer.clear(),
                }
                let formula = &buffer;
                let readers = readers.as_mut().filter(|_| fault.is_none());
                let verdict = readers.map_or(Some(None), |readers| readers.judge(entry, formula));
                let Some(note) = verdict else { continue };
                let notation = fault.is_none().then_some(notation);
                answer.add(Listed { entry, formula, notation, note }, printer)?;
                check_memory(remembered + answer.remembered())?;
            }
            printer.offer()?;
        }
        answer.finish(printer)
    }

    fn describe(&self, EntryRef { info, text, .. }: EntryRef<'_>, cause: Invalid) -> BadRecord {
        let place = match info.place.as_deref() {
            None | Some(Place::Array(_)) => info.origin.to_string(),
            Some(place) => excerpt(place.to_string().as_bytes()),
        };
        let culprit = match info.place.as_deref().filter(|_| cause == Invalid::BadOrigin) {
            Some(Place::Format(at) | Place::Validation(at) | Place::Sparkline(at)) => at,
            _ => text,
        };
        let sheet = self.catalog.sheets.get(info.sheet);
        let prefix = sheet.map(|sheet| excerpt(sheet.as_bytes()) + "!");
        BadRecord {
            cell: Some(prefix.unwrap_or_default() + &place),
            ..BadRecord::new(u64::from(info.origin.row() - 1), cause, culprit.as_bytes())
        }
    }
}

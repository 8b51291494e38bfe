//! Takes the entries of one section through the error policy, and puts them to the question.

use std::io::{Read, Seek};
use std::mem::{replace, take};
use std::ops::Range;
use std::thread;

use super::Outcome;
use super::answer::{Answer, Each, Listed};
use super::groups::Groups;
use super::odd::OddCells;
use super::printer::{Line, Printer};
use super::reads::{Readers, Search};
use super::request::{FileName, Question, Request};
use crate::address::cell::Notation::{self, R1C1};
use crate::error::{BadRecord, Error, excerpt};
use crate::invalid::Invalid;
use crate::pipeline::Turn;
use crate::record::{Converted, Filler};
use crate::workbook::entry::{EntryBatch, EntryRef, Kind, PlainFormulas};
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
) -> Outcome {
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
        self.catalog.sections.iter().filter_map(|section| self.zip.size(section.path.as_ref()?))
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
        let (sheets, to) = (&*catalog.sheets, request.to);
        let printer = &mut Printer { request, name, output, turn };
        thread::scope(|scope| {
            let open = |path| match has_spare_thread && zip.size(path) >= Some(XML_WORTH_THREADS) {
                true => inflate_ahead(zip, path, scope),
                false => zip.inflate(path),
            };
            let reader = SectionReader::new(self.catalog, section, self.request.simd, open);
            let reader = reader.map_err(Error::Read)?;
            // Formulas are compared in R1C1.
            match self.request.question {
                Question::Odd => self.ask(OddCells::new(sheets, to), R1C1, reader, printer),
                Question::Entries { group: true, .. } => {
                    self.ask(Groups::new(sheets, to), R1C1, reader, printer)
                }
                Question::Entries { ref reads, .. } => {
                    let notation = if reads.is_some() { R1C1 } else { to };
                    self.ask(Each::new(sheets, to), notation, reader, printer)
                }
            }
        })
    }

    /// Gives `answer` each entry, with its formula in `notation`.
    fn ask(
        &self,
        mut answer: impl Answer,
        notation: Notation,
        mut reader: SectionReader<'_>,
        printer: &mut Printer<'_>,
    ) -> Result<(), Error> {
        let (sheets, on_error) = (&*self.catalog.sheets, self.request.on_error);
        let mut readers = self.search.as_ref().map(Readers::new);
        let mut plain = PlainFormulas::new(notation, self.request.simd);
        let (mut batch, mut buffer, mut counted) = (EntryBatch::default(), Vec::new(), 0);
        while reader.fill(&mut batch).map_err(Error::Read)? {
            let (read, remembered) = (reader.bytes_read(), reader.remembered());
            printer.output.bytes += read - replace(&mut counted, read);
            printer.output.fast_records += take(&mut reader.fast_formulas);
            for (entry, fast) in plain.convert(&batch) {
                let convert = |out| entry.convert(sheets, notation, entry.info.origin, out).err();
                let fault = if fast.is_some() { None } else { convert(&mut buffer) };
                if let Some(cause) = fault {
                    if on_error.stops_at(cause) {
                        answer.break_off(&mut |line: Line<'_>| printer.print(line))?;
                        // Damage may be the true cause, and only the checksum can tell.
                        reader.skip_rest().map_err(Error::Read)?;
                    }
                    let describe = || self.describe(entry, cause);
                    if printer.output.note_invalid(cause, on_error, false, describe).is_break() {
                        return Ok(());
                    }
                }
                printer.output.records += u64::from(entry.info.kind != Kind::Number);
                let mut note = None;
                match (fault, on_error.filler(), &mut readers) {
                    (Some(_), None, _) => continue,
                    (Some(_), Some(Filler::Original), _) => entry.copy(&mut buffer),
                    (Some(_), Some(Filler::Nothing), _) => buffer.clear(),
                    (None, _, Some(readers)) => match readers.judge(entry, fast.unwrap_or(&buffer))
                    {
                        Some(doubt) => note = doubt,
                        None => continue,
                    },
                    (None, _, None) => {}
                }
                let notation = fault.is_none().then_some(notation);
                let listed = Listed { entry, formula: fast.unwrap_or(&buffer), notation, note };
                answer.add(listed, &mut |line: Line<'_>| printer.print(line))?;
                check_memory(remembered + answer.remembered()).map_err(Error::Read)?;
            }
            printer.offer()?;
        }
        answer.finish(&mut |line: Line<'_>| printer.print(line))
    }

    fn describe(&self, EntryRef { info, text }: EntryRef<'_>, cause: Invalid) -> BadRecord {
        let place = match info.place.as_deref() {
            None | Some(Place::Array(_)) => info.origin.to_string(),
            Some(place) => excerpt(place.to_string().as_bytes()),
        };
        let culprit = match info.place.as_deref().filter(|_| cause == Invalid::BadOrigin) {
            Some(Place::Format(areas) | Place::Validation(areas) | Place::Sparkline(areas)) => {
                areas
            }
            _ => text,
        };
        let prefix =
            self.catalog.sheets.get(info.sheet).map(|sheet| excerpt(sheet.as_bytes()) + "!");
        BadRecord {
            cell: Some(prefix.unwrap_or_default() + &place),
            ..BadRecord::new(u64::from(info.origin.row() - 1), cause, culprit.as_bytes())
        }
    }
}

//! Takes the entries of one section through the error policy, and puts them to the question.

use std::io::{self, Read, Seek};
use std::mem::{replace, take};
use std::ops::ControlFlow::{Break, Continue};

use super::answer::{Answer, Each, Listed};
use super::groups::Groups;
use super::odd::OddCells;
use super::printer::Printer;
use super::request::{FileName, Question, Request};
use super::search::{Judge, Search};
use crate::address::Notation;
use crate::error::{BadRecord, Error, excerpt};
use crate::invalid::Invalid;
use crate::pipeline::Turn;
use crate::record::{Converted, Filler};
use crate::workbook::budget::Budget;
use crate::workbook::entry::{EntryBatch, EntryKind, EntryRef};
use crate::workbook::meaning::Book;
use crate::workbook::place::Place;
use crate::workbook::read::{Catalog, Opened, SectionReader, Zip};

/// How a workbook's listing ended. If all went well, it has an answer for each target: the nearest
/// names, if the workbook lacks it.
pub type FileResult = Result<Vec<Option<Vec<String>>>, Error>;

/// What the sections of one workbook share.
pub struct Listing<'a> {
    pub workbook: Opened<'a>,
    request: &'a Request,
    name: &'a FileName,
    search: Option<Search<'a>>,
    /// How many threads there are, of which each may hold a sheet or another workbook.
    threads: usize,
    budget: Budget<'static>,
}

/// Opens a workbook for `list`, unless there are targets and it lacks them all. It has a `turn` if
/// it is one of several that `threads` read side by side.
pub fn with_listing(
    request: &Request,
    (file, name): (impl Read + Seek + Send, &FileName),
    turn: Option<&dyn Turn>,
    threads: usize,
    list: impl FnOnce(&mut Listing<'_>) -> Result<(), Error>,
) -> FileResult {
    let budget = if request.deep { Budget::DEEP } else { Budget::USUAL };
    let mut budget = budget.for_task(turn, threads);
    let zip = &Zip::open(file, &mut budget).map_err(Error::Read)?;
    let catalog = &Catalog::read(zip, request.detail(), budget).map_err(Error::Read)?;
    let workbook = Opened {
        zip,
        catalog,
        simd: request.simd,
        has_spare_thread: turn.is_none() && threads > 1,
    };
    let mut budget = catalog.budget.for_task(turn, threads);
    let mut search = None;
    let mut lacking = Vec::new();
    if !matches!(request.question, Question::All | Question::Odd) {
        let book = Book::new(catalog, &mut budget).map_err(Error::Read)?;
        let mut found = Vec::new();
        lacking.extend(
            request
                .targets()
                .iter()
                .map(|target| target.find(&book).map(|more| found.extend(more)).err()),
        );
        if !lacking.is_empty() && lacking.iter().all(Option::is_some) {
            return Ok(lacking);
        }
        search =
            Some(Search::new(request, book, &found, workbook, &mut budget).map_err(Error::Read)?);
    }
    list(&mut Listing {
        workbook,
        request,
        name,
        search,
        threads,
        budget: budget.for_task(None, 1),
    })?;
    Ok(lacking)
}

impl Listing<'_> {
    /// A formula that ends the run is no error here: it is in `output`, after its lines.
    pub fn list(
        &self,
        section: usize,
        output: &mut Converted,
        turn: &dyn Turn,
    ) -> Result<(), Error> {
        if output.fatal.is_some() || self.workbook.catalog.has_nothing_in(section) {
            return Ok(());
        }
        let request = self.request;
        let printer =
            &mut Printer::new(request, self.name, &self.workbook.catalog.sheets, output, turn);
        let detail = self.search.as_ref().map_or(request.detail(), |search| search.detail(section));
        let budget = self.budget.for_task(Some(turn), self.threads);
        // Formulas are compared in R1C1.
        let ask = |reader: SectionReader<'_>| match request.question {
            Question::Odd => self.ask(OddCells::default(), Notation::R1C1, reader, printer),
            _ if request.group => self.ask(Groups::default(), Notation::R1C1, reader, printer),
            Question::All => self.ask(Each::default(), request.to, reader, printer),
            _ => self.ask(Each::default(), Notation::R1C1, reader, printer),
        };
        self.workbook.with_reader(section, detail, budget, ask).map_err(Error::Read)
    }

    /// Gives `answer` each entry, with its formula in `notation`.
    fn ask(
        &self,
        mut answer: impl Answer,
        notation: Notation,
        mut reader: SectionReader<'_>,
        printer: &mut Printer<'_>,
    ) -> io::Result<()> {
        let mut judge = self.search.as_ref().map(Judge::new);
        let mut batch = EntryBatch::default();
        let mut formula = Vec::new();
        let mut counted = 0;
        while reader.fill(&mut batch)? {
            printer.output.bytes +=
                reader.bytes_read() - replace(&mut counted, reader.bytes_read());
            printer.output.fast_records += take(&mut reader.fast_formulas);
            for entry in batch.iter() {
                let is_value = matches!(entry.info.kind, EntryKind::Value(_));
                let fault = if is_value {
                    None
                } else {
                    entry
                        .convert(&mut printer.templates, notation, entry.info.origin, &mut formula)
                        .err()
                };
                printer.output.records += u64::from(!is_value);
                if let Some(cause) = fault {
                    let describe = || self.describe(entry, cause);
                    match printer.output.note_invalid(cause, self.request.on_error, false, describe)
                    {
                        Continue(Some(Filler::Original)) => entry.copy(&mut formula),
                        Continue(Some(Filler::Nothing)) => formula.clear(),
                        Continue(None) => continue,
                        Break(()) => return Self::break_off(answer, reader, printer),
                    }
                }
                let verdict = judge.as_mut().map_or(Ok(Some(None)), |judge| {
                    judge.judge(entry, fault.is_none(), &mut formula)
                });
                if let Some(note) = verdict? {
                    let notation = (fault.is_none() && !is_value).then_some(notation);
                    answer.add(Listed { entry, formula: &formula, notation, note }, printer)?;
                    reader.check_memory(answer.remembered())?;
                }
            }
            printer.offer()?;
        }
        answer.finish(printer)
    }

    /// Gives the lines that come before the formula which ends the run.
    fn break_off(
        mut answer: impl Answer,
        mut reader: SectionReader<'_>,
        printer: &mut Printer<'_>,
    ) -> io::Result<()> {
        let fatal = printer.output.fatal.take();
        answer.break_off(printer)?;
        // Damage may be the true cause, and only the checksum can tell.
        reader.skip_rest()?;
        printer.output.fatal = fatal;
        Ok(())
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
        let sheet = self.workbook.catalog.sheets.get(info.sheet);
        let prefix = sheet.map(|sheet| excerpt(sheet.as_bytes()) + "!");
        BadRecord {
            cell: Some(prefix.unwrap_or_default() + &place),
            ..BadRecord::new(u64::from(info.origin.row() - 1), cause, culprit.as_bytes())
        }
    }
}

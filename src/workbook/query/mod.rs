//! From entries to lines.
//!
//! `listing` takes one section of a workbook through the error policy, and puts its entries to the
//! question: `groups`, `odd` and `reads` are one each. `printer` spells the lines. This file shares
//! the sections, or the files, among the threads.

mod answer;
mod groups;
mod listing;
mod odd;
mod printer;
mod reads;
mod request;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::Arc;

use self::listing::{Listing, XML_WORTH_THREADS};
use self::printer::Printer;
pub use self::request::{Question, Request, Style, Target};
use super::read::{Catalog, Detail, Zip};
use super::refusal::refused;
use crate::address::sheet::SheetNames;
use crate::error::{Error, excerpt};
use crate::pipeline::{Runner, Sink, Turn};
use crate::record::Converted;

/// A file that should be a workbook.
pub trait WorkbookFile: Send {
    /// What messages call it.
    fn name(&self) -> String;

    /// What each of its lines starts with, if anything.
    fn label(&self) -> Option<&[u8]>;

    /// Whether opening it might wait for another process. Then it is opened only in its turn.
    fn may_block(&self) -> bool;

    fn open(&self) -> io::Result<File>;
}

/// What the workbooks of a run have, for the message that `--reads` names a sheet that none has.
#[derive(Default)]
struct Findings {
    files: u64,
    has_target: bool,
    /// The first few different names of sheets.
    sheets: Vec<String>,
}

impl Request {
    /// Lists `files` in order, and returns how many there were. One that can't be read is reported,
    /// and the run goes on.
    pub(crate) fn list_files<F: WorkbookFile>(
        &self,
        mut files: impl Iterator<Item = F> + Send,
        has_labels: bool,
        sink: &mut Sink<'_>,
    ) -> Result<u64, Error> {
        sink.write(&printer::header(self, has_labels))?;
        sink.flush()?;
        let (mut findings, firsts) = (Findings::default(), Vec::from_iter(files.by_ref().take(2)));
        if let [only] = &firsts[..] {
            sink.observer.begin_input(&only.name(), None);
            let opened = only.open().map_err(Error::Read);
            let outcome = opened.and_then(|file| self.list_one(file, only.label(), sink));
            self.note(outcome, &mut findings, sink)?;
        } else {
            self.list_several(firsts.into_iter().chain(files), &mut findings, sink)?;
        }
        // A misspelled sheet would otherwise pass for one that nothing reads.
        let Findings { files, has_target, sheets } = findings;
        if let Some(sheet) = self.target().filter(|_| !has_target).map(Target::sheet) {
            let message = match sheets.join("\", \"") {
                others if others.is_empty() => {
                    format!("no workbook was read, so none has a sheet named {sheet:?}")
                }
                others => format!(
                    "no workbook has a sheet named {sheet:?}; some that there are: \"{others}\""
                ),
            };
            sink.observer.begin_input("", None);
            sink.observer.input_failed(Error::Read(refused(message)));
        }
        Ok(files)
    }

    /// Each file is one task.
    fn list_several<F: WorkbookFile>(
        &self,
        mut files: impl Iterator<Item = F> + Send,
        findings: &mut Findings,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        type Task<F> = (Option<F>, Converted, Option<Result<Arc<SheetNames>, Error>>);
        let deliver = |file: &F, output: &mut Converted, sink: &mut Sink<'_>| {
            sink.observer.begin_input(&file.name(), None);
            sink.deliver(output)
        };
        let list = |(file, output, outcome): &mut Task<F>, turn: &dyn Turn| {
            let Some(file) =
                file.as_ref().filter(|file| !file.may_block() || turn.wait().is_continue())
            else {
                return;
            };
            let deliver = &|output: &mut _, sink: &mut Sink<'_>| deliver(file, output, sink);
            let printer = &mut Printer::new(self, file.label(), output, turn, deliver);
            *outcome = Some(file.open().map_err(Error::Read).and_then(|opened| {
                self.with_listing(opened, |listing| {
                    listing.sections().try_for_each(|section| listing.list(section, false, printer))
                })
            }));
        };
        Runner::new(self.threads).run(
            sink,
            0,
            |task: &mut Task<F>, _| files.next().map(|file| task.0 = Some(file)).and(Some(0)),
            || list,
            |(file, output, outcome), sink| {
                let (Some(file), Some(outcome)) = (file.take(), outcome.take()) else {
                    return Ok(());
                };
                deliver(&file, output, sink)?;
                self.note(outcome, findings, sink)
            },
        )
    }

    /// Lists the sheets of one workbook side by side, and returns their names.
    pub(crate) fn list_one(
        &self,
        file: impl Read + Seek + Send,
        label: Option<&[u8]>,
        sink: &mut Sink<'_>,
    ) -> Result<Arc<SheetNames>, Error> {
        type Task = (usize, Converted, Option<Error>);
        self.with_listing(file, |listing| {
            let total = listing.sheet_sizes().fold(0, u64::saturating_add);
            let largest = listing.sheet_sizes().max().unwrap_or(0);
            // If the sheets can't keep more than half the threads busy, the other half inflate for them.
            // More than a few sheets would only wait for their turn to write, with more buffers.
            let mut runner = Runner::new(self.threads);
            let few = (runner.threads as u64 / 2).min(3);
            let is_halved = largest >= XML_WORTH_THREADS && total / largest <= few;
            runner.threads >>= u8::from(is_halved);
            sink.totals.threads =
                sink.totals.threads.max(if is_halved { 2 * runner.threads } else { 1 });
            let mut sections = listing.sections();
            let list = |(section, output, error): &mut Task, turn: &dyn Turn| {
                let deliver = &|output: &mut _, sink: &mut Sink<'_>| sink.deliver(output);
                let printer = &mut Printer::new(self, label, output, turn, deliver);
                *error = listing.list(*section, is_halved, printer).err();
            };
            runner.run(
                sink,
                usize::from(total < XML_WORTH_THREADS),
                |task: &mut Task, _| sections.next().map(|section| task.0 = section).and(Some(0)),
                || list,
                |(_, output, error), sink| {
                    sink.deliver(output).and(error.take().map_or(Ok(()), Err))
                },
            )
        })
    }

    /// Opens a workbook for `list`, and returns the names of its sheets.
    fn with_listing(
        &self,
        file: impl Read + Seek + Send,
        list: impl FnOnce(&Listing<'_>) -> Result<(), Error>,
    ) -> Result<Arc<SheetNames>, Error> {
        let detail = if let Question::Odd = self.question { Detail::Numbers } else { Detail::All };
        let zip = Zip::open(file).map_err(Error::Read)?;
        let catalog = Catalog::read(&zip, detail).map_err(Error::Read)?;
        if self.target().is_none_or(|target| target.sheet_among(&catalog.sheets).is_some()) {
            list(&Listing::new(&zip, &catalog, self).map_err(Error::Read)?)?;
        }
        Ok(catalog.sheets)
    }

    /// Takes in how a file ended. It fails if that ends the run.
    fn note(
        &self,
        outcome: Result<Arc<SheetNames>, Error>,
        findings: &mut Findings,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        const SHEETS_NAMED: usize = 10;
        findings.files += 1;
        match outcome {
            Ok(sheets) => {
                let has_target = |target: &Target| target.sheet_among(&sheets).is_some();
                findings.has_target |= self.target().is_some_and(has_target);
                for name in
                    sheets.all().iter().take(SHEETS_NAMED).map(|name| excerpt(name.as_bytes()))
                {
                    let is_new =
                        findings.sheets.len() < SHEETS_NAMED && !findings.sheets.contains(&name);
                    findings.sheets.extend(is_new.then_some(name));
                }
            }
            Err(error @ Error::Read(_)) => sink.observer.input_failed(error),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

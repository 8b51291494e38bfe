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

use std::io::{Read, Seek};
use std::sync::Arc;

use self::listing::{XML_WORTH_THREADS, with_listing};
pub use self::request::{FileName, Question, Request, Style, Target, WorkbookFile};
use super::refusal::{is_lock_file, refused};
use crate::address::sheet::SheetNames;
use crate::error::{Error, excerpt};
use crate::pipeline::{Runner, Sink, Turn};
use crate::record::Converted;

impl Request {
    /// Lists `files` in order, and returns how many there were. One that can't be read is reported,
    /// and the run goes on.
    pub(crate) fn list_files(
        &self,
        files: impl Iterator<Item = WorkbookFile> + Send,
        has_labels: bool,
        sink: &mut Sink<'_>,
    ) -> Result<u64, Error> {
        sink.write(&printer::header(self, has_labels))?;
        sink.flush()?;
        let mut findings = Findings { missing: self.target(), ..Findings::default() };
        let mut files = files.peekable();
        match (files.next(), files.peek()) {
            (Some(WorkbookFile { name, open, .. }), None) => {
                sink.observer.begin_input(&name.in_messages, None);
                let outcome =
                    open().map_err(Error::Read).and_then(|file| self.list_one(file, &name, sink));
                findings.add(outcome, sink)?;
            }
            (first, _) => self.list_several(first.into_iter().chain(files), &mut findings, sink)?,
        }
        if let Some(message) = findings.complaint() {
            sink.observer.begin_input("", None);
            sink.observer.input_failed(Error::Read(refused(message)));
        }
        Ok(findings.files)
    }

    /// Each file is one task.
    fn list_several(
        &self,
        mut files: impl Iterator<Item = WorkbookFile> + Send,
        findings: &mut Findings<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        type Task = (Option<WorkbookFile>, Converted, Option<(FileName, FileResult)>);
        let take = |task: &mut Task, _: &dyn Turn| {
            files.next().map(|file| task.0 = Some(file)).and(Some(0))
        };
        let list = |(file, output, done): &mut Task, turn: &dyn Turn| {
            let file = file.take().filter(|file| !file.may_block || turn.wait().is_continue());
            let Some(WorkbookFile { name, open, .. }) = file else { return };
            let outcome = open().map_err(Error::Read).and_then(|file| {
                with_listing(self, file, &name, |listing| {
                    listing.sections().try_for_each(|at| listing.list(at, false, output, turn))
                })
            });
            *done = Some((name, outcome));
        };
        let deliver = |(_, output, done): &mut Task, sink: &mut Sink<'_>| {
            let Some((name, outcome)) = done.take() else { return Ok(()) };
            sink.observer.begin_input(&name.in_messages, None);
            sink.deliver(output)?;
            findings.add(outcome, sink)
        };
        Runner::new(self.threads).run(sink, 0, take, || list, deliver)
    }

    /// Lists the sheets of one workbook side by side.
    pub(crate) fn list_one(
        &self,
        file: impl Read + Seek + Send,
        name: &FileName,
        sink: &mut Sink<'_>,
    ) -> FileResult {
        type Task = (usize, Converted, Option<Error>);
        with_listing(self, file, name, |listing| {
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
            let take =
                |task: &mut Task, _: &dyn Turn| sections.next().map(|at| task.0 = at).and(Some(0));
            let list = |(section, output, error): &mut Task, turn: &dyn Turn| {
                *error = listing.list(*section, is_halved, output, turn).err();
            };
            let deliver = |(_, output, error): &mut Task, sink: &mut Sink<'_>| {
                sink.deliver(output).and(error.take().map_or(Ok(()), Err))
            };
            runner.run(sink, usize::from(total < XML_WORTH_THREADS), take, || list, deliver)
        })
    }
}

/// How a workbook's listing ended. If all went well, it has the names of the sheets.
type FileResult = Result<Arc<SheetNames>, Error>;

/// What the workbooks of a run have. Without this, a misspelled sheet would pass for one that nothing
/// reads.
#[derive(Default)]
struct Findings<'a> {
    files: u64,
    /// Whether any has been reported, and has made the run fail.
    has_refusal: bool,
    /// The target of `--reads`, until a workbook has its sheet.
    missing: Option<&'a Target>,
    /// The first few different names of sheets.
    sheets: Vec<String>,
}

impl Findings<'_> {
    /// Takes in how a file ended. It fails if that ends the run.
    fn add(&mut self, outcome: FileResult, sink: &mut Sink<'_>) -> Result<(), Error> {
        const SHEETS_NAMED: usize = 10;
        self.files += 1;
        match outcome {
            Ok(sheets) => {
                self.missing.take_if(|target| target.sheet_among(&sheets).is_some());
                let names = sheets.all().iter().take(SHEETS_NAMED);
                for name in names.map(|name| excerpt(name.as_bytes())) {
                    let is_new = self.sheets.len() < SHEETS_NAMED && !self.sheets.contains(&name);
                    self.sheets.extend(is_new.then_some(name));
                }
            }
            Err(Error::Read(cause)) => {
                self.has_refusal |= !is_lock_file(&cause);
                sink.observer.input_failed(Error::Read(cause));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn complaint(&self) -> Option<String> {
        let (sheet, others) = (self.missing?.sheet(), self.sheets.join("\", \""));
        if others.is_empty() {
            let message = format!("no workbook was read, so none has a sheet named {sheet:?}");
            return (!self.has_refusal).then_some(message);
        }
        Some(format!("no workbook has a sheet named {sheet:?}; some that there are: \"{others}\""))
    }
}

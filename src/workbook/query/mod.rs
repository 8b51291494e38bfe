//! From entries to lines.
//!
//! `listing` takes one section of a workbook through the error policy, and puts its entries to the
//! question. A `search` picks entries, and `groups` and `odd` make lines of them.
//! `printer` spells the lines. This file shares
//! the sections, or the files, among the threads.

mod answer;
mod groups;
mod listing;
mod odd;
mod printer;
mod request;
mod search;
mod target;
mod values;

use std::io::{Read, Seek};

use self::listing::{FileResult, with_listing};
pub use self::request::{FileName, Question, Request, Style, WorkbookFile};
pub use self::target::Target;
use super::read::XML_WORTH_THREADS;
use super::refusal::{is_lock_file, refused};

use crate::error::Error;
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
        let missing = self.targets().iter().map(|target| Some((target, Vec::new()))).collect();
        let mut tally = Tally { files: 0, read: 0, has_refusal: false, missing };
        let mut files = files.peekable();
        match (files.next(), files.peek()) {
            (Some(WorkbookFile { name, open, .. }), None) => {
                sink.observer.begin_input(&name.in_messages, None);
                let outcome =
                    open().map_err(Error::Read).and_then(|file| self.list_one(file, &name, sink));
                tally.add(outcome, sink)?;
            }
            (first, _) => self.list_several(first.into_iter().chain(files), &mut tally, sink)?,
        }
        for message in tally.complaints() {
            sink.observer.begin_input("", None);
            sink.observer.input_failed(Error::Read(refused(message)));
        }
        Ok(tally.files)
    }

    /// Each file is one task.
    fn list_several(
        &self,
        mut files: impl Iterator<Item = WorkbookFile> + Send,
        tally: &mut Tally<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        let runner = Runner::new(self.threads);
        let threads = runner.threads;
        type FileTask = (Option<WorkbookFile>, Converted, Option<(FileName, FileResult)>);
        let take = |task: &mut FileTask, _: &dyn Turn| {
            files.next().map(|file| task.0 = Some(file)).and(Some(0))
        };
        let list = |(file, output, done): &mut FileTask, turn: &dyn Turn| {
            let file = file.take().filter(|file| !file.may_block || turn.wait().is_continue());
            let Some(WorkbookFile { name, open, .. }) = file else { return };
            let outcome = open().map_err(Error::Read).and_then(|file| {
                with_listing(self, (file, &name), Some(turn), threads, |listing| {
                    (0..listing.workbook.catalog.sections.len())
                        .try_for_each(|at| listing.list(at, output, turn))
                })
            });
            *done = Some((name, outcome));
        };
        let deliver = |(_, output, done): &mut FileTask, sink: &mut Sink<'_>| {
            let Some((name, outcome)) = done.take() else { return Ok(()) };
            sink.observer.begin_input(&name.in_messages, None);
            sink.deliver(output)?;
            tally.add(outcome, sink)
        };
        runner.run(sink, 0, take, || list, deliver)
    }

    /// Lists the sheets of one workbook side by side.
    pub(crate) fn list_one(
        &self,
        file: impl Read + Seek + Send,
        name: &FileName,
        sink: &mut Sink<'_>,
    ) -> FileResult {
        type SheetTask = (usize, Converted, Option<Error>);
        let mut runner = Runner::new(self.threads);
        with_listing(self, (file, name), None, runner.threads, |listing| {
            let sizes = listing.workbook.catalog.sections.iter().map(|section| section.size);
            let mut sections = 0..sizes.len();
            let total = sizes.clone().fold(0, u64::saturating_add);
            let largest = sizes.max().unwrap_or(0);
            // If the sheets can't keep more than half the threads busy, the other half inflate for
            // them. More than a few sheets would only wait for their turn to write, with more
            // buffers.
            let few = (runner.threads as u64 / 2).min(3);
            let is_halved = largest >= XML_WORTH_THREADS && total / largest <= few;
            runner.threads >>= u8::from(is_halved);
            sink.totals.threads =
                sink.totals.threads.max(if is_halved { 2 * runner.threads } else { 1 });
            listing.workbook.has_spare_thread = is_halved;
            let take = |task: &mut SheetTask, _: &dyn Turn| {
                sections.next().map(|at| task.0 = at).and(Some(0))
            };
            let list = |(section, output, error): &mut SheetTask, turn: &dyn Turn| {
                *error = listing.list(*section, output, turn).err();
            };
            let deliver = |(_, output, error): &mut SheetTask, sink: &mut Sink<'_>| {
                sink.deliver(output).and(error.take().map_or(Ok(()), Err))
            };
            runner.run(sink, usize::from(total < XML_WORTH_THREADS), take, || list, deliver)
        })
    }
}

/// What the workbooks of a run have. Without this, a misspelled place would pass for one that
/// nothing reads.
struct Tally<'a> {
    files: u64,
    /// How many of them could be read.
    read: u64,
    /// Whether any has been reported, and has made the run fail.
    has_refusal: bool,
    /// Each target with its nearest names, until a workbook has it.
    missing: Vec<Option<(&'a Target, Vec<String>)>>,
}

impl Tally<'_> {
    /// Takes in how a file ended. It fails if that ends the run.
    fn add(&mut self, outcome: FileResult, sink: &mut Sink<'_>) -> Result<(), Error> {
        self.files += 1;
        match outcome {
            Ok(lacking) => {
                self.read += 1;
                for (missing, more) in self.missing.iter_mut().zip(lacking) {
                    *missing = missing.take().zip(more).map(|((target, names), more)| {
                        (target, target.nearest(names.into_iter().chain(more)))
                    });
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

    /// There are none if the only workbooks that could have had the targets have been refused.
    fn complaints(&self) -> impl Iterator<Item = String> {
        let missing = self.missing.iter().flatten().filter(|_| self.read > 0 || !self.has_refusal);
        missing.map(|(target, names)| target.complaint(names))
    }
}

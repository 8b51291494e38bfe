//! Lists several workbooks side by side, and writes their lines in order.
//!
//! It is the pipeline's ring again, with a file for a chunk: a thread lists one into a portion, and
//! hands that in. If the portion fills first, the thread waits for its turn and writes as it goes.

use std::fs::File;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::listing::{Findings, list_workbook};
use super::options::Request;
use super::printer::{Portion, Printer};
use crate::error::Error;
use crate::pipeline::{MOST_THREADS, Observer, Ring, Sink, Threads, lock};

/// The files of a run, and whoever hears of them.
pub trait WorkbookFiles: Sync {
    /// What tells one from another.
    type Name: Send;

    /// What each of its lines starts with, if anything.
    fn label<'a>(&self, name: &'a Self::Name) -> Option<&'a [u8]>;

    /// Whether opening it might wait for another process. Then it is opened only in its turn.
    fn may_block(&self, name: &Self::Name) -> bool;

    /// Opens it as a zip file.
    fn open(&self, name: &Self::Name) -> io::Result<File>;

    /// Hears of it while its lines are written.
    fn observer<'a>(&'a self, name: &'a Self::Name) -> impl Observer;

    /// Hears how it ended, after its lines and before those of the next. `Break` ends the run.
    fn ended(&self, name: Self::Name, outcome: Result<Findings, Error>) -> ControlFlow<()>;
}

/// Lists each of `names`. One file alone gets two threads, and each of several gets one.
pub fn list_files<F: WorkbookFiles, W: Write + Send>(
    files: &F,
    mut names: impl Iterator<Item = F::Name> + Send,
    request: &Request,
    sink: &mut Sink<W>,
) {
    let firsts = Vec::from_iter(names.by_ref().take(2));
    let is_alone = firsts.len() < 2;
    let threads = Threads::new(request.threads, if is_alone { 2 } else { MOST_THREADS });
    let backlog = sink.backlog.clone().inspect(|backlog| backlog.share_among(threads.count));
    let listers = Listers {
        files,
        request,
        is_alone,
        names: Mutex::new(firsts.into_iter().chain(names)),
        ring: Ring::new(2 * threads.count + 2),
        sink: Mutex::new(&mut *sink),
    };
    let work = |beside: &Threads| {
        let _guard = listers.ring.stop_on_panic();
        while listers.list_next(beside).is_continue() {
            backlog.iter().for_each(|backlog| backlog.work_off());
        }
    };
    let work_alone = || work(&Threads::new(Some(NonZeroUsize::MIN), 1));
    if is_alone {
        work(&threads);
    } else if let Some(pool) = threads.helpers() {
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| work_alone());
            work_alone();
        });
    } else {
        work_alone();
    }
    sink.threads = threads.started();
}

/// What goes round the ring: a file's last lines, and how it ended.
struct Ending<Name> {
    portion: Portion,
    file: Option<(Name, Result<Findings, Error>)>,
}

impl<Name> Default for Ending<Name> {
    fn default() -> Self {
        Self { portion: Portion::default(), file: None }
    }
}

/// What the threads share.
struct Listers<'a, F: WorkbookFiles, I, W> {
    files: &'a F,
    request: &'a Request,
    is_alone: bool,
    names: Mutex<I>,
    ring: Ring<Ending<F::Name>>,
    sink: Mutex<&'a mut Sink<W>>,
}

impl<F: WorkbookFiles, I: Iterator<Item = F::Name>, W: Write> Listers<'_, F, I, W> {
    /// `Break` when there is no more to do.
    fn list_next(&self, beside: &Threads) -> ControlFlow<()> {
        let next = {
            // Under one lock, so that the tickets are in the order of the names.
            let mut names = lock(&self.names);
            names.next().and_then(|name| Some((name, self.ring.acquire()?)))
        };
        let Some((name, (ticket, mut ending))) = next else { return ControlFlow::Break(()) };
        let wait_for_turn = || self.ring.wait_for_turn(&ticket);
        let is_first = self.is_alone || self.files.may_block(&name);
        if is_first && !wait_for_turn() {
            return ControlFlow::Break(());
        }
        let mut offer = |portion: &mut Portion| match is_first || portion.is_full() {
            true if wait_for_turn() => self.write(&name, portion),
            // The run has ended, so nobody hears of this.
            true => Err(Error::Write(io::ErrorKind::Interrupted.into())),
            false => Ok(()),
        };
        let outcome = self.files.open(&name).map_err(Error::Read).and_then(|file| {
            let label = self.files.label(&name);
            let printer = Printer::new(self.request.style, label, &mut ending.portion, &mut offer);
            list_workbook(file, self.request, beside, printer)
        });
        ending.file = Some((name, outcome));
        self.ring.finish(ticket, ending, |Ending { portion, file }| match file.take() {
            Some((name, outcome)) => {
                let written = self.write(&name, portion);
                self.files.ended(name, written.and(outcome))
            }
            None => ControlFlow::Continue(()),
        });
        ControlFlow::Continue(())
    }

    fn write(&self, name: &F::Name, portion: &mut Portion) -> Result<(), Error> {
        portion.write_to(&mut lock(&self.sink), &mut self.files.observer(name))
    }
}

//! Hears how each workbook went, says what must be said, and works out the exit status.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Mutex, PoisonError};

use super::args::Audit;
use super::files::{LockFile, WorkbookFile};
use crate::cli::inputs::InputArg;
use crate::cli::messages::say;
use crate::cli::progress::Progress;
use crate::internals::{Findings, Observer, Query, WorkbookFiles};
use crate::{BadRecord, Error};

/// How many sheets a message names.
const SHEETS_NAMED: usize = 10;

/// What the workbooks so far add up to.
#[derive(Default)]
pub struct Tally {
    pub files: u64,
    pub has_lines: bool,
    pub has_unreadable_file: bool,
    /// Whether an invalid formula has ended the run.
    pub has_stopped: bool,
    pub write_error: Option<io::Error>,
    /// For `--reads`: whether any workbook has the sheet, and some that those without it have.
    pub has_target: bool,
    pub other_sheets: Vec<String>,
    pub unknown_readers: u64,
}

impl Tally {
    fn add(&mut self, findings: &Findings) {
        self.has_lines |= findings.lines > 0;
        self.has_target |= !findings.lacks_target;
        self.unknown_readers += findings.unknown_readers;
        let mut sheets = findings.sheets();
        while self.other_sheets.len() < SHEETS_NAMED
            && let Some(sheet) = sheets.find(|sheet| !self.other_sheets.contains(sheet))
        {
            self.other_sheets.push(sheet);
        }
    }

    /// Whether `--odd` has found a cell. If lines could not be written, there were some.
    pub fn has_odd_cells(&self, query: &Query) -> bool {
        matches!(query, Query::Odd) && (self.has_lines || self.write_error.is_some())
    }
}

pub struct Teller<'a> {
    audit: &'a Audit,
    progress: Option<Progress>,
    tally: Mutex<Tally>,
}

impl<'a> Teller<'a> {
    pub fn new(audit: &'a Audit, progress: Option<Progress>) -> Self {
        if let Some(progress) = &progress {
            // How much XML they hold is not known.
            let name =
                if let [only] = &audit.inputs[..] { only.name() } else { "workbooks".into() };
            progress.begin_input(name, None);
        }
        Self { audit, progress, tally: Mutex::default() }
    }

    /// Also wipes the progress bar.
    pub fn into_tally(self) -> Tally {
        self.tally.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn say(&self, message: impl Display) {
        match &self.progress {
            Some(progress) => progress.suspend(|| say(message)),
            None => say(message),
        }
    }

    fn say_invalid(&self, input: &InputArg, record: &BadRecord) {
        let place = record.cell.as_deref().unwrap_or_default();
        self.say(format_args!("{}:{place}: {record}", input.name()));
    }
}

impl WorkbookFiles for Teller<'_> {
    type Name = WorkbookFile;

    fn label<'a>(&self, file: &'a WorkbookFile) -> Option<&'a [u8]> {
        self.audit.with_filename.then_some(match &file.input {
            InputArg::File(path) => path.as_os_str().as_encoded_bytes(),
            _ => b"<stdin>",
        })
    }

    fn may_block(&self, file: &WorkbookFile) -> bool {
        // Even from a file, standard input has one position for all who read it.
        matches!(file.input, InputArg::Stdin) || file.input.may_pause()
    }

    fn open(&self, file: &WorkbookFile) -> io::Result<File> {
        file.open()
    }

    fn observer<'a>(&'a self, file: &'a WorkbookFile) -> impl Observer {
        FileObserver { teller: self, input: &file.input }
    }

    fn ended(&self, file: WorkbookFile, outcome: Result<Findings, Error>) -> ControlFlow<()> {
        let tally = &mut *self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        tally.files += 1;
        match outcome {
            Ok(findings) => tally.add(&findings),
            Err(Error::Write(error)) => tally.write_error = Some(error),
            Err(Error::Record(record)) => {
                self.say_invalid(&file.input, &record);
                tally.has_stopped = true;
            }
            Err(error) => {
                let is_lock_file = matches!(&error, Error::Read(error)
                    if error.get_ref().is_some_and(|cause| cause.is::<LockFile>()));
                if !(is_lock_file && self.audit.quiet) {
                    self.say(format_args!("{}: {error}", file.input.name()));
                }
                tally.has_unreadable_file |= !is_lock_file;
            }
        }
        if tally.has_stopped || tally.write_error.is_some() { Break(()) } else { Continue(()) }
    }
}

struct FileObserver<'a> {
    teller: &'a Teller<'a>,
    input: &'a InputArg,
}

impl Observer for FileObserver<'_> {
    fn invalid_record(&mut self, record: &BadRecord) {
        if !self.teller.audit.quiet {
            self.teller.say_invalid(self.input, record);
        }
    }

    fn advanced(&mut self, bytes: u64) {
        if let Some(progress) = &self.teller.progress {
            progress.advance_to(bytes);
        }
    }
}

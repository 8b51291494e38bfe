//! Words what goes wrong in a run, and what is said of it at its end.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::error::{ContextKind, ErrorKind};
use indicatif::ProgressBar;

use super::hints;
use super::inputs::InputArg;
use super::messages::{self, Status, say, with_hint};
use super::plan::{Run, Work};
use crate::pipeline::{Observer, Totals};
use crate::workbook::is_lock_file;
use crate::{BadRecord, Error, OnError, Summary};

/// Says each fault as it is met, and works out the exit status.
pub struct Reporter<'a> {
    plan: &'a Run,
    progress: Option<ProgressBar>,
    /// The name of the current input.
    input: String,
    status: Status,
    /// The first input that could not be read.
    pub unread: Option<String>,
}

impl<'a> Reporter<'a> {
    pub fn new(plan: &'a Run, output: &File) -> Self {
        // A bar would be in the way of results on the screen, and of typing.
        let is_in_the_way = || output.is_terminal() || plan.inputs.iter().any(InputArg::is_typed);
        let has_bar = !plan.common.quiet && io::stderr().is_terminal() && !is_in_the_way();
        let progress = has_bar.then(messages::start_progress);
        Self { plan, progress, input: String::new(), status: Status::Done, unread: None }
    }

    /// Wipes the progress bar, and returns the worst status of the faults.
    pub fn finish(&mut self) -> Status {
        self.progress.take().inspect(ProgressBar::finish_and_clear);
        self.status
    }

    fn say(&self, line: Option<impl Display>, message: impl Display) {
        let place = match line {
            Some(line) => format!("{}:{line}: ", self.input),
            None if self.input.is_empty() => String::new(),
            None => format!("{}: ", self.input),
        };
        let print = || say(format_args!("{place}{message}"));
        self.progress.as_ref().map_or_else(print, |progress| progress.suspend(print));
    }

    fn say_record(&self, record: &BadRecord) {
        let is_value = matches!(self.plan.inputs[..], [InputArg::Value { .. }, ..]);
        let hint = match &self.plan.work {
            Work::Convert(options) => hints::for_record(record, is_value, options),
            // No option changes how a workbook is read.
            Work::List { .. } => None,
        };
        let place = record.cell.clone().unwrap_or_else(|| record.line.to_string());
        self.say(
            Some(place),
            format_args!("{}: \"{}\"", with_hint(record.cause, hint), record.excerpt),
        );
    }
}

impl Observer for Reporter<'_> {
    fn begin_input(&mut self, name: &str, size: Option<u64>) {
        if let Some(progress) = self.progress.as_ref().filter(|_| name != self.input) {
            messages::restart_progress(progress, name, size);
        }
        name.clone_into(&mut self.input);
    }

    fn invalid_record(&mut self, record: &BadRecord) {
        if !self.plan.common.quiet {
            self.say_record(record);
        }
    }

    fn input_failed(&mut self, error: Error) {
        let (line, status) = match error {
            Error::Record(ref record) => {
                self.status = self.status.max(Status::InvalidInput);
                return self.say_record(record);
            }
            Error::Count { line, .. } => (Some(line), Status::InvalidInput),
            Error::RepeatedName { line, .. } | Error::UnclearDelimiter { line, .. } => {
                (Some(line), Status::Trouble)
            }
            Error::Read(ref error) if is_lock_file(error) => (None, Status::Done),
            _ => (None, Status::Trouble),
        };
        if status == Status::Trouble && !self.input.is_empty() {
            self.unread.get_or_insert_with(|| self.input.clone());
        }
        self.status = self.status.max(status);
        if status != Status::Done || !self.plan.common.quiet {
            self.say(line, with_hint(&error, hints::for_input(&error)));
        }
    }

    fn advanced(&mut self, bytes: u64) {
        self.progress.iter().for_each(|progress| progress.inc(bytes));
    }
}

/// Words a command line that could not be parsed.
pub fn usage(error: &clap::Error) -> String {
    // clap's own tip would have the user pass the option as a FILE.
    if error.kind() == ErrorKind::UnknownArgument
        && let Some(option) = error.get(ContextKind::InvalidArg)
        && let Some(hint) = hints::for_foreign_option(&option.to_string())
    {
        return format!("{option} is not an option here ({hint})");
    }
    error.to_string().trim_start_matches("error: ").trim_end().to_owned()
}

/// `1 record`, or `2 records`.
fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn invalid_total(summary: &Summary, on_error: OnError) -> String {
    let fate = match on_error {
        OnError::Keep => "kept",
        OnError::Blank => "left blank",
        _ => "skipped",
    };
    format!("{} of {} invalid and {fate}", summary.invalid, count(summary.records, "record"))
}

pub fn stats(totals: &Totals, time: Duration, kernel: &str) -> String {
    let Totals { summary: Summary { records, bytes, .. }, fast_records, threads, .. } = *totals;
    let seconds = time.as_secs_f64();
    let millions_a_second = |count: u64| count as f64 / seconds / 1e6;
    // The share is rounded down, so that 100% means all.
    let share = (fast_records as f64 / records.max(1) as f64 * 1000.0).floor() / 10.0;
    let kernel = if fast_records == 0 { "any".to_owned() } else { format!("the {kernel}") };
    format!(
        "{}, {}, {seconds:.3} s, {:.1} M records/s, {:.0} MB/s, {}, {share:.1}% on {kernel} kernel",
        count(records, "record"),
        count(bytes, "byte"),
        millions_a_second(records),
        millions_a_second(bytes),
        count(threads.max(1) as u64, "thread"),
    )
}

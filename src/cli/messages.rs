//! What the command says on standard error, and the exit status that goes with it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::anyhow;
use clap::error::{ContextKind, ErrorKind};

use super::inputs::{InputArg, escape};
use super::{hints, stdio};
use crate::{BadRecord, Error, Options};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    InvalidInput = 1,
    /// A usage or I/O error.
    Trouble = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// A message about input that is invalid, as against one that can't be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct InvalidInput(String);

/// Arguments find their way into messages, so no control character but the line feed is left.
pub fn line(message: impl Display) -> String {
    let escape_all = |line: &str| line.chars().map(escape).collect::<String>() + "\n";
    format!("cellflip: {message}").split('\n').map(escape_all).collect()
}

pub fn say(message: impl Display) {
    // With standard error gone, there is nobody to tell.
    _ = io::stderr().write_all(line(message).as_bytes());
}

/// Says why the run failed, and chooses the exit status.
pub fn report(failure: &anyhow::Error) -> Status {
    if failure.downcast_ref::<io::Error>().is_some_and(stdio::is_closed_pipe) {
        // The reader has all that it wants, as in `| head`.
        return Status::Done;
    }
    say(format_args!("{failure:#}"));
    if failure.is::<InvalidInput>() { Status::InvalidInput } else { Status::Trouble }
}

/// `cause`, and then what would mend it, if anything would.
pub fn with_hint(cause: impl Display, hint: Option<impl Display>) -> String {
    hint.map_or_else(|| cause.to_string(), |hint| format!("{cause} ({hint})"))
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

/// Words the faults of one input.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub input: &'a InputArg,
    pub options: &'a Options,
}

impl Wording<'_> {
    pub fn failure(self, error: Error, output_name: &str) -> anyhow::Error {
        let (name, cause) = (self.input.name(), with_hint(&error, hints::for_input(&error)));
        match error {
            Error::Write(error) => anyhow::Error::new(error).context(output_name.to_owned()),
            Error::Record(record) => InvalidInput(self.bad_record(&record)).into(),
            Error::Count { line, .. } => InvalidInput(format!("{name}:{line}: {cause}")).into(),
            Error::RepeatedName { line, .. } | Error::UnclearDelimiter { line, .. } => {
                anyhow!("{name}:{line}: {cause}")
            }
            _ => anyhow!("{name}: {cause}"),
        }
    }

    pub fn bad_record(self, record: &BadRecord) -> String {
        let BadRecord { line, cell, cause, excerpt, .. } = record;
        let place = cell.clone().unwrap_or_else(|| line.to_string());
        let cause = with_hint(cause, hints::for_record(record, self.input, self.options));
        format!("{}:{place}: {cause}: \"{excerpt}\"", self.input.name())
    }
}

//! What the command says on standard error, and the exit status that goes with it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use cellflip::{BadOptions, BadRecord, CellForm, Error, Invalid, Mode, Options};

use super::inputs::{Input, escape};
use super::stdio;

#[derive(Clone, Copy, PartialEq)]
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

/// Says what is wrong with the options, and what would work.
pub fn bad_options(cause: BadOptions) -> String {
    let hint = match cause {
        BadOptions::RepeatedField { .. } => "give each --field once",
        BadOptions::AppendCount => {
            "give --append once for each --field, or twice with --to pair and one --field"
        }
        BadOptions::PairFields => "as in --from pair -f row -f col --append=cell",
        BadOptions::ExpandFields => "give --expand one --field, and pipe into a second --expand",
        BadOptions::AbsoluteWithoutA1 => "use --absolute with --to a1, or drop it",
        BadOptions::AreasOfPairs => "drop --areas or --from pair",
        _ => return cause.to_string(),
    };
    format!("{cause} ({hint})")
}

/// Words the faults of one input.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub input: &'a Input,
    pub options: &'a Options,
}

impl Wording<'_> {
    pub fn failure(self, error: Error, output_name: &str) -> anyhow::Error {
        let name = self.input.name();
        match error {
            Error::Write(error) => anyhow::Error::new(error).context(output_name.to_owned()),
            Error::Record(record) => InvalidInput(self.bad_record(&record)).into(),
            Error::Count { line, .. } => InvalidInput(format!(
                "{name}:{line}: {error} (--header copies a first line that is no count)"
            ))
            .into(),
            Error::RepeatedName { line, .. } => {
                anyhow::anyhow!("{name}:{line}: {error} (give its number)")
            }
            Error::UnclearDelimiter { line, .. } => {
                anyhow::anyhow!("{name}:{line}: {error} (name one with -d)")
            }
            Error::Options(cause) => anyhow::anyhow!("{name}: {}", bad_options(cause)),
            Error::MissingName { ref found, .. }
                if found.concat().contains(char::REPLACEMENT_CHARACTER) =>
            {
                anyhow::anyhow!(
                    "{name}: {error} (the header is not UTF-8; convert the file with iconv)"
                )
            }
            _ => anyhow::anyhow!("{name}: {error}"),
        }
    }

    pub fn bad_record(self, record: &BadRecord) -> String {
        let BadRecord { line, cell, cause, excerpt, .. } = record;
        let place = cell.clone().unwrap_or_else(|| line.to_string());
        let hint = self.hint(record).map(|hint| format!(" ({hint})")).unwrap_or_default();
        format!("{}:{place}: {cause}{hint}: \"{excerpt}\"", self.input.name())
    }

    fn reads_numbers_from_one(self) -> bool {
        match self.options.mode {
            Mode::Cell(cell) => cell.from == Some(CellForm::Pair) && !cell.zero_based,
            Mode::Column(column) => !column.zero_based,
            _ => false,
        }
    }

    /// The option that mends the record.
    fn hint(self, record: &BadRecord) -> Option<&'static str> {
        let table = self.options.table.as_ref();
        let may_be_heading = record.line == 1 && !matches!(self.input, Input::Value { .. });
        Some(match record.cause {
            _ if record.cell.is_some() => return None,
            Invalid::LooksLikeFormula => "use the formula mode",
            Invalid::LooksLikeList => "--areas converts each",
            Invalid::LooksLikePair => "use --from pair",
            Invalid::LooksLikeTableRow if table.is_none() => "choose one with --field",
            Invalid::LooksLikeTableRow | Invalid::MissingField { .. } => "-d names the delimiter",
            Invalid::NoPair if matches!(self.options.mode, Mode::Cell(cell) if !cell.expand) => {
                "--expand gives each cell of a range"
            }
            Invalid::Zero if self.reads_numbers_from_one() => "--zero-based counts numbers from 0",
            Invalid::NotAFormula => "--bare converts it, --on-error keep copies it",
            Invalid::NoOrigin if table.is_none() => "give --origin",
            Invalid::NoOrigin => "give --origin or --origin-field",
            Invalid::LeavesGrid => "--wrap lets it wrap round",
            Invalid::AlreadyA1 | Invalid::AlreadyR1C1 => "--to may be the wrong way round",
            Invalid::OpenRange => "say which with --dialect sheets or --dialect excel",
            Invalid::QuotedFormula => "--field 1 reads it as CSV",
            Invalid::ExtraFields { .. } => "a field that holds the delimiter needs quotes",
            Invalid::WrongNotation => "see --from",
            Invalid::StrayQuote { .. } => "--no-quotes makes quotes plain text",
            Invalid::TooLong if table.is_some_and(|table| table.quotes) => {
                "if a quote never closes, --no-quotes makes it plain text"
            }
            Invalid::NeedsQuotes => "drop --no-quotes",
            Invalid::Word
            | Invalid::MissingRow
            | Invalid::NotACell
            | Invalid::NotAColumn
            | Invalid::NotAPair
            | Invalid::NotABoard
            | Invalid::BadOrigin
                if may_be_heading =>
            {
                "--header copies a heading"
            }
            _ => return None,
        })
    }
}

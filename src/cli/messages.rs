//! What the command says on standard error, and the exit status that goes with it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use super::inputs::escape;
use super::stdio;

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
    Status::Trouble
}

/// `cause`, and then what would mend it, if anything would.
pub fn with_hint(cause: impl Display, hint: Option<impl Display>) -> String {
    hint.map_or_else(|| cause.to_string(), |hint| format!("{cause} ({hint})"))
}

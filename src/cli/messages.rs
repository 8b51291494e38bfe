//! What the command shows on standard error: its messages, and the progress bar of a long run.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::inputs::{InputArg, escape};
use super::stdio;
use crate::input::Blocking;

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
    _ = Blocking(io::stderr()).write_all(line(message).as_bytes());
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

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Appears after a second, and is wiped when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    /// Hanging up stops the thread.
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// A bar would be in the way of results on the screen, and of typing.
    pub fn start_if_welcome(quiet: bool, inputs: &[InputArg], output: &File) -> Option<Self> {
        let has_screen_to_itself = !output.is_terminal() && !inputs.iter().any(InputArg::is_typed);
        (!quiet && io::stderr().is_terminal() && has_screen_to_itself).then(Self::start)
    }

    /// If its thread can't start, the bar stays hidden.
    fn start() -> Self {
        let bar = ProgressBar::hidden();
        let (line, hang_up) = mpsc::channel();
        let shown = bar.clone();
        let tick = move || {
            let outlasts = |time| hang_up.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(DELAY) {
                shown.set_draw_target(ProgressDrawTarget::stderr());
                shown.tick();
                while outlasts(TICK) {
                    shown.tick();
                }
            }
        };
        Self { bar, ticker: thread::Builder::new().spawn(tick).ok().map(|thread| (line, thread)) }
    }

    pub fn begin_input(&self, name: String, size: Option<u64>) {
        let template = match size {
            Some(_) => "{msg} {wide_bar} {percent:>3}% {decimal_bytes_per_sec}, {eta} left",
            None => "{msg} {spinner} {decimal_bytes}, {decimal_bytes_per_sec}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style);
        }
        self.bar.reset();
        self.bar.set_length(size.unwrap_or(u64::MAX));
        self.bar.set_message(name);
    }

    pub fn advance(&self, bytes: u64) {
        self.bar.inc(bytes);
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((line, thread)) = self.ticker.take() {
            drop(line);
            _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}

//! What the command shows on standard error: its messages, and the progress bar of a long run.

use std::fmt::Display;
use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::inputs::escape;
use super::stdio;
use crate::input::Blocking;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    InvalidInput = 1,
    /// A usage or I/O error.
    Trouble = 2,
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

/// A bar that appears after a second, unless it has been finished by then.
pub fn start_progress() -> ProgressBar {
    const DELAY: Duration = Duration::from_secs(1);
    const TICK: Duration = Duration::from_millis(100);
    let bar = ProgressBar::hidden();
    let shown = bar.clone();
    // If the thread can't start, the bar stays hidden. It ends with the process at the latest.
    _ = thread::Builder::new().spawn(move || {
        thread::sleep(DELAY);
        shown.set_draw_target(ProgressDrawTarget::stderr());
        while !shown.is_finished() {
            shown.tick();
            thread::sleep(TICK);
        }
    });
    bar
}

/// Starts `bar` again, for the input `name`.
pub fn restart_progress(bar: &ProgressBar, name: &str, size: Option<u64>) {
    let template = match size {
        Some(_) => "{msg} {wide_bar} {percent:>3}% {decimal_bytes_per_sec}, {eta} left",
        None => "{msg} {spinner} {decimal_bytes}, {decimal_bytes_per_sec}",
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar.reset();
    bar.set_length(size.unwrap_or(u64::MAX));
    bar.set_message(name.to_owned());
}

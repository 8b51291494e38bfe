//! The progress bar of a long run.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::inputs::InputArg;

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

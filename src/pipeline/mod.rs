//! Chunks in, converted on rayon, out in order.

mod engine;
mod gzip;
mod runner;
mod sink;
#[cfg(test)]
mod tests;

use std::io::{Read, Write};

pub use self::engine::Engine;
pub use self::gzip::{Backlog, Gzip};
pub use self::runner::{Runner, Turn};
pub use self::sink::{Observer, Sink, Summary, Totals};
use crate::error::{BadRecord, Error};
use crate::input::Source;
use crate::options::Options;

/// Converts all of `input` to `output`, in parallel and in bounded memory.
///
/// The input may be UTF-8, UTF-16 with a byte order mark, or gzip of either. Neither side needs a
/// buffer. Results are written and flushed as soon as their lines have been read.
///
/// ```
/// let mut out = Vec::new();
/// let summary = cellflip::convert(&b"BC23\nR1C1\n"[..], &mut out, &Default::default())?;
/// assert_eq!(out, b"R23C55\nA1\n");
/// assert_eq!(summary.records, 2);
/// # Ok::<(), cellflip::Error>(())
/// ```
///
/// # Errors
///
/// See [`Error`]. With several threads, a read that is under way must return before the error can.
pub fn convert(
    input: impl Read + Send,
    output: impl Write + Send,
    options: &Options,
) -> Result<Summary, Error> {
    convert_observed(input, output, options, &mut ())
}

/// Converts as [`convert`] does, and calls `report` with every invalid record that
/// [`on_error`](Options::on_error) skips, keeps or leaves blank.
///
/// The calls come in the order of the input, one at a time, and from any of the threads. By each,
/// the output is written up to that record. Memory stays bounded however many there are.
///
/// ```
/// let mut options = cellflip::Options::default();
/// options.on_error = cellflip::OnError::Skip;
/// let (input, mut lines) = ("A1\n?\n".repeat(50), Vec::new());
/// cellflip::convert_and_report(input.as_bytes(), std::io::sink(), &options, |record| {
///     lines.push(record.line);
/// })?;
/// assert_eq!((lines.len(), lines[49]), (50, 100));
/// # Ok::<(), cellflip::Error>(())
/// ```
///
/// # Errors
///
/// It fails as [`convert`] does. A record that ends the run is in the error, and is not reported.
pub fn convert_and_report(
    input: impl Read + Send,
    output: impl Write + Send,
    options: &Options,
    mut report: impl FnMut(&BadRecord) + Send,
) -> Result<Summary, Error> {
    convert_observed(input, output, options, &mut report)
}

fn convert_observed(
    input: impl Read + Send,
    mut output: impl Write + Send,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Summary, Error> {
    let engine = Engine::new(options)?;
    let mut source = Source::from_reader(input, engine.read_options()).map_err(Error::Read)?;
    let mut sink = Sink::new(&mut output, observer);
    engine.run(&mut source, &mut sink).map(|()| sink.finish().summary)
}

//! Chunks in, converted on rayon, out in order.

mod gzip;
mod ring;
mod sink;
#[cfg(test)]
mod tests;
mod threads;
mod workers;

use std::io::{BufWriter, Read, Write};
use std::num::NonZeroUsize;

pub use self::gzip::{Backlog, Gzip};
#[cfg(feature = "xlsx")]
pub use self::ring::{Ring, lock};
use self::sink::EveryInvalid;
pub use self::sink::{Observer, Sink, Summary};
pub use self::threads::Threads;
use self::workers::Workers;
use crate::error::{BadRecord, Error};
use crate::input::{Reading, Source};
use crate::options::Options;
use crate::record::{Convert, Framing, Job, Lookahead, Preamble, Scratch};

/// Smaller writes cost a file system more, and larger chunks fall out of a core's L2 cache.
const CHUNK_SIZE: usize = 256 << 10;
/// An input of fewer chunks than this is converted sooner than threads start.
const CHUNKS_WORTH_THREADS: usize = 2;
/// One writer can't keep more busy, and each costs buffers.
pub const MOST_THREADS: usize = 64;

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

/// As [`convert`], and calls `report` with every invalid record that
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
/// As for [`convert`]. A record that ends the run is in the error, and is not reported.
pub fn convert_and_report(
    input: impl Read + Send,
    output: impl Write + Send,
    options: &Options,
    report: impl FnMut(&BadRecord) + Send,
) -> Result<Summary, Error> {
    convert_observed(input, output, options, &mut EveryInvalid(report))
}

fn convert_observed(
    input: impl Read + Send,
    output: impl Write + Send,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Summary, Error> {
    options.validate()?;
    let engine = Engine::new(options);
    let mut source = Source::from_reader(input, engine.reading()).map_err(Error::Read)?;
    let mut sink = Sink::new(BufWriter::new(output));
    engine.run(&mut source, &mut sink, observer)?;
    Ok(sink.into_summary())
}

/// Converts inputs one after another, with the same options and threads.
pub struct Engine<'a> {
    options: &'a Options,
    mode: Box<dyn Convert>,
    fast_paths: bool,
    chunk_size: usize,
    threads: Threads,
}

impl<'a> Engine<'a> {
    /// The options must be valid. No thread starts until an input is large enough to need it.
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            mode: options.mode.converter(),
            fast_paths: true,
            chunk_size: CHUNK_SIZE,
            threads: Threads::new(options.threads, MOST_THREADS),
        }
    }

    /// Lets tests put a chunk's edge everywhere.
    pub fn with_chunk_size(self, chunk_size: NonZeroUsize) -> Self {
        Self { chunk_size: chunk_size.get(), ..self }
    }

    /// Leaves every record to the readable code, which tests hold the fast paths against.
    pub fn without_fast_paths(self) -> Self {
        Self { fast_paths: false, ..self }
    }

    /// How inputs for this engine are to be opened.
    pub fn reading(&self) -> Reading {
        Reading { chunk_size: self.chunk_size, keep_line_ends: self.options.table.is_some() }
    }

    /// The name of the fast path.
    pub fn kernel(&self) -> &'static str {
        self.mode.fast_path(self.options.simd).name()
    }

    /// Converts one input, and flushes the output even if it fails.
    pub fn run<W: Write + Send>(
        &self,
        source: &mut Source<'_>,
        sink: &mut Sink<W>,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        match self.read_all(Run { source, sink, observer }) {
            result @ Err(Error::Write(_)) => result,
            result => sink.flush().and(result),
        }
    }

    fn read_all<W: Write + Send>(&self, mut run: Run<'_, '_, W>) -> Result<(), Error> {
        let Options { mode, header, count_line, table, .. } = self.options;
        let records_before = run.sink.summary.records;
        let mut preamble = Preamble::new(&mut run);
        if let Some(table) = table {
            let rows = preamble.before_rows(table, *header, self.options.simd)?;
            self.read_records(&rows, preamble.lines, &mut run)?;
            run.sink.end_table(rows.layout.newline);
            Ok(())
        } else {
            let may_count = *count_line && *header == 0 && mode.has_count_line();
            let count = preamble.before_lines(mode.lines(), *header, may_count)?;
            self.read_records(&mode.lines(), preamble.lines, &mut run)?;
            count.map_or(Ok(()), |count| count.check(run.sink.summary.records - records_before))
        }
    }

    fn read_records<F: Framing, W: Write + Send>(
        &self,
        framing: &F,
        lines_before: u64,
        Run { source, sink, observer }: &mut Run<'_, '_, W>,
    ) -> Result<(), Error> {
        sink.flush()?;
        let worth_threads = (CHUNKS_WORTH_THREADS * self.chunk_size) as u64;
        let mut known_size = source.size().filter(|&size| size >= worth_threads).unwrap_or(0);
        let (mode, simd, fast_paths) = (&*self.mode, self.options.simd, self.fast_paths);
        let new_scratch = || Scratch::new(fast_paths.then(|| mode.fast_path(simd)));
        let scratch = &mut new_scratch();
        let job = Job { framing, mode, on_error: self.options.on_error };
        let workers = Workers::new(job, source, sink, *observer, lines_before, self.threads.count);
        while known_size < worth_threads {
            let Some(length) = workers.step(scratch) else { return workers.finish() };
            known_size += length as u64;
        }
        match self.threads.helpers() {
            Some(pool) => pool.in_place_scope(|scope| {
                scope.spawn_broadcast(|_, _| workers.work(&mut new_scratch()));
                workers.work(scratch);
            }),
            None => workers.work(scratch),
        }
        let result = workers.finish();
        sink.threads = self.threads.started();
        result
    }
}

/// One input on its way to the output.
struct Run<'a, 's, W> {
    source: &'a mut Source<'s>,
    sink: &'a mut Sink<W>,
    observer: &'a mut dyn Observer,
}

impl<W: Write> Lookahead for Run<'_, '_, W> {
    fn unread(&self) -> &[u8] {
        self.source.unread()
    }

    fn more(&mut self) -> Result<bool, Error> {
        self.sink.flush()?;
        self.source.fill().map_err(Error::Read)
    }

    fn consume(&mut self, length: usize) {
        self.sink.summary.bytes += length as u64;
        self.source.consume(length);
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.sink.write(bytes)
    }
}

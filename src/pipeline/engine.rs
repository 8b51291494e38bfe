//! Converts inputs of text: the preamble on the calling thread, and then the chunks on the runner.

use std::io;

use super::runner::{Runner, Turn};
use super::sink::Sink;
use crate::error::{BadOptions, Error};
use crate::input::{Chunk, ReadOptions, Source};
use crate::options::Options;
use crate::record::{
    Convert, Converted, Framing, Job, Lookahead, Preamble, SEARCHED_ROWS, Scratch, Wiring,
};
use crate::simd::Instructions;

/// Smaller writes cost a file system more, and larger chunks fall out of a core's L2 cache.
pub(super) const CHUNK_SIZE: usize = 256 << 10;
/// An input of fewer chunks than this is converted sooner than threads start.
const CHUNKS_WORTH_THREADS: usize = 2;

/// Converts inputs one after another, with the same options and threads.
pub struct Engine<'a> {
    options: &'a Options,
    mode: Box<dyn Convert>,
    wiring: Wiring,
    runner: Runner,
    /// Tests choose lesser ones too.
    pub instructions: Instructions,
    /// Tests switch these off, to hold them against the readable code.
    pub fast_paths: bool,
    /// Tests make this small, to put the edge of a chunk everywhere.
    pub chunk_size: usize,
}

/// The buffers of one chunk.
#[derive(Default)]
struct ChunkTask {
    chunk: Chunk,
    converted: Converted,
    /// A failed read takes its place in the order, so that all before it is written first.
    read_error: Option<io::Error>,
}

impl<'a> Engine<'a> {
    pub fn new(options: &'a Options) -> Result<Self, BadOptions> {
        let (mode, wiring) = options.conversion()?;
        let runner = Runner::new(options.threads);
        let instructions = Instructions::detect(options.simd);
        Ok(Self {
            options,
            mode,
            wiring,
            runner,
            instructions,
            fast_paths: true,
            chunk_size: CHUNK_SIZE,
        })
    }

    /// How inputs for this engine are to be opened.
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions { chunk_size: self.chunk_size, keep_line_ends: self.options.table.is_some() }
    }

    /// The name of the fast path.
    pub fn kernel(&self) -> &'static str {
        self.mode.fast_path(self.instructions).name()
    }

    /// Converts one input, and flushes the output even if it fails.
    pub fn run(&self, source: &mut Source<'_>, sink: &mut Sink<'_>) -> Result<(), Error> {
        match self.read_all(source, sink) {
            result @ Err(Error::Write(_)) => result,
            result => sink.flush().and(result),
        }
    }

    fn read_all(&self, source: &mut Source<'_>, sink: &mut Sink<'_>) -> Result<(), Error> {
        let Options { mode, on_error, header, count_line, table, .. } = self.options;
        let may_have_heading =
            self.options.refuse_heading && *header == 0 && mode.may_misread_heading();
        let records_before = sink.totals.summary.records;
        let mut tables = std::mem::take(&mut sink.tables);
        let mut ends = (&mut *source, &mut *sink);
        let mut preamble = Preamble::new(&mut ends);
        if let Some(table) = table {
            let rows = preamble.before_rows(
                table,
                self.wiring,
                *header,
                self.instructions,
                &mut tables,
            )?;
            if may_have_heading && !table.has_names() {
                preamble.refuse_heading(&rows, &*self.mode, *on_error, SEARCHED_ROWS)?;
            }
            self.read_records(&rows, preamble.lines, source, sink)?;
            sink.end_table(rows.newline);
            sink.tables = tables;
            Ok(())
        } else {
            let may_count = *count_line && *header == 0 && mode.has_count_line();
            let count = preamble.before_lines(mode.lines(), *header, may_count)?;
            if may_have_heading && count.is_none() {
                preamble.refuse_heading(&mode.lines(), &*self.mode, *on_error, u64::MAX)?;
            }
            self.read_records(&mode.lines(), preamble.lines, source, sink)?;
            count.map_or(Ok(()), |count| count.check(sink.totals.summary.records - records_before))
        }
    }

    pub(super) fn read_records<F: Framing>(
        &self,
        framing: &F,
        lines_before: u64,
        source: &mut Source<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Error> {
        sink.lines = lines_before;
        sink.flush()?;
        let worth_threads = CHUNKS_WORTH_THREADS * self.chunk_size;
        let is_large = source.size.is_some_and(|size| size >= worth_threads as u64);
        let mode = &*self.mode;
        let instructions = self.instructions;
        let fast_paths = self.fast_paths;
        let on_error = self.options.on_error;
        let describes_all = sink.observer.hears_all();
        let job = &Job { framing, mode, on_error, describes_all };
        let mut source = Some(source);
        self.runner.run(
            sink,
            if is_large { 0 } else { worth_threads },
            |task: &mut ChunkTask, turn| task.take_chunk(framing, &mut source, turn),
            || {
                let mut scratch = Scratch::new(fast_paths.then(|| mode.fast_path(instructions)));
                move |task: &mut ChunkTask, turn: &dyn Turn| {
                    let write = &mut |part: &mut _| turn.write(&mut |sink| sink.deliver(part));
                    job.convert(task.chunk.bytes(), &mut task.converted, &mut scratch, write);
                }
            },
            |task, sink| {
                task.chunk.clear();
                sink.deliver(&mut task.converted)?;
                task.read_error.take().map_or(Ok(()), |error| Err(Error::Read(error)))
            },
        )
    }
}

impl ChunkTask {
    /// Takes the next whole records of `input`, and returns their length. `input` becomes `None` at
    /// its end.
    fn take_chunk<F: Framing>(
        &mut self,
        framing: &F,
        input: &mut Option<&mut Source<'_>>,
        turn: &dyn Turn,
    ) -> Option<usize> {
        let source = input.take()?;
        let mut search = F::Search::default();
        let (length, goes_on) = loop {
            let unread = source.unread();
            if framing.has_record(unread, &mut search)
                && let length @ 1.. = framing.cut(unread)
            {
                break (length, true);
            } else if framing.is_too_long(unread, &search) {
                // It is refused without being read to its end.
                break (unread.len(), true);
            } else if (source.may_block)() {
                // An earlier chunk may yet end the run, which a blocked thread would hold up.
                turn.wait().continue_value()?;
            }
            match source.fill() {
                Ok(true) => {}
                Ok(false) => break (source.unread().len(), false),
                Err(error) => {
                    // The unfinished record is dropped: `BC2` is not the `BC23` it was cut from.
                    self.read_error = Some(error);
                    break (0, false);
                }
            }
        };
        source.take(length, &mut self.chunk);
        *input = goes_on.then_some(source);
        Some(length)
    }
}

impl Lookahead for (&mut Source<'_>, &mut Sink<'_>) {
    fn unread(&self) -> &[u8] {
        self.0.unread()
    }

    fn more(&mut self) -> Result<bool, Error> {
        self.1.flush()?;
        self.0.fill().map_err(Error::Read)
    }

    fn consume(&mut self, length: usize) {
        self.1.totals.summary.bytes += length as u64;
        self.0.consume(length);
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.1.write(bytes)
    }

    fn deliver(&mut self, lines: u64, record: &mut Converted) -> Result<(), Error> {
        self.1.lines = lines;
        self.1.deliver(record)
    }
}

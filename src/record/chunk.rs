//! The one loop over the records of a chunk.

use std::ops::ControlFlow::{self, Break, Continue};

use super::batch::Results;
use super::convert::{Convert, Cursor, FastPath, OUTPUT_LIMIT, Taken};
use super::framing::{Framing, Outcome, RECORD_LIMIT, Record};
use super::policy::{Filler, OnError, REPORTED};
use crate::error::BadRecord;
use crate::invalid::Invalid;

/// A longer record could give several times the limit of output at once.
const LONG_RECORD: usize = OUTPUT_LIMIT / 8;

/// A chunk with this many descriptions waits for its turn and hands them on, as it does its output.
const MOST_DESCRIBED: usize = 1024;

/// A converted chunk. Its line numbers count from 0 at the start of the chunk.
#[derive(Default)]
pub struct Converted {
    /// What is still to be written.
    pub out: Vec<u8>,
    pub lines: u64,
    /// This counts valid and invalid records, but not blank ones.
    pub records: u64,
    pub fast_records: u64,
    /// How many bytes of input they came from.
    pub bytes: u64,
    /// How many invalid records did not end the run.
    pub invalid: u64,
    /// These are the invalid records that are to be reported.
    pub described: Vec<BadRecord>,
    /// The record that ends the run. The output has all that came before it.
    pub fatal: Option<BadRecord>,
}

impl Converted {
    /// Counts an invalid record and says what takes its place, if anything does. It breaks if the
    /// record ends the run. `describe` is called only for one that will be reported.
    #[inline]
    pub fn note_invalid(
        &mut self,
        cause: Invalid,
        on_error: OnError,
        describes_all: bool,
        describe: impl FnOnce() -> BadRecord,
    ) -> ControlFlow<(), Option<Filler>> {
        if on_error.stops_at(cause) {
            self.fatal = Some(describe());
            return Break(());
        } else if describes_all || self.described.len() < REPORTED {
            self.described.push(describe());
        }
        self.invalid += 1;
        Continue(on_error.filler())
    }

    /// Empties it, and keeps its buffer unless that has grown unusually large.
    pub fn clear(&mut self) {
        *self = Self { out: std::mem::take(&mut self.out), ..Self::default() };
        self.out.clear();
        self.out.shrink_to(2 * OUTPUT_LIMIT);
    }
}

/// Waits until all earlier chunks are written, and then writes and empties the start of this one.
/// It breaks if the run has ended.
pub type WriteInTurn<'a> = &'a mut dyn FnMut(&mut Converted) -> ControlFlow<()>;

/// All that it takes to convert any chunk of one input.
pub struct Job<'a, F> {
    pub framing: &'a F,
    pub mode: &'a dyn Convert,
    pub on_error: OnError,
    /// Whether every invalid record is reported, and not only the first few.
    pub describes_all: bool,
}

/// What one thread reuses from chunk to chunk.
pub struct Scratch<F: Framing> {
    /// `None` only where the readable code is measured, or is the oracle.
    fast_path: Option<Box<dyn FastPath>>,
    batch: F::Batch,
    buffers: F::Buffers,
    results: Results,
}

impl<F: Framing> Scratch<F> {
    pub fn new(fast_path: Option<Box<dyn FastPath>>) -> Self {
        Self {
            fast_path,
            batch: F::Batch::default(),
            buffers: F::Buffers::default(),
            results: Results::default(),
        }
    }
}

impl<F: Framing> Job<'_, F> {
    /// Converts the whole records in `bytes` into `converted`, which is empty.
    pub fn convert(
        &self,
        bytes: &[u8],
        converted: &mut Converted,
        Scratch { fast_path, batch, buffers, results }: &mut Scratch<F>,
        write_in_turn: WriteInTurn<'_>,
    ) {
        let mut out = std::mem::take(&mut converted.out);
        let outlet = Outlet { converted, write_in_turn, is_closed: false };
        let mut cursor =
            ChunkCursor { job: self, bytes, at: 0, settled: 0, buffers, results, outlet };
        if let Some(fast_path) = fast_path {
            self.framing.fast_records(&mut **fast_path, bytes, &mut cursor, batch, &mut out);
        }
        while cursor.fall_back(&mut out).is_continue() {}
        cursor.outlet.converted.out = out;
        cursor.outlet.converted.bytes += bytes.len() as u64;
    }

    /// Writes `record` again for each further result.
    #[inline(never)]
    fn expand<'r>(
        &self,
        record: &Record<'r, F::Content<'r>>,
        results: &mut Results,
        outlet: &mut Outlet<'_>,
        out: &mut Vec<u8>,
    ) -> ControlFlow<()> {
        results.clear();
        let inputs = self.framing.inputs(record);
        self.mode.expand(inputs, results, &mut |results| {
            let mut written = 0;
            while written < results.count() {
                match self.framing.repeat(record, results, written, out) {
                    Ok(count) => written += count,
                    Err(cause) => {
                        // Some of its rows are out, so no policy can be applied to it.
                        let line = outlet.converted.lines;
                        outlet.converted.fatal = Some(BadRecord::new(line, cause, inputs[0]));
                        return Break(());
                    }
                }
                outlet.write_if_full(out)?;
            }
            results.clear();
            Continue(())
        })
    }
}

/// Where a chunk's totals go, and its output if there is too much to wait until the chunk is done.
struct Outlet<'a> {
    converted: &'a mut Converted,
    write_in_turn: WriteInTurn<'a>,
    is_closed: bool,
}

impl Outlet<'_> {
    #[inline]
    fn write_if_full(&mut self, out: &mut Vec<u8>) -> ControlFlow<()> {
        if out.len() < OUTPUT_LIMIT { Continue(()) } else { self.write(out) }
    }

    fn write(&mut self, out: &mut Vec<u8>) -> ControlFlow<()> {
        std::mem::swap(out, &mut self.converted.out);
        self.is_closed = (self.write_in_turn)(self.converted).is_break();
        std::mem::swap(out, &mut self.converted.out);
        if self.is_closed { Break(()) } else { Continue(()) }
    }
}

/// The place in a chunk. A fast path moves it on, and hands it each record that it declines.
struct ChunkCursor<'a, 'w, F: Framing> {
    job: &'a Job<'a, F>,
    bytes: &'a [u8],
    at: usize,
    /// How many of the records that are yet to be accepted needed the readable code.
    settled: usize,
    buffers: &'a mut F::Buffers,
    results: &'a mut Results,
    outlet: Outlet<'w>,
}

impl<F: Framing> Cursor for ChunkCursor<'_, '_, F> {
    fn accept(&mut self, taken: Taken, out: &mut Vec<u8>) -> ControlFlow<()> {
        // A record that was settled is accepted with its run, but the fast path did not convert it.
        let settled = self.settled.min(taken.records);
        self.settled -= settled;
        self.outlet.converted.fast_records += (taken.records - settled) as u64;
        self.outlet.converted.lines += taken.lines as u64;
        self.outlet.converted.records += taken.records as u64;
        self.at = taken.end;
        self.outlet.write_if_full(out)
    }

    #[inline]
    fn fall_back(&mut self, out: &mut Vec<u8>) -> ControlFlow<(), usize> {
        let Job { framing, mode, on_error, describes_all } = *self.job;
        let outlet = &mut self.outlet;
        if self.at == self.bytes.len() || outlet.converted.fatal.is_some() || outlet.is_closed {
            return Break(());
        }
        let record = framing.next(&self.bytes[self.at..], self.buffers);
        if record.length > LONG_RECORD {
            // Only the thread whose turn it is may hold so much.
            outlet.write(out)?;
        }
        let start = out.len();
        let outcome = if record.text.len() > RECORD_LIMIT {
            Outcome::Invalid(Invalid::TooLong, record.text)
        } else {
            framing.write(&record, mode, on_error.filler().unwrap_or(Filler::Nothing), out)
        };

        match outcome {
            Outcome::Converted if mode.expands() => {
                self.job.expand(&record, self.results, outlet, out)?;
            }
            Outcome::Blank | Outcome::Converted => {}
            Outcome::Invalid(cause, text) => {
                let line = outlet.converted.lines;
                let describe = || BadRecord::new(line, cause, text);
                let flow = outlet.converted.note_invalid(cause, on_error, describes_all, describe);
                if !matches!(flow, Continue(Some(_))) {
                    out.truncate(start);
                }
                flow?;
                if outlet.converted.described.len() == MOST_DESCRIBED {
                    outlet.write(out)?;
                }
            }
        }
        outlet.converted.records += u64::from(!matches!(outcome, Outcome::Blank));
        outlet.converted.lines += record.lines;
        self.at += record.length;
        outlet.write_if_full(out)?;
        Continue(self.at)
    }

    fn can_settle(&self) -> bool {
        let Job { mode, on_error, describes_all, .. } = *self.job;
        let only_counts = !describes_all && self.outlet.converted.described.len() >= REPORTED;
        only_counts && on_error.filler().is_some() && !mode.expands()
    }

    fn settle(&mut self, value: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        self.settled += 1;
        if self.job.mode.convert_fields(&[value], out).is_err() {
            self.outlet.converted.invalid += 1;
            out.truncate(start);
            if self.job.on_error.filler() == Some(Filler::Original) {
                out.extend_from_slice(value);
            }
        }
    }
}

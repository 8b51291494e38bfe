//! The loop that every thread runs: take a chunk, convert it, hand it in.

use std::io::{self, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Arc, Mutex};

use super::gzip::Backlog;
use super::ring::{Ring, Ticket, lock};
use super::sink::{Observer, Sink};
use crate::error::{BadRecord, Error};
use crate::input::{Chunk, Source};
use crate::record::{Converted, Framing, Job, Scratch};

/// The buffers of one chunk.
#[derive(Default)]
struct Buffers {
    chunk: Chunk,
    converted: Converted,
    fast_records: u64,
    /// A failed read takes its place in the order, so that all before it is written first.
    read_error: Option<io::Error>,
}

struct Intake<'a, 's> {
    source: &'a mut Source<'s>,
    has_ended: bool,
}

struct Delivery<'a, W> {
    sink: &'a mut Sink<W>,
    observer: &'a mut dyn Observer,
    lines: u64,
    bytes: u64,
    result: Result<(), Error>,
}

/// What the threads share while they convert one input.
pub struct Workers<'a, 's, F: Framing, W> {
    job: Job<'a, F>,
    describes_all: bool,
    intake: Mutex<Intake<'a, 's>>,
    ring: Ring<Buffers>,
    delivery: Mutex<Delivery<'a, W>>,
    backlog: Option<Arc<Backlog>>,
}

impl<'a, 's, F: Framing, W: Write> Workers<'a, 's, F, W> {
    /// `source` has been read up to its records, past `lines` lines.
    pub fn new(
        job: Job<'a, F>,
        source: &'a mut Source<'s>,
        sink: &'a mut Sink<W>,
        observer: &'a mut dyn Observer,
        lines: u64,
        threads: usize,
    ) -> Self {
        Self {
            job,
            describes_all: observer.hears_all(),
            backlog: sink.backlog.clone().inspect(|backlog| backlog.share_among(threads)),
            intake: Mutex::new(Intake { source, has_ended: false }),
            ring: Ring::new(2 * threads + 2),
            delivery: Mutex::new(Delivery { sink, observer, lines, bytes: 0, result: Ok(()) }),
        }
    }

    /// Works until the input ends or fails.
    pub fn work(&self, scratch: &mut Scratch<F>) {
        let _guard = self.ring.stop_on_panic();
        while self.step(scratch).is_some() {}
    }

    /// Converts one chunk, and returns its length. `None` when there is no more to do.
    pub fn step(&self, scratch: &mut Scratch<F>) -> Option<usize> {
        let (ticket, mut buffers) = self.next_chunk()?;
        let length = buffers.chunk.bytes().len();
        let write_in_turn = &mut |bytes: &[u8], described: &mut Vec<BadRecord>| {
            if !self.ring.wait_for_turn(&ticket) {
                return Break(());
            }
            lock(&self.delivery).write_early(bytes, described)
        };
        buffers.converted.describes_all = self.describes_all;
        buffers.fast_records =
            self.job.convert(buffers.chunk.bytes(), &mut buffers.converted, scratch, write_in_turn);
        self.ring.finish(ticket, buffers, |buffers| lock(&self.delivery).drain(buffers));
        if let Some(backlog) = &self.backlog {
            backlog.work_off();
        }
        Some(length)
    }

    pub fn finish(self) -> Result<(), Error> {
        std::mem::replace(&mut lock(&self.delivery).result, Ok(()))
    }

    fn next_chunk(&self) -> Option<(Ticket, Buffers)> {
        let intake = &mut *lock(&self.intake);
        if intake.has_ended {
            return None;
        }
        let (ticket, mut buffers) = self.ring.acquire()?;
        let (framing, mut search) = (self.job.framing, F::Search::default());
        let length = loop {
            let unread = intake.source.unread();
            if framing.has_record(unread, &mut search)
                && let length @ 1.. = framing.cut(unread)
            {
                break length;
            } else if framing.is_too_long(unread, &search) {
                // It is refused without being read to its end.
                break unread.len();
            }
            // An earlier chunk may yet end the run, which a blocked thread would hold up.
            if intake.source.may_block() && !self.ring.wait_for_turn(&ticket) {
                return None;
            }
            match intake.source.fill() {
                Ok(true) => {}
                Ok(false) => {
                    intake.has_ended = true;
                    break intake.source.unread().len();
                }
                Err(error) => {
                    // The unfinished record is dropped: `BC2` is not the `BC23` it was cut from.
                    (intake.has_ended, buffers.read_error) = (true, Some(error));
                    break 0;
                }
            }
        };
        intake.source.take(length, &mut buffers.chunk);
        Some((ticket, buffers))
    }
}

impl<W: Write> Delivery<'_, W> {
    /// Writes the start of the output of a chunk that is not yet done.
    fn write_early(&mut self, bytes: &[u8], described: &mut Vec<BadRecord>) -> ControlFlow<()> {
        self.result = self.sink.deliver_part(bytes, described, self.lines, self.observer);
        if self.result.is_ok() { Continue(()) } else { Break(()) }
    }

    fn drain(&mut self, buffers: &mut Buffers) -> ControlFlow<()> {
        if self.result.is_err() {
            return Break(());
        }
        self.result = match buffers.read_error.take() {
            Some(error) => Err(Error::Read(error)),
            None => self.sink.deliver(&mut buffers.converted, self.lines, self.observer),
        };
        self.sink.fast_records += buffers.fast_records;
        let length = buffers.chunk.bytes().len() as u64;
        buffers.chunk.clear();
        self.lines += buffers.converted.lines;
        self.bytes += length;
        self.sink.summary.bytes += length;
        self.observer.advanced(self.bytes);
        if self.result.is_ok() { Continue(()) } else { Break(()) }
    }
}

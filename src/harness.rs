//! Lets the benchmarks and the fuzz targets choose which code runs. It is no part of the API, and
//! may change in any release.

use std::io::Read;
use std::ops::ControlFlow;

use crate::error::{BadRecord, Error};
use crate::input::Source;
use crate::modes::Mode;
use crate::options::Options;
use crate::pipeline::{Engine, Sink, Summary};
use crate::record::{Convert, Converted, Job, Lines, OnError, Scratch};
use crate::simd::Instructions;
#[cfg(feature = "xlsx")]
pub use crate::workbook::{Question, Request, Target};

/// Which code converts the records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// No fast path: each line takes a `memchr` call and the readable parser.
    Readable,
    /// The fast path, with the instructions that every CPU has.
    Portable,
    /// The fast path, with AVX2 or NEON if this CPU has it.
    Simd,
    /// The fast path, with AVX-512 if this CPU has it. The command takes this route.
    Wide,
}

impl Route {
    /// Gives the routes that are held against the readable one, as far as this CPU has their
    /// instructions.
    pub fn fast() -> Vec<Self> {
        match Instructions::detect(true) {
            Instructions::Portable => vec![Self::Portable],
            Instructions::Vector(_) => vec![Self::Portable, Self::Simd],
            #[cfg(target_arch = "x86_64")]
            Instructions::Wide(_) => vec![Self::Portable, Self::Simd, Self::Wide],
        }
    }

    fn instructions(self) -> Instructions {
        match (self, Instructions::detect(true)) {
            (Self::Wide, best) => best,
            (Self::Simd, best) => best.vector().map_or(best, Instructions::Vector),
            _ => Instructions::Portable,
        }
    }
}

/// The output of a run, its totals or its error, and how many records a fast path took.
pub type Observed = (Vec<u8>, Result<Summary, Error>, u64);

fn observe(run: impl FnOnce(&mut Sink<'_>) -> Result<(), Error>) -> Observed {
    let mut out = Vec::new();
    let mut observer = ();
    let mut sink = Sink::new(&mut out, &mut observer);
    let result = run(&mut sink);
    let totals = sink.finish();
    (out, result.map(|()| totals.summary), totals.fast_records)
}

/// Converts `input` in chunks of about `chunk_size` bytes.
pub fn convert(
    input: impl Read + Send,
    options: &Options,
    route: Route,
    chunk_size: usize,
) -> Observed {
    observe(|sink| {
        let mut engine = Engine::new(options)?;
        engine.instructions = route.instructions();
        engine.fast_paths = route != Route::Readable;
        engine.chunk_size = chunk_size.max(1);
        engine
            .run(&mut Source::from_reader(input, engine.read_options()).map_err(Error::Read)?, sink)
    })
}

/// Lists `workbook` as the command does.
#[cfg(feature = "xlsx")]
pub fn list(workbook: &[u8], request: &Request) -> Observed {
    let file = std::io::Cursor::new(workbook);
    let name = Default::default();
    observe(|sink| request.list_one(file, &name, sink).map(drop))
}

/// The chunk loop alone, with no I/O and no threads. Invalid lines are left blank.
pub struct ChunkLoop {
    framing: Lines,
    mode: Box<dyn Convert>,
    scratch: Scratch<Lines>,
    converted: Converted,
    /// It takes the output as the pipeline would, whenever a chunk has much of it.
    written: Vec<u8>,
}

impl ChunkLoop {
    /// A loop over the lines of `mode`.
    pub fn new(mode: Mode, route: Route) -> Self {
        let framing = mode.lines();
        let mode = mode.converter();
        let fast_path = (route != Route::Readable).then(|| mode.fast_path(route.instructions()));
        Self {
            framing,
            mode,
            scratch: Scratch::new(fast_path),
            converted: Converted::default(),
            written: Vec::new(),
        }
    }

    /// Converts `lines` as one chunk. It returns the output, the first invalid records, and the
    /// numbers of lines, of records and of invalid ones.
    pub fn convert(&mut self, lines: &[u8]) -> (&[u8], &[BadRecord], [u64; 3]) {
        let Self { framing, mode, scratch, converted, written } = self;
        let job = Job { framing, mode: &**mode, on_error: OnError::Blank, describes_all: false };
        converted.clear();
        written.clear();
        job.convert(lines, converted, scratch, &mut |part| {
            written.append(&mut part.out);
            ControlFlow::Continue(())
        });
        if !written.is_empty() {
            written.append(&mut converted.out);
            std::mem::swap(written, &mut converted.out);
        }
        let Converted { out, described, lines, records, invalid, .. } = converted;
        (out, described, [*lines, *records, *invalid])
    }
}

//! For the command, the benchmarks and the fuzz targets. It is no part of the API, and may change
//! in any release.

use std::ops::ControlFlow;

pub use crate::address::parse::origin as parse_origin;
use crate::error::BadRecord;
pub use crate::input::Source;
pub use crate::input::decode::holds_workbook;
#[cfg(feature = "cli")]
pub use crate::input::{is_regular_file, widen_pipe};
use crate::invalid::Invalid;
use crate::modes::Mode;
pub use crate::pipeline::{Backlog, Engine, Gzip, Observer, Sink};
use crate::record::{Convert, Converted, Job, Lines, OnError, Scratch};
#[cfg(feature = "xlsx")]
pub use crate::workbook::{
    Findings, Query, Request, Target, WorkbookFiles, list_files, list_into, zip_bytes,
};

/// The result for one `value`, or the first cell of it if it expands.
pub fn convert_value(mode: Mode, value: &[u8]) -> Result<Vec<u8>, Invalid> {
    let mut result = Vec::new();
    mode.converter().convert(value, &mut result).map(|()| result)
}

/// All the text of which `record` shows an excerpt. It is empty if that is very long.
pub fn record_text(record: &BadRecord) -> &[u8] {
    record.text.as_bytes()
}

/// Which code converts the records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// No fast path: each line takes a `memchr` call and the readable parser.
    Readable,
    /// The fast path, with the instructions that every CPU has.
    Portable,
    /// The fast path, with the vector instructions that this CPU has.
    Simd,
}

impl Route {
    /// Those that are held against the readable one.
    pub const FAST: [Self; 2] = [Self::Portable, Self::Simd];
}

/// The chunk loop alone, with no I/O and no threads. Invalid lines are left blank.
pub struct ChunkLoop {
    framing: Lines,
    mode: Box<dyn Convert>,
    scratch: Scratch<Lines>,
    converted: Converted,
}

impl ChunkLoop {
    /// A loop over the lines of `mode`.
    pub fn new(mode: Mode, route: Route) -> Self {
        let (framing, mode) = (mode.lines(), mode.converter());
        let fast_path = (route != Route::Readable).then(|| mode.fast_path(route == Route::Simd));
        Self { framing, mode, scratch: Scratch::new(fast_path), converted: Converted::default() }
    }

    /// Converts `lines` as one chunk.
    pub fn convert(&mut self, lines: &[u8]) -> &Converted {
        let job = Job { framing: &self.framing, mode: &*self.mode, on_error: OnError::Blank };
        let mut early = Vec::new();
        job.convert(lines, &mut self.converted, &mut self.scratch, &mut |bytes, _| {
            early.extend_from_slice(bytes);
            ControlFlow::Continue(())
        });
        if !early.is_empty() {
            self.converted.out.splice(..0, early);
        }
        &self.converted
    }
}

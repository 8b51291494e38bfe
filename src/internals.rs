//! For the command, the benchmarks and the fuzz targets. It is no part of the API, and may change
//! in any release.

pub use crate::address::parse::origin as parse_origin;
pub use crate::input::{Source, widen_pipe};
pub use crate::modes::cell::Instructions;
pub use crate::pipeline::{Engine, Observer, Sink};
use crate::record::{Convert, Converted, Job};
use crate::{Mode, OnError};

/// The chunk loop alone, with no I/O and no threads. Invalid lines are left blank.
pub struct ChunkLoop {
    mode: Mode,
    convert: Box<dyn Convert>,
    fast_paths: bool,
    converted: Converted,
}

impl ChunkLoop {
    /// With `None` there is no fast path: each line takes a `memchr` call and the readable parser.
    pub fn new(mode: Mode, fast_path: Option<Instructions>) -> Self {
        let convert = mode.converter(fast_path.unwrap_or(Instructions::Portable));
        Self { mode, convert, fast_paths: fast_path.is_some(), converted: Converted::default() }
    }

    /// The name of the kernel that the CPU allowed.
    pub fn kernel(&self) -> &'static str {
        self.convert.kernel()
    }

    /// Converts `lines` as one chunk.
    pub fn convert(&mut self, lines: &[u8]) -> &Converted {
        let job = Job {
            framing: &self.mode.lines(),
            mode: &*self.convert,
            on_error: OnError::Blank,
            fast_paths: self.fast_paths,
        };
        job.convert(lines, &mut self.converted, &mut ());
        &self.converted
    }
}

//! From bytes to records, and from results back to bytes. Nothing here knows a mode, or does I/O.

mod batch;
mod chunk;
mod convert;
mod framing;
mod lines;
mod peel;
mod policy;
mod preamble;
mod table;
#[cfg(test)]
mod tests;

pub use batch::{BATCH, MARGIN, Offsets, Results, RowMask, Spans, Tail, Values, batch_blocks};
pub use chunk::{Converted, Job, Scratch};
pub use convert::{
    Convert, Cursor, FastPath, Inputs, OneByOne, Taken, WriteResults, line_by_line, run_by_run,
};
pub use framing::{Framing, RECORD_LIMIT, without_end};
pub use lines::{Grouping, Lines, OpenGroup, first_line};
pub use peel::peel;
pub use policy::{Filler, OnError, REPORTED};
pub use preamble::{BOM, Lookahead, Preamble};
pub use table::dialect::{CsvDialect, push_as_text, quote_from, unescape_quotes};
pub use table::header::{EarlierTables, SEARCHED_ROWS};
pub use table::{Field, Table, Wiring};

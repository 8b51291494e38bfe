//! From bytes to records, and from results back to bytes. Nothing here knows a mode, or does I/O.

mod chunk;
mod convert;
mod framing;
mod lines;
mod preamble;
mod table;

pub use chunk::{Converted, Job, OnError, REPORTED};
pub use convert::{Convert, Cursor, line_by_line, line_end_length};
pub use framing::{Framing, RECORD_LIMIT};
pub use lines::{Grouping, Lines, first_line};
pub use preamble::{Lookahead, Preamble};
pub use table::{Field, Table};

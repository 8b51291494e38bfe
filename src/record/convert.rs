//! What a mode does: values in, values out, with no knowledge of quoting or error policy.
//!
//! Its readable code is a [`Convert`]. Its [`FastPath`] accepts a record or declines it, and never
//! diagnoses.

use std::ops::{ControlFlow, Range};

use super::batch::{Results, RowMask, Values};
use crate::invalid::Invalid;
use crate::simd::{Baseline, Cpu, Instructions};

/// The values of one record. Those that it lacks are empty.
pub type Inputs<'a> = [&'a [u8]; 5];

/// Takes results and empties the list. It breaks if no more are wanted.
pub type WriteResults<'a> = &'a mut dyn FnMut(&mut Results) -> ControlFlow<()>;

/// One mode's conversion, in readable code.
pub trait Convert: Sync + Send {
    /// Appends the result for `value`, which is trimmed and not empty. After an error the caller
    /// drops what was appended.
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid>;

    /// Appends the result for the `values` of a table's row, as its [`Wiring`](super::Wiring) gives
    /// them.
    fn convert_fields(&self, values: &[&[u8]], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.convert(values[0], out)
    }

    /// Whether `cause` is a fault of the field that gives the context, and not of the value.
    fn blames_context(&self, _cause: Invalid) -> bool {
        false
    }

    /// Whether the `values` of an input's first record are more likely a heading.
    fn is_heading(&self, _values: &[&[u8]]) -> bool {
        false
    }

    /// Whether a value can give more than one result.
    fn expands(&self) -> bool {
        false
    }

    /// Hands `write` the results after the first, a few at a time, for values that converted.
    fn expand(&self, _: Inputs<'_>, _: &mut Results, _: WriteResults<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// A fast path for one thread. By default it declines every record.
    fn fast_path(&self, _: Instructions) -> Box<dyn FastPath> {
        Box::new(OneByOne(|_: &_, _: &mut _| None))
    }

    /// The result for `text`, for the library's functions on strings.
    fn convert_string(&self, text: &str) -> Result<String, Invalid> {
        let mut out = Vec::with_capacity(text.len());
        self.convert(text.as_bytes(), &mut out)?;
        // Modes change only ASCII, so nothing is lost.
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}

/// A chunk's output is written in its turn once it passes this size, so that memory does not grow
/// with what the records give.
pub const OUTPUT_LIMIT: usize = 1 << 20;

/// A fast path leaves longer lines to the loop that knows the limits of records and of output.
pub const LONGEST_LINE: usize = 16 << 10;

pub trait FastPath: Send {
    /// `--stats` shows this name.
    fn name(&self) -> &'static str {
        Baseline::NAME
    }

    /// Appends the result of each of `lines` that it accepts, with an LF. It may return at any
    /// line; the caller converts the rest one record at a time.
    fn lines(&mut self, _lines: &[u8], _cursor: &mut dyn Cursor, _out: &mut Vec<u8>) {}

    /// Whether [`Self::values`] knows what to do with [`Values::escaped`].
    fn takes_doubled_quotes(&self) -> bool {
        false
    }

    /// Adds an entry to `results` for each record of a table. No result has a double quote or a
    /// line end that its value lacks.
    fn values(&mut self, values: Values<'_>, results: &mut Results);
}

/// A fast path's hold on the chunk loop, so that a declined record costs only itself.
/// After `Break` from either method, the fast path must return.
pub trait Cursor {
    /// Moves past what the fast path converted.
    fn accept(&mut self, taken: Taken, out: &mut Vec<u8>) -> ControlFlow<()>;

    /// Converts the next record with the readable code, and returns the offset after it.
    fn fall_back(&mut self, out: &mut Vec<u8>) -> ControlFlow<(), usize>;

    /// Whether [`Self::settle`] may be called. It may not while an invalid record would be reported
    /// or dropped, or would end the run.
    fn can_settle(&self) -> bool {
        false
    }

    /// Converts the only `value` of a later record with the readable code. It appends the result,
    /// or what takes the place of an invalid value. The record is then to be accepted.
    fn settle(&mut self, _value: &[u8], _out: &mut Vec<u8>) {}
}

/// A stretch of a chunk that a fast path converted.
// Side by side, the two counts would be loaded as one, and that load would wait for all the
// output's stores.
#[repr(C)]
pub struct Taken {
    pub lines: usize,
    /// The stretch ends at this offset in the chunk.
    pub end: usize,
    /// Blank ones don't count.
    pub records: usize,
}

/// Drives a fast path through a batch of `count` records. `write` appends each run of records that
/// lies between the `declined` ones.
#[inline(always)]
pub fn run_by_run(
    count: usize,
    mut declined: RowMask,
    cursor: &mut dyn Cursor,
    out: &mut Vec<u8>,
    mut write: impl FnMut(Range<usize>, &mut Vec<u8>) -> Taken,
) -> ControlFlow<()> {
    let mut start = 0;
    while start < count {
        let end = declined.next().unwrap_or(count);
        if start < end {
            cursor.accept(write(start..end, out), out)?;
        }
        if end < count {
            cursor.fall_back(out)?;
        }
        start = end + 1;
    }
    ControlFlow::Continue(())
}

/// Drives a fast path that takes one line at a time. `convert` appends the result for the value
/// that a text starts with, and returns that value's length.
#[inline(always)]
pub fn line_by_line(
    lines: &[u8],
    cursor: &mut dyn Cursor,
    out: &mut Vec<u8>,
    mut convert: impl FnMut(&[u8], &mut Vec<u8>) -> Option<usize>,
) -> ControlFlow<()> {
    let mut rest = lines;
    loop {
        let mut count = 0;
        let mut kept = out.len();
        while kept < OUTPUT_LIMIT
            && let Some(length @ 1..) = convert(&rest[..rest.len().min(LONGEST_LINE)], out)
            && let [b'\n', after @ ..] | [b'\r', b'\n', after @ ..] = &rest[length..]
        {
            out.push(b'\n');
            rest = after;
            count += 1;
            kept = out.len();
        }
        out.truncate(kept);
        cursor
            .accept(Taken { lines: count, records: count, end: lines.len() - rest.len() }, out)?;
        if kept < OUTPUT_LIMIT {
            rest = &lines[cursor.fall_back(out)?..];
        }
    }
}

/// A fast path that takes one value at a time, with a function as for [`line_by_line`].
pub struct OneByOne<T>(pub T);

impl<T: Fn(&[u8], &mut Vec<u8>) -> Option<usize> + Send> FastPath for OneByOne<T> {
    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        _ = line_by_line(lines, cursor, out, &self.0);
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        for index in 0..values.fields[0].count {
            let value = &values.bytes[values.fields[0].get(index)];
            results.push(|out| value.is_empty() || self.0(value, out) == Some(value.len()));
        }
    }
}

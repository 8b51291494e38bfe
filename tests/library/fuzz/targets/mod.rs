//! The fuzz targets, and what they share. Each has a `check` that takes any bytes, and panics if
//! cellflip is wrong on them.

pub mod boards;
pub mod formula;
pub mod input;
pub mod kernel;
#[cfg(feature = "xlsx")]
pub mod parts;
#[cfg(feature = "xlsx")]
pub mod sheet;
pub mod table;

use std::num::NonZeroUsize;

use cellflip::harness::{self, Route};
use cellflip::{Options, Summary};

#[cfg(feature = "xlsx")]
use crate::workbooks::{pack, specimen};

/// All that a run shows: its output, and its totals or the message of its error.
type Outcome = (Vec<u8>, Result<Summary, String>);

/// Yes or no, by one bit of a byte that the fuzzer chose.
fn switch(switches: u8, bit: u32) -> bool {
    switches >> bit & 1 == 1
}

/// Converts `input` with the readable code, and checks that neither the fast paths nor chunks of
/// about `chunk_size` bytes change the outcome.
fn convert_every_way(input: &[u8], mut options: Options, chunk_size: u8) -> Outcome {
    options.threads = Some(NonZeroUsize::MIN);
    let outcome = |route, chunk_size| {
        let (out, result, _) = harness::convert(input, &options, route, chunk_size);
        (out, result.map_err(|error| error.to_string()))
    };
    let expected = outcome(Route::Readable, input.len() + 1);
    assert_eq!(outcome(Route::Simd, input.len() + 1), expected, "with fast paths");
    assert_eq!(outcome(Route::Wide, chunk_size.into()), expected, "in chunks");
    expected
}

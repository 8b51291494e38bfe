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

use cellflip::internals::{Engine, Sink, Source};
use cellflip::{Error, Options, Summary};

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
    let in_chunks_of =
        |size| Engine::new(&options).with_chunk_size(NonZeroUsize::MIN.saturating_add(size));
    let expected = outcome(&in_chunks_of(input.len()).without_fast_paths(), input);
    assert_eq!(outcome(&in_chunks_of(input.len()), input), expected, "with fast paths");
    assert_eq!(outcome(&in_chunks_of(chunk_size.into()), input), expected, "in chunks");
    expected
}

fn outcome(engine: &Engine<'_>, input: &[u8]) -> Outcome {
    let mut out = Vec::new();
    let mut sink = Sink::new(&mut out);
    let result = match Source::from_reader(input, engine.reading()) {
        Ok(mut source) => engine.run(&mut source, &mut sink, &mut ()).map(|()| sink.into_summary()),
        Err(error) => Err(Error::Read(error)),
    };
    (out, result.map_err(|error| error.to_string()))
}

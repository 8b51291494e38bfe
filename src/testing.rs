//! What the unit tests share.

use std::io::{self, Read};
use std::num::NonZeroUsize;

use bstr::{BStr, ByteSlice};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::harness::{self, ChunkLoop, Route};
use crate::{Error, Mode, Options, Summary};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(55), failure_persistence: None, ..Config::default() }
}

/// A, B, ... Z, AA and so on. It counts like an odometer, so it shares no arithmetic with the code.
pub fn column_names() -> impl Iterator<Item = String> {
    std::iter::successors(Some("A".to_owned()), |name| {
        let mut head = name.trim_end_matches('Z').to_owned();
        let carried = name.len() - head.len();
        let next = head.pop().map_or('A', |letter| char::from(letter as u8 + 1));
        Some(format!("{head}{next}{}", "A".repeat(carried)))
    })
}

/// Holds each fast path that this CPU can run against the readable parser alone.
pub fn assert_fast_path_changes_nothing(mode: Mode, lines: &[u8]) {
    let mut readable = ChunkLoop::new(mode, Route::Readable);
    let expected = readable.convert(lines);
    for route in Route::fast() {
        let mut fast = ChunkLoop::new(mode, route);
        let found = fast.convert(lines);
        if found != expected {
            let pairs = found.0.lines().zip(expected.0.lines()).zip(lines.lines());
            let first =
                pairs.map(|((a, b), line)| [line, a, b].map(BStr::new)).find(|[_, a, b]| a != b);
            panic!("{route:?} differs in {mode:?}; line, result and right result: {first:?}");
        }
    }
}

/// Mostly what `good` gives, and now and then that with one byte changed, added or dropped.
pub fn now_and_then_damaged(good: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(b"$!:'\" ,()[]0aRCrc\r\t".to_vec())];
    (good, any::<Index>(), byte, 0..24).prop_map(|(text, at, byte, harm)| {
        let (mut bytes, at) = (text.clone().into_bytes(), at.index(text.len()));
        match harm {
            0 | 1 => bytes[at] = byte,
            2 => bytes.insert(at, byte),
            3 => _ = bytes.remove(at),
            _ => {}
        }
        bytes
    })
}

/// A reader that gives at most `step` bytes at a time.
struct Trickle<'a> {
    bytes: &'a [u8],
    step: usize,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.step);
        self.bytes.read(&mut buffer[..most])
    }
}

/// All that a run shows: its output, and its totals or the message of its error.
pub type Observed = (String, Result<Summary, String>);

pub fn run_in_chunks(
    input: impl Read + Send,
    options: &Options,
    chunk_size: usize,
    threads: usize,
) -> Observed {
    let options = Options { threads: NonZeroUsize::new(threads), ..options.clone() };
    observed(harness::convert(input, &options, Route::Wide, chunk_size))
}

fn observed((out, result, _): harness::Observed) -> Observed {
    (out.escape_ascii().to_string(), result.map_err(|error| error.to_string()))
}

/// Converts `input` whole, and checks that no fast path, and no edge of a chunk or a read, changes
/// the outcome.
pub fn convert_every_way(input: &[u8], options: &Options) -> (Vec<u8>, Result<Summary, Error>) {
    let mut out = Vec::new();
    let result = crate::convert(input, &mut out, options);
    let whole = run_in_chunks(input, options, 1 << 20, 1);
    assert_eq!(whole.0, out.escape_ascii().to_string());
    for route in [Route::Readable, Route::Portable, Route::Simd] {
        assert_eq!(
            observed(harness::convert(input, options, route, 256 << 10)),
            whole,
            "{route:?}"
        );
    }
    for (chunk_size, step, threads) in [(1, 1, 1), (7, 7, 2), (300, 300, 8), (4096, 1, 2)] {
        let in_pieces = run_in_chunks(Trickle { bytes: input, step }, options, chunk_size, threads);
        assert_eq!(in_pieces, whole, "chunks of {chunk_size}, reads of {step}, {threads} threads");
    }
    (out, result)
}

/// The output for `input`, which must convert.
pub fn converted(input: impl AsRef<[u8]>, options: &Options) -> String {
    let (out, result) = convert_every_way(input.as_ref(), options);
    result.unwrap();
    String::from_utf8(out).unwrap()
}

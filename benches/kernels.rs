//! The kernels alone: one chunk in the cache, with no I/O and no threads.
//!
//! `None` is the loop that calls `memchr` and the readable parser for each line.

use std::process::Command;

use cellflip::Mode;
use cellflip::internals::{ChunkLoop, Instructions};
use divan::counter::ItemsCount;
use divan::{Bencher, black_box};

/// Too many for a branch predictor to learn.
const RECORDS: usize = 30_000;
const CELL_KERNELS: [Option<Instructions>; 3] =
    [None, Some(Instructions::Portable), Some(Instructions::Avx2)];
const OTHER_KERNELS: [Option<Instructions>; 2] = [None, Some(Instructions::Portable)];

fn main() {
    divan::main();
}

fn measure(bencher: Bencher, kind: &str, mode: Mode, kernel: Option<Instructions>) {
    let mut generate = Command::new(env!("CARGO_BIN_EXE_cellflip"));
    let lines =
        generate.args(["generate", kind, "-n", &RECORDS.to_string()]).output().unwrap().stdout;
    let mut chunks = ChunkLoop::new(mode, kernel);
    if kernel == Some(Instructions::Avx2) && chunks.kernel() != "avx2" {
        return;
    }
    assert_eq!(chunks.convert(&lines).records, RECORDS as u64);
    bencher
        .counter(ItemsCount::new(RECORDS))
        .bench_local(|| chunks.convert(black_box(&lines)).lines);
}

#[divan::bench(args = CELL_KERNELS)]
fn contest(bencher: Bencher, kernel: Option<Instructions>) {
    measure(bencher, "contest", Mode::default(), kernel);
}

#[divan::bench(args = CELL_KERNELS)]
fn ragged(bencher: Bencher, kernel: Option<Instructions>) {
    measure(bencher, "ragged", Mode::default(), kernel);
}

#[divan::bench(args = CELL_KERNELS)]
fn sheet(bencher: Bencher, kernel: Option<Instructions>) {
    measure(bencher, "sheet", Mode::default(), kernel);
}

#[divan::bench(args = OTHER_KERNELS)]
fn path(bencher: Bencher, kernel: Option<Instructions>) {
    measure(bencher, "path", Mode::Path(Default::default()), kernel);
}

#[divan::bench(args = OTHER_KERNELS)]
fn rook(bencher: Bencher, kernel: Option<Instructions>) {
    measure(bencher, "rook", Mode::Rook(Default::default()), kernel);
}

//! The kernels alone: one chunk in the cache, with no I/O and no threads.

use std::process::Command;

use cellflip::harness::{ChunkLoop, Route};
use cellflip::{FormulaOptions, Mode, Notation};
use divan::counter::ItemsCount;
use divan::{Bencher, black_box};

#[path = "race/spellings.rs"]
mod spellings;

use self::spellings::Spelling;

/// Too many for a branch predictor to learn.
const RECORDS: usize = 30_000;
const CELL_ROUTES: [Route; 4] = [Route::Readable, Route::Portable, Route::Simd, Route::Wide];
const OTHER_ROUTES: [Route; 2] = [Route::Readable, Route::Portable];

fn main() {
    divan::main();
}

fn generated(kind: &str) -> String {
    let mut generate = Command::new(env!("CARGO_BIN_EXE_cellflip"));
    let output = generate.args(["generate", kind, "-n", &RECORDS.to_string()]).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn measure(bencher: Bencher, lines: &str, mode: Mode, route: Route) {
    let mut chunks = ChunkLoop::new(mode, route);
    assert_eq!(chunks.convert(lines.as_bytes()).2, [RECORDS as u64, RECORDS as u64, 0]);
    bencher
        .counter(ItemsCount::new(RECORDS))
        .bench_local(|| chunks.convert(black_box(lines.as_bytes())).2);
}

fn measure_spelling(bencher: Bencher, spelling: Spelling, route: Route) {
    measure(bencher, &spelling.respell(&generated("ragged")), Mode::default(), route);
}

#[divan::bench(args = CELL_ROUTES)]
fn contest(bencher: Bencher, route: Route) {
    measure(bencher, &generated("contest"), Mode::default(), route);
}

#[divan::bench(args = CELL_ROUTES)]
fn ragged(bencher: Bencher, route: Route) {
    measure(bencher, &generated("ragged"), Mode::default(), route);
}

#[divan::bench(args = CELL_ROUTES)]
fn sheet(bencher: Bencher, route: Route) {
    measure(bencher, &generated("sheet"), Mode::default(), route);
}

#[divan::bench(args = CELL_ROUTES)]
fn dollars(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Dollars, route);
}

#[divan::bench(args = CELL_ROUTES)]
fn prefixes(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Prefixes, route);
}

#[divan::bench(args = CELL_ROUTES)]
fn ranges(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Ranges, route);
}

#[divan::bench(args = CELL_ROUTES)]
fn medley(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Medley, route);
}

#[divan::bench(args = [Route::Readable, Route::Simd])]
fn formulas(bencher: Bencher, route: Route) {
    let ranges = Spelling::Ranges.respell(&Spelling::Dollars.respell(&generated("ragged")));
    let lines = String::from_iter(
        ranges.lines().map(|range| format!("=IF(B2>0,SUM({range})/C2,\"none\")\n")),
    );
    let mut options = FormulaOptions::new(Notation::R1C1);
    options.origin = "D2".parse().ok();
    measure(bencher, &lines, Mode::Formula(options), route);
}

#[divan::bench(args = OTHER_ROUTES)]
fn path(bencher: Bencher, route: Route) {
    measure(bencher, &generated("path"), Mode::Path(Default::default()), route);
}

#[divan::bench(args = OTHER_ROUTES)]
fn rook(bencher: Bencher, route: Route) {
    measure(bencher, &generated("rook"), Mode::Rook(Default::default()), route);
}

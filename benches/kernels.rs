//! The kernels alone: records in the cache, with no I/O and no threads.

use std::process::Command;

use cellflip::harness::{ChunkLoop, Route};
use cellflip::{CellForm, CellOptions, Field, FormulaOptions, Mode, Notation, Options, Table};
use divan::counter::ItemsCount;
use divan::{Bencher, black_box};

#[path = "race/spellings.rs"]
mod spellings;

use self::spellings::Spelling;

/// Too many for a branch predictor to learn.
const RECORDS: usize = 30_000;

const OTHER_ROUTES: [Route; 2] = [Route::Readable, Route::Portable];

fn main() {
    divan::main();
}

/// A route that this CPU lacks has no row.
fn cell_routes() -> Vec<Route> {
    [vec![Route::Readable], Route::fast()].concat()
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

#[divan::bench(args = cell_routes())]
fn contest(bencher: Bencher, route: Route) {
    measure(bencher, &generated("contest"), Mode::default(), route);
}

#[divan::bench(args = cell_routes())]
fn ragged(bencher: Bencher, route: Route) {
    measure(bencher, &generated("ragged"), Mode::default(), route);
}

#[divan::bench(args = cell_routes())]
fn sheet(bencher: Bencher, route: Route) {
    measure(bencher, &generated("sheet"), Mode::default(), route);
}

#[divan::bench(args = cell_routes())]
fn dollars(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Dollars, route);
}

#[divan::bench(args = cell_routes())]
fn prefixes(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Prefixes, route);
}

#[divan::bench(args = cell_routes())]
fn ranges(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Ranges, route);
}

#[divan::bench(args = cell_routes())]
fn medley(bencher: Bencher, route: Route) {
    measure_spelling(bencher, Spelling::Medley, route);
}

#[divan::bench(args = OTHER_ROUTES)]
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

/// Converts the field `at` of a table, or goes from it to `parts`, or from those back to a reference.
/// A `field` with parts is converted in place, but holds references that have those parts.
#[divan::bench(args = [
    "field",
    "field sheet,row,col",
    "field sheet,top,left,bottom,right",
    "to sheet,row,col",
    "to sheet,top,left,bottom,right",
    "from sheet,row,col",
    "from sheet,top,left,bottom,right",
])]
fn table(bencher: Bencher, job: &str) {
    let (way, parts) = job.split_once(' ').unwrap_or((job, ""));
    let names = || parts.split(',').map(String::from);
    let with = |from, to, fields: Vec<String>, appends| {
        let mut cell = CellOptions::default();
        (cell.from, cell.to) = (from, to);
        let mut table = Table::new(Field::Name(String::new()));
        (table.fields, table.appends) = (fields.into_iter().map(Field::Name).collect(), appends);
        let mut options = Options::new(Mode::Cell(cell));
        (options.table, options.threads) = (Some(table), Some(1.try_into().unwrap()));
        options
    };
    let mut cells = generated("ragged");
    if parts.contains("top") {
        cells = Spelling::Ranges.respell(&cells);
    }
    let sheets = if parts.is_empty() { &[""][..] } else { &["Data!", "Sheet1!", "'Q1 Data'!"] };
    let rows = cells
        .lines()
        .map(|at| format!("1234,Summary,{}{at},56.78,true\n", sheets[at.len() % sheets.len()]));
    let mut input =
        ("id,name,at,value,checked\n".to_owned() + &String::from_iter(rows)).into_bytes();
    let splitting = with(None, Some(CellForm::Pair), vec!["at".into()], names().collect());
    let options = match way {
        "field" => with(None, None, vec!["at".into()], Vec::new()),
        "to" => splitting,
        _ => {
            cellflip::convert(&std::mem::take(&mut input)[..], &mut input, &splitting).unwrap();
            with(Some(CellForm::Pair), None, names().collect(), vec!["back".into()])
        }
    };
    let convert = || cellflip::convert(black_box(&input[..]), std::io::sink(), &options).unwrap();
    assert_eq!(convert().records, RECORDS as u64);
    bencher.counter(ItemsCount::new(RECORDS)).bench_local(convert);
}

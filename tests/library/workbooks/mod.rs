//! Listing workbooks that are built here.

mod budget;
mod damage;
mod entries;
mod fast_path;
mod groups;
mod listing;
mod odd;
pub mod pack;
mod reads;
pub mod specimen;
mod trace;

use std::io::Cursor;

use cellflip::harness::{self, Question, Request};
use cellflip::{Entry, Error, Notation, Summary, Workbook};
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(55), failure_persistence: None, ..Config::default() }
}

/// A row for each cell. A value is a formula, or XML if it starts with `<`.
fn rows(cells: &[(&str, &str)]) -> String {
    let row = |&(cell, value): &(&str, &str)| match value.starts_with('<') {
        true => format!(r#"<row><c r="{cell}">{value}</c></row>"#),
        false => format!(r#"<row><c r="{cell}"><f>{value}</f><v>1</v></c></row>"#),
    };
    cells.iter().map(row).collect()
}

/// A workbook of one sheet, `S`.
fn book(rows: &str) -> Vec<u8> {
    pack::zip(&pack::parts(&[("S", rows.as_bytes())]), true)
}

/// A line for each entry.
fn everything(to: Notation) -> Request {
    Request::new(Question::All, to)
}

fn in_groups(to: Notation) -> Request {
    let mut request = everything(to);
    request.group = true;
    request
}

fn list(workbook: &[u8], request: &Request) -> (String, Result<Summary, Error>) {
    let (out, result, _) = harness::list(workbook, request);
    (String::from_utf8(out).unwrap(), result)
}

#[track_caller]
fn listed(workbook: &[u8], to: Notation) -> String {
    let (out, result) = list(workbook, &everything(to));
    result.unwrap();
    out
}

/// The lines that `question` gives in A1, with spaces for tabs.
#[track_caller]
fn answer(workbook: &[u8], question: Question) -> Vec<String> {
    let (out, result) = list(workbook, &Request::new(question, Notation::A1));
    result.unwrap();
    out.lines().map(|line| line.replace('\t', " ")).collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// Each entry as its sheet, place and formula, with spaces between them.
fn entries(workbook: &[u8], to: Notation) -> Result<Vec<String>, Error> {
    let line = |entry: Entry| {
        let formula = entry.formula(to).unwrap_or_else(|cause| cause.to_string());
        format!("{} {} {formula}", entry.sheet().unwrap_or("-"), entry.place())
    };
    Workbook::open(Cursor::new(workbook))?.entries().map(|entry| entry.map(line)).collect()
}

/// Replaces `old` wherever it stands in a part or its path.
#[track_caller]
fn edit(parts: &mut pack::Parts, old: &str, new: &str) {
    let before = parts.clone();
    for (path, bytes) in parts.iter_mut() {
        (*path, *bytes) =
            (path.replace(old, new), str::from_utf8(bytes).unwrap().replace(old, new).into());
    }
    assert_ne!(*parts, before, "{old}");
}

//! No sheet and no zip file panics the reader. A listing that succeeds has a line for each formula,
//! and its groups cover as many cells.

use std::io::Cursor;

use bstr::ByteSlice;
use cellflip::{CellRange, Notation, OnError, WorkbookOptions, list_formulas};

use super::{pack, switch};

/// The fuzzer would take long to find whole tags, so a byte from 0xf0 on stands for one.
const TAGS: [&str; 16] = [
    "<row>",
    "</row>",
    "<c>",
    "</c>",
    "<f>",
    "</f>",
    "<row r=\"",
    "<c r=\"",
    "\">",
    "\"/>",
    "<f t=\"shared\" si=\"1\" ref=\"",
    "<f t=\"shared\" si=\"1\"/>",
    "<f t=\"array\" ref=\"",
    "<f t=\"dataTable\" r1=\"",
    "</f></c><c><f>",
    "</f></c></row><row><c><f>",
];

pub fn check(data: &[u8]) {
    let [switches, bytes @ ..] = data else { return };
    let spell =
        |byte: &u8| byte.checked_sub(0xf0).map_or(vec![*byte], |tag| TAGS[usize::from(tag)].into());
    let rows = Vec::from_iter(bytes.iter().flat_map(spell));
    let workbook = if switch(*switches, 0) {
        bytes.to_vec()
    } else {
        pack::zip(&pack::parts(&[("S", &rows)]), false)
    };

    let mut options =
        WorkbookOptions::new(if switch(*switches, 1) { Notation::A1 } else { Notation::R1C1 });
    options.on_error = OnError::Keep;
    let [single, grouped] = [false, true].map(|group| {
        options.group = group;
        let mut out = Vec::new();
        let summary = list_formulas(Cursor::new(&workbook), &mut out, &options).ok()?;
        let mut reader =
            csv::ReaderBuilder::new().delimiter(b'\t').has_headers(false).from_reader(&out[..]);
        let areas =
            Vec::from_iter(reader.records().map(|line| area(line.unwrap()[1].parse().unwrap())));
        assert!(group || areas.len() as u64 == summary.records);
        Some(areas.iter().sum::<u128>())
    });
    assert_eq!(single, grouped);

    // With a tab in its tag, no cell takes the fast path.
    let respelt = rows.replace("<c r=", "<c\tr=");
    let [fast, readable] = [rows, respelt].map(|rows| {
        let (workbook, mut out) = (pack::zip(&pack::parts(&[("S", &rows)]), false), Vec::new());
        let summary = list_formulas(Cursor::new(workbook), &mut out, &options).ok()?;
        // The tag may have stood in a formula's text.
        Some((summary.records, out.replace("\"", "").replace("<c\tr=", "<c r=")))
    });
    assert_eq!(fast, readable);
}

fn area(range: CellRange) -> u128 {
    let (first, last) = (range.top_left(), range.bottom_right());
    u128::from(last.row() - first.row() + 1) * u128::from(last.column() - first.column() + 1)
}

//! No sheet and no zip file panics the reader. A listing that succeeds has a line for each formula,
//! and its groups cover as many cells. Each odd cell is given a formula, and a search does not panic.

use bstr::ByteSlice;
use cellflip::harness::{self, Question, Request};
use cellflip::{CellRange, Notation, OnError};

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

    let list = |workbook: &[u8], group| {
        let to = if switch(*switches, 1) { Notation::A1 } else { Notation::R1C1 };
        let mut request = Request::new(Question::All, to);
        request.group = group;
        request.on_error = OnError::Keep;
        let (out, summary, _) = harness::list(workbook, &request);
        Some((summary.ok()?.records, out))
    };
    let [single, grouped] = [false, true].map(|group| {
        let (records, out) = list(&workbook, group)?;
        assert!(group || out.lines().count() as u64 == records);
        let places = out.lines().map(|line| line.split_str("\t").nth(1).unwrap().to_str_lossy());
        Some(
            places
                .flat_map(|place| place.trim_start_matches("array ").parse())
                .map(area)
                .sum::<u128>(),
        )
    });
    assert_eq!(single, grouped);

    let ask = |question| {
        let mut request = Request::new(question, Notation::A1);
        request.on_error = OnError::Keep;
        harness::list(&workbook, &request).0
    };
    for line in ask(Question::Odd).lines() {
        let expected = line.split_str("\t").nth(3).unwrap();
        assert!(expected.starts_with(b"=") || expected.starts_with(b"{="));
    }
    let readers = ask(Question::Reads(vec!["S!B2".parse().unwrap()]));
    for doubt in readers.lines().filter_map(|line| line.split_str("\t").nth(3)) {
        assert!(doubt.starts_with(b"may: "));
    }

    // With a tab in its tag, no cell takes the fast path. That one may skip damage among values.
    let respelt = rows.replace("<c r=", "<c\tr=");
    let [fast, readable] =
        [rows, respelt].map(|rows| list(&pack::zip(&pack::parts(&[("S", &rows)]), false), false));
    assert!(readable.is_none() || fast == readable);
}

fn area(range: CellRange) -> u128 {
    let (first, last) = (range.top_left(), range.bottom_right());
    u128::from(last.row() - first.row() + 1) * u128::from(last.column() - first.column() + 1)
}

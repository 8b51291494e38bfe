//! Holds remembered templates against fresh ones, and checks how the threads share a workbook.

#[path = "../../tests/library/workbooks/pack.rs"]
mod pack;

use std::collections::HashSet;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::{self, ThreadId};

use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;

use super::entry::{EntryBatch, EntryInfo, EntryKind, EntryRef, Shared};
use super::{FileName, Question, Request};
use crate::address::SheetNames;
use crate::formula::stored::Templates;
use crate::harness;
use crate::pipeline::Sink;
use crate::testing::{now_and_then_damaged, seeded};
use crate::{Cell, Invalid, Notation};

fn sheets() -> SheetNames {
    let mut sheets = SheetNames::default();
    ["Q1", "DATA", "Bob's", "Q4"].into_iter().for_each(|name| sheets.push(name.into()));
    sheets
}

fn batch_of(formulas: &[(Cell, String)]) -> EntryBatch {
    let mut batch = EntryBatch::default();
    for (cell, text) in formulas {
        batch.push(EntryInfo::new(EntryKind::Formula, Some(0), *cell), text);
    }
    batch
}

fn convert_shared(shared: Shared, to: Notation, cell: Cell) -> Result<String, Invalid> {
    let shared = Some(Arc::new(shared));
    let (info, mut out) =
        (EntryInfo { shared, ..EntryInfo::new(EntryKind::Formula, None, cell) }, vec![]);
    let converted =
        EntryRef::new(&info, "").convert(&mut Templates::new(&sheets()), to, cell, &mut out);
    converted.map(|()| out.to_str_lossy().into())
}

#[test]
fn a_shared_formula_is_read_only_once() {
    let [from, cell] = ["C5", "D7"].map(|cell| cell.parse().unwrap());
    for (to, expected) in [
        (Notation::A1, "=SUM(B3:$B4,AA:AA)&\"A1\""),
        (Notation::R1C1, "=SUM(R[-4]C[-2]:R[-3]C2,C[23])&\"A1\""),
    ] {
        let mut shared = Shared::new("SUM(A1:$B2,Z:Z)&\"A1\"", from, &sheets());
        shared.text.clear();
        assert_eq!(convert_shared(shared, to, cell).as_deref(), Ok(expected));
    }
}

/// Many are near an edge of the grid, where references wrap round.
fn any_cell() -> impl Strategy<Value = Cell> {
    let index = |last: u32| prop_oneof![1..40u32, 1..=last, last - 2..=last];
    (index(1 << 20), index(1 << 14)).prop_map(|(row, column)| Cell::new(row, column).unwrap())
}

const OPERAND: &str = concat!(
    r#"(|||DATA!|Q1!|Q1:Q4!|Q1:DATA!|Q2:Q4!|Q1:'Bob''s'!|\[1\]Q4!)"#,
    r#"(\$?([A-CRb]|AB|XFD)\$?(0?[1-9]|10|1048576)(:\$?[A-C]\$?[1-9])?|\$?[AC]:\$?[AB]|\$?[1-3]:0?2)"#,
    r#"|"[A1a'\[ ]{0,40}"|Q1\.SALES|T\[Q1\]|LOG10\(1E5\)|0\.05|#REF!|R1C1|RC9999999|\{1,2\}|é"#,
);

/// Scraps in any order, since a workbook's formulas are not held to the grammar.
const SCRAPS: &str =
    r#"(R|C|A|Q1|Q4|b2|B2|0|1|\$|:|\.|!|\(|\)|,|\+|=|'|"|\[|\]|\{|\}|\||#|é| |\n){1,7}"#;

fn any_formula() -> impl Strategy<Value = String> {
    let good = vec(OPERAND, 1..4).prop_map(|operands| format!("SUM({})", operands.join("+")));
    let damaged = now_and_then_damaged(good).prop_map(|bytes| bytes.to_str_lossy().into());
    prop_oneof![damaged, SCRAPS]
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_remembered_template_equals_a_fresh_one(formulas in vec(([any_cell(), any_cell()], any_formula()), 150)) {
        // Each formula is followed by its copy in another cell, and by its own text there.
        let mut cells = Vec::new();
        for ([from, cell], text) in formulas {
            let copy = convert_shared(Shared::new(&text, from, &sheets()), Notation::A1, cell);
            cells.push((from, text.clone()));
            cells.extend(copy.map(|copy| (cell, copy[1..].to_owned())));
            cells.push((cell, text));
        }
        let sheets = sheets();
        let (mut templates, mut out) = (Templates::new(&sheets), Vec::new());
        for (entry, (cell, text)) in batch_of(&cells).iter().zip(&cells) {
            for to in [Notation::A1, Notation::R1C1] {
                let found = entry.convert(&mut templates, to, *cell, &mut out).map(|()| out.to_str_lossy().into());
                prop_assert_eq!(found, convert_shared(Shared::new(text, *cell, &sheets), to, *cell), "{} {}", text, cell);
            }
        }
    }
}

/// A file that notes the threads that read it.
struct Watched<'a> {
    file: Cursor<&'a [u8]>,
    readers: &'a mut HashSet<ThreadId>,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.readers.insert(thread::current().id());
        self.file.read(buffer)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Its sheets each have more XML than is worth a thread.
fn large_workbook(names: &[&str]) -> Vec<u8> {
    let row =
        |row| format!(r#"<row r="{row}"><c r="B{row}"><f>A{row}*2</f><v>{row}</v></c></row>"#);
    let rows = String::from_iter((1..20_000).map(row));
    let sheets = Vec::from_iter(names.iter().map(|&name| (name, rows.as_bytes())));
    pack::zip(&pack::parts(&sheets), true)
}

fn on_threads(threads: usize) -> Request {
    let request = Request::new(Question::All, Notation::R1C1);
    Request { threads: NonZeroUsize::new(threads), ..request }
}

#[test]
fn a_second_thread_inflates_a_lone_sheet() {
    let workbook = large_workbook(&["S"]);
    for threads in [1, 2] {
        let (mut readers, mut out, mut observer) = (HashSet::new(), io::sink(), ());
        let file = Watched { file: Cursor::new(&workbook), readers: &mut readers };
        let mut sink = Sink::new(&mut out, &mut observer);
        on_threads(threads).list_one(file, &FileName::default(), &mut sink).unwrap();
        assert_eq!((readers.len(), sink.totals.threads), (threads, threads));
    }
}

#[test]
fn lines_and_damage_are_the_same_on_any_number_of_threads() {
    for names in [&["S"][..], &["S", "T", "U"]] {
        let whole = large_workbook(names);
        let mut damaged = whole.clone();
        damaged[whole.len() * 7 / 8] ^= 0x55;
        for (workbook, is_whole) in [(whole, true), (damaged, false)] {
            let [one, others @ ..] = [1, 2, 3, 8].map(|threads| {
                let (out, summary, _) = harness::list(&workbook, &on_threads(threads));
                (out, summary.map_err(|error| error.to_string()))
            });
            assert!(one.1.is_ok() == is_whole && !one.0.is_empty());
            assert!(others.iter().all(|other| *other == one), "{names:?}, {is_whole}");
        }
    }
}

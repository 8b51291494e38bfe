//! Holds the fast twins of `stored::convert` against it, and checks how the threads share a workbook.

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

use super::entry::{EntryBatch, EntryInfo, EntryRef, Kind, PlainFormulas, Shared};
use super::{FileName, Question, Request};
use crate::address::sheet::SheetNames;
use crate::formula::stored;
use crate::harness;
use crate::pipeline::Sink;
use crate::testing::{now_and_then_damaged, seeded};
use crate::{Cell, Invalid, Notation};

fn sheets() -> SheetNames {
    let mut sheets = SheetNames::default();
    ["Q1", "DATA", "Bob's", "Q4"].into_iter().for_each(|name| sheets.push(name.into()));
    sheets
}

/// What the tokenizer makes of `text`, with the `=` that a listing has.
fn readable(text: &str, to: Notation, cells: [Cell; 2]) -> Result<String, Invalid> {
    let mut out = b"=".to_vec();
    stored::convert(text, &sheets(), to, cells, &mut out).map(|()| out.to_str_lossy().into())
}

fn batch_of(formulas: &[(Cell, String)]) -> EntryBatch {
    let mut batch = EntryBatch::default();
    for (cell, text) in formulas {
        batch.push(EntryInfo::new(Kind::Formula, Some(0), *cell), text);
    }
    batch
}

fn convert_shared(shared: Shared, to: Notation, cell: Cell) -> Result<String, Invalid> {
    let shared = Some(Arc::new(shared));
    let (info, mut out) =
        (EntryInfo { shared, ..EntryInfo::new(Kind::Formula, None, cell) }, vec![]);
    let converted = EntryRef::new(&info, "").convert(&sheets(), to, cell, &mut out);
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

#[test]
fn usual_formulas_need_no_tokenizer() {
    let convert = |text: &str, to, simd| {
        let batch = batch_of(&vec![("C5".parse().unwrap(), text.to_owned()); 300]);
        let mut plain = PlainFormulas::new(to, simd);
        Vec::from_iter(plain.convert(&batch).take(290).map(|(_, found)| Some(found?.to_vec())))
    };
    let all = |text: Option<&str>| vec![text.map(|text| text.as_bytes().to_vec()); 290];
    let text = "IF(B5>0.5,\"it's [a] RC01\",SUM($A$10:C4,DATA!A:A))";
    assert_eq!(convert(text, Notation::A1, false), all(Some(&format!("={text}"))));
    for (to, expected) in [(Notation::A1, "='My Data'!B5"), (Notation::R1C1, "='My Data'!RC[-1]")] {
        assert_eq!(convert("'My Data'!b5", to, true), all(harness::has_simd().then_some(expected)));
        assert_eq!(convert("'My Data'!b5", to, false), all(None));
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
    fn templates_equal_the_tokenizer(formulas in vec(([any_cell(), any_cell()], any_formula()), 150)) {
        for ([from, cell], text) in formulas {
            for to in [Notation::A1, Notation::R1C1] {
                let found = convert_shared(Shared::new(&text, from, &sheets()), to, cell);
                prop_assert_eq!(found, readable(&text, to, [from, cell]), "{} {} {}", text, from, cell);
            }
        }
    }

    #[test]
    fn plain_formulas_equal_the_tokenizer(formulas in vec((any_cell(), any_formula()), 1..400)) {
        for (to, simd) in [(Notation::A1, false), (Notation::A1, true), (Notation::R1C1, true)] {
            let mut plain = PlainFormulas::new(to, simd);
            for formulas in formulas.chunks(300) {
                let batch = batch_of(formulas);
                for ((cell, text), (_, found)) in formulas.iter().zip(plain.convert(&batch)) {
                    if let Some(found) = found {
                        let found = found.to_str_lossy().into();
                        prop_assert_eq!(Ok(found), readable(text, to, [*cell; 2]), "{}", text);
                    }
                }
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
    let request = Request::new(Question::Entries { reads: None, group: false }, Notation::R1C1);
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

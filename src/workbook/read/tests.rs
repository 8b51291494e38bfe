//! What the fast reader takes, and which shared formulas are kept. The library's tests hold the
//! fast reader against the XML parser.

use super::cells::SharedFormulas;
use super::fast::{skip_values, take_cell};
use crate::Cell;
use crate::simd::{Baseline, Cpu, Simd};
use crate::workbook::entry::Shared;

const MARGIN: &str = "<row/><row/><row/><row/><row/><row/><row/><row/><row/><row/><row/><row/>";

fn assert_skips_to_the_formula(cpu: impl Cpu) {
    // The first value moves each tag across the edge of a block.
    for digits in 0..64 {
        let first = format!(r#"<c r="A1"><v>{}</v></c>"#, "1".repeat(digits + 1));
        let values = first + &r#"<c r="B1" s="2"/><c r="C1" t="s"><v>0</v></c>"#.repeat(4);
        let xml = format!(r#"{values}<c r="D1" s="1"><f>1</f></c><c r="E1"/>{MARGIN}"#);
        assert_eq!(skip_values(cpu, xml.as_bytes()), values.len(), "{xml}");

        // To the parser, a tag that lacks its `>` or a quote takes in the next.
        for (old, new) in [(r#""2"/>"#, r#""2"/"#), (r#""2"/>"#, r#""2/>"#)] {
            let broken = xml.replacen(old, new, 1);
            assert_eq!(Some(skip_values(cpu, broken.as_bytes())), broken.find(r#"<c r="B1""#));
        }
    }
}

#[test]
fn values_are_skipped_up_to_a_formula_or_a_broken_tag() {
    assert_skips_to_the_formula(Baseline);
    Simd::detect().inspect(|&cpu| cpu.run(|| assert_skips_to_the_formula(cpu)));
}

#[test]
fn a_cell_is_taken_with_the_row_break_before_it() {
    let row_break = r#"</row><row r="12" spans="1:28" ht="15" x14ac:dyDescent="0.25">"#;
    let xml = format!(r#"{row_break}<c r="AB12"><f>A1&lt;&gt;"é"</f><v>1</v></c>{MARGIN}"#);
    let mut text = String::new();
    let found = take_cell(Baseline, xml.as_bytes(), &mut text).unwrap();
    assert_eq!((found.row, found.column, found.rest), (12, 28, MARGIN.as_bytes()));
    assert_eq!((&*text, found.value().1), ("A1<>\"é\"", "1"));
}

#[test]
fn only_formulas_whose_range_has_passed_are_dropped() {
    let mut shared = SharedFormulas::default();
    for row in 1..=200_000 {
        let formula =
            Shared::new(&"A1".repeat(30), Cell::new(row, 1).unwrap(), &Default::default());
        shared.insert(row, formula, if row == 1 { 200_000 } else { row });
    }
    assert!(shared.get(1).and(shared.get(200_000)).is_some() && shared.by_number.len() < 30_000);
}

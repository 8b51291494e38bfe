use super::*;
use crate::address::cell::{Cell, Notation};
use crate::formula::{Dialect, FormulaOptions, Rules};
use crate::invalid::Invalid;

const SHEETS: [&str; 5] = ["S", "Q1", "Bob's", "Q4", "REF"];

impl SheetOrder for [&str; 5] {
    fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|sheet| sheet.eq_ignore_ascii_case(name))
    }
}

fn spell(area: Extent) -> String {
    let corner = |end: usize| Cell { row: area.rows[end].index, column: area.columns[end].index };
    if area.is_range { format!("{}:{}", corner(0), corner(1)) } else { corner(0).to_string() }
}

/// The operands of a formula on the first sheet, with spaces between them.
fn operands(formula: &str) -> Result<String, Invalid> {
    let mut found = Vec::new();
    each_operand(formula, &SHEETS, Some(0), |prefix, operand| {
        let prefix = match prefix {
            Prefix::None => String::new(),
            Prefix::Workbook => "here!".to_owned(),
            Prefix::Span(first, last) => format!("{first}-{last}!"),
            Prefix::Elsewhere => "away!".to_owned(),
        };
        found.push(match operand {
            Operand::Area(area) => prefix + &spell(area),
            Operand::Name(name) => prefix + name,
            Operand::Function(name) => format!("{prefix}{name}()"),
            Operand::Table { name, brackets } => format!("{prefix}{name}{brackets}"),
        });
    })?;
    Ok(found.join(" "))
}

#[test]
fn corners_join_into_ranges() {
    for (formula, expected) in [
        ("A1+D9:$B$2", "A1 B2:D9"),
        ("A1.:.B2 B1 : C3", "A1:B2 B1:C3"),
        ("A1:B5:E2", "A1:E5"),
        ("B:C,2:3", "B1:C1048576 A2:XFD3"),
        ("A1:INDEX(B2,1):C3", "A1 INDEX() B2 C3"),
        ("Q4!A1:Q4!B2,A1:S!B2,A1:Q4!B2,S!A1:Q4!B2", "3-3!A1:B2 A1:B2 A1 3-3!B2 0-0!A1 3-3!B2"),
    ] {
        assert_eq!(operands(formula).as_deref(), Ok(expected));
    }
}

#[test]
fn a_prefix_holds_for_one_operand() {
    for (formula, expected) in [
        ("'bob''s'!A1+A2", "2-2!A1 A2"),
        ("Q4:Q1!A1,'Q1:Q4'!A1,Q1:'Bob''s'!A1", "1-3!A1 1-3!A1 1-2!A1"),
        ("Q4!Q1:Q4!Q3", "3-3!Q1:Q3"),
        ("Rate:S!A1", "Rate 0-0!A1"),
        ("[0]!Rate,[0]S!A1,'[0]Q1'!A1", "here!Rate 0-0!A1 1-1!A1"),
        ("[1]!Rate,[1]S!A1:B2,'[1]S'!A1,Gone!A1", "away!Rate away!A1:B2 away!A1 away!A1"),
        ("#REF!A1+#REF!+A2+S!#REF!+A3", "away!A1 A2 A3"),
    ] {
        assert_eq!(operands(formula).as_deref(), Ok(expected));
    }
}

#[test]
fn names_and_tables_are_told_from_what_reads_nothing() {
    let formula = r#"LOG10(税率*1E5,"A1",#NAME?,#DIV/0!,T[[A1]:[B]],[@C],A2.[D],MT4|BID!A1)"#;
    assert_eq!(operands(formula).as_deref(), Ok("LOG10() 税率 T[[A1]:[B]] [@C] A2"));
    assert_eq!(operands("A1+T["), Err(Invalid::UnclosedBracket));
}

#[test]
fn an_area_is_the_whole_text() {
    assert_eq!(read_extent("$c$4:B2").map(spell).as_deref(), Some("B2:C4"));
    for text in ["", "C", "A1:", "A1 B2", "S!A1", "XFE1", "R1C1"] {
        assert!(read_extent(text).is_none(), "{text}");
    }
}

#[test]
fn a_span_of_the_workbooks_sheets_is_copied() {
    let options = FormulaOptions {
        origin: Cell::new(1, 1),
        dialect: Some(Dialect::Excel),
        ..FormulaOptions::new(Notation::R1C1)
    };
    let rules = Rules { options, copied_from: None, may_be_foreign: false };
    for (formula, expected) in [
        ("A1+SUM(q1:Q4!A1,Q1:'Bob''s'!A1:A2)", "RC+SUM(q1:Q4!RC,Q1:'Bob''s'!RC:R[1]C)"),
        ("Q2:Q4!A1+Q1:Q3!A1", "R[1]C[16]:Q4!RC+RC[16]:Q3!RC"),
        ("Q4!Q1:Q4!Q3", "Q4!RC[16]:Q4!R[2]C[16]"),
    ] {
        let mut out = Vec::new();
        let padded = format!("{formula}{}", "1".repeat(100));
        rules.rewrite_among(&SHEETS, &padded, formula.len(), &mut out).unwrap();
        assert_eq!(str::from_utf8(&out), Ok(expected));
    }
    assert_eq!(["Q1", "r1c1", "Sheet1", ""].map(is_like_reference), [true, true, false, false]);
}

#[test]
fn brackets_select_rows_and_columns() {
    for (brackets, rows, columns) in [
        ("[]", "data", &[][..]),
        ("[Net ]", "data", &["Net "]),
        ("['#a'[''']]", "data", &["#a[']"]),
        ("[#all]", "headers data totals", &[]),
        ("[ [#Headers] , [#Data] , [a,b] ]", "headers data", &["a,b"]),
        ("[[#This Row],[Net]:[Tax]]", "this_row", &["Net", "Tax"]),
        ("[@Net]", "this_row", &["Net"]),
        ("[@[Net]:[Tax]]", "this_row", &["Net", "Tax"]),
        ("[@]", "this_row", &[]),
    ] {
        let expected = Selection {
            headers: rows.contains("headers"),
            data: rows.contains("data"),
            totals: rows.contains("totals"),
            this_row: rows.contains("this_row"),
            columns: columns.iter().map(ToString::to_string).collect(),
        };
        assert_eq!(Selection::read(brackets), expected, "{brackets}");
    }
}

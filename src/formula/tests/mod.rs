//! These tests give examples of each rule. `properties` tries generated formulas.

mod properties;

use bstr::ByteSlice;

use super::*;
use crate::address::SheetNames;
use crate::testing::{
    assert_fast_path_changes_nothing, convert_every_way, now_and_then_damaged, seeded,
};
use crate::{Absolute, Field, Mode, Notation, OnError, Options, Table, column_letters};

fn at(origin: &str, to: Notation) -> FormulaOptions {
    FormulaOptions { origin: origin.parse().ok(), bare: true, ..FormulaOptions::new(to) }
}

fn to_r1c1(formula: &str) -> Result<String, Invalid> {
    convert_formula(formula, &at("C5", Notation::R1C1))
}

fn to_a1(formula: &str) -> Result<String, Invalid> {
    convert_formula(formula, &at("C5", Notation::A1))
}

fn assert_both_ways(pairs: &[(&str, &str)]) {
    for &(a1, r1c1) in pairs {
        assert_eq!(to_r1c1(a1).as_deref(), Ok(r1c1));
        assert_eq!(to_a1(r1c1).as_deref(), Ok(a1));
    }
}

#[test]
fn cells_rows_and_columns() {
    assert_both_ways(&[
        ("$B$2+B2+$B2+B$2+C5", "R2C2+R[-3]C[-1]+R[-3]C2+R2C[-1]+RC"),
        ("$A:$A,$A:$B,C:C,A:$A", "C1,C1:C2,C,C[-2]:C1"),
        ("$1:$1,2:3,5:5", "R1,R[-3]:R[-2],R"),
        ("D7:D7", "R[2]C[1]:R[2]C[1]"),
        ("A1:INDEX(D:D,2)", "R[-4]C[-2]:INDEX(C[1],2)"),
        ("D8#*@D8", "R[3]C[1]#*@R[3]C[1]"),
        ("$XFD$1048576", "R1048576C16384"),
        ("R5+RC5", "RC[15]+RC[468]"),
    ]);
}

#[test]
fn a_cell_stays_a_cell_before_a_field_a_trimming_colon_or_a_call() {
    assert_both_ways(&[
        ("$A$2.High&C5.[Leader(s)]", "R2C1.High&RC.[Leader(s)]"),
        ("C5.:.D6", "RC.:.R[1]C[1]"),
        ("$A:.$A", "C1:.C1"),
        ("$A$5(1)", "R5C1(1)"),
    ]);
}

#[test]
fn prefixes_are_copied_and_what_follows_is_converted() {
    assert_both_ways(&[
        ("Jan:Mar!C5+[1]Data!C5", "Jan:Mar!RC+[1]Data!RC"),
        (r"'C:\d\[b.xlsx]S ''A1'''!C5", r"'C:\d\[b.xlsx]S ''A1'''!RC"),
        ("S!C5:S!D5", "S!RC:S!RC[1]"),
        ("C5:S!D5", "RC:S!RC[1]"),
        ("#REF!C5", "#REF!RC"),
        ("['file:///d/b.xlsx']S!C5+[2]FY24!C5", "['file:///d/b.xlsx']S!RC+[2]FY24!RC"),
    ]);
}

#[test]
fn a_sheet_named_like_a_cell_gains_quotes_in_a1_and_never_loses_them() {
    assert_eq!(to_r1c1("Q1!C5+'Q1'!C5").unwrap(), "Q1!RC+'Q1'!RC");
    assert_eq!(to_a1("Top10!R1C1").unwrap(), "'Top10'!$A$1");
    assert_eq!(to_a1("[1]Q1:Q4!RC").unwrap(), "[1]Q1:Q4!C5");
    assert_eq!(to_a1("[b.xlsx]Q1:Q4!RC").unwrap(), "'[b.xlsx]Q1:Q4'!C5");
}

/// Valid in both notations, and no reference in either.
const COPIED: &[&str] = &[
    r#""Q4 ""R1C1"" 'x""#,
    "1E5",
    "1.5E+3",
    "#REF!",
    "#N/A",
    "#DIV/0!",
    "LOG10(2)",
    "ATAN2(1,2)",
    "ROUND(1)",
    "T[[#This Row],[Q1]]",
    "[@Q1]",
    "T[a']B2]",
    "XFE1",
    "A1048577",
    "A0",
    "_A1",
    "A1_x",
    "x.A1y",
    r"\A1",
    "A1?",
    "éA1",
    "A1é",
    "Rate",
    "R1C1x",
    "{1,2;3,4}",
    "MT4|BID!SPX500",
    "Excel|'[b.xls]S'!'R1C1'",
    "RS(2)",
    "#¡REF!",
    "#N/D",
    "{1.5\\-2|\"a\".TRUE}",
];

#[test]
fn what_only_looks_like_a_reference_is_copied() {
    for text in COPIED {
        assert_both_ways(&[(text, text)]);
    }
}

#[test]
fn any_case_and_sign_are_read_and_one_is_written() {
    assert_eq!(to_r1c1("sum(b2:$c$3)").unwrap(), "sum(R[-3]C[-1]:R3C3)");
    assert_eq!(to_a1("r[+1]c[0]+r[-0]c1").unwrap(), "C6+$A5");
}

#[test]
fn faults_have_their_cause() {
    for (result, cause) in [
        (to_r1c1("\"open"), Invalid::UnclosedString),
        (to_r1c1("'open!A1"), Invalid::UnclosedSheetQuote),
        (to_r1c1("T[[a]"), Invalid::UnclosedBracket),
        (to_r1c1("A1+R1C1"), Invalid::AlreadyR1C1),
        (to_r1c1("R[1]C"), Invalid::AlreadyR1C1),
        (to_a1("RC+B2"), Invalid::AlreadyA1),
        (to_a1("$A:$B"), Invalid::AlreadyA1),
        (to_a1("SUM(A:C)"), Invalid::AlreadyA1),
        (to_a1("SUM(c:e)"), Invalid::AlreadyA1),
        (to_a1("R[1.5]C"), Invalid::MalformedOffset),
        (to_a1("RC[{n}]"), Invalid::MalformedOffset),
        (to_a1("R[1]Cx"), Invalid::MalformedOffset),
        (to_a1("R0C1"), Invalid::Zero),
        (to_a1("R1C16385"), Invalid::OffGrid),
        (to_a1("RC[16384]"), Invalid::OffsetTooLarge),
        (to_a1("R[-99999999999999999999]C"), Invalid::OffsetTooLarge),
        (to_a1("R[-5]C"), Invalid::LeavesGrid),
        (convert_formula("A1", &at("none", Notation::R1C1)), Invalid::NoOrigin),
        (convert_formula("A1", &at("XFE1", Notation::R1C1)), Invalid::BadOrigin),
    ] {
        assert_eq!(result, Err(cause));
    }
}

#[test]
fn a_declared_name_is_never_taken_for_a_reference() {
    for formula in [
        "MAKEARRAY(3,3,LAMBDA(r,c,r*c))",
        "lambda(x, C ,x*C)",
        "LAMBDA(x,[c],x*c)",
        "_xlfn.LET(c,1,c)",
        "LET (c,1,c)",
        "LET(a,MAX(1,2),b,{1,2},rc,3,a+b+rc)",
        "LET(a;LET(b;1;b);r;2;a*r)",
        "LET(x;1,5;c;2;x*c)",
        "LET(x,{1;2},c,2,x*c)",
    ] {
        assert_both_ways(&[(formula, formula)]);
    }
    for formula in ["LET(rc.total,2,rc.total)", "LAMBDA(x,[c2],x*c2)", "LET(r1,1,r1)"] {
        assert_eq!(to_a1(formula), Err(Invalid::ParameterLikeReference), "{formula}");
    }
    assert_both_ways(&[
        (
            "LET(c,SUM(C:C),c+SUM(C:C,S!C:D,5:5))+SUM(C:C)",
            "LET(c,SUM(C),c+SUM(C[0],S!C[0]:C[1],R))+SUM(C)",
        ),
        (
            "LAMBDA(r,rc,r*rc*C5*C6*SUM(4:5)*C5.High)",
            "LAMBDA(r,rc,r*rc*RC[0]*R[1]C*SUM(R[-1]:R[0])*RC[0].High)",
        ),
        ("LET(c,1,LET(c,2,c)+SUM(C:C))", "LET(c,1,LET(c,2,c)+SUM(C[0]))"),
        ("LET(s,LAMBDA(x,x),s(-1))", "LET(s,LAMBDA(x,x),s(-1))"),
    ]);
    assert_eq!(to_a1("LET(c,A,SUM(C[1]:c,c:C[1]))").unwrap(), "LET(c,A,SUM(D:D:c,c:D:D))");
    assert_both_ways(&[
        ("LET(a,C5,b,MAX(C:C,1),5:5)", "LET(a,RC,b,MAX(C,1),R)"),
        ("MAP(C5,LAMBDA(x,C5),C5,1)", "MAP(RC,LAMBDA(x,RC),RC,1)"),
        ("LET(x;0,5*C5;x)", "LET(x;0,5*RC;x)"),
        ("OUTLET(C5,1)", "OUTLET(RC,1)"),
    ]);
}

#[test]
fn a_declaration_is_found_after_a_deeply_nested_value() {
    let formula = format!("LET(a,{}1{},c,2,a*c)", "(".repeat(70), ")".repeat(70));
    assert_eq!(to_a1(&formula), Ok(formula));
}

#[test]
fn a_range_may_join_a_reference_and_a_name() {
    assert_both_ways(&[("C5:Last+First:C5+First:D5", "RC:Last+First:RC+First:RC[1]")]);
    assert_eq!(to_a1("Top:C[1]+R:C+C:Total+A:C!RC").unwrap(), "Top:D:D+5:5:C:C+C:C:Total+A:C!C5");
}

#[test]
fn an_open_range_needs_a_dialect() {
    let convert = |formula, to, dialect| {
        convert_formula(formula, &FormulaOptions { dialect, ..at("C5", to) })
    };
    for (a1, r1c1) in [
        ("A2:A", "R[-3]C[-2]:C[-2]"),
        ("$B$3:$B", "R3C2:C2"),
        ("A2:2", "R[-3]C[-2]:R[-3]"),
        ("A:B5", "C[-2]:RC[-1]"),
        ("SUM(S!C2:C)", "SUM(S!R[-3]C:C)"),
        ("A:B5:D", "C[-2]:RC[-1]:C[1]"),
        ("MAP(D5:D,LAMBDA(d,C5:D))", "MAP(RC[1]:C[1],LAMBDA(d,RC:C[1]))"),
        ("B2:B.email", "R[-3]C[-1]:C[-1].email"),
        (
            "Plan!B2:Plan!B+'a b'!B:'a b'!B2",
            "Plan!R[-3]C[-1]:Plan!C[-1]+'a b'!C[-1]:'a b'!R[-3]C[-1]",
        ),
        ("C5:END", "RC:C[3745]"),
        ("$B:Data!$B$9", "C2:Data!R9C2"),
        ("C:'a b'!C9", "C:'a b'!R[4]C"),
    ] {
        assert_eq!(convert(a1, Notation::R1C1, Some(Dialect::Sheets)).as_deref(), Ok(r1c1));
        assert_eq!(convert(r1c1, Notation::A1, Some(Dialect::Sheets)).as_deref(), Ok(a1));
        assert_eq!(
            [to_r1c1(a1), to_a1(r1c1)],
            [Err(Invalid::OpenRange), Err(Invalid::OpenRange)],
            "{a1}"
        );
    }
    for (a1, r1c1) in [("C2:C:C", "R[-3]C:C:C"), ("5:5:C2", "R:R:R[-3]C"), ("C:C", "C")] {
        assert_eq!(convert(a1, Notation::R1C1, Some(Dialect::Sheets)).as_deref(), Ok(r1c1));
        assert_eq!(convert(r1c1, Notation::A1, Some(Dialect::Sheets)).as_deref(), Ok(a1));
    }
    assert_eq!(convert("C5:X", Notation::R1C1, Some(Dialect::Excel)).unwrap(), "RC:X");
    assert_eq!(convert("R3C2:C2", Notation::A1, Some(Dialect::Excel)).unwrap(), "$B$3:$B:$B");
    assert_both_ways(&[
        ("LET(last,C5,C5:last)", "LET(last,RC,RC:last)"),
        ("C5:IF(1,C5)", "RC:IF(1,RC)"),
    ]);
}

#[test]
fn signs_of_another_syntax_are_refused() {
    for formula in ["Z1S1", "ZS(-1)", "Z(-2)S(1)", "L(-1)C+1", "F[-1]C[1]", "SUM(RK[-2])", "K[-1]"]
    {
        assert_eq!(to_a1(formula), Err(Invalid::OtherLanguage), "{formula}");
    }
    for formula in
        ["$Data.$A$1", "Data.$A$1", "'My data'.A1", "[.C4]", "SUM([$Data.B2:.C3])", "1+$"]
    {
        assert_eq!(to_r1c1(formula), Err(Invalid::LibreOffice), "{formula}");
    }
    for (formula, character) in
        [("A1−B1", '−'), ("SUM（A1：B2）", '（'), ("1+\u{a0}A1", '\u{a0}'), ("2×$B$2", '×')]
    {
        assert_eq!(to_r1c1(formula), Err(Invalid::LookAlike { character }), "{formula}");
    }
    for formula in ["A2:A×2", "A2:2×3", "2×A:B5"] {
        assert_eq!(to_r1c1(formula), Err(Invalid::LookAlike { character: '×' }), "{formula}");
    }
    assert_eq!(to_a1("RC[-1]×R1C1"), Err(Invalid::LookAlike { character: '×' }));
    assert_both_ways(&[("\"A1−B1\"&'Q1–Q2'!C5&売上（税込）", "\"A1−B1\"&'Q1–Q2'!RC&売上（税込）")]);
    let quoted = convert_formula("\"=SUM(A1,B1)\"", &FormulaOptions::new(Notation::R1C1));
    assert_eq!(quoted, Err(Invalid::QuotedFormula));
}

#[test]
fn what_only_a_dialect_can_settle_is_refused_without_one() {
    for (formula, cause, in_excel, in_sheets) in [
        ("C5:ZZZ5", Invalid::OpenRange, "RC:ZZZ5", Some("RC:RC[18275]")),
        ("C2000005:C5", Invalid::OpenRange, "C2000005:RC", Some("R[2000000]C:RC")),
        ("{1:2}", Invalid::RowsInArray, "{1:2}", Some("{R[-4]:R[-3]}")),
        ("C5:Q4!C5", Invalid::UnquotedSpan, "RC:Q4!RC", None),
    ] {
        let convert = |dialect| {
            convert_formula(formula, &FormulaOptions { dialect, ..at("C5", Notation::R1C1) })
        };
        assert_eq!(convert(None), Err(cause));
        assert_eq!(convert(Some(Dialect::Excel)).as_deref(), Ok(in_excel));
        assert_eq!(convert(Some(Dialect::Sheets)).as_deref().ok(), in_sheets);
    }
    let sheets = FormulaOptions {
        dialect: Some(Dialect::Sheets),
        wrap: true,
        ..at("ZZZ10000000", Notation::A1)
    };
    assert_eq!(convert_formula("RC+R[1]C[1]", &sheets).unwrap(), "ZZZ10000000+A1");
    let from_sheets = FormulaOptions { to: Notation::R1C1, ..sheets };
    assert_eq!(convert_formula("YTD1:YTD4!B2", &from_sheets), Err(Invalid::UnquotedSpan));
    assert_eq!(convert_formula("Data.YTD1", &from_sheets), Err(Invalid::DottedCell));
    assert_both_ways(&[("{Data!5:6}", "{Data!R:R[1]}")]);
    assert_eq!(to_a1("SUM(Q1:Q4!RC)").unwrap(), "SUM('Q1:Q4'!C5)");
}

#[test]
fn what_would_come_out_half_converted_names_its_cause() {
    for (cause, formulas) in [
        (
            Invalid::SpacedRange,
            &["B : B", "B2 : B", "B2 :S!B", "B: B2", "2 :3", "$B: $C", "B2:\n2"][..],
        ),
        (Invalid::EscapedBreak, &[r"A1+\nB1", r"A1\r\n+B1", r"SUM(1,\t$B$1)", "A1+_x000D_B1"]),
        (Invalid::LoneApostrophe, &["'Côte d'Azur'!B2", "'Boys' pay'!B2+'Boys' pay'!B3"]),
        (Invalid::BadSheet, &["10y Plan!B2", "2024 Plan!B2", "Plan (2)!B2"]),
    ] {
        for formula in formulas {
            assert_eq!(to_r1c1(formula), Err(cause), "{formula}");
        }
    }
    assert_both_ways(&[
        ("LOG10 (C5)+C5 : C6+A:A : B:B", "LOG10 (RC)+RC : R[1]C+C[-2] : C[-1]"),
        (r"\name+F2C(B5)+MAP(C5,_xleta.LOG10)", r"\name+F2C(RC[-1])+MAP(RC,_xleta.LOG10)"),
        (
            "#REF!#+S!#REF!.Price+#ΔΙΑΙΡ./0!+#DELING.DOOR.0!+C5",
            "#REF!#+S!#REF!.Price+#ΔΙΑΙΡ./0!+#DELING.DOOR.0!+RC",
        ),
    ]);
}

#[test]
fn doubled_quotes_are_refused() {
    for formula in [r#"IF(RC1=""C"",1,0)"#, r#"""R and D"""#, r#"""see R[1]C[1]"""#, r#"""Q4"""#] {
        assert_eq!(to_a1(formula), Err(Invalid::DoubledQuotes), "{formula}");
    }
    for formula in
        [r#"IF(A1=""in Q4 only"",1,0)"#, r#"IF(A1=\"Q4\",1,0)"#, r#"INDIRECT(""S!A1:B2"")"#]
    {
        assert_eq!(to_r1c1(formula), Err(Invalid::DoubledQuotes), "{formula}");
    }
    assert_both_ways(&[(r#"IF(C5="","",""&C5&"""C""")"#, r#"IF(RC="","",""&RC&"""C""")"#)]);
}

#[test]
fn values_and_operators_take_turns() {
    assert_both_ways(&[
        ("-+C5%%^-@D5#", "-+RC%%^-@RC[1]#"),
        ("IF(,C5<>1,)>= (C5 C:C)", "IF(,RC<>1,)>= (RC C)"),
        ("SUMME(C5;1,5)", "SUMME(RC;1,5)"),
        ("LAMBDA(x,x)(C5)", "LAMBDA(x,x)(RC)"),
        (r"{C5:C6\D5:D6}", r"{RC:R[1]C\RC[1]:R[1]C[1]}"),
    ]);
    for (formula, cause) in [
        ("=SUM(A1", Invalid::UnclosedParenthesis),
        ("=A1)", Invalid::UnopenedBracket),
        ("={1,(2})", Invalid::UnclosedParenthesis),
        ("={1", Invalid::UnclosedBrace),
        ("=", Invalid::MissingValue { position: 2 }),
        ("=A1+", Invalid::MissingValue { position: 5 }),
        ("=é+()", Invalid::MissingValue { position: 5 }),
        ("=Q1::B2", Invalid::MissingValue { position: 5 }),
        ("=A1+B2 // see Q4", Invalid::MissingValue { position: 9 }),
        ("=A{row}+B2", Invalid::MissingOperator { position: 3 }),
        ("=A%d", Invalid::MissingOperator { position: 4 }),
        ("=1 2", Invalid::MissingOperator { position: 4 }),
        ("=`Q1`+B2", Invalid::StrayCharacter { character: '`' }),
        ("=A1~B2", Invalid::StrayCharacter { character: '~' }),
        ("=IF(A1=“Q4 x”,1,0)", Invalid::StrayCharacter { character: '“' }),
    ] {
        assert_eq!(to_r1c1(formula), Err(cause), "{formula}");
    }
}

#[test]
fn what_excel_could_mean_is_refused_unless_excel_is_named() {
    let excel = FormulaOptions { dialect: Some(Dialect::Excel), ..at("C5", Notation::R1C1) };
    for (formula, cause, converted) in [
        ("Data.A1*C5", Invalid::DottedCell, "Data.A1*RC"),
        ("C5 Data!C5", Invalid::UnquotedSheet, "RC Data!RC"),
    ] {
        assert_eq!(to_r1c1(formula), Err(cause));
        assert_eq!(convert_formula(formula, &excel).as_deref(), Ok(converted));
    }
}

#[test]
fn another_encoding_is_refused_only_where_it_could_hide_a_reference() {
    let convert = |formula: &[u8]| {
        let mut out = Vec::new();
        at("C5", Notation::R1C1).convert(formula, &mut out).map(|()| out)
    };
    assert_eq!(convert(b"B2\x96B3"), Err(Invalid::NotUtf8));
    assert_eq!(convert(b"\x83f\x81[\x83^!B2"), Err(Invalid::NotUtf8));
    assert_eq!(convert(b"Donn\xe9es!C5&\"\x96\"").unwrap(), b"Donn\xe9es!RC&\"\x96\"");
    assert_eq!(to_r1c1("IF(A1=&quot;Q4&quot;,1,0)"), Err(Invalid::XmlQuote));
}

#[test]
fn a_workbook_knows_its_sheets_and_needs_no_grammar() {
    let (mut sheets, a1) = (SheetNames::default(), "A1".parse().unwrap());
    ["Q1", "Bob's", "Q4"].into_iter().for_each(|name| sheets.push(name.into()));
    for (formula, expected) in [
        ("A1+SUM(q1:Q4!A1,Q1:'Bob''s'!A1:A2)", "RC+SUM(q1:Q4!RC,Q1:'Bob''s'!RC:R[1]C)"),
        ("Q2:Q4!A1+Q1:Q3!A1", "R[1]C[16]:Q4!RC+RC[16]:Q3!RC"),
        ("Q4!Q1:Q4!Q3", "Q4!RC[16]:Q4!R[2]C[16]"),
        ("Q1.Sales+Data.A1 (A1", "Q1.Sales+Data.A1 (RC"),
    ] {
        let mut out = Vec::new();
        stored::Templates::new(&sheets)
            .convert((formula, formula.len()), Notation::R1C1, a1, &mut out)
            .unwrap();
        assert_eq!(str::from_utf8(&out), Ok(expected));
    }
}

#[test]
fn absolute_changes_the_dollars_and_not_the_cells() {
    for (absolute, a1, r1c1) in [
        (Absolute::All, "$B$2+$D$6+$A:$A+$2:$3", "R2C2+R6C4+C1+R2:R3"),
        (Absolute::Row, "B$2+D$6+A:A+$2:$3", "R2C[-1]+R6C[1]+C[-2]+R2:R3"),
        (Absolute::Column, "$B2+$D6+$A:$A+2:3", "R[-3]C2+R[1]C4+C1+R[-3]:R[-2]"),
        (Absolute::None, "B2+D6+A:A+2:3", "R[-3]C[-1]+R[1]C[1]+C[-2]+R[-3]:R[-2]"),
    ] {
        for (to, expected) in [(Notation::A1, a1), (Notation::R1C1, r1c1)] {
            let options = FormulaOptions {
                from: Some(Notation::A1),
                absolute: Some(absolute),
                ..at("C5", to)
            };
            assert_eq!(convert_formula("$B2+D$6+A:$A+2:3", &options).as_deref(), Ok(expected));
        }
    }
}

#[test]
fn a_constant_is_a_formula_only_if_bare() {
    let options = FormulaOptions::new(Notation::R1C1);
    assert_eq!(convert_formula("Q4 total", &options), Err(Invalid::NotAFormula));
    assert_eq!(convert_formula("<c r='A1'/>", &options), Err(Invalid::Markup));
    assert_eq!(convert_formula("{=$A$1}", &options).unwrap(), "{=R1C1}");
}

#[test]
fn wrapping_goes_round_both_edges() {
    let wrapping = |origin| FormulaOptions { wrap: true, ..at(origin, Notation::A1) };
    assert_eq!(convert_formula("R[-1]C[-1]", &wrapping("A1")).unwrap(), "XFD1048576");
    assert_eq!(convert_formula("R[2]C[1]", &wrapping("XFD1048576")).unwrap(), "A2");
}

#[test]
fn deep_nesting_needs_no_stack() {
    let deep = ["(", "[", "]", ")"].map(|bracket| bracket.repeat(200_000)).concat();
    assert_both_ways(&[(&format!("{deep}+C5"), &format!("{deep}+RC"))]);
}

#[test]
fn a_fixed_text_may_end_anywhere_in_a_block() {
    for length in 0..100 {
        let filler = "+1".repeat(length / 2) + &"0".repeat(length % 2);
        let lines = format!("=C5{filler}+D5\n=C6{filler}+D6\n=C6{filler}-D6\n=C6{filler}+D6%\n");
        assert_fast_path_changes_nothing(Mode::Formula(at("C5", Notation::R1C1)), lines.as_bytes());
    }
}

#[test]
fn a_formula_that_fits_a_template_is_not_read_again() {
    for (to, formulas) in [
        (Notation::R1C1, ["=IF(B5>0,SUM(C:C),$A1)", "=IF(XFD77>0,SUM(C:C),A$9)"]),
        (Notation::A1, ["=R[-1]C + S!R1C1:RC", "=R9C[-2] + S!RC2:R[3]C"]),
    ] {
        let options = at("C5", to);
        let mut placement = Placement::new(&options);
        placement.set_origin(options.origin).unwrap();
        let (mut memory, mut reads) = (memory::Memory::default(), 0);
        for formula in [formulas[0], "=1", formulas[1], formulas[1], "=1", formulas[0]] {
            let read = |template: &mut _| {
                reads += 1;
                read::read(formula.as_bytes(), &options, None, &placement, template)
            };
            let mut out = Vec::new();
            memory
                .convert((formula.as_bytes(), formula.len()), &placement, read, &mut out)
                .unwrap();
            assert_eq!(out.to_str_lossy(), convert_formula(formula, &options).unwrap());
        }
        assert_eq!(reads, 2);
    }
}

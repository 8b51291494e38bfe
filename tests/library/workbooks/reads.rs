//! Which lines read a place.

use cellflip::harness::Question;
use cellflip::{Cell, CellRange, FormulaOptions, Notation, Place, convert_formula};
use proptest::prelude::*;

use super::{answer, edit, escaped, pack, seeded};

const SHEETS: [&str; 4] = ["Jan", "My Data", "Dec", "Calc"];
const DATA: Option<usize> = Some(1);
const CALC: Option<usize> = Some(3);

/// A sheet's position, a place, and a formula with its `=`.
type Given<'a> = (Option<usize>, Place, &'a str);

fn at(cell: &str) -> Place {
    Place::Cell(cell.parse().unwrap())
}

const NAMES: [(&str, Option<usize>, &str); 9] = [
    ("Rate", None, "'My Data'!$C$4"),
    ("Deep", None, "rate*2"),
    ("Twice", None, "_xlfn.LAMBDA(_xlpm.x,Deep*2)"),
    ("Hidden", None, "'My Data'!$C$4"),
    ("Hidden", CALC, "1"),
    ("Ping", None, "Pong"),
    ("Pong", None, "Ping+Rate"),
    ("Loop", None, "Loop+1"),
    ("Above", None, "'My Data'!A1048576"),
];

/// `Sales` has its header in B2:D2, its data in B3:D5 and its totals in B6:D6.
const SALES: &str = r#"<table displayName="Sales" ref="B2:D6" totalsRowCount="1">
    <tableColumn name="Id"/><tableColumn name="Net"/><tableColumn name="Tax"/></table>"#;

/// A workbook with the sheets, the names and the table above, and with the entry that is `given`.
fn workbook((sheet, place, formula): &Given<'_>) -> Vec<u8> {
    let (text, mut names) = (escaped(&formula[1..]), NAMES.to_vec());
    let overlay = |tag, areas| {
        format!(
            r#"</sheetData><{tag} sqref="{areas}"><formula>{text}</formula></{tag}><sheetData>"#
        )
    };
    let xml = match place {
        Place::Cell(cell) => format!(r#"<row><c r="{cell}"><f>{text}</f></c></row>"#),
        Place::Array(cells) => {
            format!(r#"<row><c><f t="dataTable" ref="{cells}" {text}/></c></row>"#)
        }
        Place::Format(areas) => overlay("conditionalFormatting", areas),
        Place::Validation(areas) => overlay("dataValidation", areas),
        Place::Sparkline(areas) => overlay("sparkline", areas),
        _ => String::new(),
    };
    if let Place::Name(name) = place {
        names.push((name, *sheet, &text));
    }
    let sheets = (0..)
        .zip(SHEETS)
        .map(|(at, name)| (name, if Some(at) == *sheet { xml.as_bytes() } else { b"" }));
    let mut parts = pack::parts(&Vec::from_iter(sheets));
    let names = String::from_iter(names.iter().map(|(name, scope, formula)| {
        let scope = scope.map_or(String::new(), |sheet| format!(r#" localSheetId="{sheet}""#));
        format!(r#"<definedName name="{name}"{scope}>{formula}</definedName>"#)
    }));
    edit(&mut parts, "</sheets>", &format!("</sheets><definedNames>{names}</definedNames>"));
    let link = r#"<Relationships><Relationship Id="t" Type="a/table" Target="../table.xml"/></Relationships>"#;
    parts.push(("xl/worksheets/_rels/sheet2.xml.rels".into(), link.into()));
    parts.push(("xl/table.xml".into(), SALES.into()));
    pack::zip(&parts, false)
}

/// `None` if `given` is not listed for `target`, and otherwise the cause of any doubt.
fn judge(target: &str, given: &Given<'_>) -> Option<String> {
    let question = Question::Entries { reads: Some(target.parse().unwrap()), group: false };
    let start = format!("{} {} ", given.0.map_or("", |sheet| SHEETS[sheet]), given.1);
    let line =
        answer(&workbook(given), question).into_iter().find(|line| line.starts_with(&start))?;
    Some(line.rsplit_once(" may: ").map_or("", |(_, cause)| cause).to_owned())
}

/// Those of the cells `among` on My Data that `given` reads, with a `?` after each that it only may.
fn read_by(given: &Given<'_>, among: &str) -> String {
    let mark = |cell: Cell| {
        let doubt = judge(&format!("My Data!{cell}"), given)?;
        Some(format!("{cell}{}", if doubt.is_empty() { "" } else { "?" }))
    };
    Vec::from_iter(among.parse::<CellRange>().unwrap().cells().filter_map(mark)).join(" ")
}

#[test]
fn references_and_names_read_what_they_overlap() {
    let reads = |formula| judge("my data!C4", &(CALC, at("A1"), formula)).is_some();
    for formula in [
        "='MY DATA'!$C$4",
        "=SUM('My Data'!D9:B2)",
        "=SUM('My Data'!B2:'My Data'!D9)",
        "=SUM('My Data'!C:C)",
        "=SUM('My Data'!3:4)",
        "=SUM(Jan:Dec!C4)",
        "='[0]My Data'!C4",
        "=DEEP",
        "=Twice(1)",
        "=[0]!Hidden",
        "=Jan!Hidden",
        "=Ping",
    ] {
        assert!(reads(formula), "{formula}");
    }
    for formula in [
        "=C4",
        "='My Data'!C40+'My Data'!AC4",
        "='My Data'!B2+'My Data'!D9",
        "=SUM(Dec:Calc!C4)",
        "=\"'My Data'!C4\"",
        "='[1]My Data'!C4+[1]!Rate",
        "=RATE(1,2,3)+Rate_2",
        "=Hidden",
        "=Loop",
    ] {
        assert!(!reads(formula), "{formula}");
    }
}

#[test]
fn relative_references_move_with_their_user() {
    for (given, expected) in [
        ((DATA, at("F9"), "=C4"), "C4"),
        ((CALC, at("C5"), "=Above"), "C4"),
        ((DATA, Place::Format("D2:D3 E5".into()), "=C2>0"), "C2 C3 D5"),
        ((DATA, Place::Validation("A3:B4".into()), "=$C3+Above"), "A2 B2 A3 B3 C3 C4"),
        ((None, Place::Name("Left".into()), "='My Data'!$B1"), "B1 B2 B3 B4 B5 B6"),
        ((CALC, Place::Sparkline("A1".into()), "='My Data'!B2:B3"), "B2 B3"),
        ((DATA, Place::Table("Sales".into()), "=$B$2:$D$6"), ""),
    ] {
        assert_eq!(read_by(&given, "A1:E6"), expected, "{given:?}");
    }
}

#[test]
fn a_table_reference_reads_the_rows_and_columns_that_it_names() {
    for (sheet, cell, formula, expected) in [
        (CALC, "A1", "=sales", "B3 C3 D3 B4 C4 D4 B5 C5 D5"),
        (CALC, "A1", "=Sales[NET]", "C3 C4 C5"),
        (CALC, "A1", "=Sales[[#Totals],[Net]:[Tax]]", "C6 D6"),
        (CALC, "A1", "=Sales[ Net ]+Sales[ #Totals ]", "C3 C4 C5 B6 C6 D6"),
        (CALC, "A1", "=Sales[#Headers]", "B2 C2 D2"),
        (CALC, "A1", "=Sales[[#All],[Id]]", "B2 B3 B4 B5 B6"),
        (CALC, "H4", "=Sales[[#This Row],[Tax]]", "D4"),
        (CALC, "H6", "=Sales[[#This Row],[Tax]]", ""),
        (CALC, "A1", "=Sales[Gone]+[1]!Sales[Net]", ""),
        (DATA, "D6", "=SUM([Tax])", "D3 D4 D5"),
        (DATA, "D3", "=[@Net]", "C3"),
        (DATA, "H3", "=[Net]", ""),
        (CALC, "D3", "=[Net]", ""),
    ] {
        assert_eq!(read_by(&(sheet, at(cell), formula), "A1:E7"), expected, "{formula}");
    }
}

#[test]
fn a_line_that_may_read_is_marked() {
    let judge = |formula| judge("Calc!C4", &(CALC, at("A1"), formula));
    for formula in ["=indirect(B1)", "=OFFSET(B1,1,1)", "=_xlfn.ANCHORARRAY(C1)"] {
        assert!(judge(formula).is_some_and(|cause| !cause.is_empty()), "{formula}");
    }
    assert_eq!(judge("=OFFSET(C4,1,1)").as_deref(), Some(""));
    assert_eq!(judge("=\"OFFSET(\"&Offset"), None);
}

/// Near the edges of the grid, where references wrap round.
fn corner() -> impl Strategy<Value = String> {
    proptest::string::string_regex(r"\$?(A|B|C|XFC|XFD)\$?(1|2|3|1048575|1048576)").unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    /// The formula is moved to each of the format's cells, by way of R1C1.
    #[test]
    fn a_sweep_reads_what_one_of_its_cells_would(
        ends in [corner(), corner()],
        area in "[AB][12]:[BCD][234]|XF[BC]104857[45]:XFD1048576",
        target in corner(),
    ) {
        let (text, users) = (ends.join(":"), area.parse::<CellRange>().unwrap());
        let wanted = target.parse::<Cell>().unwrap();
        let is_reader = |cell| {
            let convert = |formula: &str, to, origin| {
                let mut options = FormulaOptions::new(to);
                (options.origin, options.bare, options.wrap) = (Some(origin), true, true);
                convert_formula(formula, &options).unwrap()
            };
            let r1c1 = convert(&text, Notation::R1C1, users.top_left());
            let read = convert(&r1c1, Notation::A1, cell).parse::<CellRange>().unwrap();
            let (first, last) = (read.top_left(), read.bottom_right());
            (first.row()..=last.row()).contains(&wanted.row()) && (first.column()..=last.column()).contains(&wanted.column())
        };
        let found = judge(&format!("Calc!{target}"), &(CALC, Place::Format(area), &format!("={text}")));
        prop_assert_eq!(found.is_some(), users.cells().any(is_reader));
    }
}

//! Which lines read a place.

use cellflip::harness::{Question, Request, Target};
use cellflip::{Cell, CellRange, FormulaOptions, Notation, Place, convert_formula};
use proptest::prelude::*;

use super::{answer, edit, escaped, list, pack, rows, seeded};

const SHEETS: [&str; 4] = ["Jan", "My Data", "Dec", "Calc"];
const DATA: Option<usize> = Some(1);
const CALC: Option<usize> = Some(3);

/// A sheet's position, a place, and a formula with its `=`.
type Given<'a> = (Option<usize>, Place, &'a str);

fn at(cell: &str) -> Place {
    Place::Cell(cell.parse().unwrap())
}

const NAMES: [(&str, Option<usize>, &str); 28] = [
    ("Rate", None, "'My Data'!$C$4"),
    ("Deep", None, "rate*2"),
    ("Twice", None, "_xlfn.LAMBDA(_xlpm.x,Deep*2)"),
    ("Hidden", None, "'My Data'!$C$4"),
    ("Hidden", CALC, "1"),
    ("Ping", None, "Pong"),
    ("Pong", None, "Ping+Rate"),
    ("Loop", None, "Loop+1"),
    ("Above", None, "'My Data'!A1048576"),
    ("First", None, "'My Data'!$B$2"),
    ("Last", None, "Corner"),
    ("Corner", None, "'My Data'!$C$3"),
    ("Keys", None, "Jan!$A$1:$A$3"),
    ("Grows", None, "OFFSET(First,0,0,Jan!$A$1)"),
    ("Scale", None, "_xlfn.LET(k,First,_xlfn.LAMBDA(x,x*k))"),
    ("Same", None, "Scale"),
    ("Result", None, "Same(1)"),
    ("Q1.Sales", None, "First"),
    ("Here", None, "!$B$2"),
    ("Lost", None, "Jan!#REF!"),
    ("Spoilt", None, "Lost*2"),
    ("ΚοστοςΕργου", None, "First"),
    ("Quoted", None, r#"INDIRECT("Lost")"#),
    ("Sum", None, "Scale+1"),
    ("Pick", None, "IF(1,Scale,Same)"),
    ("Spaced", None, "_xlfn.LAMBDA (x,First)"),
    ("Len", None, r#"CONCAT("LAMBDA(",First)"#),
    ("YTD2024", None, "First"),
];

/// `Sales` has its header in B2:D2, its data in B3:D5 and its totals in B6:D6.
const SALES: &str = r##"<table displayName="Sales" ref="B2:D6" totalsRowCount="1">
    <tableColumn name="#Id, [x]"/><tableColumn name="Net"/><tableColumn name="Tax"/></table>"##;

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
    let question = Question::Reads(vec![target.parse().unwrap()]);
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
        (CALC, "A1", "=Sales[ [#All] , ['#Id, '[x']] ]", "B2 B3 B4 B5 B6"),
        (CALC, "H4", "=Sales[[#This Row],[Tax]]", "D4"),
        (CALC, "H4", "=Sales[@[Net]:[Tax]]", "C4 D4"),
        (CALC, "H5", "=Sales[@]", "B5 C5 D5"),
        (CALC, "H4", "=Sales[[#Headers],[Tax]]:Sales[@Tax]", "D2 D3 D4"),
        (CALC, "A1", "=Sales[[#Totals],[Net]]:Sales[Tax]", "C3 D3 C4 D4 C5 D5 C6 D6"),
        (CALC, "H6", "=Sales[[#This Row],[Tax]]", ""),
        (CALC, "A1", "=[1]!Sales[Net]", ""),
        (DATA, "D6", "=SUM([Tax])", "D3 D4 D5"),
        (DATA, "D3", "=[@Net]", "C3"),
    ] {
        assert_eq!(read_by(&(sheet, at(cell), formula), "A1:E7"), expected, "{formula}");
    }
}

#[test]
fn a_formula_reads_cells_that_it_does_not_spell() {
    for (formula, expected) in [
        ("=SUM(First:Last)", "B2 C2 B3 C3"),
        ("=SUM((A3):First)", "A2 B2 A3 B3"),
        ("=SUM(A1:@B2)", "A1 B1 A2 B2"),
        ("=SUM(Sales (A1))", "A1 B3 C3 D3 B4 C4 D4"),
        ("=LET(Rate,1,Rate (A1))", "A1"),
        ("=_xlfn.LET(_xlpm.a,A1,_xlpm.b,A3,SUM(_xlpm.a:_xlpm.b))", "A1 A2 A3"),
        ("=SUM(Jan!A1:Last)", "C3"),
        ("=SUMIF(Jan!A1:B2,1,B2)", "B2 C2 B3 C3"),
        ("=averageif(Keys,1,First)", "B2 B3 B4"),
        ("=SUMIF(Jan!$A$1:A2,1,$D$1:D1)", "D1 D2"),
        ("=SUMIF(Jan!A:A,1,D3)", "D3 D4"),
        ("=SUMIF(Jan!A1:A3,B1)+SUMIFS(C1,Jan!A1:A3,1)", "B1 C1"),
        (r#"=INDIRECT("'My Data'!A1:B1")+INDIRECT( "c4",TRUE)"#, "A1 B1 C4"),
        (r#"=INDIRECT("Last")+INDIRECT("Jan!A1")"#, "C3"),
        (r#"=__xludf.DUMMYFUNCTION("FILTER(A3:"&"A,B1=""C1"")")"#, "B1 A3 A4"),
        ("=Scale(2)", "B2"),
        ("=Same(2)", "B2"),
        ("=ΚΟΣΤΟΣΕΡΓΟΥ", "B2"),
        ("=SUM(1)+LEN(1)", ""),
        ("=Pick(2)", "B2"),
        ("=SPACED(2)", "B2"),
        (r#"=INDIRECT("ytd2024")"#, "B2"),
        ("=RESULT(2)", ""),
        ("=Q1.Sales+Here", "B2"),
    ] {
        assert_eq!(read_by(&(DATA, at("H9"), formula), "A1:D4"), expected, "{formula}");
    }
    assert_eq!(read_by(&(CALC, at("H9"), "=Here"), "A1:D4"), "");
    let what_if = (DATA, Place::Array("C3:D3".parse().unwrap()), r#"=r1="A1""#);
    assert_eq!(read_by(&what_if, "A1:E4"), "A1 B2 C2 D2 B3");
}

#[test]
fn where_values_decide_a_line_may_read_only_so_much() {
    let all = "A1? B1? C1? A2? B2? C2? A3? B3? C3?";
    for (formula, expected) in [
        ("=INDIRECT(Jan!A1)", all),
        (r#"=INDIRECT("RC",FALSE)"#, all),
        (r#"=INDIRECT("Yes:Zed")"#, all),
        (r#"=INDIRECT("A"&"1")"#, all),
        ("=_xlfn.LAMBDA(_xlop.x,OFFSET(_xlpm.x,1,1))(Jan!A1)", all),
        ("=LET(x,1,LAMBDA(x,OFFSET(x,1,1)))", all),
        ("=SUM(Grows)", "A1? B1? C1? A2? B2 C2? A3? B3? C3?"),
        ("=LET(x,'My Data'!H9,OFFSET(x,1,1))", all),
        ("=OFFSET(Jan!A1,'My Data'!A1,1)", "A1"),
        // A LAMBDA may return a reference, however it is called.
        ("=LET(f,LAMBDA(x,'My Data'!H9),OFFSET(f(1),1,1))", all),
        ("=_xlfn.LAMBDA(_xlpm.f,OFFSET(_xlpm.f(1),1,1))(LAMBDA(x,Jan!A1))", all),
        ("=LET(f,LAMBDA(x,'My Data'!C1),SUMIF(Jan!A1:A3,1,f(1)))", "C1 C2? C3?"),
        ("=SUM(LAMBDA(x,'My Data'!C1)(1):'My Data'!A1)", "A1 B1? C1"),
        ("=SUM(LAMBDA(x,LAMBDA(y,'My Data'!C1))(1)(2):'My Data'!A1)", "A1 B1? C1"),
        ("=SUM(('My Data'!C3) ('My Data'!C1):'My Data'!A1)", "A1 B1 C1 C3"),
        ("=_xlfn.ANCHORARRAY(First)", "B2 C2? B3? C3?"),
        ("=SUM('My Data'!B2#)", "B2 C2? B3? C3?"),
        ("=SUM('My Data'!A1:INDEX('My Data'!B1:B2,H9))", "A1 B1 A2? B2"),
        ("=SUM(INDEX('My Data'!A:A,1):IF(TRUE,Last))", "A1 B1? C1? A2 B2? C2? A3 B3? C3"),
        ("=SUMIF(INDEX(Jan!A:B,0,1),1,First)", "B2 C2? B3? C3?"),
        ("=Gone!A1", all),
        ("=Sales[Gone]", all),
        ("=Costs[Net]", all),
        ("=[Net]", all),
        ("=EVALUATE(Jan!A1)", all),
        ("=MAP(Jan!A1,_xleta.INDIRECT)", all),
        (r#"=INDIRECT("[b.xlsx]S!A1")"#, all),
        ("=LOOKUP(1,Jan!A1:A2,First)", "B2 C2? B3? C3?"),
        ("=LOOKUP(1,Jan!A1:A2,'My Data'!A1:B1)", "A1 B1"),
        ("=#REF!+Undefined", ""),
        ("=INDEX(First,1)+Last&\"OFFSET(\"&Offset", "B2 C3"),
    ] {
        assert_eq!(read_by(&(CALC, at("H9"), formula), "A1:C3"), expected, "{formula}");
    }
}

#[test]
fn a_doubt_names_its_cause() {
    let deep = format!("={}1{}", "(".repeat(100_000), ")".repeat(100_000));
    for (formula, cause) in [
        ("=indirect(B1)", "INDIRECT"),
        ("=Grows", "OFFSET"),
        ("=_xlfn.ANCHORARRAY(C1)", "ANCHORARRAY"),
        ("=A1:INDEX(D9,1)", "INDEX"),
        ("=A1:CHOOSE(1,D9)", "a computed range"),
        (r#"=__xludf.DUMMYFUNCTION("T[")"#, "a formula that can't be followed"),
        (&deep, "a formula that can't be followed"),
    ] {
        assert_eq!(judge("My Data!C4", &(DATA, at("H9"), formula)).as_deref(), Some(cause));
    }
}

/// The places of the cells and names that read `S!A5`, each with its doubt.
fn readers(cells: &str, names: &str) -> Result<Vec<String>, cellflip::Error> {
    let mut parts = pack::parts(&[("S", cells.as_bytes())]);
    edit(&mut parts, "</sheets>", &format!("</sheets><definedNames>{names}</definedNames>"));
    let question = Question::Reads(vec!["S!A5".parse().unwrap()]);
    let (out, result) = list(&pack::zip(&parts, false), &Request::new(question, Notation::A1));
    let place = |line: &str| String::from_iter(line.split('\t').skip(1).step_by(2));
    result.map(|_| out.lines().map(place).collect())
}

#[test]
fn each_cell_of_a_repeated_formula_has_its_own_answer() {
    let texts =
        Vec::from_iter((1..=7).map(|row| (format!("C{row}"), format!("SUMIF(B$1:B{row},1,A$1)"))));
    let cells = Vec::from_iter(texts.iter().map(|(cell, text)| (&**cell, &**text)));
    assert_eq!(readers(&rows(&cells), "").unwrap(), ["C5", "C6", "C7"]);
    let shared = [
        ("C1", r#"<f t="shared" si="0" ref="C1:C2">A4+INDIRECT("A4")</f>"#),
        ("C2", r#"<f t="shared" si="0"/>"#),
    ];
    assert_eq!(readers(&rows(&shared), "").unwrap(), ["C2"]);
}

#[test]
fn a_cell_within_a_range_is_read_when_the_range_wraps_round() {
    let name = r#"<definedName name="n">S!$A5+SUM(S!$A1048576:$A6)</definedName>"#;
    assert_eq!(readers(&rows(&[("B1", "n")]), name).unwrap(), ["B1", "name n"]);
}

#[test]
fn a_chain_of_names_may_be_long_unless_each_is_relative() {
    let chain = |count: usize, dollar: &str| {
        let name = |at| {
            format!(
                r#"<definedName name="n_{at}">S!{dollar}A{dollar}{at}+n_{}</definedName>"#,
                at - 1
            )
        };
        readers(&rows(&[("A1", &format!("n_{count}"))]), &String::from_iter((1..=count).map(name)))
    };
    assert_eq!(chain(50_000, "$").unwrap().len(), 1 + 49_996);
    assert_eq!(chain(256, "").unwrap().len(), 1 + 256);
    assert!(chain(257, "").unwrap_err().to_string().contains("limit of 256"));
}

#[test]
fn a_target_is_cells_or_a_sheet_or_a_name_or_a_table() {
    let given = (CALC, at("A1"), "='My Data'!C4+Deep");
    for target in [
        "my data!c4",
        "'My Data'!$D$9:B2",
        "My Data!C:D",
        "My Data!4:4",
        "My Data!",
        "rate",
        "Deep",
        "Calc!Deep",
        "Sales",
        "Sales[Net]",
    ] {
        assert_eq!(judge(target, &given).as_deref(), Some(""), "{target}");
    }
    for target in
        ["My Data!C5", "Jan!", "First", "Ping", "Calc!Hidden", "Sales[Tax]", "Sales[#Totals]"]
    {
        assert_eq!(judge(target, &given), None, "{target}");
    }
    for text in ["", "C4", "!C4", "B2:C4"] {
        assert!(text.parse::<Target>().is_err(), "{text}");
    }
}

#[test]
fn a_line_is_broken_only_if_it_surely_leads_nowhere() {
    let cause = |formula| {
        let lines = answer(&workbook(&(CALC, at("A1"), formula)), Question::Broken);
        assert!(lines.len() < 2, "{lines:?}");
        lines.first().map(|line| line[format!("Calc A1 {formula} ").len()..].to_owned())
    };
    for (formula, expected) in [
        ("=IFERROR(#REF!,0)", "#REF!"),
        ("=Jan!#REF!", "#REF!"),
        ("=#REF!A1+Gone!A1", "#REF!"),
        ("='Long gone'!A1+#REF!", "no sheet Long gone"),
        ("=SUM(Jan:Gone!A1)", "no sheet Gone"),
        ("='Old.xl data'!A1", "no sheet Old.xl data"),
        ("=Costs[Net]", "no table Costs"),
        ("=Sales[[#All],[Gross]]", "no column Gross"),
        ("=Rates*2", "no name Rates"),
        ("=LET(x,1,x)+x", "no name x"),
        ("=1+spoilt", "name Spoilt"),
    ] {
        assert_eq!(cause(formula).as_deref(), Some(expected), "{formula}");
    }
    for formula in [
        r##"="#REF!"&INDIRECT("Gone!A1")"##,
        "=JAN!A1+sales[NET]+RATE+Loop",
        "=IF(TRUE,MyMacro(1),_xleta.SUM)+#N/A",
        "=LET(x,1,LAMBDA(y,x+y))",
        "=Quoted",
        "=SUM (A1)+book.xlsx!Rates",
        "=[1]Gone!A1+[1]!Rates+[1]!Costs[Net]",
    ] {
        assert_eq!(cause(formula), None, "{formula}");
    }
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

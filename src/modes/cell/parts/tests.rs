use proptest::collection::vec;
use proptest::prelude::*;

use crate::testing::{convert_every_way, converted, now_and_then_damaged, seeded};
use crate::{
    Absolute, BadOptions, CellForm, CellOptions, Error, Field, Invalid, Mode, OnError, Options,
    Reference, Table,
};

fn options(cell: CellOptions, fields: &str, appends: &str) -> Options {
    let fields = fields.split(',').map(|name| Field::Name(name.into())).collect();
    let appends = appends.split(',').map(String::from).collect();
    let table = Table { fields, appends, ..Table::new(Field::Name(String::new())) };
    Options { table: Some(table), ..Options::new(Mode::Cell(cell)) }
}

fn splitting(names: &str, cell: CellOptions) -> Options {
    options(CellOptions { to: Some(CellForm::Pair), ..cell }, "at", names)
}

fn joining(names: &str, cell: CellOptions) -> Options {
    options(CellOptions { from: Some(CellForm::Pair), ..cell }, names, "back")
}

fn cause(input: &str, options: &Options) -> Invalid {
    match convert_every_way(input.as_bytes(), options).1 {
        Err(Error::Record(record)) => record.cause,
        other => panic!("{input}: {other:?}"),
    }
}

#[test]
fn each_name_takes_its_part() {
    for (names, at, parts) in [
        ("row,col,sheet", "Data!B3", "3,2,Data"),
        ("Column,RowNum", "B3", "2,3"),
        ("row", "B3", "3"),
        ("x,row", "B3", "2,3"),
        ("a,b,c", "'it''s'!B3", "it's,3,2"),
        ("rowcol", "B3", "\"3,2\""),
        ("sheet_col,sheet_row,worksheet", "B3", "2,3,"),
        ("left,top,right,bottom", "C9:A2", "1,2,3,9"),
        ("Bottom,Sheet", "S!R3C2", "3,S"),
        ("sheet", "'=x'!A1:B3", "'=x"),
        ("sheet", "'＝x'!A1", "'＝x"),
        ("sheet", "'-1'!A1", "-1"),
        ("sheet", "' a'!A1", "\" a\""),
        ("sheet,row", "", ","),
    ] {
        let out = converted(format!("at,n\n{at},1\n"), &splitting(names, CellOptions::default()));
        assert_eq!(out, format!("at,n,{names}\n{at},1,{parts}\n"));
    }
    let out = converted(
        "at;n\n'a,b'!B3;\n\"'a;b'!B3\";\n",
        &splitting("sheet,col", CellOptions::default()),
    );
    assert_eq!(out, "at;n;sheet;col\n'a,b'!B3;;a,b;2\n\"'a;b'!B3\";;\"a;b\";2\n");
}

#[test]
fn parts_make_a_reference() {
    for (names, parts, at) in [
        ("col,row", "2,3", "B3"),
        ("col_idx,y", "B,3.0", "B3"),
        ("sheet,row,col", "Q1,3,2", "'Q1'!B3"),
        ("sheet,row,col", " Data ,3,2", "Data!B3"),
        ("sheet,row,col", "\" Data\",\" 3\",2", "' Data'!B3"),
        ("sheet,row,col", "'=x,3,2", "'=x'!B3"),
        ("sheet,row,col", "Data,,", ""),
        ("left,top,right,bottom", "1,2,3,9", "A2:C9"),
        ("sheet,top,left,bottom,right", "Data,3,2,3,B", "Data!B3"),
    ] {
        let out = converted(format!("{names}\n{parts}\n"), &joining(names, CellOptions::default()));
        assert_eq!(out, format!("{names},back\n{parts},{at}\n"));
    }
}

#[test]
fn parts_go_with_the_other_options() {
    let plain = CellOptions::default();
    let lists = CellOptions { expand: true, areas: true, zero_based: true, ..plain };
    let out = converted("at\nS!A2:B2 S!C1\n", &splitting("col,sheet", lists));
    assert_eq!(out, "at,col,sheet\nS!A2:B2 S!C1,0,S\nS!A2:B2 S!C1,1,S\nS!A2:B2 S!C1,2,S\n");
    let fixed = CellOptions { expand: true, absolute: Some(Absolute::All), ..plain };
    let out = converted(
        "sheet,top,left,bottom,right\nS,1,1,2,1\n",
        &joining("sheet,top,left,bottom,right", fixed),
    );
    assert!(out.ends_with("\nS,1,1,2,1,S!$A$1\nS,1,1,2,1,S!$A$2\n"), "{out}");
    assert_eq!(
        cause("at\nXFE1\n", &splitting("top", CellOptions { excel: true, ..plain })),
        Invalid::OffGrid
    );
    for on_error in [OnError::Keep, OnError::Blank] {
        let options = Options { on_error, ..splitting("row,sheet", plain) };
        assert_eq!(converted("at\n?\n", &options), "at,row,sheet\n?,,\n");
    }
}

#[test]
fn no_part_is_lost_in_silence() {
    let plain = CellOptions::default();
    for (names, at) in [("row,col", "A1:B2"), ("top,row", "A1:B2"), ("top", "S!A1")] {
        assert_eq!(cause(&format!("at\n{at}\n"), &splitting(names, plain)), Invalid::NoPair);
    }
    assert_eq!(
        cause("at\nA1 B2\n", &splitting("top", CellOptions { areas: true, ..plain })),
        Invalid::NoPair
    );
    let mut unquoted = splitting("sheet,row,col", plain);
    unquoted.table.as_mut().unwrap().quotes = false;
    for at in ["'a '!B2", "' '!B2", "'\u{a0}a'!B2"] {
        assert_eq!(cause(&format!("at\n{at}\n"), &unquoted), Invalid::NeedsQuotes);
    }
    let bounds = "top,left,bottom,right";
    assert_eq!(cause(&format!("{bounds}\n1,2,,\n"), &joining(bounds, plain)), Invalid::NotAPair);
    for names in ["min_row,max_row", "sheet,cell", "tab,top,left", "a,b,c,d"] {
        assert_eq!(splitting(names, plain).validate(), Err(BadOptions::Parts), "{names}");
    }
    for names in ["sheet,row", "top,left", "top,left,bottom", "row,col,top,left,bottom,right"] {
        assert_eq!(joining(names, plain).validate(), Err(BadOptions::Parts), "{names}");
    }
}

const SHEET: &str = r#"|Data|Q1|RC|TRUE|\[b\.xlsx\]S|[a-c1 ,;"'!:=+\-@é\t\n]{1,5}|a{40}"#;

fn in_any_order(names: &'static [&'static str]) -> impl Strategy<Value = String> {
    Just(names.to_vec()).prop_shuffle().prop_map(|names| names.join(","))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_reference_goes_to_its_parts_and_comes_back(
        references in vec((SHEET, "[A-C]{1,4}[1-9]{1,8}", prop::option::of("[A-C]{1,3}[1-9]{1,3}")), 1..150),
        names in prop_oneof![in_any_order(&["sheet", "row", "col"]), in_any_order(&["sheet", "top", "left", "bottom", "right"])],
        zero_based: bool,
    ) {
        let mut table = csv::Writer::from_writer(b"at\n".to_vec());
        for (sheet, first, last) in &references {
            let last = last.as_ref().filter(|_| names.contains("top")).unwrap_or(first);
            let cells: crate::CellRange = format!("{first}:{last}").parse().unwrap();
            table.write_record([Reference::new(Some(sheet), cells).to_string()]).unwrap();
        }
        let cell = CellOptions { zero_based, ..CellOptions::default() };
        let parts = converted(table.into_inner().unwrap(), &splitting(&names, cell));
        let back = converted(parts, &joining(&names, cell));
        let rows = Vec::from_iter(csv::Reader::from_reader(back.as_bytes()).into_records().flatten());
        prop_assert_eq!(rows.len(), references.len());
        for row in rows {
            prop_assert_eq!(&row[0], &row[row.len() - 1], "{:?}", row);
        }
    }

    #[test]
    fn the_fast_paths_change_nothing(
        rows in vec(now_and_then_damaged(r#"(|S|" S"|'a b|"a,b"|"a""b")(,(1|2|2\.0|B|0|1048577|)){4},(|S!|'a b'!|a b!|A1 S!)(\$?[A-Cb]\$?[12](:B2|:R1C1)?|R[12]C2)\n"#), 1..200),
        (expand, excel, areas) in any::<(bool, bool, bool)>(),
    ) {
        // A damaged row could name a million cells.
        let rows = rows.into_iter().filter(|row| !expand || !row.windows(4).any(|digits| digits == b"0485" || digits == b"8577"));
        let input = [b"sheet,top,left,bottom,right,at\n".to_vec(), rows.flatten().collect()].concat();
        let cell = CellOptions { expand, excel, ..CellOptions::default() };
        for options in [splitting("bottom,sheet,left", CellOptions { areas, ..cell }), joining("sheet,top,left,bottom,right", cell)] {
            _ = convert_every_way(&input, &Options { on_error: OnError::Blank, ..options });
        }
    }
}

use std::ops::ControlFlow::{self, Break, Continue};

use proptest::collection::vec;
use proptest::prelude::*;

use super::dialect::{CsvDialect, Scanner};
use super::masks::{for_each_block, whole_rows};
use super::*;
use crate::record::{BATCH, Convert, Cursor, Framing, Taken};
use crate::simd::{Baseline, Cpu, Instructions, Simd};
use crate::testing::{convert_every_way, converted, now_and_then_damaged, seeded};
use crate::{
    BadOptions, CellForm, CellOptions, Error, FormulaOptions, Invalid, Mode, Notation, OnError,
    Options,
};

fn field(name: &str) -> Field {
    name.parse().map_or_else(|_| Field::Name(name.into()), Field::Number)
}

fn with(name: &str, change: impl FnOnce(&mut Table)) -> Options {
    let mut table = Table::new(field(name));
    change(&mut table);
    Options { table: Some(table), ..Options::default() }
}

fn by(name: &str) -> Options {
    with(name, |_| {})
}

fn failure(input: &str, options: &Options) -> Error {
    convert_every_way(input.as_bytes(), options).1.unwrap_err()
}

/// `template` with `A1` in place of each `@` must become it with `R1C1` there.
fn assert_converts_only_the_marks(template: &[u8], options: &Options) {
    let fill = |cell: &[u8]| Vec::from_iter(template.split(|&byte| byte == b'@')).join(cell);
    let (out, result) = convert_every_way(&fill(b"A1"), options);
    assert_eq!(out.escape_ascii().to_string(), fill(b"R1C1").escape_ascii().to_string());
    result.unwrap();
}

#[test]
fn every_other_byte_is_copied() {
    for template in [
        &b"\xef\xbb\xbfid,Cell ,note\r\n1, @ ,caf\xe9\r\n\r\n2,,B2\n3, \"@\" ,\"a,\n\"\"b\"\"\""[..],
        b"id,cell\n5\" pipe,@\n\"x\"&B2,@\n,,,\n",
        b"id,cell\r\"a\rb\",@\r2,@\r",
        b"Report\n\nid;cell\n1,5;@\n",
        b"a|cell\nB2|@\n",
        b"a,b\tcell\nB2\t@\n",
        b"sep=:\na,b:cell\nB2:@\n",
        b"cell\n@\n",
    ] {
        assert_converts_only_the_marks(template, &by("cell"));
    }
}

#[test]
fn with_a_number_the_first_row_shows_the_delimiter() {
    assert_converts_only_the_marks(b"\n\"a,b\";@\n1,5;@\n", &by("2"));
    assert_converts_only_the_marks(b"a,b;c\t@\n", &by("2"));
    assert_converts_only_the_marks(b"a,b;@\n", &with("2", |table| table.delimiter = Some(b';')));
    assert_converts_only_the_marks(b"a,b;c\nB1|B2\nB3|@\n", &Options { header: 2, ..by("2") });
    assert_converts_only_the_marks(b"\"a,@\nb\",@\n", &with("2", |table| table.quotes = false));
    assert!(matches!(failure("a,A1;c\n", &by("2")), Error::UnclearDelimiter { line: 1, .. }));
}

#[test]
fn after_a_lone_cr_every_kind_of_line_end_ends_a_row() {
    assert_converts_only_the_marks(b"@,x\r@,\"y\nz\"\n@,x\r\n@\n", &by("1"));
    // Python's csv module writes this on Windows, unless it is told not to.
    assert_converts_only_the_marks(b"id,cell\r\r\n1,@\r\r\n", &by("cell"));
    let error = failure("A1\rA1\r\nA1\nA0\r", &by("1"));
    assert!(matches!(&error, Error::Record(record) if record.line == 4), "{error}");
}

#[test]
fn a_name_must_stand_once_in_the_first_twenty_rows() {
    let after = |rows: usize| "x\n".repeat(rows) + "id,cell\n1,A1\n";
    assert!(converted(after(19), &by("cell")).ends_with("1,R1C1\n"));
    assert!(matches!(failure(&after(20), &by("cell")), Error::MissingName { .. }));
    let missing = failure("id,ref\n", &by("cell")).to_string();
    assert_eq!(missing, r#"no field is named "cell"; the names found are "id", "ref""#);
    assert!(matches!(failure("\ncell,CELL\n", &by("cell")), Error::RepeatedName { line: 2, .. }));
}

#[test]
fn a_bad_row_has_its_line_and_cause() {
    for (rows, cause) in [
        ("1\n", Invalid::MissingField { field: 2, fields: 1 }),
        ("1,A1,A1\n", Invalid::ExtraFields { fields: 3, header: 2 }),
        ("\"open,A1\n2,A1\n", Invalid::StrayQuote { lines: 2 }),
        ("\"open,A1\n2,A1\n\"3\",A1\n", Invalid::StrayQuote { lines: 3 }),
        ("1,A0\n", Invalid::Zero),
    ] {
        let error = failure(&format!("id,cell\n\"two\nlines\",A1\n{rows}"), &by("cell"));
        assert!(matches!(&error, Error::Record(r) if (r.line, r.cause) == (4, cause)), "{error}");
    }
}

#[test]
fn each_policy_treats_a_row_its_own_way() {
    for (on_error, expected) in [
        (OnError::Skip, "2,R1C1\n"),
        (OnError::Keep, "1,?,x\n2,R1C1\n"),
        (OnError::Blank, "1,,x\n2,R1C1\n"),
    ] {
        assert_eq!(converted("1,?,x\n2,A1\n", &Options { on_error, ..by("2") }), expected);
    }
}

#[test]
fn append_pads_short_rows_and_names_the_column() {
    let options = with("cell", |table| table.appends = vec!["a,b".into()]);
    assert_eq!(
        converted("cell,note\r\nA1\r\n\"B2\",x\r\n,y\r\n\r\n", &options),
        "cell,note,\"a,b\"\r\nA1,,R1C1\r\n\"B2\",x,\"R2C2\"\r\n,y,\r\n\r\n"
    );
}

#[test]
fn a_result_is_quoted_if_it_must_be_and_refused_if_it_cannot_be() {
    let mode = Mode::Cell(CellOptions { to: Some(CellForm::Pair), ..CellOptions::default() });
    assert_eq!(converted("x,B1\n", &Options { mode, ..by("2") }), "x,\"1,2\"\n");
    let error = failure("x,B1\n", &Options { mode, ..with("2", |table| table.quotes = false) });
    assert!(matches!(error, Error::Record(record) if record.cause == Invalid::NeedsQuotes));
}

#[test]
fn each_formula_has_its_own_origin_and_keeps_its_quotes() {
    let mode = Mode::Formula(FormulaOptions::new(Notation::R1C1));
    let options = Options { mode, ..with("f", |table| table.origin_field = Some(field("at"))) };
    assert_eq!(
        converted("f,at\n\"=IF(A1,\"\"B2\"\")\",Data!B1\n=A1,R2C1\n", &options),
        "f,at\n\"=IF(RC[-1],\"\"B2\"\")\",Data!B1\n=R[-1]C,R2C1\n"
    );
}

#[test]
fn a_stray_quote_that_takes_in_rows_ends_the_run_under_every_policy() {
    for on_error in [OnError::Skip, OnError::Keep, OnError::Blank] {
        let error = failure("1,A1\n\"open,A1\n2,A1\n", &Options { on_error, ..by("2") });
        assert!(matches!(&error, Error::Record(record) if record.line == 2), "{error}");
    }
}

#[test]
fn a_stray_quote_in_a_title_hides_no_rows() {
    let table = "\"Audit\nid,cell\n1,A1,5\" pipe\nid,cell\n2,A1\n";
    for options in [by("cell"), Options { header: 2, ..by("2") }] {
        let (error, stray) = (failure(table, &options), Invalid::StrayQuote { lines: 3 });
        assert!(matches!(&error, Error::Record(r) if (r.line, r.cause) == (1, stray)), "{error}");
        let title = "\"Audit\n2026\";\nid;cell\n";
        assert_eq!(converted(format!("{title}1;A1\n"), &options), format!("{title}1;R1C1\n"));
    }
}

#[test]
fn a_field_before_a_quote_that_never_closes_is_blanked_or_kept() {
    for (on_error, expected) in [(OnError::Blank, "1,,\"x"), (OnError::Keep, "1,A1,\"x")] {
        assert_eq!(converted("1,A1,\"x", &Options { on_error, ..by("2") }), expected);
    }
}

#[test]
fn a_shifted_row_loses_nothing_and_gets_no_result_under_the_wrong_heading() {
    let input = "note,cell\na,B2,A1\n";
    assert_eq!(converted(input, &Options { on_error: OnError::Blank, ..by("cell") }), input);
    let appending = Options { header: 1, ..with("2", |table| table.appends = vec!["to".into()]) };
    let cause = Invalid::ExtraFields { fields: 3, header: 2 };
    assert!(matches!(failure(input, &appending), Error::Record(record) if record.cause == cause));
    let keeping = Options { on_error: OnError::Keep, ..appending };
    assert_eq!(
        converted("note,cell\nx,\"a\"b\n", &keeping),
        "note,cell,to\nx,\"a\"b,\"\"\"a\"\"b\"\n"
    );
}

#[test]
fn a_header_bounds_the_rows_of_a_field_that_is_given_by_number() {
    let options = Options { header: 1, ..by("2") };
    for (rows, fields, header) in [
        ("a,b\nx,B2\nQ1,Q2,A1\n", 3, 2),
        ("\"a\",\"b\"\n1,B2,x\n2,B2,x,y\n", 4, 3),
        ("a,b\n1,B2,\nQ1,Q2,A1\n", 3, 2),
    ] {
        let (error, cause) = (failure(rows, &options), Invalid::ExtraFields { fields, header });
        assert!(matches!(&error, Error::Record(r) if (r.line, r.cause) == (3, cause)), "{error}");
    }
    assert_converts_only_the_marks(b"\"a\",\"b\"\n\n\"1\",@,7\n\"2\",@,8\n", &options);
    let with_comma = with("2", |table| table.delimiter = Some(b','));
    assert_converts_only_the_marks(b"Title\n1,@\n2,@,x,y\n", &Options { header: 1, ..with_comma });
}

#[test]
fn rows_may_end_in_as_many_empty_fields_as_the_first() {
    let rows = b"id,cell\r\n\r\n1,@,,\r\n2,@\r\n3,@,\r\n4,@, ,\"\"\r\n";
    assert_converts_only_the_marks(rows, &by("cell"));
    assert_converts_only_the_marks(rows, &Options { header: 1, ..by("2") });
    let appending = with("cell", |table| table.appends = vec!["to".into()]);
    assert_eq!(
        converted("id,cell\r\n1,A1,,\r\n2,B2\r\n3,,\r\n4,C3, ", &appending),
        "id,cell,to\r\n1,A1,R1C1\r\n2,B2,R2C2\r\n3,,\r\n4,C3,R3C3"
    );
    for rows in ["1,B2,\n2,C3,x\n", "1,B2,\n2,C3,,\n", "1,B2\nQ1,Q2,\n"] {
        let error = failure(&format!("id,cell\n{rows}"), &by("cell"));
        assert!(matches!(&error, Error::Record(record) if record.line == 3), "{error}");
    }
}

#[test]
fn a_formula_that_a_comma_cut_is_refused() {
    let mode = Mode::Formula(FormulaOptions::new(Notation::R1C1));
    let options = Options { mode, ..with("2", |table| table.origin_field = Some(field("1"))) };
    let error = failure("C5,=SUM(A1,B2)\n", &options);
    assert!(matches!(error, Error::Record(record) if record.cause == Invalid::CutFormula));
}

fn several(names: &[&str], appends: &[&str], cell: CellOptions) -> Options {
    let table = with(names[0], |table| {
        table.fields = names.iter().map(|name| field(name)).collect();
        table.appends = appends.iter().map(|&name| name.to_owned()).collect();
    });
    Options { mode: Mode::Cell(cell), ..table }
}

fn pairs(from: bool) -> CellOptions {
    let pair = Some(CellForm::Pair);
    CellOptions {
        from: pair.filter(|_| from),
        to: pair.filter(|_| !from),
        ..CellOptions::default()
    }
}

#[test]
fn several_fields_are_converted_each_by_itself() {
    let (input, cell) = ("a,x,b\nA1,x,\"B2\"\n?,x,C3\n", CellOptions::default());
    let blanking = Options { on_error: OnError::Blank, ..several(&["b", "a"], &[], cell) };
    assert_eq!(converted(input, &blanking), "a,x,b\nR1C1,x,\"R2C2\"\n,x,R3C3\n");
    let keeping = Options { on_error: OnError::Keep, ..several(&["b", "a"], &["B", "A"], cell) };
    assert_eq!(converted(input, &keeping), "a,x,b,B,A\nA1,x,\"B2\",\"R2C2\",R1C1\n?,x,C3,R3C3,?\n");
}

#[test]
fn a_pair_may_be_two_fields_either_way() {
    let reading = several(&["row", "col"], &["cell"], pairs(true));
    assert_eq!(
        converted("col;row\n55;\"23\"\nbc;1\n;\n", &reading),
        "col;row;cell\n55;\"23\";BC23\nbc;1;BC1\n;;\n"
    );
    assert!(
        matches!(failure("col,row\n1,\n", &reading), Error::Record(record) if record.line == 2)
    );
    let writing =
        Options { on_error: OnError::Keep, ..several(&["cell"], &["row", "col"], pairs(false)) };
    assert_eq!(
        converted("id;cell\n1;\"BC23\"\n2;?\n", &writing),
        "id;cell;row;col\n1;\"BC23\";23;55\n2;?;;\n"
    );
}

#[test]
fn a_third_new_column_takes_the_sheet() {
    let three = |cell| several(&["at"], &["s", "r", "c"], cell);
    let keeping = Options { on_error: OnError::Keep, ..three(pairs(false)) };
    let rows = [
        ("at", "s,r,c"),
        ("Data!R2C5", "Data,2,5"),
        ("C4", ",4,3"),
        ("\"'Q1, ''24'!$B$3\"", "\"Q1, '24\",3,2"),
        ("'''5\"!'!A1", "\"''5\"\"!\",1,1"),
        ("[b.xlsx]Jan:Mar!A4294967295", "[b.xlsx]Jan:Mar,4294967295,1"),
        ("Data!A1:B2", ",,"),
    ];
    let input = String::from_iter(rows.map(|(row, _)| format!("{row}\n")));
    let expected = String::from_iter(rows.map(|(row, added)| format!("{row},{added}\n")));
    assert_eq!(converted(input, &keeping), expected);
    assert_eq!(
        converted("x;at\n;'a,b'!A1:B2\n1;\n", &three(CellOptions { expand: true, ..pairs(false) })),
        "x;at;s;r;c\n;'a,b'!A1:B2;a,b;1;1\n;'a,b'!A1:B2;a,b;1;2\n;'a,b'!A1:B2;a,b;2;1\n\
         ;'a,b'!A1:B2;a,b;2;2\n1;;;;\n"
    );
}

#[test]
fn a_row_is_repeated_for_each_cell_of_its_range() {
    let options = several(&["cell"], &[], CellOptions { expand: true, ..CellOptions::default() });
    assert_eq!(converted("cell,x\r\n\"A1:B1\",y", &options), "cell,x\r\n\"R1C1\",y\r\n\"R1C2\",y");
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let (cell, expand) =
        (CellOptions::default(), CellOptions { expand: true, ..CellOptions::default() });
    for (options, cause) in [
        (with("a", |table| table.delimiter = Some(b'\n')), BadOptions::Delimiter),
        (several(&["a", "1"], &[], cell), BadOptions::RepeatedField { field: 1 }),
        (several(&["a", "b"], &["x"], cell), BadOptions::AppendCount),
        (several(&["a", "b"], &[], pairs(true)), BadOptions::PairFields),
        (several(&["a", "b"], &[], expand), BadOptions::ExpandFields),
    ] {
        let error = crate::convert(&b"a,b\nA1,B2\n"[..], std::io::sink(), &options).unwrap_err();
        assert!(matches!(error, Error::Options(found) if found == cause), "{error}");
        assert_eq!(std::io::Error::from(error).kind(), std::io::ErrorKind::InvalidInput);
    }
}

#[test]
fn an_invalid_value_is_settled_without_its_row() {
    /// Writes `!` for each value, and ends the run at the first whole row that it is handed.
    struct Settling;
    impl Cursor for Settling {
        fn accept(&mut self, _: Taken, _: &mut Vec<u8>) -> ControlFlow<()> {
            Continue(())
        }
        fn fall_back(&mut self, _: &mut Vec<u8>) -> ControlFlow<(), usize> {
            Break(())
        }
        fn can_settle(&self) -> bool {
            true
        }
        fn settle(&mut self, _: &[u8], out: &mut Vec<u8>) {
            out.push(b'!');
        }
    }
    let layout = layout::Layout {
        dialect: CsvDialect { delimiter: b',', line_end: b'\n', quotes: true },
        wiring: Wiring::Each,
        bindings: vec![vec![1]],
        appends: false,
        width: 0,
        most_fields: usize::MAX,
        spare_fields: 0,
        newline: b"\n",
        instructions: Instructions::Portable,
    };
    let (mut kernel, mut out) =
        (CellOptions::default().fast_path(Instructions::Portable), Vec::new());
    let input = b"1,n/a\n2,A1\n3,\"?\"\n";
    layout.fast_records(&mut *kernel, input, &mut Settling, &mut Default::default(), &mut out);
    assert_eq!(out, b"1,!\n2,R1C1\n3,\"!\"\n");
}

#[test]
fn a_blank_field_among_invalid_lists_is_not_counted() {
    let lists = CellOptions { areas: true, ..CellOptions::default() };
    let options = Options { on_error: OnError::Keep, ..several(&["cell"], &[], lists) };
    let rows = "1,?\n".repeat(BATCH) + &"2,\"A1\n\"\n3,\n4,A1 B2\n".repeat(BATCH);
    let (_, summary) = convert_every_way(format!("id,cell\n{rows}").as_bytes(), &options);
    assert_eq!(summary.unwrap().invalid, 2 * BATCH as u64);
}

/// Where the masks say that fields end.
fn stops(cpu: impl Cpu, dialect: CsvDialect, bytes: &[u8]) -> Vec<usize> {
    let mut masks = Vec::new();
    for_each_block(cpu, dialect, bytes, |block| {
        masks.push(block.stops);
        Continue(())
    });
    (0..64 * masks.len()).filter(|at| masks[at / 64] >> (at % 64) & 1 == 1).collect()
}

/// Looking back over the spaces from each block would take hours.
#[test]
fn a_field_of_many_spaces_is_passed_over_once() {
    let dialect = CsvDialect { delimiter: b',', line_end: b'\n', quotes: true };
    let spaces = " ".repeat(16 << 20);
    let rows = format!("\"{spaces}\",{spaces}\"a,b\"\n");
    assert_eq!(
        whole_rows(Baseline, dialect, (rows.clone() + &spaces[..64]).as_bytes()),
        rows.len()
    );
}

fn split(mut bytes: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let dialect = CsvDialect { delimiter: b',', line_end: b'\n', quotes: true };
    let mut rows = Vec::new();
    while !bytes.is_empty() {
        let mut fields = Vec::new();
        let row = dialect.split(bytes, |_, span| {
            fields.push(Vec::new());
            span.unescape(bytes, fields.last_mut().unwrap());
        });
        rows.push(fields);
        bytes = &bytes[row.length..];
    }
    rows
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_splitter_agrees_with_the_csv_crate(
        text in r#"((([ab][ab" ]{0,20}|"([ab, \r\n]|""){0,20}"|),){1,5}(x|"y"|)\r?\n){0,8}"#,
    ) {
        let reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        let rows = reader.into_byte_records().map(|row| row.unwrap().iter().map(Vec::from).collect());
        prop_assert_eq!(split(text.as_bytes()), rows.collect::<Vec<Vec<_>>>());
    }

    #[test]
    fn masks_find_the_stops_that_the_scanner_finds_or_end_early(
        rows in r#"(((a{0,70}| {0,3}"([a,\n]|""){0,40}"|[a", \r\n]{0,3}),){0,5}(a|"a"|"a" |)\r?\n){1,6}"#,
        quotes: bool,
    ) {
        let dialect = CsvDialect { delimiter: b',', line_end: b'\n', quotes };
        let (bytes, mut scanner) = ([rows.as_bytes(), &[b'a'; 64]].concat(), Scanner::default());
        let expected = Vec::from_iter(std::iter::from_fn(|| dialect.next_stop(&mut scanner, &bytes)));
        let found = stops(Baseline, dialect, &bytes);
        prop_assert!(expected.starts_with(&found));
        prop_assert!(found == expected || (quotes && rows.contains('"')));
        prop_assert!(Simd::detect().is_none_or(|cpu| cpu.run(|| stops(cpu, dialect, &bytes)) == found));
    }

    #[test]
    fn a_row_end_that_is_found_from_the_back_is_one(rows in r#"(a|a"|"|""|,|, |\n|\r\n){0,60}"#) {
        let (dialect, bytes) = (CsvDialect { delimiter: b',', line_end: b'\n', quotes: true }, rows.as_bytes());
        let mut scanner = Scanner::default();
        let mut ends = std::iter::from_fn(|| dialect.next_stop(&mut scanner, bytes)).filter(|&at| bytes[at] == b'\n');
        prop_assert!(dialect.late_row_end(bytes).is_none_or(|end| ends.any(|at| at + 1 == end)));
        let closed = format!("{}\"a\"\n", "\n".repeat(rows.len() + 4));
        prop_assert_eq!(dialect.late_row_end(closed.as_bytes()), Some(closed.len()));
    }

    #[test]
    fn the_fast_path_changes_nothing(
        rows in vec(
            now_and_then_damaged(concat!(
                r#"(a{0,70}|"a,"""|"\n"|5"|||[1-9]{1,8}|[1-9](\.0)?|B2| "C3"),"#,
                r#"([A-C]{1,3}[1-9]{1,3}|R1C[1-9]{1,4}|"A1"|"A1" | \$a\$1|S!A1:B2|"'a"",'!A1"|"'a,'!A1"|"A"1|\?|"\?"|\?\r\?|\?"|A01|| |""|"A1\n"|[1-9]{1,3}(\.0)?|"1,2"|"A1,[ S!]{0,2}B2"|A1 B2|=B2\+\$C\$1|"=IF\(A1,2\)"|=IF\(A1)"#,
                r#"(|,x|,x|,x,x|,x,|,,,|,x, |,"x\r?\ny"|,"x\n" )\r?\n"#,
            )),
            0..60,
        ),
        (kind, quotes, append) in (0..11, prop::bool::weighted(0.8), any::<bool>()),
        top in "id,cell,note\n(|,,,\n|,,,,\n)",
        // After a batch of invalid rows no more are described, so their values are settled alone.
        (invalid_rows, keeps) in (prop::sample::select(vec![0, BATCH]), any::<bool>()),
    ) {
        let appends = |names: &'static [&str]| if append { names } else { &[] };
        let mut options = match kind {
            0 => several(&["cell"], appends(&["x"]), pairs(false)),
            1 => several(&["cell"], appends(&["x"]), pairs(true)),
            2 => several(&["cell", "id"], appends(&["x", "y"]), CellOptions::default()),
            3 => several(&["id", "cell"], &["x"], pairs(true)),
            4 => several(&["cell"], &["x", "y"], pairs(false)),
            7 => several(&["cell"], &["right", "sheet", "top"], pairs(false)),
            8 => several(&["cell"], &["x", "y", "z"], pairs(false)),
            9 => several(&["note", "id", "cell"], &["x"], pairs(true)),
            6 => several(&["cell"], appends(&["x"]), CellOptions { areas: true, ..CellOptions::default() }),
            _ => several(&["cell"], appends(&["x"]), CellOptions::default()),
        };
        let table = options.table.as_mut().unwrap();
        if kind == 5 {
            (options.mode, table.origin_field) = (Mode::Formula(FormulaOptions::new(Notation::R1C1)), Some(field("id")));
        }
        (table.quotes, options.on_error) = (quotes, if keeps { OnError::Keep } else { OnError::Blank });
        let top = top + &",?\n".repeat(invalid_rows);
        let (out, _) = convert_every_way(&[top.into_bytes(), rows.concat()].concat(), &options);
        prop_assert!(out.starts_with(b"id,cell,note"));
    }

    #[test]
    fn rows_with_nothing_to_convert_come_out_whole_across_any_edge(
        text in "[x,,\"\" \r\n\n]{0,200}",
    ) {
        let options = with("2", |table| table.delimiter = Some(b','));
        match convert_every_way(text.as_bytes(), &Options { on_error: OnError::Keep, ..options }) {
            (out, Ok(_)) => prop_assert_eq!(out, text.as_bytes()),
            (out, Err(error)) => prop_assert!(text.as_bytes().starts_with(&out) && error.to_string().contains("quote")),
        }
    }

    #[test]
    fn the_field_is_converted_among_any_others(
        rows in vec(r#"([a 5][a]{0,20}|"([a,\n]|""){0,9}"|),( @|@|"@"|)(,a"|,"\n"|)\r?\n"#, 1..30),
    ) {
        let options = with("2", |table| table.delimiter = Some(b','));
        assert_converts_only_the_marks(rows.concat().as_bytes(), &options);
    }
}

#[test]
fn a_line_break_in_a_sheets_name_makes_no_second_value() {
    let options = Options {
        table: Some(Table::new(Field::Number(std::num::NonZeroUsize::MIN))),
        ..Options::default()
    };
    let rows = |cell| format!("S!{cell},1\n\"'a\nb'!{cell}\",2\n").repeat(40);
    assert_eq!(converted(rows("B2"), &options), rows("R2C2"));
}

#[test]
fn new_quotes_take_in_the_padding_of_their_field() {
    let mode = Mode::Cell(CellOptions { to: Some(CellForm::Pair), ..CellOptions::default() });
    let table = Some(Table::new(Field::Number(std::num::NonZeroUsize::new(2).unwrap())));
    let (rows, expected) = (
        "1,B2,x\n2, B2,x\n3,B2  ,x\n4, B2 \r\n",
        "1,\"2,2\",x\n2,\" 2,2\",x\n3,\"2,2  \",x\n4,\" 2,2 \"\r\n",
    );
    assert_eq!(
        converted(rows.repeat(40), &Options { table, ..Options::new(mode) }),
        expected.repeat(40)
    );
}

#[test]
fn only_quoted_headings_or_a_title_let_a_row_be_wider_than_the_header() {
    let below_header = |name| Options { header: 1, ..by(name) };
    assert_converts_only_the_marks(b"\"n\",\"cell\"\n\"1\",7,@\n", &below_header("3"));
    assert_converts_only_the_marks(b"Title\nx,@,z\n", &below_header("2"));
    assert_converts_only_the_marks(b"sep=,\nTitle\n@,z\n", &below_header("1"));
    for (input, name) in
        [("n,cell\n1,A1,5\n", "2"), ("\"n\",\"cell\"\n1,A1,5,6\n", "2"), ("cell\nA1,5\n", "1")]
    {
        let error = failure(input, &below_header(name));
        assert!(
            matches!(&error, Error::Record(record) if matches!(record.cause, Invalid::ExtraFields { .. })),
            "{input}"
        );
    }
}

#[test]
fn null_is_a_gap_only_in_a_table() {
    let mode = Mode::Column(Default::default());
    let gaps = Options { mode, on_error: OnError::Blank, ..by("1") };
    assert_eq!(converted("B,\nNULL,\n".repeat(200), &gaps), "2,\n,\n".repeat(200));
    assert_eq!(converted("B\nNULL\n".repeat(200), &Options::new(mode)), "2\n260584\n".repeat(200));
}

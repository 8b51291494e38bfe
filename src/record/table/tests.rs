use proptest::collection::vec;
use proptest::prelude::*;

use super::dialect::Dialect;
use super::*;
use crate::testing::{convert_every_way, converted, seeded};
use crate::{
    CellForm, CellOptions, Error, FormulaOptions, Invalid, Mode, Notation, OnError, Options,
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
    let options = with("cell", |table| table.append = Some("a,b".into()));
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

fn split(mut bytes: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let dialect = Dialect { delimiter: b',', line_end: b'\n', quotes: true };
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
    fn masks_split_a_row_as_the_splitter_does_or_decline_it(
        row in r#"((a{0,70}|"([a,\r]|""){0,40}"|[a", \r\n]{0,3}),){0,5}(a|"a"|"a" |)\r?\n"#,
        wanted in 0..6usize,
        quotes: bool,
    ) {
        let dialect = Dialect { delimiter: b',', line_end: b'\n', quotes };
        let bytes = [row.as_bytes(), &[b'"'; 64]].concat();
        let mut field = 0..0;
        let expected = dialect.split(&bytes, |index, span| {
            let margin = usize::from(span.is_quoted);
            if index == wanted {
                field = span.text.start - margin..span.text.end + margin;
            }
        });
        match dialect.split_tidy(&bytes, wanted) {
            Some((row, whole)) => {
                prop_assert_eq!(row, expected);
                prop_assert_eq!(bytes[whole].trim_ascii_end(), bytes[field].trim_ascii_end());
            }
            None => prop_assert!(quotes && row.contains('"')),
        }
    }

    #[test]
    fn the_fast_path_changes_nothing(
        rows in vec(
            concat!(
                r#"(a{0,70}|"a,"""|"\n"|5"),"#,
                r#"([A-C]{1,3}[1-9]{1,3}|R1C[1-9]{1,4}|"A1"|"A1" | a1|A1\r|"'a"",'!A1"|'\r'!A1|"A"1|\?|)"#,
                r#"(|,x|,x,x)\r?\n"#,
            ),
            0..60,
        ),
        (quotes, append, is_pair) in any::<(bool, bool, bool)>(),
    ) {
        let table = with("cell", |table| (table.quotes, table.append) = (quotes, append.then(String::new)));
        let to = is_pair.then_some(CellForm::Pair);
        let mode = Mode::Cell(CellOptions { to, ..CellOptions::default() });
        let options = Options { mode, on_error: OnError::Blank, ..table };
        let input = format!("id,cell,note\n{}", rows.concat());
        prop_assert_eq!(convert_every_way(input.as_bytes(), &options).1.unwrap().bytes, input.len() as u64);
    }

    #[test]
    fn rows_with_nothing_to_convert_come_out_whole_across_any_edge(
        text in "[x,,\"\" \r\n\n]{0,200}",
    ) {
        let options = with("2", |table| table.delimiter = Some(b','));
        prop_assert_eq!(&converted(&text, &Options { on_error: OnError::Keep, ..options }), &text);
    }

    #[test]
    fn the_field_is_converted_among_any_others(
        rows in vec(r#"([a 5][a]{0,20}|"([a,\n]|""){0,9}"|),( @|@|"@"|)(,a"|,"\n"|)\r?\n"#, 1..30),
    ) {
        let options = with("2", |table| table.delimiter = Some(b','));
        assert_converts_only_the_marks(rows.concat().as_bytes(), &options);
    }
}

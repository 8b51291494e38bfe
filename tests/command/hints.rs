//! A hint, when followed, works.

use crate::shell::Shell;

/// The text in parentheses that ends a message, or that comes before the record's text.
fn hint(message: &str) -> Option<&str> {
    let cause = message.lines().next()?.split(": \"").next()?;
    Some(cause.strip_suffix(')')?.rsplit_once(" (")?.1).filter(|hint| !hint.starts_with("os error"))
}

/// In a `line`, `«a¦b»` is `a` as it was first typed, and `b` once the hint is followed.
fn as_typed(line: &str, is_mended: bool) -> String {
    let pieces = line.split(['«', '»']).enumerate().map(|(index, piece)| match index % 2 {
        0 => piece,
        _ => piece.splitn(2, '¦').nth(usize::from(is_mended)).unwrap(),
    });
    pieces.collect()
}

#[test]
fn a_hint_that_says_what_to_type_works_as_it_stands() {
    let shell = Shell::new();
    for (options, text, expected) in [
        ("", "A:C", "C1:C3"),
        ("", "Data!3:5", "Data!R3:R5"),
        ("", "$A:$C", "C1:C3"),
        ("", "[b.xlsx]S!A:C", "[b.xlsx]S!C1:C3"),
        ("", "A1:S!B2", "R1C1:S!R2C2"),
        ("", "R[-1]C", "C4"),
        ("", "R[-1]", "4:4"),
        ("", "Data!RC[1]:RC[2]", "Data!D5:E5"),
        ("", "=A1+1", "=R[-4]C[-2]+1"),
        ("", "=$A$1+1", "=R1C1+1"),
        ("", "=R1C1+1", "=$A$1+1"),
        ("", "=RC", "=C5"),
        ("", "=SUM(C[1],R5)", "=SUM(D:D,$5:$5)"),
        ("", "=T[Net]*B5", "=T[Net]*RC[-1]"),
        ("", "{=SUM(A2:A)}", "{=SUM(R[-3]C[-2]:C[-2])}"),
        ("", "=1+1", "=1+1"),
        ("", &format!("={}$A$1", "1+".repeat(500)), &format!("={}R1C1", "1+".repeat(500))),
        ("", "23,55", "BC23"),
        ("", "0 0", "A1"),
        ("", "A1:B2,D4", "R1C1:R2C2,R4C4"),
        ("--to pair", "A1:B1", "1,1\n1,2"),
        ("--to pair", "A1 B1", "1,1\n1,2"),
        ("--to pair --areas", "A1,B1", "1,1\n1,2"),
    ] {
        let (status, _, message) = shell.run(&format!("cellflip {options} -e '{text}'"));
        let typed = hint(&message).and_then(|hint| hint.strip_prefix("use "));
        let typed = typed
            .unwrap_or_else(|| panic!("{message}"))
            .split(", or ")
            .next()
            .unwrap()
            .replace("CELL", "C5");
        let out = shell.output(&format!("cellflip {options} {typed} -e '{text}'"));
        assert_eq!((status, out.trim_end()), (1, expected), "{message}");
    }
}

/// Each command, its hint, and what the command prints once that is followed.
#[rustfmt::skip]
const HINTS: &[(&str, &str, &str)] = &[
    // Records.
    (r"printf 'where\nA1\n' | cellflip «¦--header»", "--header copies a heading", "where\nR1C1"),
    (r"printf 'col1\nA1\n' | cellflip «¦--header»", "--header copies it, and --header=0 converts it", "col1\nR1C1"),
    (r"printf 'col1\nA1\n' | cellflip «¦--header=0»", "--header copies it, and --header=0 converts it", "R1C2430\nR1C1"),
    (r"printf '\nid\nA1\n' | cellflip «¦--header=2»", "--header=2 copies it", "\nid\nR1C1"),
    (r#"printf 'sep=;\n\n"a\nb";\nx;id\n1;A1\n' | cellflip -f 2 «¦--header=3»"#, "--header=3 copies it", "sep=;\n\n\"a\nb\";\nx;id\n1;R1C1"),
    ("echo 7,BC23,x | cellflip «¦--field 2»", "choose one with --field", "7,R23C55,x"),
    ("echo 7,A1 B2,x | cellflip --areas «¦--field 2»", "choose one with --field", "7,R1C1 R2C2,x"),
    ("«cellflip -e 7,A1¦echo 7,A1 | cellflip --field 2»", "pipe it in, and choose one with --field", "7,R1C1"),
    ("cellflip --from pair «¦--zero-based» -e 0,0", "--zero-based counts from 0", "A1"),
    ("cellflip column «¦--zero-based» -e 0", "--zero-based counts from 0", "A"),
    ("cellflip column -q «¦--on-error blank» -e nan", "--on-error blank leaves it empty; if you mean the column, write NAN", ""),
    ("cellflip column -e «NaN¦NAN»", "--on-error blank leaves it empty; if you mean the column, write NAN", "9504"),
    ("cellflip «--from a1¦» --to pair -e R1C2", "to accept both notations, drop --from", "1,2"),
    ("cellflip «--from a1¦--to r1c1» -e A1 -e R2C2", "to accept both notations, replace --from with --to r1c1", "R1C1\nR2C2"),
    ("cellflip «--from r1c1¦--to a1» -e R1C1 -e B2", "to accept both notations, replace --from with --to a1", "A1\nB2"),
    ("cellflip «--from r1c1¦formula --to a1 --bare» -e R5", "use formula --to a1 --bare", "$5:$5"),
    ("cellflip «--from r1c1¦formula --to a1 --bare» -e C1:C3", "use formula --to a1 --bare", "$A:$C"),
    ("cellflip «--from r1c1¦formula --to a1 --bare --origin B2» -e RC5", "use formula --to a1 --bare --origin CELL", "$E2"),
    ("cellflip «--to a1¦formula --to r1c1 --bare --absolute» -e A:C", "use formula --to r1c1 --bare --absolute", "C1:C3"),
    ("cellflip -e «aaaa1¦AAAA1»", "a column of four or more letters is written in capitals", "R1C18279"),
    (r"printf 'id,cell\n7,B2\n' | cellflip -f 2 «¦--header»", "--header copies it", "id,cell\n7,R2C2"),
    ("printf 'at\\nS!B3' | cellflip --to pair -f at «¦--append=sheet --append=row --append=column»", "give --append=sheet --append=row --append=column", "at,sheet,row,column\nS!B3,S,3,2"),
    ("echo S!B3 | cellflip --to pair -f 1 «--append --append¦--append=sheet --append=row --append=column»", "give --append=sheet --append=row --append=column", "S!B3,S,3,2"),
    ("echo A2:C9 | cellflip --to pair -f 1 «--append=row¦--append=top --append=left --append=bottom --append=right»", "use --expand, or give --append=top --append=left --append=bottom --append=right", "A2:C9,2,1,9,3"),
    ("echo S!A1,S!B1 | cellflip --to pair --areas «¦-f 1 -d tab --append=sheet --append=row --append=column --expand»", "add -f 1 -d tab, and give --append=sheet --append=row --append=column, with --expand", "S!A1,S!B1\tS\t1\t1\nS!A1,S!B1\tS\t1\t2"),
    ("«cellflip -e S!A1:B3¦echo S!A1:B3 | cellflip -f 1 -d tab --append=sheet --append=top --append=left --append=bottom --append=right» --to pair", "pipe it into cellflip with -f 1 -d tab, and give --append=sheet --append=top --append=left --append=bottom --append=right", "S!A1:B3\tS\t1\t1\t3\t2"),
    (r#"echo '{"at":"A1"}' «¦| cut -d '"' -f 4» | cellflip"#, "the text is JSON; take the value out first, as with jq -r", "R1C1"),
    (r#"echo '{"at":"A1","b":2}' | «cellflip -f at¦cut -d '"' -f 4 | cellflip»"#, "the text is JSON; take the value out first, as with jq -r", "R1C1"),
    ("cellflip workbook fixtures/model.xlsx «--sheet Inputs¦| grep ^Inputs»", "workbook lists every sheet, so pick one's lines with grep", "Inputs\tname Old\t=Inputs!#REF!"),
    // Formulas.
    ("cellflip formula --to a1 «¦--origin B2» -e =RC", "give --origin", "=B2"),
    ("echo B2,=RC | cellflip formula --to a1 -f 2 «¦--origin-field 1»", "give --origin or --origin-field", "B2,=B2"),
    ("echo «¦B2»,=RC | cellflip formula --to a1 -f 2 --origin-field 1", "fill in the row's origin", "B2,=B2"),
    ("echo B2,RC | cellflip formula --to a1 -f 2 --origin-field 1 «¦--bare»", "--bare converts it, and --on-error keep copies it", "B2,B2"),
    ("cellflip formula --to «a1¦r1c1» -e '=$A$1'", "--to may be the wrong way round", "=R1C1"),
    ("cellflip formula --from «r1c1¦a1» --to a1 -e =a1", "--from may name the wrong notation", "=A1"),
    ("echo '7,\"=R1C1\"' | cellflip formula --to a1 «¦--field 2»", "if it is a row of a table, choose its field with --field", "7,\"=$A$1\""),
    ("echo \"\\\"'=R1C1\\\"\" | cellflip formula --to a1 «¦--field 1»", "--field 1 reads it as CSV", "\"'=$A$1\""),
    ("cellflip formula --to a1 «¦--bare» -e R1C1", "--bare converts it, and --on-error keep copies it", "$A$1"),
    ("cellflip formula --to a1 «¦--bare --origin B2» -e RC", "--bare --origin CELL converts it, and --on-error keep copies it", "B2"),
    ("cellflip formula --to a1 -q «¦--on-error keep» -e 'Q4 total'", "--on-error keep copies it", "Q4 total"),
    ("cellflip formula --to a1 --origin A1 «¦--wrap» -e '=R[-1]C'", "--wrap lets it wrap around to the other edge", "=A1048576"),
    ("cellflip formula --to r1c1 --origin A1 «¦--dialect sheets» -e =A2:A", "choose one with --dialect sheets or --dialect excel", "=R[1]C:C"),
    ("cellflip formula --to r1c1 «¦--dialect excel» -e '=Data.A1*$B$2'", "if Excel wrote this formula, add --dialect excel", "=Data.A1*R2C2"),
    (r#"cellflip formula --to a1 -e '«"=R1C1"¦=R1C1»'"#, "drop the quotes", "=$A$1"),
    (r#"echo '"=R1C1"' | cellflip formula --to a1 «¦--field 1»"#, "--field 1 reads it as CSV", r#""=$A$1""#),
    (r#"echo '"=R1C1"' | cellflip formula --to a1 -f 1 «--no-quotes¦»"#, "drop --no-quotes", r#""=$A$1""#),
    ("cellflip formula --to r1c1 --origin A1 «¦--dialect sheets» -e =A1:ZZZ1", "choose one with --dialect sheets or --dialect excel", "=RC:RC[18277]"),
    ("cellflip formula --to r1c1 «¦--dialect excel» -e '={1:2}'", "choose one with --dialect sheets or --dialect excel", "={1:2}"),
    ("cellflip formula --to r1c1 --origin Q1 «¦--dialect excel» -e '=Q1:Q4!Q1'", "if Excel wrote this formula, add --dialect excel", "=RC:Q4!RC"),
    ("cellflip formula --to a1 --origin ZZZ1 «¦--dialect sheets» -e =RC", "in Google Sheets, add --dialect sheets", "=ZZZ1"),
    // Tables.
    ("echo '«NULL¦$NULL»' | cellflip column -f 1", "--on-error blank leaves it empty; if you mean the column, write $NULL", "260584"),
    (r"printf 'Title\nA1,x\n' | cellflip -f 1 --header «¦-d ,»", "quote a field that holds the delimiter, or name the delimiter with -d if the header is a title", "Title\nR1C1,x"),
    (r#"printf 'f\n«A1,B2¦"A1,B2"»\n' | cellflip --areas -f 1 --header"#, "quote a field that holds the delimiter, or name the delimiter with -d if the header is a title", "f\n\"R1C1,R2C2\""),
    ("echo 'x;A1' | cellflip -f 2 -d «,¦';'»", "-d ';' reads it", "x;R1C1"),
    (r"printf 'A1\tx\n' | cellflip -f 1 -d «,¦tab»", "-d tab reads it", "R1C1\tx"),
    (r"printf 'title\nx|A1\n' | cellflip --header -f 2 «¦-d '|'»", "-d '|' reads it", "title\nx|R1C1"),
    ("echo A1,x | cellflip -f 1 --to pair «--no-quotes¦»", "drop --no-quotes", r#""1,1",x"#),
    (r#"printf 'cell,x\nA1,«a,b¦"a,b"»\n' | cellflip -f cell"#, "a field that holds the delimiter needs quotes", "cell,x\nR1C1,\"a,b\""),
    (r#"echo 'A1,"x' | cellflip -f 1 «¦--no-quotes»"#, "--no-quotes makes quotes plain text", r#"R1C1,"x"#),
    (r#"{ echo 'A1,"x'; yes A1 | head -n 400000; } >in; cellflip -f 1 «¦--no-quotes» in -o out"#, "if a quote never closes, --no-quotes makes it plain text", ""),
    // Whole inputs.
    (r"printf '2024\nA1\n' | cellflip «¦--header»", "if it is a heading, --header copies it", "2024\nR1C1"),
    (r"printf '\n2024\nA1\n' | cellflip «¦--header=2»", "if it is a heading, --header=2 copies it", "\n2024\nR1C1"),
    (r"printf 'a,a\nA1,x\n' | cellflip -f «a¦1 --header»", "give the field's number, and add --header", "a,a\nR1C1,x"),
    (r"printf 't\na,a\nA1,x\n' | cellflip -f «a¦1 --header=2»", "give the field's number, and use --header=N to copy the top N rows", "t\na,a\nR1C1,x"),
    ("echo 'a,b;A1' | cellflip -f 2 «¦-d ';'»", "name one with -d", "a,b;R1C1"),
    (r"printf 'caf\351,x\n' «¦| iconv -f CP1252 -t UTF-8» | cellflip -f café", "the header is not UTF-8; convert the file with iconv", "café,x"),
    // Arguments.
    ("cellflip «¦-e» BC23", "to convert it as a value, use -e", "R23C55"),
    ("echo 1 | cellflip «columns¦column»", "if you meant the mode, write column first", "A"),
    ("echo 1 >in; cellflip «in Column¦column in» --header", "if you meant the mode, write column first", "1"),
    ("cellflip «col¦column» -e 1", "if you meant the mode, write column first", "A"),
    ("cellflip -q «fromula¦formula» --to a1 --origin B2 -e =RC", "if you meant the mode, write formula first", "=B2"),
    ("cellflip «--to a1 formla¦formula --to a1» -e =R1C1", "if you meant the mode, write formula first", "=$A$1"),
    ("cellflip «¦path» --decode -e '!'", "it goes after the mode path", "a"),
    ("cellflip «¦workbook» --group fixtures/budget.xlsx -o list", "it goes after the mode workbook", ""),
    ("echo x | cellflip --header« ¦=»1", "if it is the option's value, write --header=1", "x"),
    ("cellflip --absolute« ¦=»row -e R1C1", "if it is the option's value, write --absolute=row", "A$1"),
    ("cellflip --absolute« ¦=»column -e R1C1", "if it is the option's value, write --absolute=column", "$A1"),
    ("echo r,c | cellflip --from pair -f r -f c --append« ¦=»cell", "if it is the option's value, write --append=cell", "r,c,cell"),
    ("echo A1 | cellflip -f 1 «-f 1¦»", "give each --field once", "R1C1"),
    ("echo A1,B2 | cellflip -f 1 -f 2 --append «¦--append»", "give --append once for each --field, or with --to pair for each part", "A1,B2,R1C1,R2C2"),
    ("echo row,col | cellflip --from pair -f row -f col «¦--append=cell»", "write it as in --from pair -f row -f col --append=cell", "row,col,cell"),
    ("echo A1,B2 | cellflip --expand -f 1 «¦| cellflip --expand» -f 2", "give --expand one --field, and pipe into a second --expand", "R1C1,R2C2"),
    ("cellflip --absolute --to «r1c1¦a1» -e A1", "use --absolute with --to a1, or drop it", "$A$1"),
    ("cellflip «--areas¦» --from pair -e 1,1", "drop --areas or --from pair", "A1"),
    // Outputs.
    ("cellflip -e A1 -o «out.JSON¦out.csv»", "give -o another name, such as out.csv", ""),
    ("cellflip generate path -n 1 -o «out.parquet.gz¦out.csv»", "give -o another name, such as out.csv", ""),
    ("echo A1 >f; cellflip «¦f» -o f </dev/null && cat f", "to convert it in place, name it as the input too", "R1C1"),
    ("echo A1 >f; cellflip f «>>¦-o» f && cat f", "-o replaces a file safely", "R1C1"),
    ("cat fixtures/budget.xlsx >book; cellflip -e A1 -o «book¦list»", "give -o another name", ""),
];

#[test]
fn every_other_hint_mends_its_command() {
    for &(line, expected_hint, expected) in HINTS {
        let shell = Shell::new();
        let (status, _, message) = shell.run(&as_typed(line, false));
        assert!(status != 0 && hint(&message) == Some(expected_hint), "{line}: {message}");
        assert_eq!(shell.output(&as_typed(line, true)).trim_end(), expected, "{line}");
    }
}

/// Some causes say what to do in their own words.
#[rustfmt::skip]
const ADVICE: &[(&str, &str, &str)] = &[
    ("cellflip -e \"«FY24-Q1¦'FY24-Q1'»!A1\"", "needs single quotes", "'FY24-Q1'!R1C1"),
    ("cellflip --areas -e \"«P&L¦'P&L'»!A1\"", "needs single quotes", "'P&L'!R1C1"),
    ("cellflip formula --to a1 -e \"=«10y Plan¦'10y Plan'»!R1C1\"", "needs single quotes", "='10y Plan'!$A$1"),
    ("cellflip formula --to a1 -e \"='d«'¦''»Azur'!R1C1\"", "must be doubled", "='d''Azur'!$A$1"),
    ("cellflip formula --to r1c1 --absolute -e \"=«Q1:Q4¦'Q1:Q4'»!A1\"", "quote them", "='Q1:Q4'!R1C1"),
    ("cellflip formula --to r1c1 --absolute -e '=B« : ¦:»B'", "remove the spaces", "=C2"),
    (r"cellflip formula --to r1c1 --absolute -e '=1+«\n¦ »B1'", "unescape it", "=1+ R1C2"),
    ("cellflip --areas -e \"«Q1 Data¦'Q1 Data'»!A1\"", "quote it all", "'Q1 Data'!R1C1"),
    ("cellflip -e \"'Week 1«':'¦:»Week 3'!B2\"", "one pair of quotes", "'Week 1:Week 3'!R2C2"),
    (r#"cellflip -e '«="B2"¦B2»'"#, "remove the = and the quotes", "R2C2"),
    ("cellflip «--to r1c1 formula¦formula --to r1c1» -e '=$A$1'", "after its name", "=R1C1"),
    ("cellflip «--to=letters column¦column --to=letters» -e 1", "after its name", "A"),
    ("echo A1,x >a; echo 'B2;y' >b; cellflip -f 1 a «¦; cellflip -f 1» b", "each file by itself", "R1C1,x\nR2C2;y"),
    ("cellflip --areas -e 'Q1« ¦,»Data!A1'", "or use a comma", "R1C17,Data!R1C1"),
    ("cellflip formula --to a1 -e '=LET(«r1,1,r1¦x,1,x»+R1C1)'", "rename it", "=LET(x,1,x+$A$1)"),
    ("cellflip formula --to r1c1 -e '=«$Data.¦Data!»$A$1'", "Excel writes Data!A1", "=Data!R1C1"),
    (r#"cellflip formula --to a1 -e '=R1C1=«""C""¦"C"»'"#, "make doubled quotes", r#"=$A$1="C""#),
    (r#"echo '«=N(R1C1,1)¦"=N(R1C1,1)"»' | cellflip formula --to a1 -f 1"#, "needs quotes", r#""=N($A$1,1)""#),
    ("cellflip «¦workbook» fixtures/budget.xlsx «¦-o list»", "list it with the workbook mode", ""),
    ("cellflip workbook «¦-» -o list <fixtures/budget.xlsx", "- is standard input", ""),
    ("cellflip «formula¦workbook» --to a1 fixtures/budget.xlsx -o list", "with the workbook mode", ""),
    ("cellflip workbook fixtures/budget.xlsx -o «list.xlsx¦out.csv»", "such as out.csv", ""),
    ("echo A1 | gzip | gzip «¦| zcat» | cellflip", "through zcat", "R1C1"),
    ("echo A1 | iconv -t UTF-16LE «¦| iconv -f UTF-16LE» | cellflip", "with iconv", "R1C1"),
    ("echo A1 | iconv -t UTF-32 «¦| iconv -f UTF-32» | cellflip", "with iconv", "R1C1"),
];

const ADVICE_WITH_EXTRA_TOOLS: &[(&str, &str, &str)] = &[
    ("echo A1 | zstd «¦| zstdcat» | cellflip", "through zstdcat", "R1C1"),
    ("echo A1 | xz «¦| xzcat» | cellflip", "through xzcat", "R1C1"),
    ("echo A1 | bzip2 «¦| bzcat» | cellflip", "through bzcat", "R1C1"),
];

fn follow_advice(cases: &[(&str, &str, &str)]) {
    let shell = Shell::new();
    for &(line, advice, expected) in cases {
        let (status, _, message) = shell.run(&as_typed(line, false));
        assert!(status != 0 && message.contains(advice), "{line}: {message}");
        assert_eq!(shell.output(&as_typed(line, true)).trim_end(), expected, "{line}");
    }
}

#[test]
fn advice_within_a_cause_mends_its_command() {
    follow_advice(ADVICE);
}

#[test]
#[ignore = "needs zstd, xz and bzip2"]
fn advice_to_unpack_mends_its_command() {
    follow_advice(ADVICE_WITH_EXTRA_TOOLS);
}

/// So a new hint can't be added without a test.
#[test]
fn each_fixed_hint_in_the_source_is_followed_here() {
    // An escaped quote ends no string.
    let source = include_str!("../../src/cli/hints.rs").replace(r#"\""#, "");
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let strings = code.flat_map(|line| line.split('"').skip(1).step_by(2));
    // Those that are put together, from flags or with `format!`, are in the tests above too.
    let is_fixed_hint = |text: &&str| text.trim().contains(' ') && !text.contains('{');
    let flags =
        ["--from pair", "--dialect sheets", "--origin CELL", "top left bottom right", "row column"];
    let hints = Vec::from_iter(strings.filter(is_fixed_hint).filter(|text| !flags.contains(text)));
    assert!(hints.len() > 20);
    for hint in hints {
        assert!(HINTS.iter().any(|&(_, followed, _)| followed.contains(hint)), "{hint}");
    }
}

#[test]
fn no_hint_is_given_that_would_fail() {
    let shell = Shell::new();
    for line in [
        "echo S!A1,B2 | cellflip --to pair -f 1 -f 2",
        "cellflip --from a1 -e 'R[-1]C'",
        "cellflip --from a1 -e 1,2",
        "echo A:C | cellflip --to pair -f 1 --append=left --append=right",
        "cellflip -e '#REF!'",
        "cellflip -e total",
        "cellflip -e =A1+R1C1",
        "cellflip -e 'R[1.5]C'",
        "cellflip -e ABCD:ABCE",
        "cellflip --excel -e A1,XFE1",
        "cellflip -e 1,4294967296",
        "echo A1:B2,C3 | cellflip --to pair -f 1 -f 2",
        r"printf 'x,A1\ny\n' | cellflip -f 2",
        r#"echo '"A1,x",y' | cellflip -f 1"#,
        "cellflip formula --to a1 -e '<?xml?>'",
        "cellflip --header BC23",
        "echo 23.5,1 | cellflip --from pair",
        "echo A1,B0 | cellflip --areas",
        "cellflip data",
        "cellflip formulas.txt",
    ] {
        let (status, _, message) = shell.run(line);
        assert!(status != 0 && hint(&message).is_none(), "{line}: {message}");
    }
}

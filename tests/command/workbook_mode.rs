//! The `workbook` mode: files, folders, statuses and messages. The rules of each question are tested
//! beside its code.

use crate::shell::Shell;

#[path = "../library/workbooks/pack.rs"]
mod pack;

/// A workbook whose sheet `S` has `formulas` down column A.
fn book(formulas: impl IntoIterator<Item: AsRef<str>>) -> Vec<u8> {
    let rows =
        formulas.into_iter().map(|text| format!("<row><c><f>{}</f></c></row>", text.as_ref()));
    pack::zip(&pack::parts(&[("S", String::from_iter(rows).as_bytes())]), false)
}

const XLS: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

#[test]
fn a_folder_stands_for_its_workbooks_by_name() {
    let shell = Shell::new();
    shell.output("mkdir -p d/sub d/.git; ln -s .. d/sub/up; echo user >'d/~$a.xlsx'");
    for (path, text) in [
        ("d/b.XLSM", "2"),
        ("d/a.xlsx", "1"),
        ("d/sub/c\td.xltx", "3"),
        ("d/.git/x.xlsx", "4"),
        ("d/notes.zip", "5"),
    ] {
        shell.write(path, book([text]));
    }
    let [a, b, c] =
        ["d/a.xlsx\tS\tA1\t=1\n", "d/b.XLSM\tS\tA1\t=2\n", "d/sub/c d.xltx\tS\tA1\t=3\n"];
    assert_eq!(shell.output("cellflip workbook d"), [a, b, c].concat());
    assert_eq!(shell.output("cellflip workbook -H d/a.xlsx"), a);
    assert_eq!(shell.output("gzip <d/a.xlsx | cellflip workbook -"), "S\tA1\t=1\n");
    assert_eq!(
        shell.output("cellflip workbook d/b.XLSM - <d/a.xlsx"),
        [b, "<stdin>\tS\tA1\t=1\n"].concat()
    );
    assert_eq!(shell.fails("cellflip workbook d/*.xlsx", 0, "lock file"), a);
    shell.fails("mkdir none; cellflip workbook none", 0, "no workbook was found");
}

#[test]
fn a_file_that_cannot_be_read_costs_only_itself_and_the_output_file() {
    let shell = Shell::new();
    shell.write("a", book(["1"]));
    shell.write("xls", XLS);
    shell.output("head -c 300 a >cut; : >empty; echo A1 >text; echo old >out");
    for (file, words) in [
        ("xls", "xls: this is an xls workbook or an encrypted one"),
        ("cut", "cut: the workbook is cut off"),
        ("empty", "empty: the file is empty"),
        ("text", "text: this is text"),
        ("missing", "missing: No such file"),
    ] {
        let out = shell.fails(&format!("cellflip workbook a {file} a"), 2, words);
        assert_eq!(out, "a\tS\tA1\t=1\n".repeat(2));
    }
    shell.fails("cellflip workbook --odd fixtures/budget.xlsx cut -o out", 2, "cut off");
    assert_eq!(shell.read("out"), "old\n");
}

#[test]
fn a_bad_formula_follows_the_policy_over_all_files() {
    let shell = Shell::new();
    shell.write("a", book(["1", "T[", "3"]));
    shell.write("b", book(["4"]));
    let message = "a:S!A2: a bracket is not closed";
    assert_eq!(shell.fails("cellflip workbook a b", 1, message), "a\tS\tA1\t=1\n");
    let kept = shell.fails("cellflip workbook --on-error keep a b | cut -f 4", 0, message);
    assert_eq!(kept, "=1\n=T[\n=3\n=4\n");
}

#[test]
fn areas_that_cannot_be_read_are_quoted_and_not_their_formula() {
    let shell = Shell::new();
    let rule = br#"</sheetData><dataValidation sqref="A0"><formula1>B1</formula1></dataValidation><sheetData>"#;
    shell.write("a", pack::zip(&pack::parts(&[("S", rule)]), false));
    shell.fails("cellflip workbook a", 1, r#"of the grid: "A0""#);
}

#[test]
fn files_come_in_order_on_any_number_of_threads() {
    let shell = Shell::new();
    let mut expected = String::new();
    for number in 10..50 {
        // Some give more than a thread may hold back.
        let texts = vec![number.to_string().repeat(50); if number % 16 < 2 { 20_000 } else { 3 }];
        shell.write(&format!("{number}.xlsx"), book(&texts));
        let line = |(row, text)| format!("./{number}.xlsx\tS\tA{row}\t={text}\n");
        expected.extend((1..).zip(&texts).map(line));
    }
    for threads in [1, 2, 8] {
        assert!(shell.output(&format!("cellflip workbook -j{threads} .")) == expected, "{threads}");
    }
    assert_eq!(
        shell.output("{ cellflip workbook -j8 .; echo $? >status; } | head -c 2; cat status"),
        "./0\n"
    );
}

#[test]
fn odd_cells_give_status_1_and_are_no_failure() {
    let shell = Shell::new();
    shell.write("clean", book(["B1", "B2", "B3"]));
    shell.write("odd", book(["B1", "B1", "B3"]));
    assert_eq!(shell.output("cellflip workbook --odd clean"), "");
    let ran = shell.run("cellflip workbook --odd --to r1c1 odd -o out");
    assert_eq!(ran, (1, String::new(), String::new()));
    assert_eq!(shell.read("out"), "S\tA2\t=R[-1]C[1]\t=RC[1]\n");

    // Every third cell is odd, which gives more than a pipe holds.
    shell.write(
        "many",
        book((1..50_000).map(|row| format!("B{}", if row % 3 == 0 { 1 } else { row }))),
    );
    let cut_short = "{ cellflip workbook --odd many; echo $? >status; } | head -c 1; cat status";
    assert_eq!(shell.output(cut_short), "S1\n");
}

#[test]
fn a_search_marks_what_may_read_and_names_a_missing_sheet() {
    let shell = Shell::new();
    shell.write("a", book(["C4", "INDIRECT(B1)", "OFFSET(C4,1,1)", "B1"]));
    let out = shell.output("cellflip workbook --reads 's!C4' a | cut -d : -f 1");
    assert_eq!(out, "S\tA1\t=C4\nS\tA2\t=INDIRECT(B1)\tmay\nS\tA3\t=OFFSET(C4,1,1)\n");
    // One workbook that has the sheet is enough.
    assert_eq!(shell.output("cellflip workbook --reads 'Budget!Z9' a fixtures/budget.xlsx"), "");
    let others =
        r#"no workbook has the place "T!"; the nearest names that there are: "Budget", "S""#;
    shell.fails("cellflip workbook --reads 'T!' a fixtures/budget.xlsx", 2, others);
}

#[test]
fn a_search_that_reads_no_workbook_fails_and_says_why_once() {
    let shell = Shell::new();
    shell.write("text", "A1");
    shell.write("~$a.xlsx", "owner");
    let out = shell.output("cellflip workbook --reads 'S!' text 2>&1; echo $?");
    assert!(out.ends_with("not an xlsx workbook\n2\n") && out.lines().count() == 2, "{out}");
    // Neither a lock file nor an empty folder is a failure by itself.
    shell.fails("cellflip workbook --reads 'S!' './~$a.xlsx'", 2, "that there are: none");
    shell.fails("mkdir none; cellflip workbook --reads 'S!' none", 2, "that there are: none");
}

#[test]
fn each_control_character_is_a_space() {
    let shell = Shell::new();
    let rows = br#"<row><c><f>IF(B1,&#10;"_x0009__x009B_",0)</f></c></row>"#;
    shell.write("a", pack::zip(&pack::parts(&[("&quot;a_x001B_b", rows)]), false));
    assert_eq!(shell.output("cellflip workbook a"), "\"a b\tA1\t=IF(B1, \"  \",0)\n");
}

#[test]
fn a_table_is_exact_and_a_spreadsheet_runs_none_of_it() {
    let shell = Shell::new();
    let rows = br#"<row><c><f>IF(B1,&#10;"x",0)</f></c><c><f t="array" ref="B1">C1</f></c></row>"#;
    shell.write("a", pack::zip(&pack::parts(&[("-é", rows)]), false));
    let table = "\u{feff}sheet,place,formula\n'-é,A1,\"'=IF(B1,\n\"\"x\"\",0)\"\n'-é,B1,{=C1}\n";
    for line in ["--csv", "-o o.CSV; cat o.CSV", "-o o.csv.gz; zcat o.csv.gz"] {
        assert_eq!(shell.output(&format!("cellflip workbook a {line}")), table);
    }
    let tabs = shell.output("cellflip workbook -H --reads '-é!C1' a -o o.tsv; cat o.tsv");
    assert_eq!(tabs, "\u{feff}file\tsheet\tplace\tformula\tunsure\na\t'-é\tB1\t{=C1}\t\n");
    let again = shell.output("cellflip formula --to r1c1 -f formula --origin-field place o.CSV");
    assert_eq!(again, shell.output("cellflip workbook a --csv --to r1c1"));

    let rows = b"<row><c><f>A2</f></c><c><v>-5</v></c><c><f>C2</f></c></row>";
    shell.write("odd", pack::zip(&pack::parts(&[("S", rows)]), false));
    let (status, out, _) = shell.run("cellflip workbook --odd --csv odd");
    assert_eq!((status, &*out), (1, "\u{feff}sheet,place,formula,expected\nS,B1,-5,'=B2\n"));
    assert_eq!(shell.output("cellflip workbook --odd --csv a").lines().count(), 1);
}

#[test]
fn stats_count_the_entries_and_name_the_kernel() {
    let shell = Shell::new();
    let rows = br#"<row r="1"><c r="A1"><f>B1</f><v>1</v></c></row>"#;
    shell.write("a", pack::zip(&pack::parts(&[("S", rows)]), false));
    let stats = |arguments| shell.run(&format!("cellflip --stats {arguments}")).2;
    let kernel = |arguments| stats(arguments).rsplit("% on ").next().unwrap().to_owned();
    assert!(stats("workbook a").starts_with("cellflip: 1 record, "));
    assert_eq!(kernel("workbook a"), kernel("column -e A"));
    assert_eq!(kernel("workbook a --no-simd"), "the portable kernel\n");
}

#[test]
fn what_does_not_suit_the_mode_is_a_usage_error() {
    let shell = Shell::new();
    shell.write("a", book(["1"]));
    for (arguments, words) in [
        ("workbook", "needs a FILE"),
        ("workbook a --odd --group", "cannot be used with"),
        ("workbook a --reads C4", "a sheet's name first"),
        ("workbook a --reads 'S!R4C3'", "no workbook has the place"),
        ("workbook a --deep", "--reads"),
        ("workbook a --broken --feeds 'S!A1'", "cannot be used with"),
        ("workbook a --header", "--header is for the modes that convert text"),
        ("-f 1 workbook a", "--field is for the modes that convert text"),
        ("workbook a -o a", "never written"),
        ("workbook a -o new.xlsx", "never written"),
    ] {
        assert_eq!(shell.fails(&format!("cellflip {arguments}"), 2, words), "");
    }
}

#[test]
fn a_workbook_is_told_by_its_content_in_a_file_or_a_pipe() {
    let shell = Shell::new();
    let expected = shell.output("cp fixtures/budget.xlsx book; cellflip workbook --to r1c1 book");
    assert!(expected.starts_with("Budget\tD2\t=RC[-2]*RC[-1]*(1+R1C7)\n"), "{expected}");
    for line in [
        "cellflip workbook --to r1c1 - <book",
        "cat book | cellflip workbook --to r1c1 -",
        "gzip <book >gz; cellflip workbook --to r1c1 gz",
        "cellflip workbook --to r1c1 book -o out; cat out",
        "cellflip workbook book | cellflip formula --to r1c1 -f 3 --origin-field 2",
    ] {
        assert_eq!(shell.output(line), expected, "{line}");
    }
}

#[test]
fn no_other_mode_takes_a_workbook_and_none_is_written() {
    let shell = Shell::new();
    shell.output(
        "cp fixtures/budget.xlsx book; ln -s book link; cp book a.xlsm; ln -s a.xlsm other",
    );
    for arguments in ["book -o link", "book -o other", "- -o book <book", "book -o new.XLSX"] {
        assert_eq!(shell.fails(&format!("cellflip workbook {arguments}"), 2, "never written"), "");
    }
    assert_eq!(
        shell.output("cmp book fixtures/budget.xlsx; cmp book other; ls -A"),
        "a.xlsm\nbook\nfixtures\nlink\nother\n"
    );
    for mode in ["", "formula --to a1"] {
        shell.fails(&format!("cellflip {mode} book"), 2, "with the workbook mode");
    }
}

#[test]
fn a_file_named_like_the_mode_needs_a_path() {
    let shell = Shell::new();
    shell.fails("echo A1 >workbook; cellflip workbook", 2, "needs a FILE");
    assert_eq!(shell.output("cellflip ./workbook"), "R1C1\n");
}

/// The manual has the fixture's whole listing, so this holds that against openpyxl.
#[test]
#[ignore = "needs openpyxl"]
fn the_model_is_what_an_independent_writer_makes_of_its_script() {
    let shell = Shell::new();
    let fresh = shell.output("python3 fixtures/model.py fresh && cellflip workbook fresh");
    assert_eq!(fresh, shell.output("cellflip workbook fixtures/model.xlsx"));
}

#[test]
#[ignore = "needs openpyxl"]
fn a_workbook_from_an_independent_writer() {
    let shell = Shell::new();
    shell.write(
        "write.py",
        r#"
import openpyxl
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula
book = openpyxl.Workbook()
book.active["B2"] = '=IF(A1<1,"é&",\n$C$3)'
book.active["B3"] = "=SUM(T["
hidden = book.create_sheet("P&L 'x'")
hidden.sheet_state = "hidden"
hidden["A1"] = ArrayFormula("A1:A2", "=B1:B2*2")
hidden["C3"] = DataTableFormula("C3:D4", dt2D=True, r1="E1", r2="E2")
book.save("book.xlsx")
"#,
    );
    let (status, out, message) =
        shell.run("python3 write.py && cellflip workbook --to r1c1 --on-error skip book.xlsx");
    let expected = [
        "Sheet\tB2\t=IF(R[-1]C[-1]<1,\"é&\", R3C3)\n",
        "P&L 'x'\tarray A1:A2\t{=RC[1]:R[1]C[1]*2}\n",
        "P&L 'x'\tarray C3:D4\t{=TABLE(R[-2]C[2],R[-1]C[2])}\n",
    ];
    assert_eq!((status, out), (0, expected.concat()), "{message}");
    assert!(
        message.starts_with("cellflip: book.xlsx:Sheet!B3: a bracket is not closed"),
        "{message}"
    );
}

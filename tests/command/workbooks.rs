//! A workbook given to `formula`. `tests/workbooks` has the rules of the listing.

use crate::shell::Shell;

#[test]
fn a_workbook_is_told_by_its_content_in_a_file_or_a_pipe() {
    let shell = Shell::new();
    let expected = shell.output("cp fixtures/budget.xlsx book; cellflip formula --to r1c1 book");
    assert!(expected.starts_with("Budget\tD2\t=RC[-2]*RC[-1]*(1+R1C7)\n"), "{expected}");
    for line in [
        "cellflip formula --to r1c1 <book",
        "cat book | cellflip formula --to r1c1",
        "gzip <book >gz; cellflip formula --to r1c1 gz",
        "cellflip formula --to r1c1 book -o out; cat out",
        "cellflip formula --to a1 book | cellflip formula --to r1c1 -f 3 --origin-field 2",
    ] {
        assert_eq!(shell.output(line), expected, "{line}");
    }
}

#[test]
fn what_does_not_suit_a_workbook_is_refused_and_harms_nothing() {
    let shell = Shell::new();
    shell.output(
        "cp fixtures/budget.xlsx book; ln -s book link; cp book a.xlsm; ln -s a.xlsm other",
    );
    for (arguments, words) in [
        ("book -o link", "never written"),
        ("book -o other", "never written"),
        ("-o book <book", "never written"),
        ("book -o new.XLSX", "never written"),
        ("book book", "the only input"),
        ("book --origin A1", "--origin is for text"),
        ("book -f 1", "--field is for text"),
        ("book --header=0", "--header is for text"),
        ("book --from r1c1", "--from r1c1 is for text"),
        ("book --dialect sheets", "--dialect sheets is for text"),
        ("book --group --absolute", "cannot be used with"),
        ("--group -e =RC", "--group is for a workbook"),
    ] {
        assert_eq!(shell.fails(&format!("cellflip formula --to a1 {arguments}"), 2, words), "");
    }
    assert_eq!(
        shell.output("cmp book fixtures/budget.xlsx; cmp book other; ls -A"),
        "a.xlsm\nbook\nfixtures\nlink\nother\n"
    );
    shell.fails("cellflip book", 2, "with the workbook mode");
    shell.fails("head -c 3000 book | cellflip formula --to a1", 2, "cut off or damaged");
}

#[test]
fn options_with_no_effect_on_a_workbook_get_one_warning() {
    let shell = Shell::new();
    let list = "cellflip formula --to a1 fixtures/budget.xlsx";
    for option in ["--bare", "--wrap"] {
        let (status, out, message) = shell.run(&format!("{list} {option}"));
        assert_eq!((status, message.lines().count()), (0, 1), "{message}");
        assert!(message.contains(&format!("{option} has no effect")), "{message}");
        assert_eq!(out, shell.output(&format!("{list} {option} -q")));
    }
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
        shell.run("python3 write.py && cellflip formula --to r1c1 --on-error skip book.xlsx");
    let expected = [
        "Sheet\tB2\t\"=IF(R[-1]C[-1]<1,\"\"é&\"\",\nR3C3)\"\n",
        "P&L 'x'\tA1:A2\t{=RC[1]:R[1]C[1]*2}\n",
        "P&L 'x'\tC3:D4\t{=TABLE(R[-2]C[2],R[-1]C[2])}\n",
    ];
    assert_eq!((status, out), (0, expected.concat()), "{message}");
    assert!(
        message.starts_with("cellflip: book.xlsx:Sheet!B3: a bracket is not closed"),
        "{message}"
    );
}

//! Which cells are odd, and which are spared.

use cellflip::harness::{Question, Request};
use cellflip::{Cell, Notation};
use proptest::prelude::*;

use super::{answer, book, escaped, list, pack, seeded};

/// The XML of a cell that holds `=A1`, `{=A1}` or a number. An array may have several cells.
fn cell_xml(place: &str, text: &str) -> String {
    let content = match (text.strip_prefix("{="), text.strip_prefix('=')) {
        (Some(array), _) => {
            format!(r#"<f t="array" ref="{place}">{}</f>"#, array.trim_end_matches('}'))
        }
        (_, Some(formula)) => format!("<f>{}</f>", escaped(formula)),
        _ => format!("<v>{text}</v>"),
    };
    format!(r#"<row><c r="{place}">{content}</c></row>"#)
}

/// The odd cells of one sheet. Each of `rows` has what its cells hold, with `.` for nothing and `~` for
/// a space.
fn odd(rows: &[&str]) -> Vec<String> {
    let mut xml = String::new();
    for (row, texts) in (1..).zip(rows) {
        for (column, text) in (1..).zip(texts.split_whitespace()).filter(|cell| cell.1 != ".") {
            xml += &cell_xml(&Cell::new(row, column).unwrap().to_string(), &text.replace('~', " "));
        }
    }
    answer(&book(&xml), Question::Odd)
}

#[test]
fn a_formula_or_a_number_breaks_a_column_or_a_row() {
    assert_eq!(odd(&["=X1", "=X1", "=X3"]), ["S A2 =X1 =X2"]);
    assert_eq!(odd(&["=A9 1.50 =C9"]), ["S B1 1.5 =B9"]);
    assert_eq!(odd(&["{=X1}", "=X2", "{=X3}"]), ["S A2 =X2 {=X2}"]);
    assert_eq!(odd(&["=T[@a]", "7", "=T[@a]"]), ["S A2 7 =T[@a]"]);
}

#[test]
fn the_column_is_tried_first() {
    assert_eq!(odd(&[". =X1 .", "=A9 7 =C9", ". =X3 ."]), ["S B2 7 =X2"]);
}

#[test]
fn a_run_needs_a_relative_formula_on_both_sides() {
    for rows in [
        &["=$X$1", "7", "=$X$1"][..],
        &["=Rate+T[a]+\"X1\"", "7", "=Rate+T[a]+\"X1\""],
        &["1", "=X2", "3"],
        &["7", "=X2", "=X3", "7"],
        &["=X1", ".", "=X3"],
        &["=X1", "7", ".", "=X4"],
        &["=X1", "7", "=Y3"],
    ] {
        assert_eq!(odd(rows), [""; 0], "{rows:?}");
    }
}

#[test]
fn a_line_of_subtotals_is_excused() {
    assert_eq!(odd(&["=X1 =Y1", "=A9 =B9", "=X3 =Y3"]), [""; 0]);
    assert_eq!(odd(&["=X1", "=A9*2 . . =D9*2", "=X3"]), [""; 0]);
    // B2 is part of a run, or at the end of one, so it is no subtotal.
    assert_eq!(odd(&["=X1 =B8*2", "=A9*2 =B9*2", "=X3 =B10*2"]), ["S A2 =A9*2 =X2"]);
    assert_eq!(odd(&["=X1 .", "=A9 =B9", "=X3 =Y3"]), ["S A2 =A9 =X2"]);
}

#[test]
fn a_subtotal_below_or_above_its_items_is_excused() {
    let between = |text| odd(&["=X1", "=X2", text, "=X4", "=X5"]).len();
    for text in ["=SUM(A1:A2)", "=SUM($A$2:$A$1)", "=SUM(S!A2:A2)", "=A1+A2", "=SUM(A4:A5)/2"] {
        assert_eq!(between(text), 0, "{text}");
    }
    assert_eq!(["=A2", "=SUM(T!A1:A2)", "=SUM(B1:B2)"].map(between), [1, 1, 1]);
    // Among running totals, such a range is nothing special.
    let totals = ["1", "=SUM(A$1:A1)", "=SUM(A$1:A2)+5", "=SUM(A$1:A3)"];
    assert_eq!(odd(&totals), ["S A3 =SUM(A$1:A2)+5 =SUM(A$1:A2)"]);
}

#[test]
fn another_spelling_and_formulas_that_take_turns_are_excused() {
    let between =
        |usual: &str, text| odd(&[&usual.replace('#', "1"), text, &usual.replace('#', "3")]).len();
    assert_eq!(
        ["=+SUM(X2,~Y2)", "=sum(X2,Y2)", "=SUM(Y2,Y2)"].map(|text| between("=SUM(X#,Y#)", text)),
        [0, 0, 1]
    );
    assert_eq!(
        ["=2*Y2*X2", "=2*Y2*X1", "=2+Y2+X2"].map(|text| between("=X#*Y#*2", text)),
        [0, 1, 1]
    );
    assert_eq!(between("=X#-Y#", "=Y2-X2"), 1);
    assert_eq!(between("=X#&\"a~b\"", "=X2&\"ab\""), 1);
    assert_eq!(odd(&["=X1", "=Y2", "=X3", "=Y4"]), [""; 0]);
    assert_eq!(odd(&["=SUM(X1:Y1)", "=SUM(X2:Z2)", "=SUM(X3:Y3)", "=SUM(X4:Z4)"]), [""; 0]);
}

#[test]
fn up_to_ten_numbers_are_a_hole_in_a_run() {
    for (count, listed) in [(2, 2), (10, 10), (11, 0)] {
        let cells = [vec!["=$Z1"], vec!["7"; count], vec!["=$Z1"]].concat();
        assert_eq!(odd(&[&cells.join(" ")]).len(), listed);
        let cells = Vec::from_iter(cells.iter().map(|text| text.replace("$Z1", "Z$1")));
        assert_eq!(odd(&Vec::from_iter(cells.iter().map(String::as_str))).len(), listed);
    }
}

#[test]
fn a_number_that_its_run_reads_is_an_input_except_in_a_balance() {
    assert_eq!(odd(&["1 =A1*2 3 =C1*2 5 =E1*2"]), [""; 0]);
    assert_eq!(odd(&["1 2 =A1*2 =B1*2 3 4 =E1*2 =F1*2"]), [""; 0]);
    assert_eq!(odd(&["1", "=A1+X2", "7", "=A3+X4", "=A4+X5"]), ["S A3 7 =A2+X3"]);
}

#[test]
fn a_number_may_end_a_run_of_three_if_the_formula_would_read_something() {
    assert_eq!(odd(&["=B1 1", "=B2 1", "=B3 1", "7 1"]), ["S A4 7 =B4"]);
    assert_eq!(odd(&["=B1 1", "=B2 1", "=B3 1", "7"]), [""; 0]);
    assert_eq!(odd(&["2024", "=T!X2", "=T!X3", "=T!X4"]), [""; 0]);
    assert_eq!(odd(&["=T!X1", "=T!X2", "=T!X3", "7", "8"]), [""; 0]);
    assert_eq!(odd(&["=T!X1/A$4", "=T!X2/A$4", "=T!X3/A$4", "7"]), [""; 0]);
}

#[test]
fn numbers_that_cut_across_two_runs_are_actual_figures() {
    assert_eq!(odd(&["=X1 =Y1*2", "7 8", "=X3 =Y3*2"]), [""; 0]);
    assert_eq!(odd(&["=X1 5", "7 8", "=X3 9"]), ["S A2 7 =X2"]);
}

#[test]
fn no_formula_is_proposed_that_would_be_circular() {
    assert_eq!(odd(&["=B1 1", "7 =A2*2", "=B3 1"]), [""; 0]);
    assert_eq!(odd(&["=B1 1", "7 =A9*2", "=B3 1"]), ["S A2 7 =B2"]);
}

#[test]
fn a_total_is_held_against_the_two_like_totals_beside_it() {
    let [short, long] = ["=SUM(X1:Y1)", "=SUM(X1:Z1)"];
    assert_eq!(odd(&[short, "=SUM(X2:Z2)", ".", "=SUM(X4:Z4)"]), [format!("S A1 {short} {long}")]);
    assert_eq!(odd(&[long, "=SUM(X2:Y2)", "=SUM(X3:Y3)"]), [format!("S A1 {long} {short}")]);
    assert_eq!(odd(&["=MAX(X1:Y1)", "=SUM(X2:Z2)", "=SUM(X3:Z3)"]), [""; 0]);
    assert_eq!(odd(&[short, "=SUM(X2:Y2)", "=SUM(X3:Z3)", "=SUM(X4:Z4)"]), [""; 0]);
}

#[test]
fn a_total_that_stops_short_of_a_number_is_lengthened() {
    let far = [vec!["1", "2", "3", "=X9"], vec!["."; 40], vec!["=AVERAGE($A$2:A1)"]].concat();
    assert_eq!(odd(&far), ["S A45 =AVERAGE($A$2:A1) =AVERAGE($A$3:A1)"]);
    assert_eq!(
        odd(&["1", "2", "3", "{=SUBTOTAL(9,A1:A2)}"]),
        ["S A4 {=SUBTOTAL(9,A1:A2)} {=SUBTOTAL(9,A1:A3)}"]
    );
    // Along a row, a year may stand beside its quarters.
    assert_eq!(odd(&["1 2 3 =SUM(A1:B1)"]), [""; 0]);
    assert_eq!(odd(&["=SUM(A3:A4)", "1", "2", "3"]), ["S A1 =SUM(A3:A4) =SUM(A2:A4)"]);
    assert_eq!(odd(&["1", "2", "=SUM(A1:A2)", ".", "=MAX(A1:A2)"]), [""; 0]);
    assert_eq!(odd(&["1", "2", "3", "=SUM(T!A1:A2)"]), [""; 0]);
    // The one total that is right is not told to follow the two that are wrong.
    assert_eq!(
        odd(&["1 1 1", "2 2 2", "3 3 3", "=SUM(A1:A2) =SUM(B1:B2) =SUM(C1:C3)"]),
        ["S A4 =SUM(A1:A2) =SUM(A1:A3)", "S B4 =SUM(B1:B2) =SUM(B1:B3)"]
    );
}

#[test]
fn no_formula_is_proposed_that_leaves_the_grid_or_reads_its_own_cell() {
    assert_eq!(odd(&["=SUM(X1:Z1)", "=SUM(X1:Y1)", "=SUM(X2:Y2)"]), [""; 0]);
    assert_eq!(odd(&["=X1048574", "=X1048575", "=X1048576", "7"]), [""; 0]);
    assert_eq!(odd(&["=X1/A$2", "=Y9", "=X3/A$2"]), [""; 0]);
}

#[test]
fn a_number_is_shown_in_its_shortest_form() {
    for (stored, shown) in [
        ("0.73899999999999999", "0.739"),
        ("1.2E3", "1200"),
        ("-7.0000000000000007E-2", "-0.07"),
        ("1.0000000000000001E+300", "1E300"),
        ("2024-01-31", "2024-01-31"),
    ] {
        assert_eq!(odd(&["=X1", stored, "=X3"]), [format!("S A2 {shown} =X2")]);
    }
}

#[test]
fn an_array_of_several_cells_holds_nothing_and_sheets_are_apart() {
    let ask = |cells: [(usize, &str, &str); 4]| {
        let [first, second] = [0, 1].map(|sheet| {
            let own = cells.iter().filter(|cell| cell.0 == sheet);
            String::from_iter(own.map(|&(_, place, text)| cell_xml(place, text)))
        });
        let parts = pack::parts(&[("S", first.as_bytes()), ("T", second.as_bytes())]);
        let (out, result) =
            list(&pack::zip(&parts, false), &Request::new(Question::Odd, Notation::A1));
        result.map(|_| Vec::from_iter(out.lines().map(|line| line.replace('\t', " "))))
    };
    let in_array = [(0, "B1:B2", "{=1}"), (0, "A2", "=A9"), (0, "B2", "7"), (0, "C2", "=C9")];
    assert_eq!(ask(in_array).unwrap(), [""; 0]);
    let apart = [(0, "A1", "=X1"), (0, "A2", "7"), (1, "A3", "=X3"), (1, "A4", "=X4")];
    assert_eq!(ask(apart).unwrap(), [""; 0]);
    let shuffled = [(1, "C1", "=C9"), (1, "A1", "=A9"), (1, "B1", "7"), (1, "A2", "1")];
    assert_eq!(ask(shuffled).unwrap(), ["T B1 7 =B9"]);
    let backwards = [(0, "A1", "1"), (0, "A3", "1"), (0, "A2", "1"), (0, "A4", "1")];
    assert!(ask(backwards).unwrap_err().to_string().contains("A2 comes after row 3"));
}

/// What a cell of a random grid holds. The last two are relative formulas that read another sheet.
const KINDS: [&str; 5] = [".", "7", "=$Z$1", "=T!@", "=T!@*2"];

/// The rules as the manual words them, for a sheet that has no totals and is all in memory.
fn by_the_rules(grid: &[Vec<usize>], row: isize, column: isize) -> Option<usize> {
    let (theirs, is_spared) = [(1, 0), (0, 1)].into_iter().find_map(|(down, right)| {
        let held = |along: isize, across: isize| {
            let cells = grid.get(usize::try_from(row + along * down + across * right).ok()?)?;
            cells.get(usize::try_from(column + along * right + across * down).ok()?).copied()
        };
        let held = |along, across| held(along, across).unwrap_or(0);
        let own = held(0, 0);
        let [before, after] = [-1, 1].map(|side| {
            (1..).map(|count| side * count).find(|&at| own != 1 || held(at, 0) != 1).unwrap()
        });
        let theirs = Some(held(before, 0)).filter(|&kind| kind >= 3 && kind != own && own != 0)?;
        let is_between = held(after, 0) == theirs;
        let is_odd = if own == 1 {
            let ends_run = held(1, 0) == 0 && (-3..0).all(|at| held(at, 0) == theirs);
            is_between && after - before <= 11 || ends_run
        } else {
            let has_line_across = |side| {
                let twin = (1..=3).map(|count| side * count).find(|&at| held(0, at) != 0);
                twin.is_some_and(|at| {
                    [-1, 0, 1].map(|along| held(along, at) == own) == [false, true, false]
                })
            };
            is_between
                && [-1, 1].iter().all(|&side| held(2 * side, 0) != own && !has_line_across(side))
        };
        let follows_formula = |side| held(0, side) == 1 && held(before, side) >= 2;
        is_odd.then_some((theirs, own == 1 && [-1, 1].into_iter().any(follows_formula)))
    })?;
    (!is_spared).then_some(theirs)
}

/// Columns in which one kind of cell may go on for longer than the window of rows.
fn grid() -> impl Strategy<Value = Vec<Vec<usize>>> {
    let run =
        (prop_oneof![Just(1), Just(3), 0..5usize], prop_oneof![1..3usize, 1..13usize, 1..30usize]);
    let column = prop::collection::vec(run, 0..12).prop_map(|runs| {
        Vec::from_iter(runs.into_iter().flat_map(|(kind, count)| vec![kind; count]))
    });
    prop::collection::vec(column, 1..6).prop_map(|columns| {
        let row = |row| Vec::from_iter(columns.iter().map(|kinds| *kinds.get(row).unwrap_or(&0)));
        (0..columns.iter().map(Vec::len).max().unwrap()).map(row).collect()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_window_of_rows_gives_the_cells_of_the_rules(grid in grid()) {
        let (mut rows, mut expected) = (Vec::new(), Vec::new());
        for (row, kinds) in (1..).zip(&grid) {
            let mut texts = Vec::new();
            for (column, &kind) in (1..).zip(kinds) {
                let cell = Cell::new(row, column).unwrap().to_string();
                let spell = |kind: usize| KINDS[kind].replace('@', &cell);
                let theirs = by_the_rules(&grid, row as isize - 1, column as isize - 1);
                expected.extend(theirs.map(|theirs| format!("S {cell} {} {}", spell(kind), spell(theirs))));
                texts.push(spell(kind));
            }
            rows.push(texts.join(" "));
        }
        prop_assert_eq!(odd(&Vec::from_iter(rows.iter().map(String::as_str))), expected);
    }
}

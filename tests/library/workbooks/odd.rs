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
    assert_eq!(odd(&["=A9 1.50 =C9"]), ["S B1 1.50 =B9"]);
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
    // B2 is part of a run, or at the end of one, so it is no subtotal.
    assert_eq!(odd(&["=X1 1", "7 2", "=X3 3"]), ["S A2 7 =X2"]);
    assert_eq!(odd(&["=X1 .", "=A9 =B9", "=X3 =Y3"]), ["S A2 =A9 =X2"]);
}

#[test]
fn a_range_that_ends_just_before_the_cell_is_excused() {
    let between = |text| odd(&["=X1", "=X2", text, "=X4"]).len();
    assert_eq!(["=SUM(A1:A2)", "=SUM($A$2:$A$1)"].map(between), [0, 0]);
    assert_eq!(["=A2", "=SUM(S!A1:A2)", "=SUM(A1:B2)"].map(between), [1, 1, 1]);
    // Among running totals, such a range is nothing special.
    let totals = ["1", "=SUM(A$1:A1)", "=SUM(A$1:A2)+5", "=SUM(A$1:A3)"];
    assert_eq!(odd(&totals), ["S A3 =SUM(A$1:A2)+5 =SUM(A$1:A2)"]);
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

/// What a cell of a random grid holds. The last two are relative formulas.
const KINDS: [&str; 5] = [".", "7", "=$Z$1", "=@", "=@*2"];

/// The rule as the manual words it, with the whole sheet in memory.
fn by_the_rule(grid: &[Vec<usize>], row: isize, column: isize) -> Option<usize> {
    let held = |down: isize, right: isize| {
        let cells = grid.get(usize::try_from(row + down).ok()?)?;
        cells.get(usize::try_from(column + right).ok()?).copied().filter(|&kind| kind != 0)
    };
    let own = held(0, 0)?;
    [(1, 0), (0, 1)].into_iter().find_map(|(down, right)| {
        let theirs = held(-down, -right).filter(|&kind| kind >= 3 && kind != own)?;
        let is_excused = [-1, 1].into_iter().any(|side| {
            let beside = |step| held(side * right + step * down, side * down + step * right);
            beside(0) == Some(own) && [-1, 1].map(beside).iter().all(|&k| k.unwrap_or(own) != own)
        });
        (held(down, right) == Some(theirs) && !is_excused).then_some(theirs)
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn three_rows_at_a_time_give_the_cells_of_the_rule(
        grid in prop::collection::vec(prop::collection::vec(prop_oneof![Just(3), 0..5usize], 0..6), 0..9),
    ) {
        let (mut rows, mut expected) = (Vec::new(), Vec::new());
        for (row, kinds) in (1..).zip(&grid) {
            let mut texts = Vec::new();
            for (column, &kind) in (1..).zip(kinds) {
                let cell = Cell::new(row, column).unwrap().to_string();
                let spell = |kind: usize| KINDS[kind].replace('@', &cell);
                let theirs = by_the_rule(&grid, row as isize - 1, column as isize - 1);
                expected.extend(theirs.map(|theirs| format!("S {cell} {} {}", spell(kind), spell(theirs))));
                texts.push(spell(kind));
            }
            rows.push(texts.join(" "));
        }
        prop_assert_eq!(odd(&Vec::from_iter(rows.iter().map(String::as_str))), expected);
    }
}

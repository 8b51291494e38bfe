//! Neighbours with equal formulas as one range.

use cellflip::{Cell, CellRange, Notation};
use proptest::prelude::*;

use super::{book, in_groups, list, rows, seeded};

fn grouped(rows: &str, to: Notation) -> String {
    let (out, result) = list(&book(rows), &in_groups(to));
    result.unwrap();
    out
}

#[test]
fn a_block_shows_the_formula_of_its_top_left() {
    let cells =
        rows(&[("B1", "A1"), ("C1", "B1"), ("B2", "A2"), ("C2", "B2"), ("B3", "A3"), ("C3", "B2")]);
    assert_eq!(grouped(&cells, Notation::A1), "S\tB1:C2\t=A1\nS\tB3\t=A3\nS\tC3\t=B2\n");
}

#[test]
fn an_array_of_several_cells_joins_nothing_and_waits_for_its_last_row() {
    let array = |range| format!(r#"<f t="array" ref="{range}">1</f>"#);
    let cells = rows(&[
        ("A1", &array("A1:A3")),
        ("B1", &array("B1")),
        ("C1", &array("C1")),
        ("B2", "1"),
        ("B3", "2"),
        ("B4", "3"),
    ]);
    assert_eq!(
        grouped(&cells, Notation::R1C1),
        "S\tB1:C1\t{=1}\nS\tB2\t=1\nS\tarray A1:A3\t{=1}\nS\tB3\t=2\nS\tB4\t=3\n"
    );
}

/// The rule as the manual words it, with the whole sheet in memory. A 0 is a cell with no formula.
fn by_the_rule(grid: &[Vec<u8>]) -> String {
    let mut blocks = Vec::<(Cell, Cell, u8)>::new();
    for (row, cells) in (1..).zip(grid) {
        let mut column = 1;
        for run in cells.chunk_by(u8::eq) {
            let end = column + run.len() as u32 - 1;
            let (first, last) = (Cell::new(row, column).unwrap(), Cell::new(row, end).unwrap());
            let is_above = |block: &&mut (Cell, Cell, u8)| {
                (block.0.column(), block.1.column(), block.1.row() + 1, block.2)
                    == (column, end, row, run[0])
            };
            match blocks.iter_mut().find(is_above) {
                Some(block) => block.1 = last,
                None => blocks.push((first, last, run[0])),
            }
            column = end + 1;
        }
    }
    blocks.retain(|block| block.2 != 0);
    blocks.sort_by_key(|(first, last, _)| (last.row(), first.column()));
    blocks
        .iter()
        .map(|&(first, last, value)| format!("S\t{}\t={value}\n", CellRange::new(first, last)))
        .collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn streaming_gives_the_groups_of_the_rule(
        grid in prop::collection::vec(prop::collection::vec(prop_oneof![3 => Just(1), 2 => 0..3u8], 0..6), 0..12),
    ) {
        let cell = |&value: &u8| if value == 0 { "<c/>".to_owned() } else { format!("<c><f>{value}</f></c>") };
        let rows = String::from_iter(grid.iter().map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell)))));
        prop_assert_eq!(grouped(&rows, Notation::R1C1), by_the_rule(&grid));
    }
}

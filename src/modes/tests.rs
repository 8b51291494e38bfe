use std::collections::VecDeque;

use proptest::prelude::*;

use super::Mode;
use super::column::*;
use super::path::*;
use crate::record::Convert;
use crate::testing::{assert_fast_path_changes_nothing, column_names, converted, seeded};
use crate::{Field, Invalid, OnError, Options, Table};

#[test]
fn every_column_to_a_million_converts_both_ways() {
    for (number, name) in (1..=1_000_000).zip(column_names()) {
        assert_eq!(column_letters(number).as_ref(), Ok(&name));
        assert_eq!(column_number(&name), Ok(number));
    }
}

#[test]
fn options_choose_form_base_and_grid() {
    let plain = ColumnOptions::default();
    let zero_based = ColumnOptions { zero_based: true, ..plain };
    let to_number = ColumnOptions { to: Some(ColumnForm::Number), ..plain };
    let to_letters = ColumnOptions { to: Some(ColumnForm::Letters), ..plain };
    let excel = ColumnOptions { excel: true, ..plain };
    for (options, text, expected) in [
        (plain, "$bc", Ok("55")),
        (plain, "4294967295", Ok("MWLQKWU")),
        (plain, "4294967296", Err(Invalid::TooLarge)),
        (plain, "MWLQKWV", Err(Invalid::TooLarge)),
        (plain, "0", Err(Invalid::Zero)),
        (plain, "nan", Err(Invalid::MissingColumn)),
        (plain, "NaN", Err(Invalid::MissingColumn)),
        (plain, "NAN", Ok("9504")),
        (plain, "55.0", Ok("BC")),
        (plain, "5.5", Err(Invalid::NotAColumn)),
        (plain, "1.000", Err(Invalid::NotAColumn)),
        (plain, "A.0", Err(Invalid::NotAColumn)),
        (to_number, "55.0", Ok("55")),
        (plain, "A1", Err(Invalid::NotAColumn)),
        (plain, "$", Err(Invalid::NotAColumn)),
        (plain, "A,B", Err(Invalid::LooksLikeTableRow)),
        (zero_based, "0", Ok("A")),
        (zero_based, "BC", Ok("54")),
        (zero_based, "4294967295", Err(Invalid::TooLarge)),
        (to_number, "007", Ok("7")),
        (to_letters, "xfd", Ok("XFD")),
        (excel, "16384", Ok("XFD")),
        (excel, "XFE", Err(Invalid::OffGrid)),
    ] {
        assert_eq!(options.convert_string(text), expected.map(String::from), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn no_fast_path_reads_a_gap_as_a_column(
        values in prop::collection::vec(r#"[nN][aA][nN]|"nan"| NaN|\$nan|nanan|BC|55|a"#, 1..200),
    ) {
        let mode = Mode::Column(ColumnOptions::default());
        assert_fast_path_changes_nothing(mode, (values.join("\n") + "\n").as_bytes());
        let table = Some(Table::new(Field::Number(2.try_into().unwrap())));
        let options = Options { table, on_error: OnError::Blank, ..Options::new(mode) };
        let rows = String::from_iter(values.iter().map(|value| format!("finance,{value}\n")));
        let gaps = values.iter().filter(|value| ["nan", "NaN"].contains(&value.trim_matches([' ', '"'])));
        let words = values.iter().filter(|value| *value == "nanan");
        let out = converted(rows, &options).replace([' ', '"'], "");
        prop_assert_eq!(out.matches("finance,\n").count(), gaps.count() + words.count());
    }
}

const BOARD: [&str; 6] = ["abcde", "fghij", "klmno", "pqrst", "uvwxy", "z"];
type Square = (usize, usize);

fn letter_at((row, column): Square) -> Option<char> {
    BOARD.get(row)?.chars().nth(column)
}

fn step((row, column): Square, direction: char) -> Option<Square> {
    let next = match direction {
        'U' => (row.checked_sub(1)?, column),
        'D' => (row + 1, column),
        'L' => (row, column.checked_sub(1)?),
        _ => (row, column + 1),
    };
    letter_at(next).map(|_| next)
}

fn breadth_first_distance(from: Square, to: char) -> usize {
    let (mut queue, mut seen) = (VecDeque::from([(from, 0)]), vec![from]);
    loop {
        let (at, distance) = queue.pop_front().unwrap();
        if letter_at(at) == Some(to) {
            return distance;
        }
        for next in "UDLR".chars().filter_map(|direction| step(at, direction)) {
            if !seen.contains(&next) {
                seen.push(next);
                queue.push_back((next, distance + 1));
            }
        }
    }
}

fn replay(word: &str, order: Order) {
    let moves = path_moves(word, order).unwrap();
    let legs: Vec<_> = moves.split_terminator('!').collect();
    assert_eq!(legs.len(), word.len());
    let mut at = (0, 0);
    for (leg, letter) in legs.into_iter().zip(word.to_lowercase().chars()) {
        assert_eq!(leg.len(), breadth_first_distance(at, letter), "{word}: {moves}");
        at = leg.chars().try_fold(at, step).expect("stays on the board");
        assert_eq!(letter_at(at), Some(letter));
    }
    assert_eq!(path_word(&moves), Ok(word.to_lowercase()));
}

#[test]
fn every_pair_of_letters_has_a_shortest_path_on_the_board() {
    for (from, to) in ('a'..='z').flat_map(|from| ('a'..='z').map(move |to| (from, to))) {
        replay(&format!("{from}{to}"), Order::Horizontal);
        replay(&format!("{from}{to}"), Order::Vertical);
    }
}

#[test]
fn the_order_picks_among_shortest_paths() {
    assert_eq!(path_moves("leet", Order::Horizontal).unwrap(), "RDD!RRRUU!!DDD!");
    assert_eq!(path_moves("zdz", Order::Horizontal).unwrap(), "DDDDD!UUUUURRR!LLLDDDDD!");
    assert_eq!(path_moves("ezz", Order::Vertical).unwrap(), "RRRR!LLLLDDDDD!!");
}

#[test]
fn faults_name_their_position() {
    assert_eq!(path_moves("café", Order::Vertical), Err(Invalid::NotALetter { position: 4 }));
    assert_eq!(path_word("DDDDDR!"), Err(Invalid::LeavesBoard { position: 6 }));
    assert_eq!(path_word("RDDDDD!"), Err(Invalid::LeavesBoard { position: 6 }));
    assert_eq!(path_word("RRRRR!"), Err(Invalid::LeavesBoard { position: 5 }));
    assert_eq!(path_word("RX!"), Err(Invalid::NotAMove { position: 2 }));
    assert_eq!(path_word("DDR!UU"), Err(Invalid::TrailingMoves { position: 5 }));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn words_replay(word in "[a-zA-Z]{1,20}") {
        replay(&word, Order::Horizontal);
        replay(&word, Order::Vertical);
    }

    #[test]
    fn the_fast_path_changes_nothing(text in "([a-zA-Z]{0,9}[ \"@`{\\[\r1é]?\r?\n?){0,40}") {
        assert_fast_path_changes_nothing(Mode::Path(PathOptions::default()), text.as_bytes());
    }

    #[test]
    fn the_fast_path_of_moves_changes_nothing(text in "(([RRDDrdUL]{0,3}!){0,3}[ \"R\r1é]?\r?\n?){0,40}") {
        let options = PathOptions { decode: true, ..PathOptions::default() };
        assert_fast_path_changes_nothing(Mode::Path(options), text.as_bytes());
    }
}

#[test]
fn a_word_may_be_given_as_leetcode_shows_it() {
    let options = crate::Options::new(crate::Mode::Path(Default::default()));
    assert_eq!(
        crate::testing::converted("Input: target = \"b\"\ntarget=\"f\"\n", &options),
        "R!\nD!\n"
    );
}

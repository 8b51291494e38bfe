use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::testing::{assert_fast_path_changes_nothing, convert_every_way, converted, seeded};
use crate::{Mode, OnError, Options};

const THREE: &str = "......../...p..../...R...p/......../......../...p..../......../........";
const NONE: &str = "......../.ppppp../.ppBpp../.pBRBp../.ppBpp../.ppppp../......../........";
const BLOCKED: &str = "......../...p..../...p..../pp.R.pB./......../...B..../...p..../........";

fn options(on_error: OnError) -> Options {
    Options { on_error, ..Options::new(Mode::Rook(RookOptions { squares: true })) }
}

/// The readable twin of the bitboards.
fn walk(squares: &str) -> String {
    let at = |row: i32, column: i32| {
        let is_on_board = (0..8).contains(&row) && (0..8).contains(&column);
        is_on_board.then(|| squares.as_bytes()[(8 * row + column) as usize])
    };
    let mut taken = std::collections::BTreeSet::new();
    for (row, column) in squares.match_indices('R').map(|(i, _)| (i as i32 / 8, i as i32 % 8)) {
        for (down, right) in [(0, 1), (0, -1), (1, 0), (-1, 0)] {
            let mut ray = (1..).map(|steps| (row + steps * down, column + steps * right));
            let (row, column) = ray.find(|&(r, c)| at(r, c) != Some(b'.')).unwrap();
            if at(row, column) == Some(b'p') {
                taken.insert(format!("{}{}", char::from(b'a' + column as u8), 8 - row));
            }
        }
    }
    match Vec::from_iter(taken) {
        taken if taken.is_empty() => "0\n".to_owned(),
        taken => format!("{}\t{}\n", taken.len(), taken.join(" ")),
    }
}

fn rows(squares: &str) -> Vec<&str> {
    (0..8).map(|row| &squares[8 * row..][..8]).collect()
}

fn fen(squares: &str) -> String {
    let gaps = (1..=8).rev();
    gaps.fold(rows(squares).join("/"), |fen, gap| fen.replace(&".".repeat(gap), &gap.to_string()))
}

/// One board in every form, each with its line end.
fn forms(squares: &str) -> Vec<String> {
    let rows = rows(squares);
    let nested: Vec<Vec<String>> =
        rows.iter().map(|row| row.chars().map(String::from).collect()).collect();
    let spaced: Vec<_> = nested.iter().map(|row| row.join(" ")).collect();
    let list = format!("{nested:?}");
    let forms = [
        squares.to_owned(),
        list.replace(' ', ""),
        list.replace('"', "'"),
        list.replace(' ', "").replace('"', "'"),
        rows.join("/"),
        rows.join(", "),
        rows.join("\n"),
        spaced.join("\r\n"),
        format!("Input:\nboard = {}", list.replace("], ", "],\n")),
        format!("{nested:#?}"),
        format!("{rows:?}"),
        format!("{rows:#?}"),
        format!("{} w - - bm Rxa1; id \"[x]\";", fen(squares)),
        list,
    ];
    forms.map(|form| form + "\n").to_vec()
}

fn any_squares() -> impl Strategy<Value = String> {
    ("(\\.|\\.|\\.|p|B){63}", 0..64usize).prop_map(|(mut squares, at)| {
        squares.insert(at, 'R');
        squares
    })
}

/// Boards in any form, some with a byte changed or cut short.
fn any_damaged_boards() -> impl Strategy<Value = Vec<u8>> {
    let index = any::<prop::sample::Index>;
    let byte = prop_oneof![any::<u8>(), prop::sample::select(b".RBp[]\"', \n".to_vec())];
    let board =
        (any_squares(), index(), index(), byte, 0..4).prop_map(|(s, form, at, byte, harm)| {
            let mut board = form.get(&forms(&s)).clone().into_bytes();
            match harm {
                0 => *at.get_mut(&mut board) = byte,
                1 => drop(board.drain(at.index(board.len())..board.len() - 1)),
                _ => {}
            }
            board
        });
    vec(board, 0..8).prop_map(|boards| boards.concat())
}

#[test]
fn the_three_examples_of_the_problem() {
    let counts = [THREE, NONE, BLOCKED].map(|board| rook_captures(board).unwrap().count());
    assert_eq!(counts, [3, 0, 3]);
    assert_eq!(rook_captures(BLOCKED).unwrap().to_string(), "b5 d6 f5");
}

#[test]
fn a_bad_board_is_named_and_never_spoils_the_next() {
    let squares = THREE.replace('/', "");
    let [plain, list] = [6, 8].map(|form| forms(&squares).swap_remove(form));
    for (bad, line, cause) in [
        (plain.replacen('.', "", 1), 1, Invalid::RowLength { row: 1, squares: 7 }),
        (plain.replacen('p', "x", 1), 1, Invalid::BadSquare { row: 2, square: 4 }),
        (plain[..45].to_owned() + "\n", 1, Invalid::RowCount { rows: 5 }),
        (list.replacen("\".\", ", "", 1), 2, Invalid::RowLength { row: 1, squares: 7 }),
        (list.replace("]]", "]"), 2, Invalid::MalformedList { row: 9 }),
        (list.replace("]]", "]] [1]"), 2, Invalid::TextAfterBoard),
        (squares.replace('R', ".") + "\n", 1, Invalid::RookCount { rooks: 0 }),
        (squares.replace('p', "R") + "\n", 1, Invalid::RookCount { rooks: 4 }),
        (squares.clone() + ".\n", 1, Invalid::BoardLength { squares: 65 }),
        ("8/8/8/8/8/8/8/7 w\n".into(), 1, Invalid::RowLength { row: 8, squares: 7 }),
        ("hello\n".into(), 1, Invalid::NotABoard),
    ] {
        for next in forms(&squares) {
            let input = format!("{bad}{next}");
            let (out, summary) = convert_every_way(input.as_bytes(), &options(OnError::Blank));
            assert_eq!(String::from_utf8(out).unwrap(), "\n3\td3 d7 h6\n", "{input}");
            let first = &summary.unwrap().first_invalid[0];
            assert_eq!((first.line, first.cause), (line, cause), "{input}");
        }
    }
}

#[test]
fn a_line_of_the_next_board_never_regroups_those_before_it() {
    for scraps in ["[\n] [\n[]\n", "[\n[\n[[\n"] {
        let (_, summary) = convert_every_way(scraps.as_bytes(), &options(OnError::Blank));
        let lines = Vec::from_iter(summary.unwrap().first_invalid.iter().map(|bad| bad.line));
        assert_eq!(lines, [1, 3], "{scraps:?}");
    }
}

#[test]
fn the_count_line_counts_boards() {
    let input = format!("2\n\n{}\n\n{NONE}\n", THREE.replace('/', "\n"));
    assert_eq!(converted(input, &options(OnError::Stop)), "3\td3 d7 h6\n0\n");
}

#[test]
fn the_fast_path_takes_squares_and_lists_as_programs_print_them() {
    let forms = forms(&THREE.replace('/', ""));
    for form in forms[..4].iter().chain(forms.last()) {
        assert_eq!(
            fast::take_board(form.as_bytes()).map(|(_, length)| length),
            Some(form.len() - 1)
        );
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn every_form_gives_what_a_plain_walk_finds(squares in any_squares()) {
        let forms = forms(&squares);
        let out = converted(forms.concat(), &options(OnError::Stop));
        prop_assert_eq!(out, walk(&squares).repeat(forms.len()));
    }

    #[test]
    fn fen_has_any_pieces_and_any_number_of_rooks(squares in "(\\.|\\.|p|R|[kqrbnKQBNP]){64}") {
        prop_assert_eq!(converted(fen(&squares), &options(OnError::Stop)), walk(&squares));
    }

    #[test]
    fn chunk_edges_and_the_fast_path_change_nothing(boards in any_damaged_boards()) {
        _ = convert_every_way(&boards, &options(OnError::Keep));
        assert_fast_path_changes_nothing(Mode::Rook(RookOptions { squares: true }), &boards);
    }

    #[test]
    fn chunk_edges_do_not_regroup_scraps(
        scraps in r#"(\[\n|\[|\]|\n|x|:|"R",|\.\.\.R\.\.\.\.|"\.\.\.p\.\.\.\."){0,30}"#,
    ) {
        _ = convert_every_way(scraps.as_bytes(), &options(OnError::Keep));
    }
}

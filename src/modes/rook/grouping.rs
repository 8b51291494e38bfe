//! Which lines make one board.
//!
//! A bad board must not spoil the next, so a board ends early at any line that starts another.

use bstr::ByteSlice;
use memchr::{memchr, memchr2, memchr2_iter, memrchr_iter};

use super::parse::{LONGEST_ROW, census, is_separator, is_square, starts_with_fen};
use crate::bytes::{split_run, trim, unwrap_value};
use crate::record::{Grouping, OpenGroup, first_line};

pub struct Boards;

// What a board that is not yet whole can lack.
const ROWS: u8 = 0;
const BRACKETS: u8 = 1;

/// What a line is, seen alone.
#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    /// Blank, or a label such as `Input:`.
    Ignored,
    /// A whole board, good or bad, that is not a list.
    Whole,
    /// It has an opening bracket.
    List,
    Row,
    Other,
}

fn is_label(line: &[u8]) -> bool {
    [":", "：", "="].iter().any(|end| line.ends_with(end.as_bytes())) && !starts_with_fen(line)
}

fn kind(line: &[u8]) -> LineKind {
    let line = unwrap_value(line);
    if line.is_empty() || is_label(line) {
        return LineKind::Ignored;
    } else if starts_with_fen(line) {
        return LineKind::Whole;
    } else if line.contains(&b'[') {
        return LineKind::List;
    }
    let (squares, good) = census(line);
    // Eight of anything are a row too, so that one mistake makes one invalid board.
    let is_eight = squares == 8 && matches!(line.len(), 8 | 15);
    match 2 * good > squares || is_eight {
        true if squares > LONGEST_ROW => LineKind::Whole,
        true => LineKind::Row,
        false => LineKind::Other,
    }
}

/// What a line is to a list that is still open.
#[derive(PartialEq)]
enum Fit {
    Belongs,
    Breaks,
    /// It ends in a bracket, which could open a row or another board.
    Unsure,
}

fn fit(line: &[u8]) -> Fit {
    let breaks = match (kind(line), memchr(b'[', line)) {
        (LineKind::List, Some(bracket)) => match (&line[..bracket], trim(&line[bracket + 1..])) {
            (before, _) if is_preface(before) => true,
            (before, []) if !before.contains(&b']') => return Fit::Unsure,
            (_, inside) => starts_with_row(inside),
        },
        // Rows and squares in quotes are what lists are made of.
        (LineKind::Whole, _) => {
            starts_with_fen(unwrap_value(line)) || !has_quote(unwrap_value(line))
        }
        (LineKind::Row, _) => !has_quote(line),
        (kind, _) => kind == LineKind::Ignored,
    };
    if breaks { Fit::Breaks } else { Fit::Belongs }
}

/// Whether the first of `lines` can't belong to a list that is still open.
///
/// A bracket opens another board only on the evidence of lines that would belong to that board.
/// Any other line could fall in the next chunk, and must not change the answer.
fn breaks_list(lines: &[u8]) -> bool {
    let mut lines = lines.lines().map(|line| (fit(line), starts_with_row(trim(line))));
    match lines.next() {
        Some((Fit::Unsure, _)) => match lines.next() {
            Some((Fit::Belongs, is_row)) => is_row,
            // A row with a line for each square.
            Some((Fit::Unsure, true)) => lines.next() == Some((Fit::Belongs, false)),
            _ => false,
        },
        first => matches!(first, Some((Fit::Breaks, _))),
    }
}

fn has_quote(text: &[u8]) -> bool {
    memchr2(b'"', b'\'', text).is_some()
}

/// Whether what stands before a bracket is like `board = `, and not the end of the row before.
fn is_preface(text: &[u8]) -> bool {
    let is_of_list = |c| is_square(c) || is_separator(c) || matches!(c, '"' | '\'');
    !text.contains(&b']') && !text.chars().all(is_of_list)
}

/// Whether a list that starts so holds rows, and so is a board and not itself a row.
fn starts_with_row(inside: &[u8]) -> bool {
    match inside {
        [b'[', ..] => true,
        [quote @ (b'"' | b'\''), string @ ..] => {
            split_run(string, |byte| byte != quote).0.len() >= 8
        }
        _ => false,
    }
}

/// How many brackets are open after `line`. It stays 0 once the list has closed.
fn depth_after(mut depth: usize, line: &[u8]) -> usize {
    for at in memchr2_iter(b'[', b']', line) {
        match (line[at], depth) {
            (b'[', _) => depth += 1,
            (_, 0) => {}
            (_, 1) => return 0,
            _ => depth -= 1,
        }
    }
    depth
}

/// Adds to `board` the lines that belong to it and start before `end`. It lacks nothing once it
/// is whole, or has ended early.
fn extend(mut board: OpenGroup, lines: &[u8], end: usize) -> OpenGroup {
    while board.length < end && (board.lines == 0 || board.lacking > 0) {
        let rest = &lines[board.length..];
        let (line, length) = first_line(rest);
        (board.lacking, board.unit) = match (board.lines, board.unit) {
            (0, _) => match kind(line) {
                LineKind::Row => (7, ROWS),
                LineKind::List => (depth_after(0, line), BRACKETS),
                _ => (0, ROWS),
            },
            (_, ROWS) if matches!(kind(line), LineKind::Row | LineKind::Other) => {
                (board.lacking - 1, ROWS)
            }
            (_, BRACKETS) if !breaks_list(rest) => (depth_after(board.lacking, line), BRACKETS),
            _ => return OpenGroup { lacking: 0, ..board },
        };
        board.length += length;
        board.lines += 1;
    }
    board
}

/// Whether the first of `lines` starts a record, whatever came before it.
fn is_sure_start(lines: &[u8]) -> bool {
    kind(first_line(lines).0) != LineKind::Row && breaks_list(lines)
}

impl Grouping for Boards {
    fn has_record(&self, lines: &[u8], open: &mut OpenGroup) -> bool {
        // Whether a line belongs can depend on the two after it, so the last two are not settled.
        let settled = memrchr_iter(b'\n', lines).nth(2).map_or(0, |end| end + 1);
        *open = extend(*open, lines, settled);
        extend(*open, lines, lines.len()).lacking == 0
    }

    fn cut(&self, lines: &[u8]) -> usize {
        /// Enough for a list with a line for each square. Only bare rows have no sure start.
        const LOOK_BACK: usize = 100;
        let starts = memrchr_iter(b'\n', lines).skip(1).take(LOOK_BACK).map(|end| end + 1);
        let mut cut = { starts }.find(|&start| is_sure_start(&lines[start..])).unwrap_or(0);
        while cut < lines.len() {
            match self.first(&lines[cut..]) {
                OpenGroup { lacking: 0, length, .. } => cut += length,
                _ => break,
            }
        }
        cut
    }

    fn first(&self, lines: &[u8]) -> OpenGroup {
        extend(OpenGroup::default(), lines, lines.len())
    }

    fn ignores(&self, line: &[u8]) -> bool {
        is_label(line)
    }
}

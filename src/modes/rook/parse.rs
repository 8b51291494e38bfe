//! The readable parser for every form of board.

use bstr::ByteSlice;
use memchr::memchr;

use super::Board;
use crate::bytes::{is_padding, split_run};
use crate::invalid::Invalid;

/// More squares than this are no single row, however wrong its length.
pub const LONGEST_ROW: usize = 16;

pub fn is_square(character: char) -> bool {
    matches!(character, '.' | 'R' | 'B' | 'p')
}

fn is_piece(byte: u8) -> bool {
    matches!(byte | 0x20, b'k' | b'q' | b'r' | b'b' | b'n' | b'p')
}

/// Whether `character` may stand between rows, or between the squares of a row on its own line.
pub fn is_separator(character: char) -> bool {
    is_padding(character) || matches!(character, '/' | ',' | '\r')
}

fn first_field(text: &[u8]) -> &[u8] {
    split_run(text, |byte| !byte.is_ascii_whitespace() && *byte != b';').0
}

/// Whether the first field is made of what FEN is, so that the rest of the line means nothing.
pub fn starts_with_fen(text: &[u8]) -> bool {
    let (field, rest) = split_run(text, |&byte| is_piece(byte) || matches!(byte, b'/'..=b'9'));
    first_field(rest).is_empty() && field.contains(&b'/')
}

/// Reads a board in any form. Rows may have `/` between them too, so text that fails as FEN is
/// blamed as FEN only if it has a digit.
pub(super) fn board(text: &[u8]) -> Result<Board, Invalid> {
    let field = first_field(text);
    let fen = if field.contains(&b'/') { fen(field) } else { Err(Invalid::NotABoard) };
    let is_bad_fen = || field.contains(&b'/') && field.iter().any(u8::is_ascii_digit);
    let board = match memchr(b'[', text) {
        _ if fen.is_ok() || (starts_with_fen(text) && is_bad_fen()) => return fen,
        Some(bracket) => list(&text[bracket + 1..])?,
        None if is_bad_fen() => return fen,
        None => rows(text)?,
    };
    match board.rooks.count_ones() {
        1 => Ok(board),
        rooks => Err(Invalid::RookCount { rooks: rooks as usize }),
    }
}

/// Places squares in reading order, and checks the board's shape.
#[derive(Default)]
struct Builder {
    board: Board,
    rows: usize,
    squares: usize,
}

impl Builder {
    fn place(&mut self, piece: char) {
        if self.rows < 8 && self.squares < 8 {
            let bit = |is_set: bool| u64::from(is_set) << (8 * self.rows + self.squares);
            self.board.rooks |= bit(piece == 'R');
            self.board.pawns |= bit(piece == 'p');
            self.board.occupied |= bit(piece != '.');
        }
        self.squares += 1;
    }

    fn bad_square(&self) -> Invalid {
        Invalid::BadSquare { row: self.rows + 1, square: self.squares + 1 }
    }

    fn square(&mut self, square: char) -> Result<(), Invalid> {
        if !is_square(square) {
            return Err(self.bad_square());
        }
        self.place(square);
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), Invalid> {
        self.rows += 1;
        match std::mem::take(&mut self.squares) {
            8 => Ok(()),
            squares => Err(Invalid::RowLength { row: self.rows, squares }),
        }
    }

    fn row(&mut self, text: &[u8]) -> Result<(), Invalid> {
        squares_of(text).try_for_each(|square| self.square(square))?;
        self.end_row()
    }

    fn finish(self) -> Result<Board, Invalid> {
        if self.rows == 8 { Ok(self.board) } else { Err(Invalid::RowCount { rows: self.rows }) }
    }
}

/// What stands for squares in a row. Each line of a board may have quotes of its own.
pub fn squares_of(text: &[u8]) -> impl Iterator<Item = char> {
    text.chars().filter(|&character| !is_separator(character) && character != '"')
}

fn fen(field: &[u8]) -> Result<Board, Invalid> {
    let mut builder = Builder::default();
    for row in field.split(|&byte| byte == b'/') {
        for &byte in row {
            match byte {
                b'1'..=b'9' => builder.squares += usize::from(byte - b'0'),
                _ if is_piece(byte) => builder.place(byte.into()),
                _ => return Err(builder.bad_square()),
            }
        }
        builder.end_row()?;
    }
    builder.finish()
}

/// Rows on lines of their own, rows between separators, or 64 squares.
fn rows(text: &[u8]) -> Result<Board, Invalid> {
    let mut builder = Builder::default();
    if text.contains(&b'\n') {
        text.lines().try_for_each(|line| builder.row(line))?;
        return builder.finish();
    }
    let (squares, good) = census(text);
    if 2 * good <= squares {
        return Err(Invalid::NotABoard);
    } else if squares <= LONGEST_ROW {
        builder.row(text)?;
    } else if text.chars().any(is_separator) {
        text.fields_with(is_separator).try_for_each(|row| builder.row(row))?;
    } else if squares == 64 {
        text.chunks(8).try_for_each(|row| builder.row(row))?;
    } else {
        return Err(Invalid::BoardLength { squares });
    }
    builder.finish()
}

/// How many characters of `text` stand for squares, and how many of those are squares.
pub fn census(text: &[u8]) -> (usize, usize) {
    squares_of(text).fold((0, 0), |(all, good), c| (all + 1, good + usize::from(is_square(c))))
}

/// A list of rows, each a string or a list of squares. `rest` follows the opening bracket.
fn list(mut rest: &[u8]) -> Result<Board, Invalid> {
    let is_filler = |character| is_padding(character) || matches!(character, ',' | '\r' | '\n');
    let mut builder = Builder::default();
    let mut is_in_row = false;
    loop {
        let malformed = Invalid::MalformedList { row: builder.rows + 1 };
        let (&token, after) = rest.trim_start_with(is_filler).split_first().ok_or(malformed)?;
        rest = after;
        match (token, is_in_row) {
            (b'[', false) => is_in_row = true,
            (b']', true) => {
                builder.end_row()?;
                is_in_row = false;
            }
            (b']', false) => break,
            (b'"' | b'\'', _) => {
                let (string, after) = split_run(rest, |&byte| byte != token);
                rest = after.get(1..).ok_or(malformed)?;
                match (string, is_in_row) {
                    (&[square], true) => builder.square(square.into())?,
                    (_, true) => return Err(builder.bad_square()),
                    (row, false) => builder.row(row)?,
                }
            }
            _ => return Err(malformed),
        }
    }
    let board = builder.finish()?;
    // Anything more could be a second board, which must not be dropped in silence.
    let is_punctuation = |character| is_filler(character) || matches!(character, ';' | ')' | '}');
    if rest.chars().all(is_punctuation) { Ok(board) } else { Err(Invalid::TextAfterBoard) }
}

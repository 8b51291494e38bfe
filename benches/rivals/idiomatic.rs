//! The three problems in everyday Rust: `lines()`, `String` and a buffered writer.
//!
//! Usage: `idiomatic cell|spelled|path|rook`

use std::io::{self, BufRead, BufWriter, Write};

fn cell(line: &str) -> Option<String> {
    if let Some((row, column)) = line.strip_prefix('R').and_then(|rest| rest.split_once('C'))
        && let (Ok(row), Ok(mut column)) = (row.parse::<u32>(), column.parse::<u32>())
    {
        let mut letters = String::new();
        while column > 0 {
            letters.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
            column = (column - 1) / 26;
        }
        return Some(format!("{letters}{row}"));
    }
    let (letters, row) = line.split_at(line.find(|c: char| c.is_ascii_digit())?);
    let column = letters.bytes().fold(0, |column, letter| column * 26 + u32::from(letter - b'@'));
    Some(format!("R{row}C{column}"))
}

/// A cell or a range, with any `$`, letter case and sheet prefix.
fn spelled(line: &str) -> Option<String> {
    let (prefix, body) = line.split_at(line.rfind('!').map_or(0, |at| at + 1));
    let body = body.replace('$', "").to_ascii_uppercase();
    Some(match body.split_once(':') {
        Some((first, last)) => format!("{prefix}{}:{}", cell(first)?, cell(last)?),
        None => format!("{prefix}{}", cell(&body)?),
    })
}

fn path(word: &str) -> Option<String> {
    let mut moves = String::new();
    let (mut row, mut column) = (0usize, 0usize);
    for letter in word.bytes() {
        let index = usize::from(letter.checked_sub(b'a')?);
        let (to_row, to_column) = (index / 5, index % 5);
        let vertical = if to_row < row { "U" } else { "D" }.repeat(row.abs_diff(to_row));
        let sideways =
            if to_column < column { "L" } else { "R" }.repeat(column.abs_diff(to_column));
        if row == 5 {
            moves.extend([vertical, sideways]);
        } else {
            moves.extend([sideways, vertical]);
        }
        moves.push('!');
        (row, column) = (to_row, to_column);
    }
    Some(moves)
}

/// Picking out the squares reads 64 characters and a JSON list alike.
fn rook(line: &str) -> Option<String> {
    let squares: Vec<char> = line.chars().filter(|c| matches!(c, '.' | 'R' | 'B' | 'p')).collect();
    let rook = squares.iter().position(|&square| square == 'R')? as i32;
    let mut captures = 0;
    for (down, right) in [(0, 1), (0, -1), (1, 0), (-1, 0)] {
        let (mut row, mut column) = (rook / 8 + down, rook % 8 + right);
        while (0..8).contains(&row) && (0..8).contains(&column) {
            match squares.get((8 * row + column) as usize)? {
                '.' => (row, column) = (row + down, column + right),
                piece => {
                    captures += u32::from(*piece == 'p');
                    break;
                }
            }
        }
    }
    Some(captures.to_string())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let solve = match std::env::args().nth(1).as_deref() {
        Some("cell") => cell,
        Some("spelled") => spelled,
        Some("path") => path,
        Some("rook") => rook,
        _ => return Err("usage: idiomatic cell|spelled|path|rook".into()),
    };
    let mut out = BufWriter::new(io::stdout().lock());
    // The first line is the count.
    for line in io::stdin().lock().lines().skip(1) {
        writeln!(out, "{}", solve(&line?).ok_or("invalid line")?)?;
    }
    Ok(out.flush()?)
}

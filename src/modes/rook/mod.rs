//! The pawns that a rook can capture, as in LeetCode 999.

mod fast;
mod grouping;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

pub use self::grouping::Boards;
use crate::bytes::push_number;
use crate::invalid::Invalid;
use crate::record::{Convert, FastPath, OneByOne};
use crate::simd::Instructions;

/// Bit `8 * row + column` is a square, counting from 0 at the top left, which is a8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Board {
    rooks: u64,
    pawns: u64,
    /// Every piece, rooks and pawns too.
    occupied: u64,
}

impl Board {
    #[inline]
    fn captures(self) -> Captures {
        const FIRST_ROW: u64 = 0xff;
        const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
        let lowest = |bits: u64| bits & bits.wrapping_neg();
        let highest = |bits: u64| bits & (1 << (bits | 1).ilog2());

        let mut rooks = self.rooks;
        let mut reached = 0;
        while rooks != 0 {
            let square = rooks.trailing_zeros();
            let before = (1 << square) - 1;
            let after = !1 << square;
            // On each line, the nearest piece on either side is the highest bit below the rook, and
            // the lowest above it.
            for line in [FIRST_ROW << (square / 8 * 8), FIRST_COLUMN << (square % 8)] {
                let pieces = self.occupied & line;
                reached |= highest(pieces & before) | lowest(pieces & after);
            }
            rooks &= rooks - 1;
        }
        Captures(reached & self.pawns)
    }
}

/// The black pawns that a white rook can capture in one move.
///
/// It displays as their squares in order, such as `b5 d6 f5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captures(u64);

impl Captures {
    /// How many pawns there are.
    #[inline]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The pawns' squares as file and rank, such as `('b', 5)`, sorted. The first row is rank 8.
    pub fn squares(self) -> impl Iterator<Item = (char, u8)> {
        let all = (0..8).flat_map(|column| (1..=8).map(move |rank| (column, rank)));
        all.filter(move |&(column, rank)| self.0 >> (8 * (8 - rank) + column) & 1 == 1)
            .map(|(column, rank)| (char::from(b'a' + column), rank))
    }
}

impl fmt::Display for Captures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (file, rank)) in self.squares().enumerate() {
            write!(f, "{}{file}{rank}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

/// Options for counting a rook's captures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RookOptions {
    /// Add a tab and the pawns' squares, if there are any.
    pub squares: bool,
}

impl RookOptions {
    #[inline(always)]
    fn push(self, captures: Captures, out: &mut Vec<u8>) {
        match captures.count() {
            count @ ..10 => out.push(b'0' + count as u8),
            count => push_number(out, count),
        }
        if self.squares {
            for (index, (file, rank)) in captures.squares().enumerate() {
                out.extend([if index == 0 { b'\t' } else { b' ' }, file as u8, b'0' + rank]);
            }
        }
    }
}

impl Convert for RookOptions {
    fn convert(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.push(parse::board(text.trim_ascii())?.captures(), out);
        Ok(())
    }

    fn fast_path(&self, _: Instructions) -> Box<dyn FastPath> {
        let options = *self;
        Box::new(OneByOne(
            #[inline(always)]
            move |text: &_, out: &mut _| {
                let (board, length) = fast::take_board(text)?;
                options.push(board.captures(), out);
                Some(length)
            },
        ))
    }
}

/// The black pawns that a white rook can capture in one move.
///
/// `board` is FEN or EPD, or is made of `.`, `R`, `B` and `p` with one `R`: 64 characters, 8 rows,
/// a list of 8 row strings, or a nested list.
///
/// ```
/// let captures = cellflip::rook_captures("8/3p4/8/1p1R1B1p/8/8/8/8 w - - 0 1")?;
/// assert_eq!(captures.count(), 2);
/// assert_eq!(captures.to_string(), "b5 d7");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// If `board` is not one board in one of those forms.
pub fn rook_captures(board: &str) -> Result<Captures, Invalid> {
    parse::board(board.trim().as_bytes()).map(Board::captures)
}

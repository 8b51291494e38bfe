//! The pawns that a rook can capture, as in LeetCode 999.

mod board;
mod fast;
mod grouping;
mod parse;
#[cfg(test)]
mod tests;

pub use self::board::Captures;
pub use self::grouping::Boards;
use crate::bytes::push_number;
use crate::invalid::Invalid;
use crate::record::{Convert, FastPath, OneByOne};
use crate::simd::Instructions;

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
    parse::board(board.trim().as_bytes()).map(board::Board::captures)
}

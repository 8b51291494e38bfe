//! The fast path: 64 squares on a line, or a nested list on a line as JSON writers print it.
//!
//! Its loops have a fixed length and no early exit, so the compiler turns them into vector code.

use super::Board;
use crate::bytes::byte_mask;

/// The board that `rest` starts with, and its length.
#[inline(always)]
pub(super) fn take_board(rest: &[u8]) -> Option<(Board, usize)> {
    Some(match *rest.first_chunk()? {
        [b'[', _, b'"', _, _, _, b' '] => Spaced::take(rest, &const { Spaced::template(b'"') })?,
        [b'[', _, b'"', ..] => Compact::take(rest, &const { Compact::template(b'"') })?,
        [b'[', _, _, _, _, _, b' '] => Spaced::take(rest, &const { Spaced::template(b'\'') })?,
        [b'[', ..] => Compact::take(rest, &const { Compact::template(b'\'') })?,
        _ => (from_squares(rest.first_chunk()?)?, 64),
    })
}

#[inline(always)]
fn from_squares(squares: &[u8; 64]) -> Option<Board> {
    let rooks = byte_mask(squares, b'R');
    let pawns = byte_mask(squares, b'p');
    let occupied = rooks | pawns | byte_mask(squares, b'B');
    let is_valid = rooks.is_power_of_two() && byte_mask(squares, b'.') == !occupied;
    is_valid.then_some(Board { rooks, pawns, occupied })
}

/// A nested list of `LENGTH` bytes, with `GAP` bytes between items: a comma, and perhaps a space.
struct List<const GAP: usize, const LENGTH: usize>;
type Compact = List<1, 273>;
type Spaced = List<2, 336>;

impl<const GAP: usize, const LENGTH: usize> List<GAP, LENGTH> {
    /// In a template, this marks the place of a square.
    const HOLE: u8 = 0;

    const fn place(square: usize) -> usize {
        // Each square has two quotes and a gap, and each row two brackets.
        3 + square * (3 + GAP) + square / 8 * 2
    }

    const fn template(quote: u8) -> [u8; LENGTH] {
        let mut template = [b' '; LENGTH];
        let mut square = 0;
        while square < 64 {
            let at = Self::place(square);
            template[at - 1] = quote;
            template[at] = Self::HOLE;
            template[at + 1] = quote;
            match square % 8 {
                0 => (template[at - 2], template[at + 2]) = (b'[', b','),
                7 => (template[at + 2], template[at + 3]) = (b']', b','),
                _ => template[at + 2] = b',',
            }
            square += 1;
        }
        template[0] = b'[';
        template[LENGTH - 1] = b']';
        template
    }

    #[inline(always)]
    fn take(rest: &[u8], template: &[u8; LENGTH]) -> Option<(Board, usize)> {
        let line = rest.first_chunk::<LENGTH>()?;
        let differs = |(&byte, &wanted)| u8::from((byte != wanted) & (wanted != Self::HOLE));
        if line.iter().zip(template).map(differs).fold(0, |any, one| any | one) != 0 {
            return None;
        }
        let mut squares = [0; 64];
        for (row, squares) in squares.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            *squares = std::array::from_fn(|column| line[Self::place(8 * row + column)]);
        }
        Some((from_squares(&squares)?, LENGTH))
    }
}

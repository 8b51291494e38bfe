//! A board as bitboards, and the captures on it.

use std::fmt;

/// Bit `8 * row + column` is a square, counting from 0 at the top left, which is a8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board {
    pub rooks: u64,
    pub pawns: u64,
    /// Every piece, rooks and pawns too.
    pub occupied: u64,
}

impl Board {
    #[inline]
    pub fn captures(self) -> Captures {
        const FIRST_ROW: u64 = 0xff;
        const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
        let lowest = |bits: u64| bits & bits.wrapping_neg();
        let highest = |bits: u64| bits & (1 << (bits | 1).ilog2());

        let (mut rooks, mut reached) = (self.rooks, 0);
        while rooks != 0 {
            let square = rooks.trailing_zeros();
            let (before, after) = ((1 << square) - 1, !1 << square);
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

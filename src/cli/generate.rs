//! Seeded input for benchmarks. It uses only integers and a generator whose stream is fixed, so a
//! seed gives the same bytes on every platform.

use std::io::{self, Write};

use cellflip::{Cell, Notation};
use clap::{Args, ValueEnum};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

#[derive(Args)]
pub struct Generate {
    /// What to write
    kind: Kind,
    /// How many records
    #[arg(short = 'n', value_name = "N", default_value_t = 1_000_000)]
    count: u64,
    /// The same seed gives the same records
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Start with the number of records, as contests do
    #[arg(long)]
    count_line: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Rows and columns uniform to 10^6, notations mixed at random
    Contest,
    /// Excel's grid, log-uniform, notations mixed at random
    Ragged,
    /// A1, row after row of 40 columns
    Sheet,
    /// Words of 1 to 16 letters
    Path,
    /// Boards of 64 characters
    Rook,
}

impl Generate {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        if self.count_line {
            writeln!(out, "{}", self.count)?;
        }
        let mut dice = Dice(Pcg32::new(self.seed, 0));
        (0..self.count).try_for_each(|index| self.kind.write_record(index, &mut dice, out))
    }
}

impl Kind {
    fn write_record(self, index: u64, dice: &mut Dice, out: &mut impl Write) -> io::Result<()> {
        let (row, column, notation) = match self {
            Self::Contest => (dice.up_to(1_000_000), dice.up_to(1_000_000), dice.notation()),
            Self::Ragged => (dice.log_uniform(1 << 20), dice.log_uniform(1 << 14), dice.notation()),
            Self::Sheet => {
                let row = index / 40 % u64::from(u32::MAX);
                (row as u32 + 1, (index % 40) as u32 + 1, Notation::A1)
            }
            Self::Path => {
                let length = dice.up_to(16);
                (0..length).try_for_each(|_| out.write_all(&[b'a' + dice.below(26) as u8]))?;
                return writeln!(out);
            }
            Self::Rook => {
                let mut board = [0; 64].map(|_| b"......ppB"[dice.below(9) as usize]);
                board[dice.below(64) as usize] = b'R';
                out.write_all(&board)?;
                return writeln!(out);
            }
        };
        Cell::new(row, column).map_or(Ok(()), |cell| writeln!(out, "{}", cell.display(notation)))
    }
}

struct Dice(Pcg32);

impl Dice {
    fn below(&mut self, limit: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(limit)) >> 32) as u32
    }

    /// From 1 to `last`.
    fn up_to(&mut self, last: u32) -> u32 {
        self.below(last) + 1
    }

    /// From 1 to `last`, each with a chance in proportion to its reciprocal.
    fn log_uniform(&mut self, last: u32) -> u32 {
        loop {
            let octave = 1 << self.below(last.ilog2() + 1);
            let value = octave + self.below(octave);
            if value <= last && self.below(value) < octave {
                return value;
            }
        }
    }

    fn notation(&mut self) -> Notation {
        if self.below(2) == 0 { Notation::A1 } else { Notation::R1C1 }
    }
}

//! Seeded input for benchmarks. It uses only integers and a generator whose stream is fixed, so a
//! seed gives the same bytes on every platform.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::{Cell, Notation};

/// The last row and column of Codeforces 1B.
const CONTEST_LIMIT: u32 = 1_000_000;

#[rustfmt::skip]
const TRICKY_COLUMNS: [u32; 22] = [
    // R, RC, C, RR, CR, RCR and RCC, which make A1 look like R1C1.
    18, 471, 3, 486, 96, 12_264, 12_249,
    // The first and the last of each length: A, Z, AA, ZZ and so on, up to BDWGN.
    1, 26, 27, 702, 703, 18_278, 18_279, 475_254, 475_255, CONTEST_LIMIT,
    // AZ, YZ, ZA, AZZ and AZZZ, where a division by 26 has to borrow.
    52, 676, 677, 1378, 35_854,
];

#[derive(Args)]
pub struct Generate {
    /// The kind of record to write
    kind: Workload,
    /// Write this many records
    #[arg(short = 'n', value_name = "N", default_value_t = 1_000_000)]
    count: u64,
    /// Start from this seed; the same seed always gives the same records
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Start with the number of records, as contests do
    #[arg(long)]
    count_line: bool,
    /// Write to FILE, which is replaced all at once
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Workload {
    /// Cells in both notations, with rows and columns uniform up to 10^6
    Contest,
    /// Cells in both notations, log-uniform over Excel's grid
    Ragged,
    /// A1 cells in reading order, 40 to a row
    Sheet,
    /// Cells within the contest's limits that break careless programs, such as R23 and AZZ1
    Tricky,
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

impl Workload {
    fn write_record(self, index: u64, dice: &mut Dice, out: &mut impl Write) -> io::Result<()> {
        let (row, column, notation) = match self {
            Self::Contest => {
                (dice.up_to(CONTEST_LIMIT), dice.up_to(CONTEST_LIMIT), dice.notation())
            }
            Self::Ragged => (dice.log_uniform(1 << 20), dice.log_uniform(1 << 14), dice.notation()),
            Self::Sheet => {
                let row = index / 40 % u64::from(u32::MAX);
                (row as u32 + 1, (index % 40) as u32 + 1, Notation::A1)
            }
            Self::Tricky => {
                // Each listed column comes first in both notations, whatever the seed.
                let listed = usize::try_from(index / 2).ok().and_then(|at| TRICKY_COLUMNS.get(at));
                let (column, notation) = match listed {
                    Some(&column) => (column, [Notation::A1, Notation::R1C1][(index % 2) as usize]),
                    None => (dice.tricky_column(), dice.notation()),
                };
                (dice.tricky_number(), column, notation)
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

    /// Draws a number from 1 to `last`.
    fn up_to(&mut self, last: u32) -> u32 {
        self.below(last) + 1
    }

    /// Draws a number from 1 to `last`, each with a chance in proportion to its reciprocal.
    fn log_uniform(&mut self, last: u32) -> u32 {
        loop {
            let octave = 1 << self.below(last.ilog2() + 1);
            let value = octave + self.below(octave);
            if value <= last && self.below(value) < octave {
                return value;
            }
        }
    }

    /// Half the time, the first or the last number of its length.
    fn tricky_number(&mut self) -> u32 {
        match self.below(4) {
            0 => 10u32.pow(self.below(7)),
            1 => 10u32.pow(self.up_to(6)) - 1,
            _ => self.log_uniform(CONTEST_LIMIT),
        }
    }

    fn tricky_column(&mut self) -> u32 {
        match self.below(4) {
            0 => TRICKY_COLUMNS[self.below(TRICKY_COLUMNS.len() as u32) as usize],
            1 => self.tricky_number(),
            // It ends in Z.
            2 => 26 * self.log_uniform(CONTEST_LIMIT / 26),
            _ => (0..self.up_to(4)).fold(0, |column, _| {
                26 * column + u32::from(b"ACRYZ"[self.below(5) as usize] - b'@')
            }),
        }
    }

    fn notation(&mut self) -> Notation {
        if self.below(2) == 0 { Notation::A1 } else { Notation::R1C1 }
    }
}

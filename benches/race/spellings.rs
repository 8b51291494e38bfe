//! Plain cells, rewritten as real files spell them.

use cellflip::{Cell, Notation};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

const PREFIXES: [&str; 4] = ["Data!", "Sheet1!", "'Q1 Data'!", "'Profit & Loss 2026'!"];
/// `zzz`. Four small letters would be a word.
const LAST_SMALL_COLUMN: u32 = 18_278;

#[derive(Clone, Copy)]
pub enum Spelling {
    /// `$B$2`, as Excel's `Address` writes it.
    Dollars,
    /// `'Q1 Data'!B2`.
    Prefixes,
    /// `B2:D9`.
    Ranges,
    /// Any of those, or several, in capitals or not.
    Medley,
}

impl Spelling {
    /// Rewrites each of `lines`, which are cells.
    pub fn respell(self, lines: &str) -> String {
        let cells =
            Vec::from_iter(lines.lines().map(|line| (line, line.parse::<Cell>().expect("a cell"))));
        let mut dice = Pcg32::new(0, 0);
        let mut below = |limit: usize| dice.next_u32() as usize % limit;
        let mut out = String::new();
        for &(line, cell) in &cells {
            let [has_dollars, has_prefix, is_range, is_small] = match self {
                Self::Dollars => [true, false, false, false],
                Self::Prefixes => [false, true, false, false],
                Self::Ranges => [false, false, true, false],
                Self::Medley => [2, 3, 3, 8].map(|odds| below(odds) == 0),
            };
            let is_r1c1 = cell.display(Notation::R1C1).to_string() == line;
            let spell = |cell: Cell| match cell.to_string() {
                a1 if has_dollars || line.starts_with('$') => {
                    let (letters, digits) = a1.split_at(a1.find(char::is_numeric).expect("a row"));
                    format!("${letters}${digits}")
                }
                _ if is_r1c1 => cell.display(Notation::R1C1).to_string(),
                a1 => a1,
            };
            let mut body = spell(cell);
            let last = if is_range { cells[below(cells.len())].1 } else { cell };
            if is_range {
                body = format!("{body}:{}", spell(last));
            }
            if is_small && cell.column().max(last.column()) <= LAST_SMALL_COLUMN {
                body.make_ascii_lowercase();
            }
            out.extend([
                if has_prefix { PREFIXES[below(PREFIXES.len())] } else { "" },
                &body,
                "\n",
            ]);
        }
        out
    }
}

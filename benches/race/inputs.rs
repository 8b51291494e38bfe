//! The inputs to race on. All are seeded.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

pub const CELLFLIP: &str = env!("CARGO_BIN_EXE_cellflip");

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Workload {
    /// A count line, and a million cells in both notations
    Cell,
    /// A count line, and a million words
    Path,
    /// A count line, and a million boards of 64 characters
    Rook,
    /// The same boards as nested lists, one to a line
    RookJson,
    /// A header, and ten million rows of five fields, with a cell in the third
    Csv,
    /// A million formulas in A1, which stand in C5
    Formula,
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// Each `@` becomes a cell.
const FORMULAS: [&str; 8] = [
    "=@*@",
    "=SUM(@:AZ30000)",
    "=IF(@>0,@/$B$1,\"n/a\")",
    "=VLOOKUP(@,Prices!$A$2:$D$500,3,FALSE)",
    "=ROUND(LOG10(@)*1.5,2)+'Q1 2026'!@",
    "=SUMIF($C:$C,\"Q4\",$E:$E)-@",
    "=@&\" \"&@",
    "=IFERROR(INDEX(Sales[Amount],MATCH(@,Sales[Id],0)),0)",
];

impl Workload {
    pub fn records(self) -> usize {
        if self == Self::Csv { 10_000_000 } else { 1_000_000 }
    }

    pub fn write(self, path: &Path) -> Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        match self {
            Self::Csv => writeln!(out, "id,sheet,cell,value,checked")?,
            Self::Formula => {}
            _ => writeln!(out, "{}", self.records())?,
        }
        let kind = match self {
            Self::Cell => "contest",
            Self::Path => "path",
            Self::Rook | Self::RookJson => "rook",
            Self::Csv => "ragged",
            Self::Formula => "sheet",
        };
        let mut generator = Command::new(CELLFLIP)
            .args(["generate", kind, "-n", &self.records().to_string()])
            .stdout(Stdio::piped())
            .spawn()?;
        let lines = BufReader::new(generator.stdout.take().context("no pipe")?).lines();
        for (index, line) in lines.enumerate() {
            writeln!(out, "{}", self.dress(index, line?))?;
        }
        ensure!(generator.wait()?.success(), "cellflip generate failed");
        Ok(out.into_inner()?.sync_all()?)
    }

    /// Makes a record of this workload from a generated one.
    fn dress(self, index: usize, record: String) -> String {
        // Scattered, so that no branch predictor learns the pattern.
        let hash = ((index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32).pow(2) as usize >> 16;
        match self {
            Self::Cell | Self::Path | Self::Rook => record,
            Self::RookJson => {
                let squares: Vec<_> = record.chars().map(String::from).collect();
                format!("{:?}", Vec::from_iter(squares.chunks(8))).replace(' ', "")
            }
            Self::Csv => {
                let sheet = ["Data", "Summary", "Q4 forecast"][hash % 3];
                format!(
                    "{index},{sheet},{record},{}.{:02},{}",
                    hash % 9973,
                    hash % 100,
                    hash % 7 < 5
                )
            }
            Self::Formula => FORMULAS[hash % FORMULAS.len()].replace('@', &record),
        }
    }
}

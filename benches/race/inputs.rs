//! The inputs to race on: seeded ones, or the user's file.

use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use clap::ValueEnum;

use crate::process::run;
use crate::spellings::Spelling;

pub const CELLFLIP: &str = env!("CARGO_BIN_EXE_cellflip");

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Workload {
    /// A count line, and cells in both notations
    Cell,
    /// A count line, and cells such as $B$2
    Dollars,
    /// A count line, and cells such as 'Q1 Data'!B2
    Prefixes,
    /// A count line, and ranges such as B2:D9
    Ranges,
    /// A count line, and cells with any mix of those and of small letters
    Medley,
    /// A heading, and cells of which a quarter are missing, alone and in runs
    Gaps,
    /// The records of `medley`, four to a line with commas between them
    Areas,
    /// The input of `cell`, and its answers as gzip
    Gzip,
    /// A header, and rows of five fields, with a cell in the third
    Csv,
    /// The same rows with a note, which has line breaks in one row of four
    Notes,
    /// Formulas in A1, which stand in C5
    Formula,
    /// An xlsx file, whose formulas are listed in A1
    Workbook,
    /// The path of a folder of xlsx files, with 400 formulas in each
    Folder,
    /// A count line, and words
    Path,
    /// A count line, and boards of 64 characters
    Rook,
    /// The same boards as nested lists, one to a line
    RookJson,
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

/// As a CSV file has them.
const NOTES: [&str; 4] = [
    "",
    "checked",
    "\"rounds twice, see \"\"Totals\"\"\"",
    "\"stale range\nask sales,\nthen fix\"",
];

const AREAS_IN_LIST: usize = 4;
/// The length of a run of gaps.
const GAP_RUN: usize = 50;
/// Enough to hold every pair of letters in a word, and a rook on every square.
const TRICKY_RECORDS: usize = 10_000;

impl Workload {
    fn takes_count_line(self) -> bool {
        self.header().is_none()
            && !matches!(self, Self::Areas | Self::Formula | Self::Workbook | Self::Folder)
    }

    fn header(self) -> Option<&'static str> {
        match self {
            Self::Gaps => Some("cell"),
            Self::Csv => Some("id,sheet,cell,value,checked"),
            Self::Notes => Some("id,sheet,cell,value,checked,note"),
            _ => None,
        }
    }

    /// `cellflip` writes gzip only to a file with such a name.
    pub fn output_name(self) -> &'static str {
        if self == Self::Gzip { "output.gz" } else { "output" }
    }

    /// The kinds of `cellflip generate` to time on, and to check on.
    fn kinds(self) -> [&'static str; 2] {
        match self {
            Self::Cell | Self::Gaps | Self::Gzip => ["contest", "tricky"],
            Self::Dollars | Self::Prefixes | Self::Ranges | Self::Medley => ["ragged", "tricky"],
            Self::Areas | Self::Csv | Self::Notes => ["ragged", "tricky"],
            Self::Formula | Self::Workbook | Self::Folder => ["sheet"; 2],
            Self::Path => ["path"; 2],
            Self::Rook | Self::RookJson => ["rook"; 2],
        }
    }

    pub fn tricky_records(self, seed: u64) -> Result<Vec<String>> {
        Ok(self.records(self.kinds()[1], TRICKY_RECORDS, seed)?.lines().map(String::from).collect())
    }

    fn records(self, kind: &str, count: usize, seed: u64) -> Result<String> {
        let count = if self == Self::Areas { AREAS_IN_LIST * count } else { count };
        let arguments = ["generate", kind, "-n", &count.to_string(), "--seed", &seed.to_string()];
        let output = Command::new(CELLFLIP).args(arguments).output()?;
        ensure!(output.status.success(), "cellflip generate failed");
        let lines = String::from_utf8(output.stdout)?;
        Ok(match self {
            Self::Dollars => Spelling::Dollars.respell(&lines),
            Self::Prefixes => Spelling::Prefixes.respell(&lines),
            Self::Ranges => Spelling::Ranges.respell(&lines),
            Self::Medley => Spelling::Medley.respell(&lines),
            Self::Areas => {
                let areas = Spelling::Medley.respell(&lines);
                let areas = Vec::from_iter(areas.lines());
                areas.chunks(AREAS_IN_LIST).map(|list| list.join(",") + "\n").collect()
            }
            _ => lines,
        })
    }

    /// Makes a record of this workload from a generated one.
    fn dress(self, index: usize, record: &str, seed: u64) -> String {
        // Scattered, so that no branch predictor learns the pattern.
        let scatter = |index: usize| {
            let key = index as u64 ^ seed.rotate_left(24);
            (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32).pow(2) as usize >> 16
        };
        let hash = scatter(index);
        match self {
            Self::RookJson => {
                let squares: Vec<_> = record.chars().map(String::from).collect();
                format!("{:?}", Vec::from_iter(squares.chunks(8))).replace(' ', "")
            }
            Self::Csv => {
                let sheet = ["Data", "Summary", "Q4 forecast"][hash % 3];
                let (whole, cents) = (hash % 9973, hash % 100);
                format!("{index},{sheet},{record},{whole}.{cents:02},{}", hash % 7 < 5)
            }
            Self::Notes => {
                format!("{},{}", Self::Csv.dress(index, record, seed), NOTES[hash % NOTES.len()])
            }
            // That leaves 7/8 of 6/7 of the cells, which is three quarters.
            Self::Gaps if hash % 8 == 0 || scatter(index / GAP_RUN) % 7 == 0 => String::new(),
            Self::Formula | Self::Workbook | Self::Folder => {
                FORMULAS[hash % FORMULAS.len()].replace('@', record)
            }
            _ => record.to_owned(),
        }
    }
}

pub struct Input {
    pub workload: Workload,
    pub has_count_line: bool,
    pub path: PathBuf,
}

impl Input {
    pub fn generate(
        workload: Workload,
        count: Option<u32>,
        seed: u64,
        path: PathBuf,
    ) -> Result<Self> {
        let default = match workload {
            Workload::Csv => 10_000_000,
            Workload::Folder => 200_000,
            _ => 1_000_000,
        };
        let count = count.unwrap_or(default) as usize;
        let input = Self { workload, has_count_line: workload.takes_count_line(), path };
        input.write(workload.records(workload.kinds()[0], count, seed)?.lines(), count, seed)?;
        input.settle()
    }

    pub fn own(workload: Workload, file: &Path) -> Result<Self> {
        let bytes = fs::read(file).with_context(|| file.display().to_string())?;
        let first = without_bom(&bytes).trim_ascii().lines().next().map(<[u8]>::trim_ascii);
        let has_count_line = workload.takes_count_line()
            && first.is_some_and(|line| line.iter().all(u8::is_ascii_digit));
        Ok(Self { workload, has_count_line, path: file.to_owned() })
    }

    /// A copy at `path`, if this is text that lacks the line. `reference` counts the records.
    pub fn with_count_line(self, reference: &[OsString], path: PathBuf) -> Result<Self> {
        let bytes = fs::read(&self.path)?;
        if self.has_count_line || !self.workload.takes_count_line() || !bytes.is_utf8() {
            return Ok(self);
        }
        run(reference, &self.path, &path, Stdio::inherit())
            .context("cellflip refuses the input")?;
        let count = fs::read(&path)?.lines().filter(|answer| !answer.is_empty()).count();
        fs::write(&path, [format!("{count}\n").as_bytes(), without_bom(&bytes)].concat())?;
        Self { has_count_line: true, path, ..self }.settle()
    }

    /// A copy at `path` of these generated lists, with each area on a line of its own.
    pub fn one_to_a_line(&self, path: PathBuf) -> Result<Self> {
        fs::write(&path, fs::read_to_string(&self.path)?.replace(',', "\n"))?;
        Self { path, ..*self }.settle()
    }

    /// Writes the file from `count` generated records.
    pub fn write<'a>(
        &self,
        records: impl Iterator<Item = &'a str>,
        count: usize,
        seed: u64,
    ) -> Result<()> {
        let mut out = BufWriter::new(File::create(&self.path)?);
        let mut lines =
            records.enumerate().map(|(index, record)| self.workload.dress(index, record, seed));
        if self.workload == Workload::Workbook {
            return Ok(fs::write(&self.path, crate::workbook::of(lines))?);
        } else if self.workload == Workload::Folder {
            let folder = self.path.with_extension("folder");
            crate::workbook::fill_folder(&folder, lines)?;
            return Ok(fs::write(&self.path, folder.as_os_str().as_encoded_bytes())?);
        } else if let Some(header) = self.workload.header() {
            writeln!(out, "{header}")?;
        } else if self.has_count_line {
            writeln!(out, "{count}")?;
        }
        lines.try_for_each(|line| writeln!(out, "{line}"))?;
        Ok(out.flush()?)
    }

    /// How much there is to read.
    pub fn bytes(&self) -> Result<u64> {
        if self.workload != Workload::Folder {
            return Ok(self.path.metadata()?.len());
        }
        let files = fs::read_dir(fs::read_to_string(&self.path)?.trim_end())?;
        files.map(|file| Ok(file?.metadata()?.len())).sum()
    }

    /// The system would otherwise write the file out in the middle of the race.
    fn settle(self) -> Result<Self> {
        File::options().write(true).open(&self.path)?.sync_all()?;
        Ok(self)
    }
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

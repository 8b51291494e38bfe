//! The command line, as it was typed, and its help.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use super::generate::Generate;
use crate::address::parse;
use crate::workbook::Target;
use crate::{Absolute, Cell, CellForm, ColumnForm, Dialect, Field, Notation, OnError, Order};

/// The line that clap would make has the files before the mode, which is refused.
pub const USAGE: &str = "cellflip [MODE] [OPTIONS] [FILE]...";

/// Converts spreadsheet coordinates between A1 and R1C1: BC23 <-> R23C55
#[derive(Parser)]
#[command(name = "cellflip", version, after_help = ROOT_HELP, max_term_width = 100)]
#[command(override_usage = USAGE, subcommand_help_heading = "Modes")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub default_mode: WithCommon<CellArgs>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Convert cells and ranges: BC23 <-> R23C55 (the default mode)
    #[command(after_help = CELL_HELP)]
    Cell(WithCommon<CellArgs>),
    /// Convert column letters and numbers: BC <-> 55
    #[command(after_help = COLUMN_HELP)]
    Column(WithCommon<ColumnArgs>),
    /// Convert every reference in a formula, as Excel does
    #[command(after_help = FORMULA_HELP)]
    Formula(WithCommon<FormulaArgs>),
    /// List, check and trace the formulas and other references in xlsx files
    #[command(after_help = WORKBOOK_HELP, mut_args = fit_common)]
    #[command(override_usage = "cellflip workbook [OPTIONS] FILE...")]
    Workbook(WithCommon<WorkbookArgs>),
    /// Turn a word into its moves on the alphabet board
    #[command(after_help = PATH_HELP)]
    Path(WithCommon<PathArgs>),
    /// Count the pawns that the rook can capture on a chess board
    #[command(after_help = ROOK_HELP)]
    Rook(WithCommon<RookArgs>),
    /// Write seeded input for benchmarks
    #[command(after_help = GENERATE_HELP)]
    Generate(Generate),
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load the script
        shell: Shell,
    },
    /// Print the manual page, as roff
    Man,
}

#[derive(Args, Default, PartialEq)]
pub struct WithCommon<Own: Args> {
    #[command(flatten)]
    pub own: Own,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args, Default, PartialEq)]
pub struct CellArgs {
    /// Write every cell in this form; a pair is a row and a column, as in 23,55
    #[arg(long, value_name = "FORM", value_parser = one_of(CELL_FORMS), ignore_case = true)]
    pub to: Option<CellForm>,
    /// Accept only this form; pairs are read only if you name them here
    #[arg(long, value_name = "FORM", value_parser = one_of(CELL_FORMS), ignore_case = true)]
    pub from: Option<CellForm>,
    /// Count the rows and columns of pairs from 0
    #[arg(long)]
    pub zero_based: bool,
    /// Refuse cells beyond Excel's last one, XFD1048576
    #[arg(long)]
    pub excel: bool,
    /// Write A1 as $B$2 (all, if PART is left out), B$2 (row), $B2 (column) or B2 (none)
    #[arg(long, value_name = "PART", value_parser = one_of(PARTS), ignore_case = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub absolute: Option<Absolute>,
    /// List each cell of a range, row by row; in a table, repeat the row for each cell
    #[arg(long)]
    pub expand: bool,
    /// Accept lists of cells and ranges, separated by commas, semicolons or spaces
    #[arg(long)]
    pub areas: bool,
}

#[derive(Args)]
pub struct ColumnArgs {
    /// Write every column in this form
    #[arg(long, value_name = "FORM", value_parser = one_of(COLUMN_FORMS), ignore_case = true)]
    pub to: Option<ColumnForm>,
    /// Count column numbers from 0
    #[arg(long)]
    pub zero_based: bool,
    /// Refuse columns beyond Excel's last one, XFD
    #[arg(long)]
    pub excel: bool,
}

#[derive(Args)]
pub struct FormulaArgs {
    /// Write this notation; it is required because R5 and C:C are valid in both
    #[arg(long, value_name = "NOTATION", value_parser = one_of(NOTATIONS), ignore_case = true)]
    pub to: Notation,
    /// Read this notation, which may be the same as --to [default: the other one]
    #[arg(long, value_name = "NOTATION", value_parser = one_of(NOTATIONS), ignore_case = true)]
    pub from: Option<Notation>,
    /// Resolve relative references from this cell, given in either notation
    #[arg(long, value_name = "CELL", value_parser = origin)]
    pub origin: Option<Cell>,
    /// With --field, take each formula's origin from this field of its row
    #[arg(long, value_name = "N|NAME", value_parser = field, conflicts_with = "origin")]
    pub origin_field: Option<Field>,
    /// Treat every record as a formula, even if it does not start with =
    #[arg(long)]
    pub bare: bool,
    /// Wrap a relative R1C1 reference around the grid's edge, as Excel's defined names do
    #[arg(long)]
    pub wrap: bool,
    /// Make only these parts of every reference absolute; PART is all if you leave it out
    #[arg(long, value_name = "PART", value_parser = one_of(PARTS), ignore_case = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub absolute: Option<Absolute>,
    /// Say which program wrote the formulas: A2:A is an open range in Google Sheets, but not in
    /// Excel
    #[arg(long, value_parser = one_of(DIALECTS), ignore_case = true)]
    pub dialect: Option<Dialect>,
}

#[derive(Args)]
pub struct WorkbookArgs {
    /// Write the formulas in this notation; places are always in A1 [default: a1]
    #[arg(long, value_name = "NOTATION", value_parser = one_of(NOTATIONS), ignore_case = true)]
    pub to: Option<Notation>,
    /// List neighbours whose formulas are equal in R1C1 as one range
    #[arg(long, conflicts_with = "odd")]
    pub group: bool,
    /// List only what has #REF!, or a name, sheet, table or column that is not there; the status is
    /// 1 if there is any
    #[arg(long, group = "question")]
    pub broken: bool,
    /// List only the cells that do not fit their neighbours, and are worth a look; the status is 1
    /// if there are any
    #[arg(long, group = "question")]
    pub odd: bool,
    /// List only what reads PLACE: Inputs!C4, a range, Inputs! for a sheet, a name or Sales[Net];
    /// repeat this for more
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true, groups = ["question", "trace"])]
    pub reads: Vec<Target>,
    /// List only PLACE and what its formulas read, with the values of typed cells; repeat this for
    /// more
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true, groups = ["question", "trace"])]
    pub feeds: Vec<Target>,
    /// Follow --reads or --feeds to any depth
    #[arg(long, requires = "trace")]
    pub deep: bool,
    /// Start each line with the file's path, even for one FILE
    #[arg(short = 'H', long)]
    pub with_filename: bool,
    /// Write a table that a spreadsheet shows and does not run; -o x.csv and -o x.tsv imply it
    #[arg(long)]
    pub csv: bool,
}

/// Fits the help for an option that all modes have to this one.
fn fit_common(option: clap::Arg) -> clap::Arg {
    match option.get_id().as_str() {
        "files" => option.help("Workbooks, or folders of them; - is standard input"),
        "output" => option.help("Write to FILE, which stays as it was if the run fails; what --broken or --odd finds is no failure"),
        "values" | "header" | "field" | "delimiter" | "append" | "no_quotes" | "no_mmap" => {
            option.hide(true)
        }
        _ => option,
    }
}

#[derive(Args)]
pub struct PathArgs {
    /// Choose which way to move first [default: horizontal]
    #[arg(long, value_parser = one_of(ORDERS), ignore_case = true)]
    pub order: Option<Order>,
    /// Turn moves back into the word
    #[arg(long, conflicts_with = "order")]
    pub decode: bool,
}

#[derive(Args)]
pub struct RookArgs {
    /// Add a tab and the squares of the pawns
    #[arg(long)]
    pub squares: bool,
}

const IN_AND_OUT: &str = "Input and output";
const TABLES: &str = "Tables";
const TUNING: &str = "Tuning";

// These may stand on either side of the mode's name, so `plan` checks how they combine.
#[derive(Args, Default, PartialEq)]
pub struct Common {
    /// The files to read, in order; with no FILE, or with -, standard input is read
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Convert TEXT instead of reading input; repeat this for more values
    #[arg(short = 'e', long = "value", value_name = "TEXT", help_heading = IN_AND_OUT)]
    #[arg(allow_hyphen_values = true)]
    pub values: Vec<OsString>,
    /// Write to FILE, which stays as it was if the run fails; FILE may also be an input
    #[arg(short, long, value_name = "FILE", help_heading = IN_AND_OUT)]
    pub output: Option<PathBuf>,
    /// Stop at an invalid record, or drop it, copy it or leave its place empty [default: stop]
    #[arg(long, value_name = "ACTION", value_parser = one_of(POLICIES), ignore_case = true)]
    #[arg(help_heading = IN_AND_OUT)]
    pub on_error: Option<OnError>,
    /// Copy the first N lines unconverted (1 if you leave N out); 0 makes every line a record
    #[arg(long, value_name = "N", help_heading = IN_AND_OUT)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    pub header: Option<u64>,
    /// Hide the progress bar, and the reports of invalid records that --on-error lets pass
    #[arg(short, long, help_heading = IN_AND_OUT)]
    pub quiet: bool,

    /// Convert a column of a CSV or TSV file, given by number (from 1) or by name; repeat this for
    /// more
    #[arg(short, long, value_name = "N|NAME", value_parser = field, help_heading = TABLES)]
    pub field: Vec<Field>,
    /// Split fields at this character, or at "tab" [default: found from the first rows]
    #[arg(short, long, value_name = "C", value_parser = delimiter, help_heading = TABLES)]
    pub delimiter: Option<u8>,
    /// Keep the field, and add its result as a new column, headed NAME or "result"; repeat this for
    /// each new column, as in --to pair --append=sheet --append=row --append=col
    #[arg(long, value_name = "NAME", help_heading = TABLES)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = NO_NAME)]
    pub append: Vec<String>,
    /// Treat double quotes as plain text
    #[arg(long, help_heading = TABLES)]
    pub no_quotes: bool,

    /// Use at most N threads [default: the cores available]
    #[arg(short = 'j', long, value_name = "N", help_heading = TUNING)]
    pub threads: Option<usize>,
    /// Read files instead of mapping them into memory
    #[arg(long, help_heading = TUNING, hide = wants_short_help())]
    pub no_mmap: bool,
    /// Use the portable kernel instead of the CPU's vector instructions
    #[arg(long, help_heading = TUNING, hide = wants_short_help())]
    pub no_simd: bool,
    /// Print records, bytes, seconds, throughput, threads and the kernel's share on standard error
    #[arg(long, help_heading = TUNING)]
    pub stats: bool,
}

/// clap's own way to hide an option from `-h` would double the length of `--help`.
fn wants_short_help() -> bool {
    std::env::args_os().any(|argument| argument == "-h")
}

/// The value of an `--append` that gives no name. No argument can hold a NUL.
pub const NO_NAME: &str = "\0";

type Choices<T> = &'static [(&'static str, T)];

const CELL_FORMS: Choices<CellForm> =
    &[("a1", CellForm::A1), ("r1c1", CellForm::R1C1), ("pair", CellForm::Pair)];
const COLUMN_FORMS: Choices<ColumnForm> =
    &[("letters", ColumnForm::Letters), ("number", ColumnForm::Number)];
const NOTATIONS: Choices<Notation> = &[("a1", Notation::A1), ("r1c1", Notation::R1C1)];
pub const PARTS: Choices<Absolute> = &[
    ("all", Absolute::All),
    ("row", Absolute::Row),
    ("column", Absolute::Column),
    ("none", Absolute::None),
];
const DIALECTS: Choices<Dialect> = &[("excel", Dialect::Excel), ("sheets", Dialect::Sheets)];
const ORDERS: Choices<Order> = &[("horizontal", Order::Horizontal), ("vertical", Order::Vertical)];
const POLICIES: Choices<OnError> = &[
    ("stop", OnError::Stop),
    ("skip", OnError::Skip),
    ("keep", OnError::Keep),
    ("blank", OnError::Blank),
];

/// Parses one of the library's enums, which know nothing of clap.
fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |typed| {
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed));
        choice.map(|&(_, value)| value).ok_or("not one of the choices")
    })
}

fn origin(text: &str) -> Result<Cell, crate::Invalid> {
    parse::origin(text.trim().as_bytes())
}

fn field(text: &str) -> Result<Field, &'static str> {
    if text.trim().is_empty() {
        Err("a field must be a number or a name")
    } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
        text.parse::<NonZeroUsize>().map(Field::Number).or(Err("fields count from 1"))
    } else {
        Ok(Field::Name(text.to_owned()))
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        b"\"" | b"\r" | b"\n" => Err("a quote or a line end can't be the delimiter"),
        &[byte] => Ok(byte),
        _ => Err("the delimiter must be one ASCII character, or \"tab\""),
    }
}

/// What most people need, on one screen of 80 x 24.
pub const SHORT_HELP: &str = "\
Converts spreadsheet coordinates between A1 and R1C1: BC23 <-> R23C55

Usage: cellflip [MODE] [OPTIONS] [FILE]...

Examples:
  cellflip -e BC23                               R23C55
  cellflip cells.txt -o flipped.txt              each line to the other notation
  cellflip -f cell audit.csv                     the column headed \"cell\"
  cellflip column -e BC                          55
  cellflip formula --to r1c1 --origin C5 -e =B2  =R[-3]C[-1]
  cellflip workbook --broken book.xlsx           references that lead nowhere

Options:
  -e, --value <TEXT>       Convert TEXT instead of FILE or standard input
  -o, --output <FILE>      Write to FILE, which stays as it was on a failure
  -f, --field <N|NAME>     Convert a column of a CSV or TSV file
      --to <FORM>          Write every cell as a1, r1c1 or pair
      --header             Copy the first line unconverted
      --on-error <ACTION>  Handle invalid records: stop, skip, keep or blank

cellflip --help lists every mode and option. Each mode has a --help of its own.
";

const ROOT_HELP: &str = "\
Examples:
  cellflip -e BC23 -e R1C1                 R23C55 and A1
  cellflip cells.txt -o flipped.txt        each line to the other notation
  cellflip -f cell audit.csv               the column headed \"cell\"; all else is copied
  cellflip formula --help                  each mode has its own help

In the cell, path and rook modes, a first line of digits is a count line, as in contests. It is not
printed, and the run fails if a different number of records follows.

The exit status is 0 on success, 1 for invalid input or a finding of --broken or --odd, and 2 for a
usage or I/O error.";

const CELL_HELP: &str = "\
Examples:
  cellflip cell -e 'Data!A1:B2'            Data!R1C1:R2C2
  cellflip cell --to pair -e BC23          23,55
  cellflip cell --from pair -e '(23, 55)'  BC23
  cellflip cell --to a1 --expand -e A1:B2  A1, B1, A2 and B2
  cellflip cell --areas -e 'A1:B2,D4'      R1C1:R2C2,R4C4
  cellflip cell --absolute -e R2C2         $B$2
  cellflip cell --to a1 --excel cells.txt  all to A1, and all on Excel's grid

A first line of digits is a count line, which gives the number of records and is not printed.";

const COLUMN_HELP: &str = "\
Examples:
  cellflip column -e BC -e 27              55 and AA
  cellflip column --zero-based -e 0        A";

const FORMULA_HELP: &str = "\
Examples:
  cellflip formula --to r1c1 --origin C5 -e '=B2*$A$1'       =R[-3]C[-1]*R1C1
  cellflip formula --to a1 --origin C5 -e '=SUM(C[1])'       =SUM(D:D)
  cellflip formula --to r1c1 -f 2 --origin-field 1 dump.tsv  each row has its own origin";

const WORKBOOK_HELP: &str = "\
Each line has a sheet, a place and a formula, with tabs between them. The places are cells, arrays,
formats, validations, sparklines, tables, charts, pivot tables, names and links.

Examples:
  cellflip workbook --broken models                       what leads nowhere, in a whole folder
  cellflip workbook --deep --reads 'Inputs!C4' book.xlsx  all that depends on that cell
  cellflip workbook --deep --feeds 'Report!A1' book.xlsx  all that this one is made of
  cellflip workbook --odd book.xlsx                       the cells that are worth a look
  cellflip workbook --group book.xlsx                     each filled range on one line";

const PATH_HELP: &str = "\
The board's rows are abcde, fghij, klmno, pqrst, uvwxy and z. Each word starts at a.

Examples:
  cellflip path -e leet                    RDD!RRRUU!!DDD!
  cellflip path --order vertical -e leet   DDR!UURRR!!DDD!
  cellflip path --decode -e 'RR!RRDD!'     co";

const ROOK_HELP: &str = "\
A board is FEN or EPD, or is made of . R B p as 64 characters, 8 rows, or a list.

Examples:
  cellflip rook boards.txt
  cellflip rook --squares -e 8/8/8/1p1R3p/8/8/8/8    2, a tab, and b5 h5";

const GENERATE_HELP: &str = "\
Examples:
  cellflip generate contest --count-line > contest.txt
  cellflip generate rook -n 1000 --seed 7 | cellflip rook";

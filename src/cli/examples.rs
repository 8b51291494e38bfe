//! The examples at the end of each `--help`, and the short help, which is mostly examples.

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
  cellflip workbook --odd book.xlsx              the cells that break a pattern

Options:
  -e, --value <TEXT>       Convert TEXT instead of FILE or standard input
  -o, --output <FILE>      Write to FILE, all or nothing
  -f, --field <N|NAME>     Convert a column of a CSV or TSV file
      --to <FORM>          Write a1, r1c1 or pair, whatever the line has
      --header             Copy the first line unconverted
      --on-error <ACTION>  At an invalid record: stop, skip, keep or blank

cellflip --help has every mode and option. Each mode has a --help of its own.
";

pub const ROOT: &str = "\
Examples:
  cellflip -e BC23 -e R1C1                 R23C55 and A1
  cellflip cells.txt -o flipped.txt        each line to the other notation
  cellflip -f cell audit.csv               the column headed \"cell\"; all else is copied
  cellflip formula --help                  each mode has its own help

Exit status: 0 done, 1 invalid input or an odd cell, 2 usage or I/O error.";

pub const CELL: &str = "\
Examples:
  cellflip cell -e 'Data!A1:B2'            Data!R1C1:R2C2
  cellflip cell --to pair -e BC23          23,55
  cellflip cell --from pair -e '(23, 55)'  BC23
  cellflip cell --to a1 --expand -e A1:B2  A1, B1, A2 and B2
  cellflip cell --areas -e 'A1:B2,D4'      R1C1:R2C2,R4C4
  cellflip cell --absolute -e R2C2         $B$2
  cellflip cell --to a1 --excel cells.txt  all to A1, and all on Excel's grid";

pub const COLUMN: &str = "\
Examples:
  cellflip column -e BC -e 27              55 and AA
  cellflip column --zero-based -e 0        A";

pub const FORMULA: &str = "\
Examples:
  cellflip formula --to r1c1 --origin C5 -e '=B2*$A$1'       =R[-3]C[-1]*R1C1
  cellflip formula --to a1 --origin C5 -e '=SUM(C[1])'       =SUM(D:D)
  cellflip formula --to r1c1 -f 2 --origin-field 1 dump.tsv  each row has its own origin";

#[cfg(feature = "xlsx")]
pub const WORKBOOK: &str = "\
Each line has a sheet, a place and a formula, with tabs between them. The places are cells, arrays,
formats, validations, sparklines, tables, charts, pivot tables, names and links.

Examples:
  cellflip workbook --odd book.xlsx                the cells that break a filled row or column
  cellflip workbook --reads 'Inputs!C4' book.xlsx  what a change to that cell touches
  cellflip workbook --group book.xlsx              each filled range on one line
  cellflip workbook models | grep -F '#REF!'       broken references in a whole folder";

pub const PATH: &str = "\
The board's rows are abcde, fghij, klmno, pqrst, uvwxy and z. Each word starts at a.

Examples:
  cellflip path -e leet                    RDD!RRRUU!!DDD!
  cellflip path --order vertical -e leet   DDR!UURRR!!DDD!
  cellflip path --decode -e 'RR!RRDD!'     co";

pub const ROOK: &str = "\
A board is FEN or EPD, or is made of . R B p as 64 characters, 8 rows, or a list.

Examples:
  cellflip rook boards.txt
  cellflip rook --squares -e 8/8/8/1p1R3p/8/8/8/8    2, a tab, and b5 h5";

pub const GENERATE: &str = "\
Examples:
  cellflip generate contest --count-line > contest.txt
  cellflip generate rook -n 1000 --seed 7 | cellflip rook";

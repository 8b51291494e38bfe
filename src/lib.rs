//! Converts spreadsheet coordinates between A1 and R1C1: `BC23` <-> `R23C55`.
//!
//! | to convert | use |
//! | --- | --- |
//! | a stream of lines, or fields of a table | [`convert`], with [`Options`] |
//! | the same, hearing of each invalid record | [`convert_and_report`] |
//! | one cell or range, from text to text | [`convert_cell`] |
//! | the same, to a value | [`Cell`], [`CellRange`], or with its sheet [`Reference`] |
//! | one column | [`column_letters`], [`column_number`] |
//! | one formula | [`convert_formula`] |
//! | all that holds a reference in an xlsx workbook | [`Workbook`] |
//! | a word on the alphabet board | [`path_moves`], [`path_word`] |
//! | a chess board | [`rook_captures`] |
//!
//! # Values
//!
//! ```
//! use cellflip::{Notation, Reference, convert_cell};
//!
//! assert_eq!(convert_cell("Data!$A$1:B2", &Default::default())?, "Data!R1C1:R2C2");
//!
//! let reference: Reference = "'Q1 Data'!R1C1:R2C2".parse()?;
//! assert_eq!((reference.sheet(), reference.range().cells().count()), (Some("Q1 Data"), 4));
//! assert_eq!(reference.display(Notation::A1).to_string(), "'Q1 Data'!A1:B2");
//! # Ok::<(), cellflip::Invalid>(())
//! ```
//!
//! # Streams
//!
//! ```
//! use cellflip::{Mode, OnError, Options};
//!
//! let mut options = Options::new(Mode::Column(Default::default()));
//! options.on_error = OnError::Keep;
//! let mut out = Vec::new();
//! let summary = cellflip::convert(&b"BC\n?\n27\n"[..], &mut out, &options)?;
//! assert_eq!(out, b"55\n?\nAA\n");
//! assert_eq!(summary.first_invalid[0].line, 2);
//! # Ok::<(), cellflip::Error>(())
//! ```
//!
//! # Workbooks
//!
//! ```
//! # #[cfg(feature = "xlsx")] {
//! use cellflip::{Notation, Workbook};
//!
//! let mut workbook = Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
//! for entry in workbook.entries() {
//!     let entry = entry?;
//!     println!("{}: {}", entry.place(), entry.formula(Notation::R1C1)?);
//! }
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Errors and features
//!
//! A function on one value fails with [`Invalid`], and one on a stream or a workbook with
//! [`Error`]. The library never prints or exits. It has two default features: `xlsx` reads
//! workbooks, and `cli` adds the crates that only the command needs.

// On docs.rs, each item that needs a feature says so.
#![cfg_attr(docsrs, feature(doc_cfg))]
// The table above links to them all the same.
#![cfg_attr(not(feature = "xlsx"), allow(rustdoc::broken_intra_doc_links))]
// Some of the crate serves only the command, workbooks or vector code. A full build finds what is
// dead.
#![cfg_attr(not(all(feature = "cli", target_arch = "x86_64")), allow(dead_code, unused_imports))]

mod address;
mod bytes;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod formula;
#[doc(hidden)]
pub mod harness;
mod input;
mod invalid;
mod kernel;
mod modes;
mod options;
mod pipeline;
mod record;
mod simd;
mod sync;
#[cfg(test)]
mod testing;
#[cfg(feature = "xlsx")]
mod workbook;

pub use address::{Absolute, Cell, CellRange, Cells, Notation, Reference};
pub use error::{BadOptions, BadRecord, Error};
pub use formula::{Dialect, FormulaOptions, convert_formula};
pub use invalid::Invalid;
pub use modes::Mode;
pub use modes::cell::{CellForm, CellOptions, convert_cell};
pub use modes::column::{ColumnForm, ColumnOptions, column_letters, column_number};
pub use modes::path::{Order, PathOptions, path_moves, path_word};
pub use modes::rook::{Captures, RookOptions, rook_captures};
pub use options::Options;
pub use pipeline::{Summary, convert, convert_and_report};
pub use record::{Field, OnError, Table};
#[cfg(feature = "xlsx")]
pub use workbook::{Entries, Entry, Place, Workbook};

/// Runs the README's Rust example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

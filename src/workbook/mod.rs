//! All that holds a reference in an xlsx workbook.
//!
//! ```text
//! zip, XML --read--> entries --list--> group | odd | reads --> lines
//! ```
//!
//! [`Workbook`] is the first arrow. All of it streams, and what must be remembered counts against
//! one `budget`.

mod book;
mod budget;
mod entry;
mod place;
mod query;
mod read;
mod refusal;
mod sheet_names;

pub use self::book::{Entries, Workbook};
pub use self::entry::Entry;
pub use self::place::Place;
pub use self::query::{
    Findings, Query, Request, Target, WorkbookFiles, WorkbookOptions, list_files, list_formulas,
    list_into,
};
pub use self::read::zip_bytes;

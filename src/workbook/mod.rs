//! All that holds a reference in an xlsx workbook.
//!
//! ```text
//! zip, XML --read--> entries --query--> lines
//! ```
//!
//! [`Workbook`] is the first arrow, and the command adds the second. Both stream.

mod book;
mod entry;
mod place;
mod query;
mod read;
mod refusal;
mod sheet_names;

pub use self::book::{Entries, Entry, Workbook};
pub use self::place::Place;
pub use self::query::{Question, Request};
#[cfg(feature = "cli")]
pub use self::query::{Style, Target, WorkbookFile};
#[cfg(feature = "cli")]
pub use self::read::zip_bytes;

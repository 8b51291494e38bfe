//! From a zip file to entries.
//!
//! `zip` finds the parts, and `xml` reads one. All but the sheets is read first, into the
//! `catalog`. After that the sheets don't depend on each other, and can be read in any order.

mod attachments;
mod catalog;
mod cells;
mod fast;
mod opened;
mod overlays;
mod parts;
mod sheet;

#[cfg(test)]
mod tests;
mod xml;
mod zip;

pub use self::attachments::SheetTable;
pub use self::catalog::{Catalog, Detail};
pub use self::sheet::SectionReader;

pub use self::opened::{Opened, SharedTexts, XML_WORTH_THREADS};
pub use self::xml::unescape;
pub use self::zip::{Archive, Zip, zip_bytes};

//! From a zip file to entries.
//!
//! `zip` finds the parts, and `xml` reads one. All but the sheets is read first, into the `catalog`.
//! After that the sheets don't depend on each other, and can be read in any order.

mod attachments;
mod catalog;
mod cells;
mod fast;
mod overlays;
mod parts;
mod sheet;
#[cfg(test)]
mod tests;
mod xml;
mod zip;

use std::io;

pub use self::attachments::Table;
pub use self::catalog::{Catalog, Detail};
use self::sheet::SheetReader;
use self::xml::Xml;
pub use self::xml::is_number;
pub use self::zip::{Archive, Zip, inflate_ahead, zip_bytes};
use super::entry::EntryBatch;
use super::refusal::{refused, within};
use crate::input::decode::Reader;

/// Reads one section of the listing: a sheet with all that is attached to it, or the workbook's names
/// and links.
pub struct SectionReader<'a> {
    catalog: &'a Catalog,
    section: usize,
    /// It is `None` once the sheet's checksum has been found right.
    pub sheet: Option<SheetReader<'a>>,
    has_ended: bool,
}

impl<'a> SectionReader<'a> {
    /// `open` inflates the part at a path. Without `simd` it uses only what every CPU has.
    pub fn new(
        catalog: &'a Catalog,
        section: usize,
        simd: bool,
        open: impl FnOnce(&'a str) -> io::Result<Reader<'a>>,
    ) -> io::Result<Self> {
        let mut this = Self { catalog, section, sheet: None, has_ended: false };
        if let Some(path) = &catalog.sections[section].path {
            let xml = open(path).and_then(Xml::new).map_err(|error| this.in_sheet(error))?;
            this.sheet = Some(SheetReader::new(xml, section, catalog, simd));
        }
        Ok(this)
    }

    /// Replaces what `batch` holds with the next entries. Returns `false` at the end of the section.
    pub fn fill(&mut self, batch: &mut EntryBatch) -> io::Result<bool> {
        batch.clear();
        if let Some(sheet) = &mut self.sheet {
            if sheet.fill(batch).map_err(|error| self.in_sheet(error))? {
                return Ok(true);
            }
            self.sheet = None;
        }
        match &self.catalog.damage {
            _ if std::mem::replace(&mut self.has_ended, true) => return Ok(false),
            Some((section, cause)) if *section == self.section => return Err(refused(cause)),
            _ => batch.clone_from(&self.catalog.sections[self.section].entries),
        }
        Ok(true)
    }

    /// Reads on to the sheet's checksum.
    pub fn skip_rest(&mut self) -> io::Result<()> {
        let skipped = self.sheet.as_mut().map_or(Ok(()), SheetReader::skip_rest);
        skipped.map_err(|error| self.in_sheet(error))
    }

    fn in_sheet(&self, error: io::Error) -> io::Error {
        within(format_args!("the sheet {}", self.catalog.sheets.all()[self.section]), error)
    }
}

//! A workbook whose catalog has been read, so that any of its sheets can be.

use std::collections::HashMap;
use std::{io, thread};

use super::catalog::{Catalog, Detail};
use super::parts::Parts;
use super::sheet::SectionReader;
use super::zip::{Archive, inflate_ahead};
use crate::workbook::budget::{Budget, give_back_free_memory};
use crate::workbook::entry::{EntryBatch, EntryRef};

/// Less XML than this is read sooner than threads start.
pub const XML_WORTH_THREADS: u64 = 1 << 20;

/// This holds some of a workbook's shared strings by their numbers. One is `None` until it has been
/// read.
pub type SharedTexts = HashMap<usize, Option<String>>;

#[derive(Clone, Copy)]
pub struct Opened<'a> {
    pub zip: &'a dyn Archive,
    pub catalog: &'a Catalog,
    pub simd: bool,
    /// Whether a large sheet may be inflated on another thread.
    pub has_spare_thread: bool,
}

impl Opened<'_> {
    /// Lets `read` take the entries of a section.
    pub fn with_reader(
        &self,
        section: usize,
        detail: Detail,
        budget: Budget<'_>,
        read: impl FnOnce(SectionReader<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let is_large = self.catalog.sections[section].size >= XML_WORTH_THREADS;
        let is_ahead = is_large && self.has_spare_thread;
        let result = thread::scope(|scope| {
            let open = |path| {
                if is_ahead { inflate_ahead(self.zip, path, scope) } else { self.zip.inflate(path) }
            };
            read(SectionReader::new(self.catalog, section, detail, budget, self.simd, open)?)
        });
        if is_large {
            give_back_free_memory();
        }
        result
    }

    pub fn each_entry(
        &self,
        section: usize,
        detail: Detail,
        budget: Budget<'_>,
        visit: &mut dyn FnMut(EntryRef<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.with_reader(section, detail, budget, |mut reader| {
            let mut batch = EntryBatch::default();
            while reader.fill(&mut batch)? {
                batch.iter().try_for_each(&mut *visit)?;
            }
            Ok(())
        })
    }

    /// Fills in the shared `texts` that are wanted, by their numbers. It reads all in one pass, and
    /// keeps no other.
    pub fn read_shared_strings(
        &self,
        budget: &mut Budget<'_>,
        texts: &mut SharedTexts,
    ) -> io::Result<()> {
        let Some(path) = self.catalog.shared_strings.as_ref().filter(|_| !texts.is_empty()) else {
            return Ok(());
        };
        let mut number = 0;
        Parts::new(self.zip, Budget::USUAL).each_element(path, &mut |element, xml| {
            if element.name() == "si" {
                if let Some(text) = texts.get_mut(&number).map(Option::get_or_insert_default) {
                    xml.read_runs(text)?;
                    budget.keep(text.len())?;
                }
                number += 1;
            }
            Ok(())
        })
    }
}

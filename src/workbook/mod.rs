//! All that holds a reference in an xlsx workbook.
//!
//! ```text
//! zip, XML --read--> entries --query--> lines
//!                      |        ^
//!                      meaning--'
//! ```
//!
//! [`Workbook`] is the first arrow, and the command adds the second. Both stream. `meaning` says
//! what a formula reads, for the questions that need that.

use std::fmt;
use std::io::{self, Read, Seek};
use std::iter::FusedIterator;
use std::ops::Range;
use std::sync::Arc;

use self::budget::Budget;
use self::entry::{EntryBatch, EntryInfo, EntryRef};
use self::read::{Archive, Catalog, Detail, SectionReader, Zip};
use crate::address::{Notation, SheetNames};
use crate::error::Error;
use crate::formula::stored::Templates;
use crate::invalid::Invalid;

mod area;
mod budget;
mod entry;
mod meaning;
mod place;
mod query;
mod read;
mod refusal;
#[cfg(test)]
mod tests;

pub use self::place::Place;
pub use self::query::{FileName, Question, Request, Style, Target, WorkbookFile};
pub use self::read::zip_bytes;
pub use self::refusal::{LockFile, is_lock_file};

/// An xlsx or xlsm workbook, as a list of all that holds a reference.
///
/// It reads no values, shared strings or styles, and never writes.
///
/// ```
/// use cellflip::{Notation, Place, Workbook};
///
/// let mut workbook = Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
/// let mut cells = Vec::new();
/// for entry in workbook.entries() {
///     let entry = entry?;
///     if let Place::Cell(cell) = entry.place()
///         && entry.formula(Notation::A1)?.contains("C4")
///     {
///         cells.push(cell.to_string());
///     }
/// }
/// assert_eq!(cells, ["D4", "D5"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[non_exhaustive]
pub struct Workbook<R> {
    zip: Zip<R>,
    catalog: Catalog,
}

impl<R: Read + Seek + Send> Workbook<R> {
    /// Reads the list of sheets and names. `reader` needs no buffer.
    ///
    /// ```
    /// use std::io::Cursor;
    ///
    /// use cellflip::Workbook;
    ///
    /// assert!(Workbook::open(Cursor::new(std::fs::read("fixtures/budget.xlsx")?)).is_ok());
    /// let refusal = Workbook::open(Cursor::new("A1,B2")).unwrap_err();
    /// assert!(refusal.to_string().contains("not an xlsx workbook"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Read`], with the cause, if it is damaged or is of another kind, such as xls.
    pub fn open(reader: R) -> Result<Self, Error> {
        let mut budget = Budget::USUAL;
        let zip = Zip::open(reader, &mut budget).map_err(Error::Read)?;
        let catalog = Catalog::read(&zip, Detail::References, budget).map_err(Error::Read)?;
        Ok(Self { zip, catalog })
    }

    /// The names of its sheets in their order, with the hidden ones.
    ///
    /// ```
    /// let workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// assert_eq!(workbook.sheets().next(), Some("Budget"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sheets(&self) -> impl ExactSizeIterator<Item = &str> {
        self.catalog.sheets.all().iter().map(String::as_str)
    }

    /// Its entries, from the start, in bounded memory.
    ///
    /// Sheets come in the workbook's order, each with its cells first. Names and links come last.
    ///
    /// ```
    /// let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// for entry in workbook.entries() {
    ///     assert_eq!(entry?.sheet(), Some("Budget"));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn entries(&mut self) -> Entries<'_> {
        let zip = &self.zip;
        let catalog = &self.catalog;
        let batch = EntryBatch::default();
        let sections = 0..catalog.sections.len();
        Entries { zip, catalog, sections, reader: None, batch, taken: 0 }
    }
}

impl<R> fmt::Debug for Workbook<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workbook").field("sheets", &self.catalog.sheets.all()).finish()
    }
}

/// The entries of a [`Workbook`].
///
/// Damage, or one of the limits on memory, gives an [`Error::Read`], and then the iterator ends. A
/// sheet's checksum is at its end, so the entries of the sheet that failed are not to be trusted.
///
/// ```
/// let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
/// let entries: Vec<_> = workbook.entries().collect::<Result<_, _>>()?;
/// assert_eq!(entries.len(), 37);
/// # Ok::<(), std::io::Error>(())
/// ```
#[non_exhaustive]
pub struct Entries<'a> {
    zip: &'a dyn Archive,
    catalog: &'a Catalog,
    /// These sections are still to be opened.
    sections: Range<usize>,
    reader: Option<SectionReader<'a>>,
    batch: EntryBatch,
    /// How many of the batch's entries have been given.
    taken: usize,
}

impl Entries<'_> {
    fn read_next(&mut self) -> io::Result<Option<Entry>> {
        loop {
            if let Some(entry) = self.batch.get(self.taken) {
                self.taken += 1;
                return Ok(Some(Entry::new(entry, &self.catalog.sheets)));
            }
            self.taken = 0;
            if let Some(reader) = &mut self.reader
                && reader.fill(&mut self.batch)?
            {
                continue;
            }
            let Some(section) = self.sections.next() else { return Ok(None) };
            let open = |path| self.zip.inflate(path);
            let budget = self.catalog.budget;
            self.reader = Some(SectionReader::new(
                self.catalog,
                section,
                Detail::References,
                budget,
                true,
                open,
            )?);
        }
    }
}

impl Iterator for Entries<'_> {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.read_next();
        if next.is_err() {
            (self.sections, self.reader, self.batch) = Default::default();
        }
        next.map_err(Error::Read).transpose()
    }
}

impl FusedIterator for Entries<'_> {}

impl fmt::Debug for Entries<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entries").finish_non_exhaustive()
    }
}

/// A formula of a [`Workbook`], or a link to another one, and where it stands.
///
/// ```
/// use cellflip::{Notation, Workbook};
///
/// let mut workbook = Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
/// let entry = workbook.entries().next().unwrap()?;
/// let (sheet, formula) = (entry.sheet().unwrap_or(""), entry.formula(Notation::A1)?);
/// assert_eq!(format!("{sheet}!{} {formula}", entry.place()), "Budget!D2 =B2*C2*(1+$G$1)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Entry {
    sheets: Arc<SheetNames>,
    info: EntryInfo,
    place: Arc<Place>,
    /// It is empty if the formula is a shared one.
    own_text: String,
}

impl Entry {
    fn new(EntryRef { info, text, .. }: EntryRef<'_>, sheets: &Arc<SheetNames>) -> Self {
        Self {
            sheets: Arc::clone(sheets),
            info: info.clone(),
            place: info.place.clone().unwrap_or_else(|| Place::Cell(info.origin).into()),
            own_text: if info.shared.is_some() { "" } else { text }.to_owned(),
        }
    }

    /// The name of its sheet. A link has none, and neither has a name of the whole workbook.
    ///
    /// ```
    /// # let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// let entry = workbook.entries().next().unwrap()?;
    /// assert_eq!(entry.sheet(), Some("Budget"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sheet(&self) -> Option<&str> {
        self.sheets.get(self.info.sheet)
    }

    /// What holds it.
    ///
    /// ```
    /// # let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// let entry = workbook.entries().next().unwrap()?;
    /// assert_eq!(*entry.place(), cellflip::Place::Cell("D2".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Its formula in `notation`: `=A1`, or `{=A1}` for an array formula. A link gives what it
    /// stands for, such as a path.
    ///
    /// Relative references count from its cell, or from the top left of the box round its areas. If
    /// it has neither, they count from A1.
    ///
    /// ```
    /// # let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// let entry = workbook.entries().next().unwrap()?;
    /// assert_eq!(entry.formula(cellflip::Notation::R1C1)?, "=RC[-2]*RC[-1]*(1+R1C7)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is malformed, such as by a string that is not closed; if it is over 1 MiB; or if
    /// it is that of a shared formula, and no earlier cell holds it.
    pub fn formula(&self, notation: Notation) -> Result<String, Invalid> {
        let entry = EntryRef::new(&self.info, &self.own_text);
        let mut out = Vec::new();
        entry.convert(&mut Templates::new(&self.sheets), notation, self.info.origin, &mut out)?;
        // Only ASCII is replaced, so nothing is lost.
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("sheet", &self.sheet())
            .field("place", &self.place)
            .field("formula", &self.formula(Notation::A1))
            .finish()
    }
}

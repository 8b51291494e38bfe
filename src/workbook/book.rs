//! An open workbook, and the iterator over its entries.

use std::fmt;
use std::io::{self, BufReader, Read, Seek};
use std::iter::FusedIterator;

use zip::ZipArchive;

use super::budget::Budget;
use super::entry::Entry;
use super::read::{Catalog, Detail, Directory, EntryReader, Package, Parcel};
use crate::error::Error;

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
    archive: ZipArchive<BufReader<R>>,
    directory: Directory,
    catalog: Catalog,
    detail: Detail,
    /// With what the others take.
    budget: Budget,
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
        Self::open_for(reader, Detail::All).map_err(Error::Read)
    }

    pub(super) fn open_for(reader: R, detail: Detail) -> io::Result<Self> {
        let mut budget = Budget::default();
        let (mut archive, directory) = Directory::open(reader, detail, &mut budget)?;
        let mut package = Package::new(&mut archive, &directory);
        let catalog = Catalog::read(&mut package, detail, &mut budget)?;
        Ok(Self { archive, directory, catalog, detail, budget })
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
        let detail = self.detail;
        let (package, catalog, budget) = self.parts();
        let reader = Some(EntryReader::new(package, catalog, detail, budget));
        Entries { reader, parcel: Parcel::default(), taken: 0 }
    }

    pub(super) fn parts(&mut self) -> (Package<'_>, &Catalog, Budget) {
        (Package::new(&mut self.archive, &self.directory), &self.catalog, self.budget)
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
    /// `None` after an error.
    reader: Option<EntryReader<'a>>,
    parcel: Parcel,
    /// How many of the parcel's entries have been given.
    taken: usize,
}

impl Iterator for Entries<'_> {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let reader = self.reader.as_mut()?;
        loop {
            if let Some(entry) = self.parcel.get(self.taken) {
                self.taken += 1;
                return Some(Ok(entry.to_owned(&reader.catalog().sheets)));
            } else if reader.is_done() {
                return None;
            }
            self.taken = 0;
            if let Err(error) = reader.fill(&mut self.parcel) {
                self.reader = None;
                return Some(Err(Error::Read(error)));
            }
        }
    }
}

impl FusedIterator for Entries<'_> {}

impl fmt::Debug for Entries<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entries").finish_non_exhaustive()
    }
}

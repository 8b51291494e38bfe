//! The formulas of an xlsx workbook, as another source of records.
//!
//! `package` finds the sheets in the zip file, `sheet` finds the formulas in each, and `listing`
//! converts and writes them. All of it streams; only `shared` and `groups` remember anything.

mod list;
mod read;

use std::io::{Read, Seek, Write};

use self::list::listing::Listing;
pub use self::list::options::WorkbookOptions;
use self::read::package::Package;
use self::read::parcel::Batch;
use self::read::sheet::Formulas;
use crate::error::Error;
use crate::pipeline::{Observer, Sink, Summary, Threads};

/// Lists every formula of an xlsx or xlsm workbook, in bounded memory.
///
/// Each line has a sheet's name, a cell in A1 and its formula, with tabs between them. A field is
/// quoted as in CSV if it holds a tab or a line break, or starts with `"`. Neither side needs a
/// buffer.
///
/// ```
/// use cellflip::{Notation, WorkbookOptions};
///
/// let mut options = WorkbookOptions::new(Notation::R1C1);
/// options.group = true;
/// let mut out = Vec::new();
/// cellflip::list_formulas(std::fs::File::open("fixtures/budget.xlsx")?, &mut out, &options)?;
/// assert!(out.starts_with(b"Budget\tD2:D4\t=RC[-2]*RC[-1]*(1+R1C7)\n"));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Read`] if the workbook is damaged or of another kind, and [`Error::Record`] for a
/// formula that can't be converted. A sheet's checksum is at its end, so after a read error the
/// last sheet's lines are not to be trusted.
pub fn list_formulas(
    workbook: impl Read + Seek + Send,
    output: impl Write,
    options: &WorkbookOptions,
) -> Result<Summary, Error> {
    let mut sink = Sink::new(output);
    list_into(workbook, options, &mut sink, &mut ())?;
    Ok(sink.into_summary())
}

/// As [`list_formulas`], into the sink of a run.
pub fn list_into(
    workbook: impl Read + Seek + Send,
    options: &WorkbookOptions,
    sink: &mut Sink<impl Write>,
    observer: &mut dyn Observer,
) -> Result<(), Error> {
    options.validate()?;
    let mut package = Package::open(workbook).map_err(Error::Read)?;
    let threads = Threads::new(options.threads, 2);
    for sheet in package.sheets().map_err(Error::Read)? {
        let formulas = Formulas::new(package.read(sheet.part).map_err(Error::Read)?);
        let result =
            list_sheet(formulas, Listing::new(&sheet.name, *options, sink, observer), &threads);
        sink.threads = threads.started();
        result?;
    }
    Ok(())
}

/// Reads each batch while the one before it is listed.
fn list_sheet(
    mut formulas: Formulas<'_>,
    mut listing: Listing<'_, impl Write>,
    threads: &Threads,
) -> Result<(), Error> {
    let [mut batch, mut next] = <[Batch; 2]>::default();
    let mut has_more = formulas.fill(&mut batch);
    while has_more.map_err(Error::Read)? {
        has_more = Ok(false);
        let listed =
            threads.beside(|| has_more = formulas.fill(&mut next), || listing.list(&batch, false));
        // Damage may be the true cause of a bad formula, and only the checksum can tell.
        if let Err(Error::Record(_)) = listed {
            has_more.and_then(|_| formulas.skip_rest()).map_err(Error::Read)?;
            return listed;
        }
        listed?;
        std::mem::swap(&mut batch, &mut next);
    }
    listing.list(&batch, true)
}

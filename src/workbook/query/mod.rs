//! From entries to lines.
//!
//! A `question` turns entries into lines, and knows no zip file, no error policy and no output:
//! `groups`, `odd` and `reads` are one each. `listing` puts one workbook's entries to it, `printer`
//! spells the lines, and `files` keeps several workbooks in order.

mod files;
mod groups;
mod listing;
mod odd;
mod options;
mod printer;
mod question;
mod reads;
#[cfg(test)]
mod testing;

use std::io::{Read, Seek, Write};

pub use self::files::{WorkbookFiles, list_files};
pub use self::listing::Findings;
use self::listing::list_workbook;
pub use self::options::{Query, Request, WorkbookOptions};
use self::printer::{Portion, Printer};
pub use self::reads::Target;
use crate::error::Error;
use crate::pipeline::{Observer, Sink, Summary, Threads};

/// Lists the formula of every cell of an xlsx or xlsm workbook, in bounded memory.
///
/// Each line has a sheet's name, a cell in A1 and its formula, with tabs between them. A field is
/// quoted as in CSV if it holds a tab or a line break, or starts with `"`. Neither side needs a
/// buffer. [`Workbook`](crate::Workbook) gives values instead of text, and names, charts and the
/// like as well.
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
    options.request()?.list(workbook, sink, observer)
}

impl Request {
    /// Lists one workbook, which need not be a file.
    pub fn list(
        &self,
        workbook: impl Read + Seek + Send,
        sink: &mut Sink<impl Write>,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let (threads, mut portion) = (Threads::new(self.threads, 2), Portion::default());
        let mut write = |portion: &mut Portion| portion.write_to(sink, observer);
        let printer = Printer::new(self.style, None, &mut portion, &mut write);
        let listed = list_workbook(workbook, self, &threads, printer);
        sink.threads = threads.started();
        portion.write_to(sink, observer).and(listed).map(drop)
    }
}

//! Spells the lines of a listing, and hands them on in bounded amounts.

use std::io;

use super::request::{FileName, Request, Style};
use crate::address::{CellRange, SheetNames};

use crate::bytes::{are_all, is_unprintable};
use crate::formula::push_cell;
use crate::formula::stored::Templates;
use crate::pipeline::Turn;
use crate::record::{Converted, push_as_text, quote_from};
use crate::workbook::place::Place;

/// Lines are written once there are this many bytes of them, if it is their turn.
const WRITE_SIZE: usize = 128 << 10;
/// A task whose turn has not come waits once it has this many, so that memory stays flat.
const MOST_HELD: usize = 3 << 20;

/// One line of a listing, not yet spelled.
pub struct Line<'a> {
    pub sheet: Option<usize>,
    /// With no `place`, the line stands in one cell or in a group of them.
    pub place: Option<&'a Place>,
    pub cells: CellRange,
    pub formula: &'a [u8],
    /// The formula that an odd cell should hold, or why a line is not sure to be a reader.
    pub note: Option<&'a [u8]>,
}

/// The lines of one task. The last of them stay in `output`, for the runner to deliver.
pub struct Printer<'a> {
    pub request: &'a Request,
    name: &'a FileName,
    pub sheets: &'a SheetNames,
    pub templates: Templates<'a>,
    pub output: &'a mut Converted,
    turn: &'a dyn Turn,
    /// The sheet of the last line, and the fields that its lines start with.
    head: (Option<usize>, Vec<u8>),
}

impl<'a> Printer<'a> {
    pub fn new(
        request: &'a Request,
        name: &'a FileName,
        sheets: &'a SheetNames,
        output: &'a mut Converted,
        turn: &'a dyn Turn,
    ) -> Self {
        Self {
            request,
            name,
            sheets,
            templates: Templates::new(sheets),
            output,
            turn,
            head: Default::default(),
        }
    }

    pub fn print(&mut self, line: Line<'_>) -> io::Result<()> {
        let Line { sheet, place, cells, formula, note } = line;
        let style = self.request.style;
        let out = &mut self.output.out;
        let (head_sheet, head) = &mut self.head;
        if head.is_empty() || *head_sheet != sheet {
            *head_sheet = sheet;
            head.clear();
            self.name.label.as_ref().inspect(|label| style.push_field(label, head));
            style.push_field(self.sheets.get(sheet).unwrap_or_default().as_bytes(), head);
        }
        out.extend_from_slice(head);
        if let Some(place) = place {
            style.push_field(place.exact().as_bytes(), out);
        } else {
            push_cell(cells.top_left(), out);
            if cells.top_left() != cells.bottom_right() {
                out.push(b':');
                push_cell(cells.bottom_right(), out);
            }
            out.push(style.delimiter());
        }
        style.push_field(formula, out);
        // All the rows of a table have the same fields.
        if note.is_some() || (style != Style::Lines && self.request.note_heading().is_some()) {
            style.push_field(note.unwrap_or_default(), out);
        }
        out.pop();
        out.push(b'\n');
        if out.len() < MOST_HELD { Ok(()) } else { self.write() }
    }

    /// Writes the lines so far, if there are enough and that needs no waiting.
    pub fn offer(&mut self) -> io::Result<()> {
        // A sheet with few lines to give must still move the progress bar.
        let is_due = self.output.out.len() >= WRITE_SIZE || self.output.bytes >= MOST_HELD as u64;
        if is_due && self.turn.has_come() { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> io::Result<()> {
        let flow = self.turn.write(&mut |sink| {
            sink.observer.begin_input(&self.name.in_messages, None);
            sink.deliver(self.output)
        });
        // The run has then ended for a cause of its own, so nobody hears of this error.
        flow.continue_value().ok_or_else(|| io::ErrorKind::Interrupted.into())
    }
}

/// What comes before the lines of all the files. Excel needs the byte order mark to read UTF-8.
pub fn header(request: &Request, has_labels: bool) -> Vec<u8> {
    let Style::Table(delimiter) = request.style else { return Vec::new() };

    let names = has_labels.then_some("file").into_iter().chain(["sheet", "place", "formula"]);
    let names = Vec::from_iter(names.chain(request.note_heading()))
        .join(&char::from(delimiter).to_string());
    format!("\u{feff}{names}\n").into_bytes()
}

impl Style {
    fn delimiter(self) -> u8 {
        if let Self::Table(delimiter) = self { delimiter } else { b'\t' }
    }

    /// Appends a field and the delimiter after it.
    #[inline(always)]
    fn push_field(self, text: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Table(_) => push_table_field(text, out),
            Self::Lines if are_all(text, |byte| matches!(byte, b' '..=b'~')) => {
                out.extend_from_slice(text)
            }
            Self::Lines => push_printable(text, out),
        }
        out.push(self.delimiter());
    }
}

fn push_table_field(text: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    push_as_text(text, out);
    // A spreadsheet may split a row at any usual delimiter, whichever the table has.
    if text.iter().any(|byte| b",;\t\"\r\n".contains(byte)) {
        quote_from(start, out);
    }
}

/// A path may have bytes that are not UTF-8. They are copied, so that it still names its file.
fn push_printable(text: &[u8], out: &mut Vec<u8>) {
    for chunk in text.utf8_chunks() {
        for piece in chunk.valid().split(is_unprintable) {
            out.extend_from_slice(piece.as_bytes());
            out.push(b' ');
        }
        out.pop();
        out.extend_from_slice(chunk.invalid());
    }
}

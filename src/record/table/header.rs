//! The top of a table: its `sep=` line, its header, and from those its dialect.

use std::cmp::Reverse;
use std::io;
use std::num::NonZeroUsize;

use super::dialect::{CsvDialect, QUOTE, RowExtent, Scanner};
use super::layout::{Layout, Wiring};
use super::{Field, Table};
use crate::bytes::{fold_case, trim, unwrap_value};
use crate::error::{BadRecord, Error, NameList};
use crate::invalid::Invalid;
use crate::record::framing::without_end;
use crate::record::preamble::Preamble;
use crate::simd::Instructions;

/// How far down a header is looked for.
pub const SEARCHED_ROWS: u64 = 20;

const USUAL_DELIMITERS: &[u8] = b"\t,;|";
const NEWLINES: [&[u8]; 3] = [b"\r\n", b"\n", b"\r"];

/// What the earlier inputs of a run have written, which later ones join to make one table.
#[derive(Default)]
pub struct EarlierTables {
    has_bytes: bool,
    /// The top of the first that was not empty.
    first: Option<Shape>,
}

#[derive(Clone)]
struct Shape {
    delimiter: u8,
    has_one_column: bool,
    names: Vec<String>,
}

impl Shape {
    fn columns(&self) -> String {
        let delimited = format!("the delimiter {:?}", char::from(self.delimiter));
        if self.has_one_column { "one column".into() } else { delimited }
    }
}

impl EarlierTables {
    /// Fails if the rows of `this` table would not fit below those of the first.
    fn join(&mut self, this: &Shape) -> Result<(), Error> {
        let first = self.first.get_or_insert_with(|| this.clone());
        let folded = |shape: &Shape| Vec::from_iter(shape.names.iter().map(|name| fold(name)));
        let difference = if this.delimiter != first.delimiter {
            format!("this table has {}, but the first has {}", this.columns(), first.columns())
        } else if folded(this) != folded(first) {
            let these = NameList(&this.names);
            let first = NameList(&first.names);
            format!("the header has the names {these}, but the first table's has {first}")
        } else {
            return Ok(());
        };
        let message = format!("{difference}; convert each file by itself");
        Err(Error::Read(io::Error::new(io::ErrorKind::InvalidData, message)))
    }
}

impl Preamble<'_> {
    /// Reads the top of `table`, with at least `header` rows, and returns the framing of the rest.
    /// The top is copied unless an `earlier` table has given the output one.
    pub fn before_rows(
        &mut self,
        table: &Table,
        wiring: Wiring,
        header: u64,
        instructions: Instructions,
        earlier: &mut EarlierTables,
    ) -> Result<Layout, Error> {
        let survey = Survey { delimiter: table.delimiter, newline: None, quotes: table.quotes };
        let bom = self.take_bom()?;
        let held = if earlier.has_bytes { Vec::new() } else { bom.to_vec() };
        let is_copied = earlier.first.is_none();
        let mut top = Top {
            preamble: self,
            table,
            survey,
            is_copied,
            held,
            row: Vec::new(),
            has_quoted_headings: false,
        };
        top.read_sep_line()?;
        earlier.has_bytes |= !bom.is_empty() || !top.row.is_empty();
        let names_delimiter = top.survey.delimiter.is_some();
        let named = top.find_names()?;
        // Only an empty input lacks the names, and it needs no bindings.
        let lacks_names = named.is_empty() && table.has_names();
        let index = |field: &Field| index_of(field, &named, top.preamble.lines + 1);
        let bindings = if lacks_names { Vec::new() } else { table.bindings(wiring, index)? };
        let last = top.read_header(header, named.len())?;
        let width = last.len().max(named.len());
        if !std::mem::replace(&mut top.is_copied, true) {
            top.held.clear();
        }
        if top.survey_first_row()? || width > 0 {
            let names = if table.has_names() { named } else { last };
            let delimiter = top.survey.dialect().delimiter;
            let has_one_column = !names_delimiter && width.max(top.names(delimiter).len()) == 1;
            earlier.join(&Shape { delimiter, has_one_column, names })?;
        }
        top.flush()?;

        let (most_fields, spare_fields) = top.bounds(width, names_delimiter);
        Ok(Layout {
            dialect: top.survey.dialect(),
            wiring,
            bindings,
            appends: !table.appends.is_empty(),
            width,
            most_fields,
            spare_fields,
            newline: top.survey.newline.unwrap_or(b"\n"),
            instructions,
        })
    }
}

fn positions(names: &[String], name: &str) -> impl Iterator<Item = usize> {
    let wanted = fold(name);
    (0..names.len()).filter(move |&index| fold(&names[index]) == wanted)
}

/// Where `field` is, below a header that has `names` on this `line`.
fn index_of(field: &Field, names: &[String], line: u64) -> Result<usize, Error> {
    let name = match field {
        Field::Number(number) => return Ok(number.get() - 1),
        Field::Name(name) => name.clone(),
    };
    match positions(names, &name).take(2).collect::<Vec<_>>()[..] {
        [index] => Ok(index),
        [] => Err(Error::MissingName { name, found: names.to_vec() }),
        _ => Err(Error::RepeatedName { line, name }),
    }
}

/// Names are compared without their letter case and the spaces round them.
fn fold(name: &str) -> String {
    fold_case(name.trim())
}

/// Reads the rows above the records. Nothing is written until the field's names are found.
struct Top<'a, 'b> {
    preamble: &'a mut Preamble<'b>,
    table: &'a Table,
    survey: Survey,
    is_copied: bool,
    /// Output that waits until the table is known to be usable.
    held: Vec<u8>,
    /// The row that was last peeked at, with its line end.
    row: Vec<u8>,
    /// Whether each field of the header's last row is quoted.
    has_quoted_headings: bool,
}

impl Top<'_, '_> {
    /// A title or a header with a stray quote would take the rows below with it, unconverted.
    fn refuse_stray_quote(&self) -> Result<(), Error> {
        let readings = self.survey.delimiters().iter().map(|&delimiter| {
            CsvDialect { delimiter, ..self.survey.dialect() }.split(&self.row, |_, _| {})
        });
        // The delimiter may be unknown still, so the reading that takes in most of the row decides.
        match readings.max_by_key(|row| (row.length, !row.has_stray_quote)) {
            Some(RowExtent { has_stray_quote: true, lines, .. }) => {
                Err(self.preamble.bad_record(Invalid::StrayQuote { lines }, &self.row))
            }
            _ => Ok(()),
        }
    }

    fn peek(&mut self) -> Result<bool, Error> {
        let found = self.preamble.peek(&mut self.row, self.survey.row_length())?;
        // The first row's line end decides for the whole table.
        let newline = NEWLINES.into_iter().find(|end| self.row.ends_with(end));
        self.survey.newline = self.survey.newline.or(newline);
        Ok(found)
    }

    /// Consumes the row that was peeked at, and holds it for output.
    fn hold(&mut self) {
        self.held.extend_from_slice(&self.row);
        self.preamble.input.consume(self.row.len());
        self.preamble.lines += self.survey.dialect().count_line_ends(&self.row);
    }

    fn flush(&mut self) -> Result<(), Error> {
        if self.is_copied {
            self.preamble.input.write(&self.held)?;
        }
        self.held.clear();
        Ok(())
    }

    /// Excel hides this line, so it is not one of the header's rows.
    fn read_sep_line(&mut self) -> Result<(), Error> {
        self.peek()?;
        let line = without_end(&self.row);
        let line = if line.starts_with(&[QUOTE]) { unwrap_value(line) } else { line };
        if let [key @ .., delimiter] = line
            && key.eq_ignore_ascii_case(b"sep=")
            && delimiter.is_ascii()
            && *delimiter != QUOTE
        {
            self.survey.delimiter.get_or_insert(*delimiter);
            self.hold();
        }
        Ok(())
    }

    /// Holds the rows above the one with every name, and leaves that one to be read again. Returns
    /// its names, or none if no name or no row was given.
    fn find_names(&mut self) -> Result<Vec<String>, Error> {
        let wanted = Vec::from_iter(self.table.names());
        let has = |read: &[String], name| positions(read, name).next().is_some();
        let likeness =
            |read: &[String]| (wanted.iter().filter(|name| has(read, name)).count(), read.len());
        let mut likeliest = Vec::new();
        while !wanted.is_empty() && self.preamble.rows < SEARCHED_ROWS && self.peek()? {
            self.refuse_stray_quote()?;
            let mut readings: Vec<_> =
                self.survey.delimiters().iter().map(|&d| (d, self.names(d))).collect();
            // Every delimiter finds a name that is alone in its row. That makes it a comma.
            readings.sort_by_key(|(delimiter, read)| (Reverse(read.len()), *delimiter != b','));
            for (delimiter, read) in readings {
                if likeness(&read).0 == wanted.len() {
                    self.survey.delimiter = Some(delimiter);
                    return Ok(read);
                } else if likeness(&read) > likeness(&likeliest) {
                    likeliest = read;
                }
            }
            self.hold();
            self.preamble.rows += 1;
        }
        match wanted.iter().find(|name| !has(&likeliest, name)) {
            Some(&name) if self.preamble.rows > 0 => {
                Err(Error::MissingName { name: name.to_owned(), found: likeliest })
            }
            _ => Ok(Vec::new()),
        }
    }

    fn names(&self, delimiter: u8) -> Vec<String> {
        let mut names = Vec::new();
        CsvDialect { delimiter, ..self.survey.dialect() }.split(&self.row, |_, span| {
            let mut name = Vec::new();
            span.unescape(&self.row, &mut name);
            names.push(String::from_utf8_lossy(trim(&name)).into_owned());
        });
        names.resize(names.len().max(1), String::new());
        names
    }

    /// Reads the rest of the header, and returns the names in its last row. New columns go after
    /// the last of those, or of the `named` ones if they are more.
    fn read_header(&mut self, rows: u64, named: usize) -> Result<Vec<String>, Error> {
        let rows = rows.max(self.preamble.rows + u64::from(self.table.has_names()));
        let mut last = Vec::new();
        while self.preamble.rows < rows && self.peek()? {
            self.preamble.rows += 1;
            let is_last = self.preamble.rows == rows;
            if is_last {
                self.choose_delimiter()?;
            }
            self.refuse_stray_quote()?;
            let dialect = self.survey.dialect();
            self.has_quoted_headings = true;
            let row =
                dialect.split(&self.row, |_, span| self.has_quoted_headings &= span.is_quoted);
            last = self.names(dialect.delimiter);
            self.hold();
            if is_last && !self.table.appends.is_empty() {
                let line_end = self.held.split_off(self.held.len() - (row.length - row.end));
                let padding = named.saturating_sub(row.fields);
                self.held.extend(std::iter::repeat_n(dialect.delimiter, padding));
                self.table.appends.iter().try_for_each(|name| self.append_name(name))?;
                self.held.extend(line_end);
            }
            self.flush()?;
        }
        Ok(last)
    }

    fn append_name(&mut self, name: &str) -> Result<(), Error> {
        let dialect = self.survey.dialect();
        self.held.push(dialect.delimiter);
        let start = self.held.len();
        self.held.extend_from_slice(name.as_bytes());
        let refuse = |cause| BadRecord::new(self.preamble.lines, cause, name.as_bytes());
        dialect.quote_name(start, &mut self.held).map_err(refuse).map_err(Error::Record)
    }

    /// Peeks at the first row below the header, and returns whether there is one. Blank rows show
    /// nothing, so they are copied.
    fn survey_first_row(&mut self) -> Result<bool, Error> {
        while self.peek()? && without_end(&self.row).iter().all(|&byte| byte == b' ') {
            self.hold();
            self.preamble.rows += 1;
            self.flush()?;
        }
        self.choose_delimiter().map(|()| !self.row.is_empty())
    }

    /// How many fields a row may have below a header of `width`, and how many empty ones beyond
    /// them. The first row, which was peeked at, shows how the table's writer ends its rows.
    fn bounds(&self, width: usize, names_delimiter: bool) -> (usize, usize) {
        // Only names and new columns depend on the header's own width.
        let is_loose = !self.table.has_names() && self.table.appends.is_empty();
        let mut filled = 0;
        let first = self.survey.dialect().split(&self.row, |index, span| {
            if !span.trimmed(&self.row).text.is_empty() {
                filled = index + 1;
            }
        });
        // A header of one field is a title, unless the table may well have only that column.
        let has_later_field = self
            .table
            .fields
            .iter()
            .chain(&self.table.origin_field)
            .any(|field| *field != Field::Number(NonZeroUsize::MIN));
        if width == 0 || (is_loose && width == 1 && (names_delimiter || has_later_field)) {
            (usize::MAX, 0)
        } else if first.has_stray_quote {
            (width, 0)
        } else if filled <= width {
            (width, first.fields.saturating_sub(width))
        } else {
            // R quotes its headings, and writes none above the names of its rows.
            (
                width
                    + usize::from(
                        is_loose && self.has_quoted_headings && first.fields == width + 1,
                    ),
                0,
            )
        }
    }

    /// Settles on the one delimiter that the row has outside quotes. A tab beats any other.
    fn choose_delimiter(&mut self) -> Result<(), Error> {
        let mut found = Vec::new();
        self.survey.walk(&mut Scanner::default(), &self.row, |delimiter| {
            if !found.contains(&delimiter) {
                found.push(delimiter);
            }
        });
        if self.survey.delimiter.is_none() && found.len() > 1 {
            let found = found.into_iter().map(|byte| char::from(byte).to_string()).collect();
            return Err(Error::UnclearDelimiter { line: self.preamble.lines + 1, found });
        }
        self.survey.delimiter.get_or_insert(found.first().copied().unwrap_or(b','));
        Ok(())
    }
}

/// What is known of a table's dialect so far. It takes a first look at a row, while the delimiter
/// or the line end is still unknown.
#[derive(Clone, Copy)]
struct Survey {
    delimiter: Option<u8>,
    newline: Option<&'static [u8]>,
    quotes: bool,
}

impl Survey {
    fn dialect(&self) -> CsvDialect {
        let line_end = if self.newline == Some(b"\r") { b'\r' } else { b'\n' };
        CsvDialect { delimiter: self.delimiter.unwrap_or(b','), line_end, quotes: self.quotes }
    }

    /// The delimiter, or those that it may still turn out to be.
    fn delimiters(&self) -> &[u8] {
        self.delimiter.as_ref().map_or(USUAL_DELIMITERS, std::slice::from_ref)
    }

    /// Gives the length of the first row with its line end, or `None` until that has arrived. Each
    /// call has more bytes than the last.
    fn row_length(mut self) -> impl FnMut(&[u8]) -> Option<usize> {
        let mut scanner = Scanner::default();
        let mut end = None;
        move |bytes| {
            end = end.or_else(|| self.walk(&mut scanner, bytes, |_| {}));
            match (self.newline, &bytes[end?..]) {
                (None, [b'\r']) => None,
                (None, [b'\r', b'\n', ..]) => Some(end? + 2),
                _ => Some(end? + 1),
            }
        }
    }

    /// Visits the delimiters of the first row, and returns where a line end stops it.
    fn walk(
        &mut self,
        scanner: &mut Scanner,
        bytes: &[u8],
        mut visit: impl FnMut(u8),
    ) -> Option<usize> {
        let cr_ends_row = matches!(self.newline, None | Some(b"\r"));
        let ends_row = |byte| byte == b'\n' || (byte == b'\r' && cr_ends_row);
        loop {
            let is_stop = |byte| ends_row(byte) || self.delimiters().contains(&byte);
            let stop = scanner.next_stop(bytes, self.quotes, is_stop)?;
            if ends_row(bytes[stop]) {
                return Some(stop);
            } else if bytes[stop] == b'\t' {
                // A tab settles it, so the `,"` in a formula opens no field.
                self.delimiter = Some(b'\t');
            }
            visit(bytes[stop]);
        }
    }
}

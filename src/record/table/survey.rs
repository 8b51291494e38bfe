//! A first look at a row, while its delimiter and its line end are still unknown.

use super::dialect::{QUOTE, closing_quote};

pub const USUAL_DELIMITERS: &[u8] = b"\t,;|";

/// What is known of a table's dialect so far.
#[derive(Clone, Copy)]
pub struct Survey {
    pub delimiter: Option<u8>,
    pub newline: Option<&'static [u8]>,
    pub quotes: bool,
}

impl Survey {
    /// The length of the first row with its line end, or `None` until that has arrived.
    pub fn row_length(&self, bytes: &[u8]) -> Option<usize> {
        let end = self.walk(bytes, |_| {})?;
        match (self.newline, &bytes[end..]) {
            (None, [b'\r']) => None,
            (None, [b'\r', b'\n', ..]) => Some(end + 2),
            _ => Some(end + 1),
        }
    }

    /// Lets the first row's line end decide for the whole table.
    pub fn learn_newline(&mut self, row: &[u8]) {
        let newlines: [&[u8]; 3] = [b"\r\n", b"\n", b"\r"];
        self.newline = self.newline.or(newlines.into_iter().find(|end| row.ends_with(end)));
    }

    /// The byte that ends each row.
    pub fn line_end(&self) -> u8 {
        if self.newline == Some(b"\r") { b'\r' } else { b'\n' }
    }

    /// The delimiters that `row` has outside quotes: only the tab, if it has one.
    pub fn delimiters_in(&self, row: &[u8]) -> Vec<u8> {
        let mut found = Vec::new();
        self.walk(row, |delimiter| {
            if !found.contains(&delimiter) {
                found.push(delimiter);
            }
        });
        if found.contains(&b'\t') { vec![b'\t'] } else { found }
    }

    /// Visits the delimiters of the first row, and returns where a line end stops it.
    fn walk(&self, bytes: &[u8], mut visit: impl FnMut(u8)) -> Option<usize> {
        let mut delimiters = self.delimiter.as_ref().map_or(USUAL_DELIMITERS, std::slice::from_ref);
        let (mut at, mut starts_field) = (0, true);
        loop {
            let byte = *bytes.get(at)?;
            if byte == b'\n' || (byte == b'\r' && matches!(self.newline, None | Some(b"\r"))) {
                return Some(at);
            } else if delimiters.contains(&byte) {
                visit(byte);
                starts_field = true;
                if byte == b'\t' {
                    // A tab settles it, so the `,"` in a formula opens no field.
                    delimiters = b"\t";
                }
            } else if byte != b' ' {
                if byte == QUOTE && starts_field && self.quotes {
                    at += 1 + closing_quote(&bytes[at + 1..])?;
                }
                starts_field = false;
            }
            at += 1;
        }
    }
}

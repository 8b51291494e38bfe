//! A first look at a row, while its delimiter and its line end are still unknown.

use super::dialect::Scanner;

pub const USUAL_DELIMITERS: &[u8] = b"\t,;|";

/// What is known of a table's dialect so far.
#[derive(Clone, Copy)]
pub struct Survey {
    pub delimiter: Option<u8>,
    pub newline: Option<&'static [u8]>,
    pub quotes: bool,
}

#[derive(Default)]
struct Probe {
    scanner: Scanner,
    has_tab: bool,
}

impl Survey {
    /// Gives the length of the first row with its line end, or `None` until that has arrived. Each
    /// call has more bytes than the last.
    pub fn row_length(self) -> impl FnMut(&[u8]) -> Option<usize> {
        let (mut probe, mut end) = (Probe::default(), None);
        move |bytes| {
            end = end.or_else(|| self.walk(&mut probe, bytes, |_| {}));
            match (self.newline, &bytes[end?..]) {
                (None, [b'\r']) => None,
                (None, [b'\r', b'\n', ..]) => Some(end? + 2),
                _ => Some(end? + 1),
            }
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
        self.walk(&mut Probe::default(), row, |delimiter| {
            if !found.contains(&delimiter) {
                found.push(delimiter);
            }
        });
        if found.contains(&b'\t') { vec![b'\t'] } else { found }
    }

    /// Visits the delimiters of the first row, and returns where a line end stops it.
    fn walk(&self, probe: &mut Probe, bytes: &[u8], mut visit: impl FnMut(u8)) -> Option<usize> {
        let ends_row =
            |byte| byte == b'\n' || (byte == b'\r' && matches!(self.newline, None | Some(b"\r")));
        loop {
            let delimiters = match &self.delimiter {
                Some(delimiter) => std::slice::from_ref(delimiter),
                // A tab settles it, so the `,"` in a formula opens no field.
                None if probe.has_tab => b"\t",
                None => USUAL_DELIMITERS,
            };
            let is_stop = |byte| ends_row(byte) || delimiters.contains(&byte);
            let stop = probe.scanner.next_stop(bytes, self.quotes, is_stop)?;
            if ends_row(bytes[stop]) {
                return Some(stop);
            }
            probe.has_tab |= bytes[stop] == b'\t';
            visit(bytes[stop]);
        }
    }
}

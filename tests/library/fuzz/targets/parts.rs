//! No text in any part of a workbook panics the reader or a question. The listing has one harmless
//! line for each entry, and a search gives only lines of the listing.

use std::io::Cursor;
use std::num::NonZeroUsize;

use cellflip::internals::{Query, Request, Sink};
use cellflip::{Notation, OnError, Workbook};

use super::{pack, specimen, switch};

pub fn check(data: &[u8]) {
    let [switches, part, place, bytes @ ..] = data else { return };
    let mut parts = specimen::parts();
    let chosen = usize::from(*part) % parts.len();
    let xml = &mut parts[chosen].1;
    // The bytes go after a tag or into an attribute, and may replace the text that is there.
    let is_start = |&at: &usize| xml[..at].ends_with(b">") || xml[..at].ends_with(b"=\"");
    let starts = Vec::from_iter((0..=xml.len()).filter(is_start));
    let start = starts[usize::from(*place) % starts.len()];
    let old = xml[start..].iter().take_while(|byte| switch(*switches, 0) && !b"<\"".contains(byte));
    xml.splice(start..start + old.count(), bytes.iter().copied());
    let workbook = pack::zip(&parts, false);

    let to = if switch(*switches, 1) { Notation::A1 } else { Notation::R1C1 };
    let list = |query| {
        let (request, mut out) =
            (Request::new(query, to, OnError::Blank, NonZeroUsize::new(1)), Vec::new());
        request.list(Cursor::new(&workbook), &mut Sink::new(&mut out), &mut ()).ok()?;
        Some(String::from_utf8(out).unwrap())
    };
    let target = ["Data!", "Data!A2", "Data!B:B", "Report!E5"][usize::from(switches >> 6)];
    let [all, groups, readers, _] =
        [Query::Everything, Query::Groups, Query::Reads(target.parse().unwrap()), Query::Odd]
            .map(list);

    assert_eq!(all, by_entries(&workbook, to));
    assert_eq!(all.is_some(), groups.is_some());
    if let (Some(all), Some(readers)) = (all, readers) {
        let mut lines = all.lines();
        assert!(readers.lines().all(|reader| lines.any(|line| line == reader)), "{readers}");
    }
}

/// The listing, as a user of the library would make it.
fn by_entries(workbook: &[u8], to: Notation) -> Option<String> {
    let mut listing = String::new();
    for entry in Workbook::open(Cursor::new(workbook)).ok()?.entries() {
        let entry = entry.ok()?;
        let [sheet, formula] = [entry.sheet(), entry.formula(to).as_deref().ok()]
            .map(|field| field.unwrap_or_default().replace(char::is_control, " "));
        listing += &format!("{sheet}\t{}\t{formula}\n", entry.place());
    }
    Some(listing)
}

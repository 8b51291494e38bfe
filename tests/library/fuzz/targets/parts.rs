//! No text in any part of a workbook panics the reader or a question. The listing has one harmless
//! line for each entry, and a search gives only lines of the listing.

use std::io::Cursor;

use cellflip::harness::{self, Question, Request};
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
    let list = |question, group| {
        let mut request = Request::new(question, to);
        request.group = group;
        request.deep = switch(*switches, 2);
        request.on_error = OnError::Blank;
        let (out, result, _) = harness::list(&workbook, &request);
        result.ok().map(|_| String::from_utf8(out).unwrap())
    };
    let target = ["Data!", "Data!A2", "Data!B:B", "Report!E5"][usize::from(switches >> 6)];
    let targets = vec![target.parse().unwrap()];
    let groups = list(Question::All, true);
    let [all, readers, ..] = [
        Question::All,
        Question::Reads(targets.clone()),
        Question::Feeds(targets),
        Question::Broken,
        Question::Odd,
    ]
    .map(|question| list(question, false));

    assert_eq!(all, by_entries(&workbook, to));
    assert_eq!(all.is_some(), groups.is_some());
    if let (Some(all), Some(readers)) = (all, readers) {
        let mut lines = all.lines();
        assert!(
            readers
                .lines()
                .all(|reader| lines.any(|line| reader.split("\tmay: ").next() == Some(line))),
            "{readers}"
        );
    }
}

fn is_unprintable(character: char) -> bool {
    let breaks_or_turns =
        "\u{2028}\u{2029}\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\u{2066}\u{2067}\u{2068}\u{2069}";
    character.is_control() || breaks_or_turns.contains(character)
}

/// The listing, as a user of the library would make it.
fn by_entries(workbook: &[u8], to: Notation) -> Option<String> {
    let mut listing = String::new();
    for entry in Workbook::open(Cursor::new(workbook)).ok()?.entries() {
        let entry = entry.ok()?;
        let [sheet, formula] = [entry.sheet(), entry.formula(to).as_deref().ok()]
            .map(|field| field.unwrap_or_default().replace(is_unprintable, " "));
        listing += &format!("{sheet}\t{}\t{formula}\n", entry.place());
    }
    Some(listing)
}

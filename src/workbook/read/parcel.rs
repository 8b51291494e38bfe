//! Entries on their way from the thread that reads them to the one that lists them.

use std::ops::Range;

use crate::record::MARGIN;
use crate::workbook::budget::Budget;
use crate::workbook::entry::{Facts, LentEntry, Stored};
use crate::workbook::place::Place;

/// Enough that handing a parcel over costs little beside it.
const PARCEL_BYTES: usize = 512 << 10;
/// What the fast scanner may load past the end of a text.
const PADDING: &str = match str::from_utf8(&[0; MARGIN]) {
    Ok(zeros) => zeros,
    Err(_) => unreachable!(),
};

struct Packed {
    sheet: Option<usize>,
    place: Place,
    facts: Facts,
    text: Range<usize>,
}

#[derive(Default)]
pub struct Parcel {
    entries: Vec<Packed>,
    texts: String,
    bytes: usize,
    /// How much of a sheet's XML they came from, and how many formulas the fast path found there.
    pub xml_bytes: u64,
    pub fast_formulas: u64,
    /// What the reader had spent when it packed them.
    pub budget: Budget,
}

impl Parcel {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.texts.clear();
        (self.bytes, self.xml_bytes, self.fast_formulas) = (0, 0, 0);
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= PARCEL_BYTES
    }

    #[inline]
    pub fn push(&mut self, sheet: Option<usize>, place: Place, facts: Facts, text: &str) {
        let start = self.entries.last().map_or(0, |last| last.text.end);
        self.texts.truncate(start);
        self.texts.push_str(text);
        self.texts.push_str(PADDING);
        self.bytes += size_of::<Packed>() + place.text_bytes() + text.len();
        self.entries.push(Packed { sheet, place, facts, text: start..start + text.len() });
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<LentEntry<'_>> {
        let Packed { sheet, place, facts, text } = self.entries.get(index)?;
        let stored =
            Stored { facts: *facts, padded: &self.texts[text.start..], length: text.len() };
        Some(LentEntry { sheet: *sheet, place, stored })
    }

    pub fn iter(&self) -> impl Iterator<Item = LentEntry<'_>> {
        (0..).map_while(|index| self.get(index))
    }
}

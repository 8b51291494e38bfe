//! Formulas on their way from the thread that reads a sheet to the one that lists it.

use std::ops::Range;

use crate::address::cell::Cell;
use crate::address::range::CellRange;
use crate::invalid::Invalid;
use crate::record::MARGIN;

/// Enough that handing a batch over costs little beside it.
const BATCH_BYTES: usize = 512 << 10;

/// All that is known of a formula but its text.
#[derive(Clone, Copy)]
pub struct Formula {
    /// More than one only for an array.
    pub cells: CellRange,
    /// An array formula or a data table.
    pub is_array: bool,
    /// The cell that a shared formula's text was written for.
    pub copied_from: Option<Cell>,
    /// Why the text is not whole.
    pub fault: Option<Invalid>,
}

/// A formula's text as it is stored: in A1, with no `=`.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    /// The text, and then at least the margin that the fast scanner needs.
    pub padded: &'a [u8],
    pub length: usize,
}

impl<'a> Stored<'a> {
    pub fn text(self) -> &'a [u8] {
        &self.padded[..self.length]
    }
}

#[derive(Default)]
pub struct Batch {
    formulas: Vec<(Formula, Range<usize>)>,
    texts: Vec<u8>,
    /// How much XML they came from, and how many of them the fast path found.
    pub xml_bytes: u64,
    pub fast_formulas: u64,
}

impl Batch {
    pub fn clear(&mut self) {
        self.formulas.clear();
        self.texts.clear();
        (self.xml_bytes, self.fast_formulas) = (0, 0);
    }

    pub fn is_full(&self) -> bool {
        size_of_val(&self.formulas[..]) + self.texts.len() >= BATCH_BYTES
    }

    pub fn push(&mut self, formula: Formula, text: &str) {
        let start = self.formulas.last().map_or(0, |(_, last)| last.end);
        self.texts.truncate(start);
        self.texts.extend_from_slice(text.as_bytes());
        self.texts.extend([0; MARGIN]);
        self.formulas.push((formula, start..start + text.len()));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Formula, Stored<'_>)> {
        self.formulas.iter().map(|(formula, text)| {
            (formula, Stored { padded: &self.texts[text.start..], length: text.len() })
        })
    }
}

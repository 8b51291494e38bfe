//! Entries that are read, and wait for room in a parcel.

use std::collections::VecDeque;
use std::io;

use super::parcel::Parcel;
use super::text::formula_text;
use crate::workbook::budget::{Budget, cost};
use crate::workbook::entry::Facts;
use crate::workbook::place::Place;

struct Waiting {
    place: Place,
    facts: Facts,
    text: String,
}

impl Waiting {
    fn bytes(&self) -> usize {
        cost::<Self>(self.place.text_bytes() + self.text.len())
    }
}

/// They all belong to one sheet.
#[derive(Default)]
pub struct EntryQueue {
    waiting: VecDeque<Waiting>,
    pub bytes: usize,
}

impl EntryQueue {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Adds the formula that the XML holds as `stored`, unless it is empty. `budget` has all else
    /// that is remembered.
    pub fn push(
        &mut self,
        place: Place,
        facts: Facts,
        stored: &str,
        budget: Budget,
    ) -> io::Result<()> {
        let (text, fault) = formula_text(stored);
        if !text.is_empty() {
            let facts = Facts { fault: fault.or(facts.fault), ..facts };
            let waiting = Waiting { place, facts, text: text.into_owned() };
            self.bytes += waiting.bytes();
            self.waiting.push_back(waiting);
        }
        budget.plus(self.bytes).map(drop)
    }

    /// Moves entries to `parcel` until it is full.
    pub fn pour(&mut self, sheet: usize, parcel: &mut Parcel) {
        while !parcel.is_full()
            && let Some(waiting) = self.waiting.pop_front()
        {
            self.bytes -= waiting.bytes();
            parcel.push(Some(sheet), waiting.place, waiting.facts, &waiting.text);
        }
    }
}

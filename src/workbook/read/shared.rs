//! Formulas that several cells share. One cell holds the text, and later ones only its number.

use std::collections::HashMap;

use crate::address::cell::Cell;
use crate::invalid::Invalid;
use crate::workbook::budget::cost;

/// Formulas are dropped only once they take this much, since some writers give too small a range.
const KEPT_BYTES: usize = 2 << 20;

pub struct Shared {
    pub text: String,
    pub fault: Option<Invalid>,
    /// The cell that holds the text, which need not be the first of the range.
    pub cell: Cell,
    pub last_row: u32,
}

impl Shared {
    fn bytes(&self) -> usize {
        cost::<(u32, Self)>(self.text.len())
    }
}

#[derive(Default)]
pub struct SharedFormulas {
    by_number: HashMap<u32, Shared>,
    pub bytes: usize,
    /// How much was left when those whose range had passed were last dropped.
    bytes_left: usize,
}

impl SharedFormulas {
    pub fn get(&self, number: u32) -> Option<&Shared> {
        self.by_number.get(&number)
    }

    pub fn insert(&mut self, number: u32, formula: Shared) {
        if self.bytes > KEPT_BYTES + 2 * self.bytes_left {
            self.by_number.retain(|_, kept| kept.last_row >= formula.cell.row());
            self.bytes_left = self.by_number.values().map(Shared::bytes).sum();
            self.bytes = self.bytes_left;
        }
        self.bytes += formula.bytes();
        self.bytes -= self.by_number.insert(number, formula).map_or(0, |old| old.bytes());
    }
}

#[test]
fn only_formulas_whose_range_has_passed_are_dropped() {
    let mut shared = SharedFormulas::default();
    for row in 1..=200_000 {
        let last_row = if row == 1 { 200_000 } else { row };
        shared.insert(
            row,
            Shared {
                text: "A1".repeat(30),
                fault: None,
                cell: Cell::new(row, 1).unwrap(),
                last_row,
            },
        );
    }
    assert!(
        shared.get(1).is_some() && shared.get(200_000).is_some() && shared.by_number.len() < 30_000
    );
}

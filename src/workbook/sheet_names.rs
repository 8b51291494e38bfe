//! The names of a workbook's sheets.

use std::collections::HashMap;

use crate::formula::stored::{SheetOrder, is_like_reference};

/// In the workbook's order, with those of sheets that have no part.
#[derive(Default)]
pub struct SheetNames {
    names: Vec<String>,
    /// By their names in small letters.
    positions: HashMap<String, usize>,
    /// Whether one is named like `Q1`. Only then can a span of sheets be taken for a range.
    pub has_one_like_reference: bool,
}

impl SheetNames {
    pub fn push(&mut self, name: String) {
        self.positions.entry(name.to_lowercase()).or_insert(self.names.len());
        self.has_one_like_reference |= is_like_reference(&name);
        self.names.push(name);
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    pub fn get(&self, position: Option<usize>) -> Option<&str> {
        self.names.get(position?).map(String::as_str)
    }
}

impl SheetOrder for SheetNames {
    fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(&name.to_lowercase()).copied()
    }
}

//! What is known of a table once its header has been read. The readable code and the fast path
//! share it.

use super::dialect::CsvDialect;
use super::{Field, Table};
use crate::error::{BadOptions, Error};
use crate::simd::Instructions;

pub struct Layout {
    pub dialect: CsvDialect,
    pub bindings: Vec<Binding>,
    /// Results go to new columns, and not in the place of their fields.
    pub appends: bool,
    /// How many fields the header has, or 0.
    pub width: usize,
    /// In a wider row than this, a delimiter may have shifted the columns.
    pub most_fields: usize,
    /// How many empty fields a row may have beyond those. New columns take their place.
    pub spare_fields: usize,
    /// The first row's line end, for ending a last row that has none.
    pub newline: &'static [u8],
    /// What rows are found with.
    pub instructions: Instructions,
}

impl Layout {
    /// Whether each row gives one value, and gets one field for it.
    pub fn has_one_value(&self) -> bool {
        matches!(self.bindings[..], [Binding { second: None, columns: 1, .. }])
    }
}

/// One conversion of each row: which fields go into it, and where its result goes. Fields count from 0.
#[derive(Clone, Copy)]
pub struct Binding {
    pub field: usize,
    pub second: Option<Second>,
    /// How many new columns the result fills, if it goes to any. Of several, the last two are
    /// numbers, and the result has a comma before each.
    pub columns: usize,
}

#[derive(Clone, Copy)]
pub enum Second {
    /// The second half of the value.
    Half(usize),
    /// What the mode needs to know to convert the first field. It is no value by itself.
    Context(usize),
}

impl Binding {
    pub fn second_field(self) -> Option<usize> {
        self.second.map(|(Second::Half(field) | Second::Context(field))| field)
    }

    /// Whether the result stands for one field, and so takes after it in its quotes, and in what
    /// is kept of it.
    pub fn is_one_to_one(self) -> bool {
        self.columns == 1 && !matches!(self.second, Some(Second::Half(_)))
    }
}

impl Table {
    /// The bindings, in the order that their results are written. `index` finds a field.
    ///
    /// The options were validated, so the fields and the new columns match one to one, unless the
    /// mode reads a value in two halves, or writes one in parts.
    pub(super) fn bindings(
        &self,
        index: impl Fn(&Field) -> Result<usize, Error>,
    ) -> Result<Vec<Binding>, Error> {
        let mut fields = self.fields.iter().map(&index).collect::<Result<Vec<_>, _>>()?;
        if let Some(at) = (1..fields.len()).find(|&at| fields[..at].contains(&fields[at])) {
            return Err(BadOptions::RepeatedField { field: fields[at] + 1 }.into());
        }
        if self.appends.is_empty() {
            fields.sort_unstable();
        }
        let counts = (fields.len(), self.appends.len());
        let second = match counts {
            (2, 1) => fields.pop().map(Second::Half),
            _ => self.origin_field.as_ref().map(index).transpose()?.map(Second::Context),
        };
        let columns = if counts.0 == 1 { counts.1.max(1) } else { 1 };
        Ok(fields.into_iter().map(|field| Binding { field, second, columns }).collect())
    }
}

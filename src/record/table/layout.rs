//! What is known of a table once its header has been read. The readable code and the fast path
//! share it.

use super::dialect::CsvDialect;
use super::{Field, Table};
use crate::error::{BadOptions, Error};
use crate::simd::Instructions;

pub struct Layout {
    pub dialect: CsvDialect,
    pub wiring: Wiring,
    /// Each result of a row has a binding, which lists the fields that it is made from. They count
    /// from 0.
    pub bindings: Vec<Vec<usize>>,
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

/// How the fields and the new columns of a table belong together. A table knows no more of a mode
/// than this.
#[derive(Clone, Copy, PartialEq)]
pub enum Wiring {
    /// Each field gives one result. The origin field, if there is one, is its second value.
    Each,
    /// All the fields are the values of one result. One that has quotes keeps its spaces.
    Joined,
    /// The one field gives this many new columns. Its result has them as a line of CSV.
    Split(usize),
}

impl Layout {
    /// Whether each row gives one value, and gets one field for it.
    pub fn has_one_value(&self) -> bool {
        self.wiring == Wiring::Each && matches!(&self.bindings[..], [fields] if fields.len() == 1)
    }

    /// How many columns each result has.
    pub fn columns(&self) -> usize {
        if let Wiring::Split(columns) = self.wiring { columns } else { 1 }
    }
}

impl Table {
    /// The bindings, in the order that their results are written. `index` finds a field.
    pub(super) fn bindings(
        &self,
        wiring: Wiring,
        index: impl Fn(&Field) -> Result<usize, Error>,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let mut fields = self.fields.iter().map(&index).collect::<Result<Vec<_>, _>>()?;
        if let Some(at) = (1..fields.len()).find(|&at| fields[..at].contains(&fields[at])) {
            return Err(BadOptions::RepeatedField { field: fields[at] + 1 }.into());
        } else if wiring == Wiring::Joined {
            return Ok(vec![fields]);
        } else if self.appends.is_empty() {
            fields.sort_unstable();
        }
        let context = self.origin_field.as_ref().map(index).transpose()?;
        Ok(fields.into_iter().map(|field| [field].into_iter().chain(context).collect()).collect())
    }
}

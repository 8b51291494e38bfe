//! Which fields go into each conversion, and where its result goes.

use super::options::{Field, Table};
use crate::error::{BadOptions, Error};

/// Whether the mode reads pairs, and whether it writes them. A pair may be two fields.
#[derive(Clone, Copy, Default)]
pub struct Pairs {
    pub are_read: bool,
    pub are_written: bool,
}

/// One conversion of each row. Fields count from 0.
#[derive(Clone, Copy)]
pub struct Binding {
    pub field: usize,
    pub second: Option<Second>,
    /// The result is a pair, and goes to two new columns.
    pub splits_result: bool,
}

#[derive(Clone, Copy)]
pub enum Second {
    /// The column of a pair, whose row is the first field.
    Column(usize),
    /// The cell that a formula stands in. It is no value by itself.
    Origin(usize),
}

impl Binding {
    pub fn second_field(self) -> Option<usize> {
        self.second.map(|(Second::Column(field) | Second::Origin(field))| field)
    }

    /// Whether the result stands for one field, and so takes after it in its quotes, and in what
    /// is kept of it.
    pub fn is_one_to_one(self) -> bool {
        !self.splits_result && !matches!(self.second, Some(Second::Column(_)))
    }
}

/// How the fields and the new columns are matched.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    EachField,
    PairFromTwo,
    PairIntoTwo,
}

impl Table {
    /// Checks the options that need no input to be judged.
    pub(crate) fn shape(&self, pairs: Pairs) -> Result<Shape, BadOptions> {
        if matches!(self.delimiter, Some(b'\n' | b'\r'))
            || (self.quotes && self.delimiter == Some(b'"'))
        {
            return Err(BadOptions::Delimiter);
        }
        let fields = Vec::from_iter(self.converted_fields());
        for (index, field) in fields.iter().enumerate() {
            if let Field::Number(number) = field
                && fields[..index].contains(field)
            {
                return Err(BadOptions::RepeatedField { field: number.get() });
            }
        }
        match (fields.len(), self.new_columns().count()) {
            _ if self.append.is_none() && !self.more_appends.is_empty() => {
                Err(BadOptions::AppendCount)
            }
            (2, 1) if pairs.are_read => Ok(Shape::PairFromTwo),
            (2.., _) if pairs.are_read => Err(BadOptions::PairFields),
            (1, 2) if pairs.are_written => Ok(Shape::PairIntoTwo),
            (fields, columns) if columns == 0 || columns == fields => Ok(Shape::EachField),
            _ => Err(BadOptions::AppendCount),
        }
    }

    /// The bindings, in the order that their results are written. `index` finds a field.
    pub(super) fn bindings(
        &self,
        shape: Shape,
        index: impl Fn(&Field) -> Result<usize, Error>,
    ) -> Result<Vec<Binding>, Error> {
        let mut fields = self.converted_fields().map(&index).collect::<Result<Vec<_>, _>>()?;
        if let Some(at) = (1..fields.len()).find(|&at| fields[..at].contains(&fields[at])) {
            return Err(BadOptions::RepeatedField { field: fields[at] + 1 }.into());
        }
        if self.append.is_none() {
            fields.sort_unstable();
        }
        let second = match shape {
            Shape::PairFromTwo => fields.pop().map(Second::Column),
            _ => self.origin_field.as_ref().map(index).transpose()?.map(Second::Origin),
        };
        let splits_result = shape == Shape::PairIntoTwo;
        Ok(fields.into_iter().map(|field| Binding { field, second, splits_result }).collect())
    }
}

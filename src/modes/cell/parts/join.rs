//! Parts to a reference.

use std::ops::ControlFlow;

use bstr::ByteSlice;

use super::{BOUNDS, Part};
use crate::address::parse::{self, Area};
use crate::address::quoting::push_prefix;
use crate::address::{Grid, Notation};
use crate::bytes::{Memo, append, trim};
use crate::error::BadOptions;
use crate::invalid::Invalid;
use crate::modes::cell::{CellForm, CellOptions, expand};
use crate::record::{Convert, FastPath, Inputs, Offsets, Results, Values, WriteResults};
use crate::simd::Instructions;

/// It knows which of the fields holds each part.
#[derive(Clone, Copy)]
pub struct Join {
    options: CellOptions,
    sheet: Option<usize>,
    /// The row and the column of each corner. A cell has the same fields for both.
    corners: [[usize; 2]; 2],
}

impl Join {
    pub(super) fn new(options: CellOptions, parts: &[Part]) -> Result<Self, BadOptions> {
        let field = |wanted: &Part| parts.iter().position(|part| part == wanted);
        let sheet = field(&Part::Sheet);
        let is_cell = parts.len() - usize::from(sheet.is_some()) == 2;
        let numbers =
            if is_cell { [Part::Row, Part::Column, Part::Row, Part::Column] } else { BOUNDS };
        match numbers.each_ref().map(field) {
            [Some(top), Some(left), Some(bottom), Some(right)]
                if parts.iter().all(|part| numbers.contains(part) || *part == Part::Sheet) =>
            {
                Ok(Self { options, sheet, corners: [[top, left], [bottom, right]] })
            }
            _ => Err(BadOptions::Parts),
        }
    }

    /// The area that `values` name, unless all their numbers are empty. `prefix` gets its sheet.
    fn read<'a>(
        &self,
        values: &[&[u8]],
        prefix: &'a mut Vec<u8>,
    ) -> Result<Option<Area<'a>>, Invalid> {
        let numbers = self.corners.map(|corner| corner.map(|field| trim(values[field])));
        if numbers.as_flattened().iter().all(|number| number.is_empty()) {
            return Ok(None);
        }
        let read = |pair| {
            parse::pair_of_two(pair, self.options.first_in_pairs(), Grid::new(self.options.excel))
        };
        let first = read(numbers[0])?;
        let last = read(numbers[1])?;
        push_sheet(self.sheet.map_or(b"", |field| values[field]), prefix);
        Ok(Some(Area {
            prefix,
            notation: Notation::R1C1,
            first,
            last: (first != last).then_some(last),
        }))
    }
}

/// Appends the prefix for a sheet's `field`. A `'` before the name only kept that as text.
fn push_sheet(field: &[u8], out: &mut Vec<u8>) {
    push_prefix(field.strip_prefix(b"'").unwrap_or(field), out);
}

impl Convert for Join {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.options.convert(value, out)
    }

    fn convert_fields(&self, values: &[&[u8]], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.read(values, &mut Vec::new())?
            .map_or(Ok(()), |area| self.options.push(0, &area, b"", out))
    }

    /// A sheet may well be named `Index`.
    fn is_heading(&self, values: &[&[u8]]) -> bool {
        self.corners.as_flattened().iter().any(|&field| self.options.is_heading(&values[field..]))
    }

    fn expands(&self) -> bool {
        self.options.expand
    }

    fn expand(
        &self,
        values: Inputs<'_>,
        results: &mut Results,
        write: WriteResults<'_>,
    ) -> ControlFlow<()> {
        if let Ok(Some(area)) = self.read(&values, &mut Vec::new()) {
            expand::push_cells(&area, true, self.options.form_for(area.notation), results, write)?;
        }
        write(results)
    }

    fn fast_path(&self, instructions: Instructions) -> Box<dyn FastPath> {
        Box::new(FastJoin {
            join: *self,
            kernel: self.options.fast_path(instructions),
            corners: Default::default(),
            prefixes: Memo::default(),
        })
    }
}

/// The fast twin of [`Join`]. The kernel converts each corner as a pair, and each new sheet is left
/// to the readable code.
struct FastJoin {
    join: Join,
    kernel: Box<dyn FastPath>,
    corners: [Results; 2],
    /// The prefix for each sheet's field, unless only the readable code can write it.
    prefixes: Memo<Option<Vec<u8>>>,
}

impl FastPath for FastJoin {
    fn name(&self) -> &'static str {
        self.kernel.name()
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        let Join { options, sheet, corners } = self.join;
        let mut convert = |corner: [usize; 2], results: &mut Results| {
            let fields: &[Offsets] = &corner.map(|field| values.fields[field].clone());
            self.kernel.values(Values { fields, ..values }, results);
        };
        let is_cell = corners[0] == corners[1];
        if is_cell && sheet.is_none() {
            return convert(corners[0], results);
        }
        for (corner, results) in
            corners.into_iter().zip(&mut self.corners).take(if is_cell { 1 } else { 2 })
        {
            results.clear();
            convert(corner, results);
            results.pad();
        }
        let firsts = &self.corners[0];
        let lasts = &self.corners[usize::from(!is_cell)];
        let is_pair = options.to == Some(CellForm::Pair);
        for row in 0..firsts.count() {
            let field =
                sheet.map_or(&b""[..], |field| &values.bytes[values.fields[field].get(row)]);
            let prefix = self.prefixes.get(field, || {
                let mut prefix = Vec::new();
                push_sheet(field, &mut prefix);
                let is_plain =
                    prefix.is_empty() || !is_pair && prefix.find_byteset("\"\n").is_none();
                (is_plain.then_some(prefix), 2 * field.len())
            });
            let first = firsts.extent(row..row + 1);
            let last = lasts.extent(row..row + 1);
            let is_range = !is_cell && firsts.get(row) != lasts.get(row);
            // Each corner has its LF, so a blank one has one byte, and one that is declined has
            // none.
            let is_blank = first.len() == 1 && last.len() == 1 && field.is_empty();
            let is_declined =
                first.len().min(last.len()) <= 1 || (is_range && (options.expand || is_pair));
            results.push(|out| {
                let Some(prefix) = prefix.as_ref().filter(|_| !is_declined) else {
                    return is_blank;
                };
                append(out, prefix.len() + 64, |out| {
                    out.push_slice(prefix);
                    out.push_range::<16>(firsts.text(), first.start..first.end - 1);
                    if is_range {
                        out.push_byte(b':');
                        out.push_range::<16>(lasts.text(), last.start..last.end - 1);
                    }
                });
                true
            });
        }
    }
}

//! A reference to its parts.

use std::ops::ControlFlow;

use bstr::ByteSlice;

use super::Part;
use crate::address::{CellRange, Grid};

use crate::address::fast::read_area;
use crate::address::parse::Area;
use crate::bytes::{Chars, Memo, append, push_number};

use crate::invalid::Invalid;
use crate::modes::cell::CellOptions;
use crate::modes::cell::expand::write_if_full;
use crate::record::{
    Convert, CsvDialect, FastPath, Inputs, Results, Values, WriteResults, push_as_text,
};
use crate::simd::{Cpu, Instructions, run_on, with_cpu};

#[derive(Clone)]
pub struct Split {
    pub options: CellOptions,
    /// The new columns take these parts, in this order.
    pub(super) parts: Vec<Part>,
}

impl Split {
    fn takes_ranges(&self) -> bool {
        self.options.expand
            || !self.parts.iter().any(|part| matches!(part, Part::Row | Part::Column))
    }

    #[inline(always)]
    fn bounds(&self, cells: CellRange) -> [u32; 4] {
        let first = cells.top_left();
        let last = cells.bottom_right();
        [first.row(), first.column(), last.row(), last.column()]
            .map(|bound| bound - u32::from(self.options.zero_based))
    }

    /// Appends the parts of `cells` on the sheet of `prefix`, as a line of CSV.
    fn push(&self, prefix: &[u8], cells: CellRange, out: &mut Vec<u8>) {
        let bounds = self.bounds(cells);
        for &part in &self.parts {
            match part {
                Part::Sheet => push_sheet(prefix, out),
                _ => push_number(out, bounds[part as usize % 4]),
            }
            out.push(b',');
        }
        out.pop();
    }
}

/// Appends what `prefix` names, without its quotes and its `!`, as a field of CSV.
fn push_sheet(prefix: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    let name = match prefix {
        [b'\'', name @ .., b'\'', b'!'] => name,
        _ => prefix.strip_suffix(b"!").unwrap_or(prefix),
    };
    if name.contains(&b'\'') {
        // The way back drops a leading `'`, so a name that has one of its own gets another.
        out.extend(name.starts_with(b"'").then_some(b'\''));
        push_as_text(&name.replace("''", "'"), out);
    } else {
        push_as_text(name, out);
    }
    // This dialect has quotes, so it can't fail.
    _ = CsvDialect::COMMAS.quote_name(start, out);
}

impl Convert for Split {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.options.each_area(value, |index, area, _| {
            let loses_sheet = !area.prefix.is_empty() && !self.parts.contains(&Part::Sheet);
            let loses_cells = (area.last.is_some() && !self.takes_ranges())
                || (index > 0 && !self.options.expand);
            if loses_sheet || loses_cells {
                return Err(Invalid::NoPair);
            } else if index == 0 {
                let cells = area.range();
                self.push(
                    area.prefix,
                    if self.options.expand { cells.top_left().into() } else { cells },
                    out,
                );
            }
            Ok(())
        })
    }

    fn is_heading(&self, values: &[&[u8]]) -> bool {
        self.options.is_heading(values)
    }

    fn expands(&self) -> bool {
        self.options.expand
    }

    fn expand(
        &self,
        [value, ..]: Inputs<'_>,
        results: &mut Results,
        write: WriteResults<'_>,
    ) -> ControlFlow<()> {
        self.options.expand_areas(value, |area: &Area<'_>, is_first| {
            area.range().cells().skip(is_first.into()).try_for_each(|cell| {
                results.push(|out| {
                    self.push(area.prefix, cell.into(), out);
                    true
                });
                write_if_full(results, write)
            })
        })?;
        write(results)
    }

    fn fast_path(&self, instructions: Instructions) -> Box<dyn FastPath> {
        if self.parts == [Part::Row, Part::Column] {
            // A pair is already those two, as a line of CSV.
            return self.options.fast_path(instructions);
        }
        let takes_ranges = self.takes_ranges() && !self.options.expand;
        Box::new(FastSplit {
            split: self.clone(),
            instructions,
            takes_ranges,
            sheets: Memo::default(),
        })
    }
}

/// The fast twin of [`Split`]. It reads the cells a word at a time, and leaves each new prefix to
/// the readable code.
struct FastSplit {
    split: Split,
    instructions: Instructions,
    takes_ranges: bool,
    /// The field for each prefix that is valid.
    sheets: Memo<Option<Vec<u8>>>,
}

impl FastSplit {
    #[inline(always)]
    fn convert_all(&mut self, Values { bytes, fields, .. }: Values<'_>, results: &mut Results) {
        for place in (0..fields[0].count).map(|row| fields[0].get(row)) {
            results.push(
                #[inline(always)]
                |out| {
                    place.is_empty()
                        || self.convert(&bytes[place.start..], place.len(), out).is_some()
                },
            );
        }
    }

    /// Converts the value that is the first `length` of `bytes`.
    #[inline(always)]
    fn convert(&mut self, bytes: &[u8], length: usize, out: &mut Vec<u8>) -> Option<()> {
        let Split { options, parts } = &self.split;
        let area = read_area(bytes, length, Grid::new(options.excel), self.takes_ranges)?;
        let bounds = options.accepts(&area).then(|| self.split.bounds(area.range()))?;
        let sheet = self
            .sheets
            .get(area.prefix, || (self.split.sheet_field(area.prefix), length))
            .as_ref()?;
        append(
            out,
            sheet.len() + 8 * (8 + 1),
            #[inline(always)]
            |out| {
                for &part in parts {
                    if part == Part::Sheet {
                        out.push_range::<PADDING>(sheet, 0..sheet.len() - PADDING);
                    } else {
                        out.push_chars(Chars::decimal(bounds[part as usize % 4].into()));
                        out.push_byte(b',');
                    }
                }
            },
        );
        out.pop();
        Some(())
    }
}

/// Zeros follow a sheet's field and its comma, so that a short one can be copied as one block.
const PADDING: usize = 32;

impl Split {
    /// The field for `prefix`, if the readable code takes that before a cell.
    #[cold]
    fn sheet_field(&self, prefix: &[u8]) -> Option<Vec<u8>> {
        // Without `expand`, a list of areas is no prefix.
        let options = CellOptions { from: None, expand: false, ..self.options };
        Self { options, ..self.clone() }
            .convert(&[prefix, b"A1"].concat(), &mut Vec::new())
            .ok()?;
        let mut field = Vec::new();
        push_sheet(prefix, &mut field);
        field.push(b',');
        field.extend([0; PADDING]);
        Some(field)
    }
}

impl FastPath for FastSplit {
    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        // Shifts and counts of bits are shorter with the newer instructions.
        with_cpu!(self.instructions, |cpu| run_on!(cpu, self.convert_all(values, results)));
    }
}

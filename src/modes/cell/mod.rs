//! `BC23` <-> `R23C55`.

mod expand;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use crate::address::axis::{Absolute, Grid};
use crate::address::cell::{Form, Notation};
use crate::address::list::{self, Item};
use crate::address::parse::{self, Area};
use crate::bytes::unwrap_value;
use crate::invalid::Invalid;
use crate::kernel::{self, Brief, Input};
use crate::record::{Convert, FastPath, Results, WriteResults};
use crate::simd::Instructions;

/// A way to write a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellForm {
    /// `BC23`.
    A1,
    /// `R23C55`.
    R1C1,
    /// `23,55`: the row, then the column.
    Pair,
}

impl From<Notation> for CellForm {
    fn from(notation: Notation) -> Self {
        match notation {
            Notation::A1 => Self::A1,
            Notation::R1C1 => Self::R1C1,
        }
    }
}

/// Options for converting cells and ranges. By default each goes to the other notation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellOptions {
    /// Accept only this form. Pairs are read only when named here, and go to A1 by default.
    pub from: Option<CellForm>,
    /// Write this form, whatever the record has.
    pub to: Option<CellForm>,
    /// Pairs count from 0.
    pub zero_based: bool,
    /// A cell beyond XFD1048576 is invalid.
    pub excel: bool,
    /// Write A1 cells with these `$` signs. The other options must allow A1 output.
    pub absolute: Option<Absolute>,
    /// A range gives each of its cells, row by row. In a table, the row is repeated for each.
    pub expand: bool,
    /// A record may list several cells and ranges, with a comma, a semicolon or spaces between
    /// them. It is converted whole, or is invalid. Pairs can't be read from a list.
    pub areas: bool,
    /// A pair has its sheet's name and a comma before it, for a table that has a column for that.
    pub(crate) names_sheet: bool,
}

impl CellOptions {
    pub(crate) fn may_write_a1(self) -> bool {
        self.to.map_or(self.from != Some(CellForm::A1), |to| to == CellForm::A1)
    }

    fn first_in_pairs(self) -> u32 {
        u32::from(!self.zero_based)
    }

    /// What to write for a cell that was read in `notation`. A pair counts as R1C1.
    fn form_for(self, notation: Notation) -> Form {
        match self.to.unwrap_or(notation.other().into()) {
            CellForm::A1 => Form::A1(self.absolute.unwrap_or(Absolute::None)),
            CellForm::R1C1 => Form::R1C1,
            CellForm::Pair => Form::Pair { first: self.first_in_pairs() },
        }
    }

    #[inline]
    fn read(self, text: &[u8]) -> Result<Area<'_>, Invalid> {
        let grid = Grid::new(self.excel);
        if self.from == Some(CellForm::Pair) {
            let first = parse::pair(text, self.first_in_pairs(), grid)?;
            return Ok(Area { prefix: b"", notation: Notation::R1C1, first, last: None });
        }
        if self.from == Some(CellForm::R1C1) && parse::is_r1c1_but_no_cell(text) {
            return Err(Invalid::LooksLikeFormula);
        }
        self.check(parse::reference(text, grid)?)
    }

    /// Refuses an `area` that the options rule out.
    #[inline]
    fn check(self, area: Area<'_>) -> Result<Area<'_>, Invalid> {
        let is_compound =
            (!area.prefix.is_empty() && !self.names_sheet) || (area.last.is_some() && !self.expand);
        if self.from.is_some_and(|from| from != area.notation.into()) {
            Err(Invalid::WrongNotation)
        } else if self.to == Some(CellForm::Pair) && is_compound {
            Err(Invalid::NoPair)
        } else {
            Ok(area)
        }
    }

    /// Appends `area`, or its first cell if it is to be expanded.
    #[inline]
    fn push(self, area: &Area<'_>, out: &mut Vec<u8>) {
        let form = self.form_for(area.notation);
        if self.names_sheet {
            push_sheet(area.prefix, out);
        } else {
            out.extend_from_slice(area.prefix);
        }
        match area.last {
            Some(last) if !self.expand => {
                area.first.push(form, out);
                out.push(b':');
                last.push(form, out);
            }
            _ => area.range().top_left().push(form, out),
        }
    }

    /// Reads every area, even where only the first cell is appended: no later one may turn out to
    /// be invalid once cells have been written.
    fn convert_list(self, list: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        for (index, item) in list::items(list).enumerate() {
            let Item { text, gap } = item?;
            let area = self.read(text)?;
            if self.expand {
                if index == 0 {
                    self.push(&area, out);
                }
            } else if self.to == Some(CellForm::Pair) && index > 0 {
                return Err(Invalid::NoPair);
            } else {
                self.push(&area, out);
                out.extend_from_slice(gap);
            }
        }
        Ok(())
    }
}

/// Appends what a `prefix` names, without its quotes and its `!`, and then a comma.
fn push_sheet(prefix: &[u8], out: &mut Vec<u8>) {
    match prefix {
        [b'\'', name @ .., b'\'', b'!'] => {
            // Every other piece lies between two quotes that stand for one.
            for piece in name.split_inclusive(|&byte| byte == b'\'').step_by(2) {
                out.extend_from_slice(piece);
            }
        }
        _ => out.extend_from_slice(prefix.strip_suffix(b"!").unwrap_or(prefix)),
    }
    out.push(b',');
}

impl Convert for CellOptions {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        if self.areas {
            return self.convert_list(value, out);
        }
        self.read(value).map(|area| self.push(&area, out))
    }

    fn convert_two(&self, values: [&[u8]; 2], out: &mut Vec<u8>) -> Result<(), Invalid> {
        if self.from != Some(CellForm::Pair) {
            return self.convert(values[0], out);
        }
        let cell = parse::pair_of_two(values, self.first_in_pairs(), Grid::new(self.excel))?;
        cell.push(self.form_for(Notation::R1C1), out);
        Ok(())
    }

    fn expands(&self) -> bool {
        self.expand
    }

    fn expand(
        &self,
        value: &[u8],
        results: &mut Results,
        write: WriteResults<'_>,
    ) -> ControlFlow<()> {
        // A value that converted is a list too, if only of one area, unless it is a pair.
        let areas = list::items(value).map_while(|item| self.read(item.ok()?.text).ok());
        let mut sheet = Vec::new();
        for (index, area) in areas.enumerate() {
            if self.names_sheet {
                sheet.clear();
                push_sheet(area.prefix, &mut sheet);
            }
            let area = if self.names_sheet { Area { prefix: &sheet, ..area } } else { area };
            expand::push_cells(&area, index == 0, self.form_for(area.notation), results, write)?;
        }
        write(results)
    }

    fn fast_path(&self, instructions: Instructions) -> Box<dyn FastPath> {
        let reads = |form| self.from.is_none_or(|from| from == form);
        let has_pairs = [self.from, self.to].contains(&Some(CellForm::Pair));
        let brief = Brief {
            input: match self.from {
                Some(CellForm::Pair) => Input::Pairs { first: self.first_in_pairs() },
                _ => Input::Cells { a1: reads(CellForm::A1), r1c1: reads(CellForm::R1C1) },
            },
            forms: [Notation::A1, Notation::R1C1].map(|notation| self.form_for(notation)),
            grid: Grid::new(self.excel),
            takes_prefixes: !has_pairs,
            takes_ranges: !has_pairs && !self.expand,
            takes_lists: !has_pairs && !self.expand && self.areas,
        };
        kernel::fast_path(brief, instructions)
    }
}

/// Converts one cell or range with any sheet prefix, as [`convert`](crate::convert) does one line.
///
/// With [`expand`](field@CellOptions::expand), the cells have a line feed between them. An option that
/// the others leave nothing to do, such as `absolute` where no A1 is written, is ignored.
///
/// ```
/// use cellflip::{Absolute, CellOptions, convert_cell};
///
/// let mut options = CellOptions::default();
/// assert_eq!(convert_cell("Data!$A$1:B2", &options)?, "Data!R1C1:R2C2");
/// options.areas = true;
/// assert_eq!(convert_cell("A1:B2,D4", &options)?, "R1C1:R2C2,R4C4");
/// (options.absolute, options.expand) = (Some(Absolute::All), true);
/// assert_eq!(convert_cell("R1C1:R1C2", &options)?, "$A$1\n$B$1");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// If the text is blank, or is no cell or range that the options accept; or if it expands to more
/// than 16 MiB. [`CellRange::cells`](crate::CellRange::cells) and `convert` have no such limit.
pub fn convert_cell(text: &str, options: &CellOptions) -> Result<String, Invalid> {
    /// Room for a whole column of Excel's grid.
    const MOST_BYTES: usize = 16 << 20;

    // A pair's comma separates no areas.
    let areas = options.areas && options.from != Some(CellForm::Pair);
    let (options, value) = (CellOptions { areas, ..*options }, unwrap_value(text.as_bytes()));
    let mut out = Vec::new();
    options.convert(value, &mut out)?;
    if options.expand {
        out.push(b'\n');
        let flow = options.expand(value, &mut Results::default(), &mut |results| {
            out.extend_from_slice(results.text());
            results.clear();
            if out.len() > MOST_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if flow.is_break() {
            return Err(Invalid::TooManyCells);
        }
        out.pop();
    }
    // Only ASCII was changed, so nothing is lost.
    Ok(String::from_utf8_lossy(&out).into_owned())
}

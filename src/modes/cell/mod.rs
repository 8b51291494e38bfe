//! `BC23` <-> `R23C55`.

mod expand;
pub mod parts;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use super::heading::is_heading;
use crate::address::list::{self, Item};
use crate::address::parse::{self, Area};
use crate::address::{Absolute, Form, Grid, Notation};
use crate::bytes::unwrap_value;
use crate::invalid::Invalid;
use crate::kernel::{self, Brief, Input};
use crate::record::{Convert, FastPath, Inputs, Results, WriteResults};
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

    /// Reads one area, in a notation that the options accept.
    #[inline]
    fn read(self, text: &[u8]) -> Result<Area<'_>, Invalid> {
        let grid = Grid::new(self.excel);
        if self.from == Some(CellForm::Pair) {
            let first = parse::pair(text, self.first_in_pairs(), grid)?;
            return Ok(Area { prefix: b"", notation: Notation::R1C1, first, last: None });
        } else if self.from == Some(CellForm::R1C1) && parse::is_r1c1_but_no_cell(text) {
            return Err(Invalid::LooksLikeFormula);
        }
        Some(parse::reference(text, grid)?)
            .filter(|area| self.accepts(area))
            .ok_or(Invalid::WrongNotation)
    }

    #[inline(always)]
    fn accepts(self, area: &Area<'_>) -> bool {
        self.from.is_none_or(|from| from == area.notation.into())
    }

    /// Shows `visit` each area of `value`, with its index and with what follows it in its list.
    ///
    /// It reads them all even if the first is to be expanded: no later one may turn out to be
    /// invalid once cells have been written.
    #[inline(always)]
    fn each_area(
        self,
        value: &[u8],
        mut visit: impl FnMut(usize, Area<'_>, &[u8]) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        if !self.areas {
            return visit(0, self.read(value)?, b"");
        }
        list::items(value).enumerate().try_for_each(|(index, item)| {
            let Item { text, gap } = item?;
            let area = self.read(text)?;
            // In a list, a name with signs needs its quotes, as one with spaces does.
            parse::prefix_length(area.prefix)?;
            visit(index, area, gap)
        })
    }

    /// Shows `push_cells` each area of a `value` that has converted, and whether it is the first.
    fn expand_areas(
        self,
        value: &[u8],
        mut push_cells: impl FnMut(&Area<'_>, bool) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut flow = ControlFlow::Continue(());
        _ = self.each_area(value, |index, area, _| {
            if flow.is_continue() {
                flow = push_cells(&area, index == 0);
            }
            Ok(())
        });
        flow
    }

    /// Appends `area`, which has this `index` in its list, and the `gap` after it. Of all that is
    /// to be expanded, it appends only the first cell.
    #[inline(always)]
    fn push(
        self,
        index: usize,
        area: &Area<'_>,
        gap: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        let has_many_cells = (area.last.is_some() || index > 0) && !self.expand;
        if self.to == Some(CellForm::Pair) && (has_many_cells || !area.prefix.is_empty()) {
            return Err(Invalid::NoPair);
        }
        let form = self.form_for(area.notation);
        if !self.expand {
            out.extend_from_slice(area.prefix);
            area.first.push(form, out);
            if let Some(last) = area.last {
                out.push(b':');
                last.push(form, out);
            }
            out.extend_from_slice(gap);
        } else if index == 0 {
            out.extend_from_slice(area.prefix);
            area.range().top_left().push(form, out);
        }
        Ok(())
    }
}

impl Convert for CellOptions {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.each_area(
            value,
            #[inline(always)]
            |index, area, gap| self.push(index, &area, gap, out),
        )
    }

    fn is_heading(&self, values: &[&[u8]]) -> bool {
        is_heading(values[0])
            || (self.areas && list::items(values[0]).flatten().any(|item| is_heading(item.text)))
    }

    fn expands(&self) -> bool {
        self.expand
    }

    fn expand(
        &self,
        [value, ..]: Inputs<'_>,
        results: &mut Results,
        write: WriteResults<'_>,
    ) -> ControlFlow<()> {
        self.expand_areas(value, |area, is_first| {
            expand::push_cells(area, is_first, self.form_for(area.notation), results, write)
        })?;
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
        let kernel = kernel::fast_path(brief, instructions);
        if !self.expand || self.from == Some(CellForm::Pair) {
            return kernel;
        }
        Box::new(expand::SmallRanges { options: *self, kernel, results: Results::default() })
    }
}

/// Converts one cell or range with any sheet prefix, as [`convert`](crate::convert) does one line.
///
/// With [`expand`](field@CellOptions::expand), the cells have a line feed between them. An option
/// that the others leave nothing to do, such as `absolute` where no A1 is written, is ignored.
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
    let options = CellOptions { areas, ..*options };
    let value = unwrap_value(text.as_bytes());
    let mut out = Vec::new();
    options.convert(value, &mut out)?;
    if options.expand {
        out.push(b'\n');
        let flow = options.expand([value; _], &mut Results::default(), &mut |results| {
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

//! Google Sheets' open ranges: a cell at one end, and a lone row or column at the other.

use super::options::{Dialect, FormulaOptions};
use super::reference::{Axis, Coordinates, Found};
use super::token::Notated;
use super::{a1, r1c1};
use crate::address::cell::Notation;

/// The value of ZZ.
const LAST_TWO_LETTERS: u32 = 702;

pub struct OpenRange<'a> {
    pub ends: [Notated<'a>; 2],
    /// From the start to where each end stops.
    pub lengths: [usize; 2],
    /// The lone end's column, if it has no `$`, so that in Excel it is a name.
    pub column_or_name: Option<u32>,
}

/// Reads `A2:A`, `A:B5` or `R3C2:C2` at the start of `text`.
pub fn read<'a>(text: &'a [u8], options: &FormulaOptions) -> Option<OpenRange<'a>> {
    if options.dialect == Some(Dialect::Excel) {
        return None;
    }
    let (ends, lengths) = match options.input_notation() {
        Notation::A1 => both_ends(text, a1::read, a1::read_lone)
            .map(|(ends, lengths)| (ends.map(Notated::A1), lengths))?,
        Notation::R1C1 => both_ends(text, |text| r1c1::read(text).ok()?, r1c1::read_lone)
            .map(|(ends, lengths)| (ends.map(Notated::R1C1), lengths))?,
    };
    let column_or_name = ends.iter().find_map(|end| match end {
        Notated::A1(Coordinates::OpenEnd { axis: Axis::Column, part }) if !part.is_absolute => {
            Some(part.index.get())
        }
        _ => None,
    });
    // Three letters, as in `A2:END`, are far more often a name than a column.
    let is_name = options.dialect.is_none() && column_or_name > Some(LAST_TWO_LETTERS);
    (!is_name).then_some(OpenRange { ends, lengths, column_or_name })
}

fn both_ends<'a, Part>(
    text: &'a [u8],
    any: impl Fn(&'a [u8]) -> Found<'a, Part>,
    lone: impl Fn(&'a [u8]) -> Found<'a, Part>,
) -> Option<([Coordinates<'a, Part>; 2], [usize; 2])> {
    let cell = |text| any(text).filter(|(found, _)| matches!(found, Coordinates::Cell { .. }));
    let (first, after_first) = cell(text).or_else(|| lone(text))?;
    let rest = after_first.strip_prefix(b":")?;
    let (last, rest) =
        if matches!(first, Coordinates::Cell { .. }) { lone(rest) } else { cell(rest) }?;
    Some(([first, last], [after_first, rest].map(|rest| text.len() - rest.len())))
}

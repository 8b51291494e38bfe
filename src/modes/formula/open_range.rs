//! Google Sheets' open ranges: a cell at one end, and a lone row or column at the other.

use super::lexer::Written;
use super::reference::{Axis, Found, Reference};
use super::{a1, r1c1};
use crate::address::cell::Notation;

pub struct OpenRange<'a> {
    pub ends: [Written<'a>; 2],
    pub length: usize,
    /// The lone end's column, if it has no `$`, so that in Excel it is a name.
    pub column_or_name: Option<u32>,
}

/// Reads `A2:A`, `A:B5` or `R3C2:C2` at the start of `text`.
pub fn read(text: &[u8], notation: Notation) -> Option<OpenRange<'_>> {
    let (ends, rest) = match notation {
        Notation::A1 => both_ends(text, a1::read, a1::read_lone)
            .map(|(ends, rest)| (ends.map(Written::A1), rest))?,
        Notation::R1C1 => both_ends(text, |text| r1c1::read(text).ok()?, r1c1::read_lone)
            .map(|(ends, rest)| (ends.map(Written::R1C1), rest))?,
    };
    let column_or_name = ends.iter().find_map(|end| match end {
        Written::A1(Reference::OpenEnd { axis: Axis::Column, part }) if !part.is_absolute => {
            Some(part.index.get())
        }
        _ => None,
    });
    Some(OpenRange { ends, length: text.len() - rest.len(), column_or_name })
}

fn both_ends<'a, Part>(
    text: &'a [u8],
    any: impl Fn(&'a [u8]) -> Found<'a, Part>,
    lone: impl Fn(&'a [u8]) -> Found<'a, Part>,
) -> Option<([Reference<'a, Part>; 2], &'a [u8])> {
    let cell = |text| any(text).filter(|(found, _)| matches!(found, Reference::Cell { .. }));
    let (first, rest) = cell(text).or_else(|| lone(text))?;
    let rest = rest.strip_prefix(b":")?;
    let (last, rest) =
        if matches!(first, Reference::Cell { .. }) { lone(rest) } else { cell(rest) }?;
    Some(([first, last], rest))
}

//! A reference as several columns of a table: its sheet, and its row and column or its four bounds.
//! The names of the columns say which part each holds.

mod join;
mod split;
#[cfg(test)]
mod tests;

use self::join::Join;
use self::split::Split;
use super::{CellForm, CellOptions};
use crate::error::BadOptions;
use crate::record::{Convert, Field, Table, Wiring};

/// As an index, each of the numbers picks from a reference's bounds. A cell is its own bounds.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Top,
    Left,
    Bottom,
    Right,
    Row,
    Column,
    Sheet,
}

const BOUNDS: [Part; 4] = [Part::Top, Part::Left, Part::Bottom, Part::Right];

impl Part {
    fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        match (name.contains("row"), name.contains("col")) {
            (true, true) => None,
            (true, false) => Some(Self::Row),
            (false, true) => Some(Self::Column),
            _ if name.contains("sheet") => Some(Self::Sheet),
            _ => ["top", "left", "bottom", "right"]
                .iter()
                .position(|&bound| bound == name)
                .map(|at| BOUNDS[at]),
        }
    }
}

/// Whether a new column of this name takes one part of a pair.
pub fn names_a_part(name: &str) -> bool {
    Part::named(name).is_some()
}

/// A mode's code, and how a table's fields are wired to it.
pub type Conversion = (Box<dyn Convert>, Wiring);

/// The code for a `table` whose fields or new columns are parts, if they are.
pub fn conversion(options: CellOptions, table: &Table) -> Result<Option<Conversion>, BadOptions> {
    if options.from == Some(CellForm::Pair) && table.fields.len() > 1 {
        if table.appends.len() != 1 {
            return Err(BadOptions::PairFields);
        }
        let named =
            |field: &Field| if let Field::Name(name) = field { Part::named(name) } else { None };
        let join = Join::new(options, &assign(table.fields.iter().map(named).collect())?)?;
        return Ok(Some((Box::new(join), Wiring::Joined)));
    }
    let named = Vec::from_iter(table.appends.iter().map(|name| Part::named(name)));
    if options.to != Some(CellForm::Pair)
        || table.fields.len() > 1
        || matches!(named[..], [] | [None])
    {
        return Ok(None);
    }
    let wiring = Wiring::Split(named.len());
    Ok(Some((Box::new(Split { options, parts: assign(named)? }), wiring)))
}

/// Gives each column that is not `named` what is left of the row and the column, or of the sheet
/// and those if there are three in all.
fn assign(named: Vec<Option<Part>>) -> Result<Vec<Part>, BadOptions> {
    let usual = &[Part::Sheet, Part::Row, Part::Column][usize::from(named.len() != 3)..];
    let mut left = usual.iter().copied().filter(|&part| !named.contains(&Some(part)));
    let parts: Option<Vec<_>> = named.iter().map(|part| part.or_else(|| left.next())).collect();
    let parts = parts.ok_or(BadOptions::Parts)?;
    let is_repeated = (1..parts.len()).any(|at| parts[..at].contains(&parts[at]));
    let is_cell = [Part::Row, Part::Column].iter().all(|part| parts.contains(part))
        && !BOUNDS.iter().any(|bound| parts.contains(bound));
    if is_repeated || (named.contains(&None) && !is_cell) {
        Err(BadOptions::Parts)
    } else {
        Ok(parts)
    }
}

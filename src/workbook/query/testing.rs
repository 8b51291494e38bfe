//! Puts a list of entries to a question, with no zip file.

use super::printer::{Portion, Printer, Style};
use super::question::{Question, Untaken};
use crate::error::Error;
use crate::workbook::budget::Budget;
use crate::workbook::entry::{Facts, Holding, LentEntry, Stored};
use crate::workbook::place::{A1, Place, origin_of};
use crate::workbook::sheet_names::SheetNames;

/// A sheet's position, a place, and `=A1`, `{=A1}` or a number.
pub type Given<'a> = (Option<usize>, Place, &'a str);

pub fn sheets(names: &[&str]) -> SheetNames {
    let mut sheets = SheetNames::default();
    for &name in names {
        sheets.push(name.to_owned(), &mut Budget::default()).unwrap();
    }
    sheets
}

/// The place of one cell, or of an array of several.
pub fn at(cells: &str) -> Place {
    cells.parse().map_or_else(|_| Place::Array(cells.parse().unwrap()), Place::Cell)
}

/// The lines that `question` gives, with spaces for tabs.
pub fn ask(question: &mut dyn Question, entries: &[Given<'_>]) -> Result<Vec<String>, Untaken> {
    let (mut portion, mut keep) = (Portion::default(), |_: &mut Portion| Ok::<(), Error>(()));
    let mut printer = Printer::new(Style::Harmless, None, &mut portion, &mut keep);
    for same_sheet in entries.chunk_by(|one, next| one.0 == next.0) {
        for given in same_sheet {
            question.add(lend(given), &mut |line| printer.print(line))?;
        }
        question.end_sheet(&mut |line| printer.print(line))?;
    }
    let lines = str::from_utf8(&portion.converted.out).unwrap().lines();
    Ok(lines.map(|line| line.replace('\t', " ")).collect())
}

fn lend<'a>((sheet, place, shown): &'a Given<'_>) -> LentEntry<'a> {
    let (holding, text) = match (shown.strip_prefix("{="), shown.strip_prefix('=')) {
        (Some(array), _) => (Holding::ArrayFormula, array.trim_end_matches('}')),
        (_, Some(formula)) => (Holding::Formula, formula),
        _ => (Holding::Number, *shown),
    };
    let origin = match place {
        Place::Format(areas) | Place::Validation(areas) => origin_of(areas).unwrap(),
        _ => place.cells().map_or(A1, |cells| cells.top_left()),
    };
    let stored = Stored { facts: Facts::new(holding, origin), padded: text, length: text.len() };
    LentEntry { sheet: *sheet, place, stored }
}

//! The tokenizer never panics, remembered templates change nothing, and a reference that is added to
//! any formula comes out as it is spelt here, by code that shares nothing with the converter.

use cellflip::harness::{ChunkLoop, Route};
use cellflip::{Cell, Dialect, FormulaOptions, Mode, Notation, convert_formula};

use super::switch;

pub fn check(data: &[u8]) {
    let &[switches, row, column, ref bytes @ ..] = data else { return };
    let (origin_row, origin_column) = if switch(switches, 0) { (1 << 20, 1 << 14) } else { (5, 3) };
    let mut options =
        FormulaOptions::new(if switch(switches, 1) { Notation::A1 } else { Notation::R1C1 });
    (options.origin, options.bare, options.wrap) =
        (Cell::new(origin_row, origin_column), true, switch(switches, 2));
    options.dialect =
        [None, None, Some(Dialect::Excel), Some(Dialect::Sheets)][usize::from(switches >> 6)];

    // The lines come again with other digits and letters, so that many fit an earlier one's template.
    let refill =
        |from: u8, to: u8| bytes.iter().map(|&byte| if byte == from { to } else { byte }).collect();
    let lines = [
        bytes.to_vec(),
        refill(b'1', b'0' + row % 10),
        refill(b'A', b'A' + column % 26),
        bytes.to_vec(),
    ]
    .join(&b'\n');
    let [mut readable, mut fast] =
        [Route::Readable, Route::Wide].map(|route| ChunkLoop::new(Mode::Formula(options), route));
    assert_eq!(fast.convert(&lines), readable.convert(&lines));

    let Ok(text) = str::from_utf8(bytes) else { return };
    let Ok(converted) = convert_formula(text, &options) else { return };
    assert_eq!(skeleton(&converted), skeleton(text), "{text} became {converted}");

    let (row, column) = (u32::from(row) + 1, u32::from(column) + 1);
    let (row_a1, row_r1c1) = spell('R', row.to_string(), row, origin_row, switch(switches, 3));
    let (column_a1, column_r1c1) =
        spell('C', letters(column), column, origin_column, switch(switches, 4));
    let (a1, r1c1) = (column_a1 + &row_a1, row_r1c1 + &column_r1c1);
    let (given, expected) = if options.to == Notation::A1 { (r1c1, a1) } else { (a1, r1c1) };
    assert_eq!(
        convert_formula(&format!("{given}*{text}"), &options),
        Ok(format!("{expected}*{converted}"))
    );
}

/// A row or a column, in A1 and in R1C1.
fn spell(
    letter: char,
    name: String,
    index: u32,
    origin: u32,
    is_absolute: bool,
) -> (String, String) {
    match i64::from(index) - i64::from(origin) {
        _ if is_absolute => (format!("${name}"), format!("{letter}{index}")),
        0 => (name, letter.to_string()),
        offset => (name, format!("{letter}[{offset}]")),
    }
}

/// By counting, with no arithmetic.
fn letters(column: u32) -> String {
    let two =
        ('A'..='Z').flat_map(|first| ('A'..='Z').map(move |second| format!("{first}{second}")));
    ('A'..='Z').map(String::from).chain(two).nth(column as usize - 1).unwrap()
}

/// The characters that no reference, and no quoting of a sheet's name, is made of.
fn skeleton(formula: &str) -> String {
    formula.chars().filter(|&c| !c.is_ascii_alphanumeric() && !"$:[]+-'".contains(c)).collect()
}

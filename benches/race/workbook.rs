//! A workbook as Excel stores one. Each row has two numbers, two formulas that it shares with the
//! rows about it, and two of its own.

use std::path::Path;
use std::{fs, io};

use crate::pack;

const FORMULAS_IN_SMALL_FILE: usize = 400;
const SHEET_ROWS: usize = 250_000;
/// Excel starts a new shared formula about this often.
const SHARING_ROWS: usize = 64;

/// Holds as many formulas as `formulas`, the shared ones in place of half of those.
pub fn of(formulas: impl Iterator<Item = String>) -> Vec<u8> {
    let formulas = Vec::from_iter(formulas);
    let sheets =
        Vec::from_iter((1..).zip(formulas.chunks(4 * SHEET_ROWS)).map(|(number, formulas)| {
            let rows =
                (1..).zip(formulas.chunks(4)).map(|(number, formulas)| row(number, formulas));
            (format!("Sheet{number}"), String::from_iter(rows))
        }));
    let sheets = Vec::from_iter(sheets.iter().map(|(name, rows)| (&**name, rows.as_bytes())));
    pack::zip(&pack::parts(&sheets), true)
}

/// Makes `folder` anew, with `formulas` spread over small workbooks.
pub fn fill_folder(folder: &Path, formulas: impl Iterator<Item = String>) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir(folder)?;
    let formulas = Vec::from_iter(formulas);
    formulas.chunks(FORMULAS_IN_SMALL_FILE).enumerate().try_for_each(|(number, formulas)| {
        fs::write(folder.join(format!("{number:08}.xlsx")), of(formulas.iter().cloned()))
    })
}

fn row(row: usize, formulas: &[String]) -> String {
    let number = |column, value: usize| format!(r#"<c r="{column}{row}"><v>{value}</v></c>"#);
    let mut cells = number('A', row * 7919 % 1000) + &number('B', row * 104_729 % 97);
    for (column, own) in ('C'..).zip(formulas) {
        let element = match column {
            'C' => shared(column, row, &format!("A{row}*B{row}")),
            'D' => shared(column, row, &format!("ROUND(C{row}*(1+$H$1),2)")),
            _ => format!("<f>{}</f>", quick_xml::escape::partial_escape(&own[1..])),
        };
        cells += &format!(r#"<c r="{column}{row}">{element}<v>{}</v></c>"#, row * own.len() % 9973);
    }
    format!(r#"<row r="{row}">{cells}</row>"#)
}

fn shared(column: char, row: usize, text: &str) -> String {
    let id = (row - 1) / SHARING_ROWS * 2 + usize::from(column == 'D');
    if row % SHARING_ROWS != 1 {
        return format!(r#"<f t="shared" si="{id}"/>"#);
    }
    let last = row + SHARING_ROWS - 1;
    format!(r#"<f t="shared" ref="{column}{row}:{column}{last}" si="{id}">{text}</f>"#)
}

//! How the value of a typed cell is shown.

use crate::workbook::entry::ValueType;
use crate::workbook::read::unescape;

/// Shows a value as a formula would have it.
pub fn show_value(kind: ValueType, stored: &str) -> String {
    match (kind, stored.parse::<f64>()) {
        (ValueType::Text | ValueType::SharedText, _) => {
            format!("\"{}\"", unescape(stored).replace('"', "\"\""))
        }
        (ValueType::Boolean, _) => {
            if matches!(stored, "1" | "true") { "TRUE" } else { "FALSE" }.to_owned()
        }
        // Excel stores 17 digits, so a typed 0.739 is `0.73899999999999999` in the file.
        (_, Ok(number)) if number == 0.0 || (1e-7..1e21).contains(&number.abs()) => {
            number.to_string()
        }
        (_, Ok(number)) if number.is_finite() => format!("{number:E}"),
        // This is an error, or a date that a strict workbook spells out.
        _ => stored.to_owned(),
    }
}

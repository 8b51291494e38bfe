//! Text as a workbook stores it, once XML's own escapes are undone.

use std::borrow::Cow;

use crate::invalid::Invalid;
use crate::record::RECORD_LIMIT;
use crate::workbook::entry::{EntryBatch, EntryInfo};

/// Adds the formula that the XML holds as `stored`, unless it is empty.
pub fn push_formula(info: EntryInfo, stored: &str, batch: &mut EntryBatch) {
    let (text, fault) = formula_text(stored);
    if !text.is_empty() {
        batch.push(EntryInfo { fault: fault.or(info.fault), ..info }, &text);
    }
}

/// A formula with no `=` and no escapes, and whether it is too long to have been read whole.
#[inline]
pub fn formula_text(stored: &str) -> (Cow<'_, str>, Option<Invalid>) {
    // Excel stores no `=`, but several libraries do.
    let text = stored.trim_ascii_start().strip_prefix('=').unwrap_or(stored);
    // A pretty-printer may put a line break in an empty element.
    let text = if text.trim_ascii_start().is_empty() { "" } else { text };
    (unescape(text), (stored.len() > RECORD_LIMIT).then_some(Invalid::TooLong))
}

/// Undoes the workbook's own escapes, such as `_x000D_`. Each stands for a UTF-16 code unit.
#[inline]
pub fn unescape(text: &str) -> Cow<'_, str> {
    if !text.as_bytes().contains(&b'_') || !text.contains("_x") {
        return text.into();
    }
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some(character) = rest.chars().next() {
        match code_unit(rest) {
            Some(unit) => {
                units.push(unit);
                rest = &rest[7..];
            }
            None => {
                units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
                rest = &rest[character.len_utf8()..];
            }
        }
    }
    // Half a surrogate pair has no UTF-8, so such a text stays as it is stored.
    String::from_utf16(&units).map_or(text.into(), Cow::Owned)
}

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.get(..7)?.strip_prefix("_x")?.strip_suffix('_')?;
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// Whether `text` is a number. `inf` and `nan` would parse too, but they are names.
pub fn is_number(text: &str) -> bool {
    text.contains(|digit: char| digit.is_ascii_digit()) && text.trim().parse::<f64>().is_ok()
}

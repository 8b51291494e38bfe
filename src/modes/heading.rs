//! Words that head a column of coordinates, and that are valid columns or words themselves.

const HEADINGS: &str = "address cell col column dst field id idx index key letter letters loc name no num \
    number pos range ref row src val value var";

/// Whether `value` is one of them, perhaps with a digit after it.
pub fn is_heading(value: &[u8]) -> bool {
    let ([word @ .., b'0'..=b'9'] | word) = value;
    // Sheets of 238 or 379 columns are common enough.
    !matches!(word, b"ID" | b"NO")
        && HEADINGS.split(' ').any(|heading| word.eq_ignore_ascii_case(heading.as_bytes()))
}

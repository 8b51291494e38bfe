//! The fast twin of the XML parser, for one cell as Excel writes it:
//! `<c r="B2" s="1"><f t="shared" si="0">A1</f><v>7</v></c>`. It declines all else.

use std::borrow::Cow;

use memchr::memchr2;
use quick_xml::escape::unescape;

use super::cells::{FormulaTag, holds_number};
use super::xml::Element;
use crate::address::axis::Grid;
use crate::address::cell::Cell;
use crate::address::fast::read_a1;
use crate::bytes::is_number;

pub struct WholeCell<'a> {
    pub cell: Cell,
    /// The tag and the text of its `f`.
    pub formula: Option<(FormulaTag, Cow<'a, str>)>,
    /// Its attributes after `r`, and the text of its `v`. Both are ASCII, with no escapes in the text.
    attributes: &'a [u8],
    value: &'a [u8],
    pub length: usize,
}

impl<'a> WholeCell<'a> {
    /// Its value if that is a number, or else nothing.
    #[inline]
    pub fn number(&self) -> &'a str {
        let text = |ascii| str::from_utf8(ascii).unwrap_or_default();
        // Most numbers have no type, and then no `t` is in their tag.
        let has_type = self.attributes.contains(&b't');
        if !has_type || holds_number(&Element::of_attributes(text(self.attributes))) {
            text(self.value)
        } else {
            ""
        }
    }
}

#[inline]
pub fn take_cell(bytes: &[u8]) -> Option<WholeCell<'_>> {
    let name = bytes.strip_prefix(b"<c r=\"")?;
    let a1 = read_a1(name.first_chunk()?)?;
    let cell = Cell::new(a1.row.digits_value() as u32, a1.column.letters_value() as u32)
        .filter(|cell| cell.is_on(Grid::EXCEL))?;

    let attributes = name[a1.length..].strip_prefix(b"\"")?;
    let (length, is_empty, mut rest) = split_attributes(attributes)?;
    let (attributes, mut formula, mut value) = (&attributes[..length], None, &b""[..]);
    if !is_empty {
        if let Some((tag, text, after)) = split_formula(rest) {
            (formula, rest) = (Some((tag, text)), after);
        }
        (value, rest) = split_value(rest).unwrap_or((value, rest));
        rest = rest.strip_prefix(b"</c>")?;
    }
    Some(WholeCell { cell, formula, attributes, value, length: bytes.len() - rest.len() })
}

/// Returns the length of the attributes, whether the element is empty, and what follows the tag.
#[inline(always)]
fn split_attributes(bytes: &[u8]) -> Option<(usize, bool, &[u8])> {
    let mut is_quoted = false;
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'>' if !is_quoted => {
                let is_empty = bytes[..at].ends_with(b"/");
                return Some((at - usize::from(is_empty), is_empty, &bytes[at + 1..]));
            }
            b'\'' | b'<' | 0x80.. => return None,
            _ => {}
        }
    }
    None
}

#[inline(always)]
fn split_formula(bytes: &[u8]) -> Option<(FormulaTag, Cow<'_, str>, &[u8])> {
    let attributes = bytes.strip_prefix(b"<f")?;
    let (length, is_empty, rest) = split_attributes(attributes)?;
    let tag = formula_tag(&attributes[..length])?;
    if is_empty {
        return Some((tag, "".into(), rest));
    }
    // XML reads a CR as an LF, which is left to the parser.
    let (text, rest) = rest.split_at(memchr2(b'<', b'\r', rest)?);
    Some((tag, unescape(str::from_utf8(text).ok()?).ok()?, rest.strip_prefix(b"</f>")?))
}

/// Nearly every `f` has no attributes, or those of a cell that only shares a formula.
#[inline(always)]
fn formula_tag(attributes: &[u8]) -> Option<FormulaTag> {
    if attributes.is_empty() {
        return Some(FormulaTag::Plain);
    }
    let digits =
        attributes.strip_prefix(b" t=\"shared\" si=\"").and_then(|rest| rest.strip_suffix(b"\""));
    // Nine digits can't overflow.
    if let Some(digits) = digits.filter(|digits| digits.len() <= 9 && is_number(digits)) {
        let number = digits.iter().fold(0, |number, digit| 10 * number + u32::from(digit - b'0'));
        return Some(FormulaTag::Shared { number: Some(number), range: None });
    }
    // With no space, the element has a longer name.
    let attributes = str::from_utf8(attributes).ok().filter(|text| text.starts_with(' '))?;
    FormulaTag::read(&Element::of_attributes(attributes)).ok()
}

#[inline(always)]
fn split_value(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let Some(rest) = bytes.strip_prefix(b"<v>") else {
        return Some((b"", bytes.strip_prefix(b"<v/>").or(bytes.strip_prefix(b"<v />"))?));
    };
    let end = rest.iter().position(|byte| matches!(byte, b'<' | b'&' | b'\r' | 0x80..))?;
    Some((&rest[..end], rest[end..].strip_prefix(b"</v>")?))
}

//! The fast twin of the XML parser, for the cells of a sheet as Excel writes them. It declines all
//! else.
//!
//! ```text
//! <c r="A2"><v>7</v></c><c r="B2" s="1"/><c r="C2"><f>A2*2</f><v>14</v></c>
//! ^ skip_values starts here,                       ^ stops at a tag that no value has,
//!                                        ^ and goes back to its cell, which take_cell reads.
//! ```

use super::cells::{FormulaTag, value_type};
use super::xml::Element;
use crate::address::fast::MOST_DIGITS;
use crate::bytes::{BLOCK, Chars};
use crate::simd::Cpu;
use crate::workbook::entry::ValueType;

/// The length of the cells at the start of `bytes` that have no formula. It leaves at least one
/// cell with an `r` to be read, so that any cell after it can count from there.
///
/// It passes only `<c r=…/>` and `<c r=…><v>text</v></c>`, so no formula can hide there. For that,
/// each tag must be whole, and each `>` must end one that the right next one follows.
#[inline(always)]
pub fn skip_values(cpu: impl Cpu, bytes: &[u8]) -> usize {
    /// A tag is told by the last three bytes of the one before it, and by its own first five.
    const BEHIND: usize = 3;
    if !bytes.starts_with(b"<c r=") {
        return 0;
    }
    let mut start = BEHIND;
    let mut last_cell = 0;
    // The last bit of each says whether the next block starts inside. The first starts in a tag.
    let mut in_tags = u64::MAX;
    let mut in_quotes = 0u64;
    while let Some(window) = bytes[start - BEHIND..].first_chunk::<{ BEHIND + BLOCK + 5 }>() {
        // Each mask has a bit for each byte of the block, which is set if the byte so far off is
        // this one.
        let is = |offset: isize, byte| {
            cpu.byte_mask::<BLOCK>(
                &window[BEHIND.wrapping_add_signed(offset)..].as_chunks().0[0],
                byte,
            )
        };
        let opens = is(0, b'<');
        let closes = is(0, b'>');
        let before_cell = is(1, b'<') & is(2, b'c') & is(3, b' ') & is(4, b'r') & is(5, b'=');
        let ends_end_tag = is(-3, b'<') & is(-2, b'/');
        let ends_cell = is(-1, b'/') | ends_end_tag & is(-1, b'c');
        let before_value = is(-1, b'"') & is(1, b'<') & is(2, b'v') & is(3, b'>');
        let before_text = is(-2, b'<') & is(-1, b'v') & !is(1, b'<');
        let ends_value =
            ends_end_tag & is(-1, b'v') & is(1, b'<') & is(2, b'/') & is(3, b'c') & is(4, b'>');
        let follows_text = is(1, b'/') & is(2, b'v') & is(3, b'>');
        let bad_closes =
            closes & !(ends_cell & before_cell | before_value | before_text | ends_value);
        let bad_opens = opens & !(is(-1, b'>') | follows_text);

        in_tags = cpu.between_pairs(opens | closes) ^ (in_tags >> 63).wrapping_neg();
        in_quotes = cpu.between_pairs(is(0, b'"')) ^ (in_quotes >> 63).wrapping_neg();
        let broken = opens & !in_tags | closes & in_tags | (opens | closes) & in_quotes;
        let stops = bad_closes
            | bad_opens
            | broken
            | cpu.mask::<BLOCK>(&window[BEHIND..].as_chunks().0[0], is_left_to_parser);
        let passed = closes & before_cell & !stops & stops.wrapping_sub(1);
        last_cell = passed.checked_ilog2().map_or(last_cell, |at| start + at as usize + 1);
        if stops != 0 {
            break;
        }
        start += BLOCK;
    }
    last_cell
}

/// An apostrophe may quote an attribute, and what is not ASCII must be checked to be UTF-8.
#[inline(always)]
fn is_left_to_parser(byte: u8) -> bool {
    (byte == b'\'') | !byte.is_ascii()
}

pub struct WholeCell<'a> {
    pub row: u32,
    pub column: u32,
    /// The tag of its `f`.
    pub formula: Option<FormulaTag>,
    /// These are its attributes after `r`, and the text of its `v`. Both are ASCII, with no escapes
    /// in the text.
    attributes: &'a [u8],
    value: &'a [u8],
    /// What follows the cell.
    pub rest: &'a [u8],
}

impl<'a> WholeCell<'a> {
    #[inline]
    pub fn value(&self) -> (ValueType, &'a str) {
        let text = |ascii| as_text(ascii).unwrap_or_default();
        let kind = match self.attributes {
            // Most numbers have no type, and then no `t` is in their tag.
            attributes if attributes.contains(&b't') => {
                value_type(&Element::of_attributes(text(attributes)))
            }
            _ => ValueType::Number,
        };
        (kind, text(self.value))
    }
}

/// Reads the cell that `bytes` starts with, perhaps as the first of the next row. It fills `text`
/// with the cell's formula.
#[inline(always)]
pub fn take_cell<'a>(cpu: impl Cpu, bytes: &'a [u8], text: &mut String) -> Option<WholeCell<'a>> {
    let name = after_row_break(cpu, bytes).unwrap_or(bytes).strip_prefix(b"<c r=\"")?;
    let letters = Chars::read(name, 0, 0, b'A', b'Z', 3)?;
    let (row, after_name) = split_number(&name[letters.length..]).filter(|&(row, _)| row > 0)?;
    let (attributes, is_empty, mut rest) = split_attributes(cpu, after_name)?;
    let mut formula = None;
    let mut value = &b""[..];
    if !is_empty {
        if let Some(after_name) = rest.strip_prefix(b"<f") {
            let (tag, is_empty, after_tag) = split_formula_tag(cpu, after_name)?;
            text.clear();
            formula = Some(tag);
            rest = if is_empty { after_tag } else { read_formula(cpu, after_tag, text)? };
        }
        (value, rest) = split_value(cpu, rest)?;
        rest = rest.strip_prefix(b"</c>")?;
    }
    let column = name[..letters.length]
        .iter()
        .fold(0, |column, letter| 26 * column + u32::from(letter & 0x1f));
    Some(WholeCell { row, column, formula, attributes, value, rest })
}

/// Passes over the end of one row and the start of the next. To the parser, the same row is still
/// open.
#[inline(always)]
fn after_row_break(cpu: impl Cpu, bytes: &[u8]) -> Option<&[u8]> {
    let (_, after_number) = split_number(bytes.strip_prefix(b"</row><row r=\"")?)?;
    let (_, is_empty, rest) = split_attributes(cpu, after_number)?;
    (!is_empty).then_some(rest)
}

/// Splits off the number that ends an attribute, and its quote.
#[inline(always)]
fn split_number(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let digits = Chars::read(bytes, 0, 0, b'0', b'9', MOST_DIGITS)?;
    Some((digits.digits_value() as u32, bytes[digits.length..].strip_prefix(b"\"")?))
}

/// Splits `bytes` before the first that `is_stop`. It declines if that is among the last few.
#[inline(always)]
fn split_before(
    cpu: impl Cpu,
    bytes: &[u8],
    is_stop: impl Fn(u8) -> bool,
) -> Option<(&[u8], &[u8])> {
    let mut start = 0;
    loop {
        match cpu.mask::<32>(bytes[start..].first_chunk()?, &is_stop) {
            0 => start += 32,
            stops => return bytes.split_at_checked(start + stops.trailing_zeros() as usize),
        }
    }
}

/// Returns the rest of a tag's attributes, whether the element is empty, and what follows the tag.
#[inline(always)]
fn split_attributes(cpu: impl Cpu, bytes: &[u8]) -> Option<(&[u8], bool, &[u8])> {
    if let [b'>', rest @ ..] = bytes {
        return Some((b"", false, rest));
    }
    // A `<` shows that the tag is broken. It might have taken in a formula's.
    let is_stop = |byte| (byte == b'>') | (byte == b'<') | is_left_to_parser(byte);
    let (inside, rest) = split_before(cpu, bytes, is_stop)?;
    // A `>` in quotes does not end the tag.
    let is_quoted = inside.iter().fold(false, |is_quoted, &byte| is_quoted ^ (byte == b'"'));
    let attributes = inside.strip_suffix(b"/");
    let rest = rest.strip_prefix(b">")?;
    (!is_quoted).then_some((attributes.unwrap_or(inside), attributes.is_some(), rest))
}

/// Reads the rest of the tag of an `f`. Nearly each has no attributes, or those of a cell that only
/// shares a formula.
#[inline(always)]
fn split_formula_tag(cpu: impl Cpu, bytes: &[u8]) -> Option<(FormulaTag, bool, &[u8])> {
    if let [b'>', rest @ ..] = bytes {
        return Some((FormulaTag::Plain, false, rest));
    } else if let Some(digits) = bytes.strip_prefix(b" t=\"shared\" si=\"")
        && let Some((number, [b'/', b'>', rest @ ..])) = split_number(digits)
    {
        return Some((FormulaTag::Shared { number: Some(number), range: None }, true, rest));
    }
    // With no space, the element has a longer name.
    let (attributes, is_empty, rest) = split_attributes(cpu, bytes).filter(|_| bytes[0] == b' ')?;
    let tag = FormulaTag::read(&Element::of_attributes(as_text(attributes)?)).ok()?;
    Some((tag, is_empty, rest))
}

/// Appends the text of an `f` to `text`, and returns what follows its end tag.
#[inline(always)]
fn read_formula<'a>(cpu: impl Cpu, mut bytes: &'a [u8], text: &mut String) -> Option<&'a [u8]> {
    loop {
        let (piece, rest) = split_before(cpu, bytes, ends_plain_text)?;
        text.push_str(as_text(piece)?);
        let character;
        (character, bytes) = match rest {
            [b'&', b'l', b't', b';', rest @ ..] => ('<', rest),
            [b'&', b'g', b't', b';', rest @ ..] => ('>', rest),
            [b'&', b'a', b'm', b'p', b';', rest @ ..] => ('&', rest),
            [b'&', b'q', b'u', b'o', b't', b';', rest @ ..] => ('"', rest),
            [b'&', b'a', b'p', b'o', b's', b';', rest @ ..] => ('\'', rest),
            _ => return rest.strip_prefix(b"</f>"),
        };
        text.push(character);
    }
}

/// XML reads a CR as an LF, which is left to the parser.
#[inline(always)]
fn ends_plain_text(byte: u8) -> bool {
    (byte == b'<') | (byte == b'&') | (byte == b'\r')
}

/// Splits off the text of a `v`, if there is one.
#[inline(always)]
fn split_value(cpu: impl Cpu, bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let Some(text) = bytes.strip_prefix(b"<v>") else {
        let after_empty = bytes.strip_prefix(b"<v/>").or(bytes.strip_prefix(b"<v />"));
        return Some((b"", after_empty.unwrap_or(bytes)));
    };
    let (value, rest) = split_before(cpu, text, |byte| ends_plain_text(byte) | !byte.is_ascii())?;
    Some((value, rest.strip_prefix(b"</v>")?))
}

/// Nearly all is ASCII, and a few bytes are checked for that sooner than for UTF-8.
#[inline(always)]
#[expect(unsafe_code, reason = "text that has just been checked")]
fn as_text(bytes: &[u8]) -> Option<&str> {
    match bytes.is_ascii() {
        // SAFETY: all ASCII is UTF-8.
        true => Some(unsafe { str::from_utf8_unchecked(bytes) }),
        false => str::from_utf8(bytes).ok(),
    }
}

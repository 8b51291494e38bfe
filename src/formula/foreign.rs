//! Signs that a formula is in another syntax. Excel could read most of them as names, but then the
//! formula would come out half converted.
//!
//! Each rule is as narrow as it can be: none may refuse a formula that Excel wrote.

use bstr::ByteSlice;
use encoding_rs::WINDOWS_1252;
use unicode_general_category::get_general_category;

use super::options::Dialect;
use super::reference::{Coordinates, is_token_byte};
use super::token::{Syntax, Token, TokenKind, is_cell};
use super::{a1, r1c1};
use crate::address::axis::Grid;
use crate::address::cell::Notation;
use crate::address::sheet::{is_name_byte, quoted_length};
use crate::bytes::split_run;
use crate::invalid::Invalid;

/// Refuses `token` if it is such a sign.
#[inline(always)]
pub fn check_token(formula: &[u8], token: &Token, syntax: Syntax<'_>) -> Result<(), Invalid> {
    let (from_start, text) = (&formula[token.start..], &formula[token.start..token.end]);
    let notation = syntax.notation;
    let may_guess = syntax.dialect != Some(Dialect::Excel);
    let word = || split_run(text, is_token_byte).0;
    let ends_in_cell =
        || text.rsplit_once_str(".").is_some_and(|(_, last)| is_cell(last, notation));
    Err(match token.kind {
        TokenKind::Sign(b'&') if XML_QUOTES.iter().any(|quote| from_start.starts_with(quote)) => {
            Invalid::XmlQuote
        }
        TokenKind::Sign(_)
        | TokenKind::Separator
        | TokenKind::Space
        | TokenKind::Colon
        | TokenKind::String
        | TokenKind::Number => return Ok(()),
        TokenKind::Reference(_) if !formula[token.end..].starts_with(b"(") => return Ok(()),
        _ if notation == Notation::R1C1 && is_in_other_language(from_start) => {
            Invalid::OtherLanguage
        }
        TokenKind::Reference(_) | TokenKind::Fault(_) => return Ok(()),
        TokenKind::Name if text[0] == b'\'' && formula[token.end..].starts_with(b".") => {
            Invalid::LibreOffice
        }
        TokenKind::Table if text[0] == b'[' && is_open_document_reference(&text[1..]) => {
            Invalid::LibreOffice
        }
        _ if split_run(text, is_name_byte).1.starts_with(b"$") => Invalid::LibreOffice,
        TokenKind::Name | TokenKind::Field if may_guess && word() == text && ends_in_cell() => {
            Invalid::DottedCell
        }
        _ => return Ok(()),
    })
}

const XML_QUOTES: [&[u8]; 4] = [b"&quot;", b"&apos;", b"&#34;", b"&#39;"];

/// Refuses `Q1 Data!A1`, where the `cell` is more likely the start of a sheet's name.
///
/// `checked` is how far earlier calls have looked, so that a long run of words is read only once.
#[inline(always)]
pub fn check_sheet_name(formula: &[u8], cell: &Token, checked: &mut usize) -> Result<(), Invalid> {
    if !formula[cell.end..].starts_with(b" ")
        || cell.end < *checked
        || matches!(formula[..cell.start].last(), Some(b'!' | b':'))
    {
        return Ok(());
    }
    let (words, rest) = split_run(&formula[cell.end..], |byte| is_name_byte(byte) || *byte == b' ');
    *checked = cell.end + words.len();
    if rest.starts_with(b"!") { Err(Invalid::UnquotedSheet) } else { Ok(()) }
}

/// Whether `text` starts with R1C1 in another language, such as the German `Z1S1` or `ZS(-1)`.
fn is_in_other_language(text: &[u8]) -> bool {
    const LETTERS: [&[u8; 2]; 7] = [b"ZS", b"LC", b"FC", b"RK", b"WK", b"SO", b"RS"];
    let [row_letter, rest @ ..] = text else { return false };
    let row_letter = row_letter.to_ascii_uppercase();
    let (row, rest) = split_number(rest);
    if b"ZSLRC".contains(&row_letter) && row.starts_with(b"(-") {
        return true;
    }
    let [column_letter, rest @ ..] = rest else { return false };
    let (letters, (column, rest)) =
        ([row_letter, column_letter.to_ascii_uppercase()], split_number(rest));
    let goes_on = rest.first().is_some_and(|byte| is_token_byte(byte) || *byte == b'!');
    // `RS(2)` may be a function, and `FC[2024]` a table's column.
    let is_unmistakable = !row.is_empty() || column.contains(&b'-');
    let is_offset =
        row.is_empty() && column.starts_with(b"(") && matches!(&letters, b"ZS" | b"LC" | b"RC");
    !goes_on && (is_offset || (is_unmistakable && LETTERS.contains(&&letters)))
}

/// Splits off an index, or an offset in either kind of bracket, if there is one.
fn split_number(text: &[u8]) -> (&[u8], &[u8]) {
    let offset = match text {
        [b'(', inside @ ..] => r1c1::offset(inside, b')'),
        [b'[', inside @ ..] => r1c1::offset(inside, b']'),
        _ => return split_run(text, u8::is_ascii_digit),
    };
    text.split_at(offset.map_or(0, |(_, rest)| text.len() - rest.len()))
}

/// Whether the text after a bracket is like `.C4]` or `$Data.B2]`. `Data.B2]` may be a column.
fn is_open_document_reference(inside: &[u8]) -> bool {
    let sheet_length = match inside {
        [b'.', ..] => Some(0),
        [b'\'', ..] => quoted_length(inside),
        [b'$', b'\'', ..] => quoted_length(&inside[1..]).map(|length| length + 1),
        [b'$', ..] => inside.find_byte(b'.'),
        _ => None,
    };
    let reference =
        sheet_length.and_then(|length| a1::read(inside[length..].strip_prefix(b".")?, Grid::EXCEL));
    matches!(reference, Some((_, [b']' | b':', ..])))
}

/// Whether a character outside ASCII is a letter, a mark or a digit.
#[inline]
pub fn is_name_character(character: char) -> bool {
    matches!(get_general_category(character).abbreviation().as_bytes(), [b'L' | b'M', _] | b"Nd")
}

/// Refuses the characters outside ASCII that would hide a reference, by making it part of a name.
pub fn check_characters(formula: &[u8], start: usize, syntax: Syntax<'_>) -> Result<(), Invalid> {
    let mut signs = Vec::new();
    for Token { kind, start, end, .. } in syntax.tokens(formula, start) {
        // A string, a quoted name and what is in brackets may hold anything.
        let start = match (kind, formula[start..end].rfind_byte(b']')) {
            (TokenKind::Prefix { .. }, Some(workbook)) if formula[start] == b'[' => {
                start + workbook + 1
            }
            _ => start,
        };
        // An offset's brackets are no such place, and a sign after them makes it look malformed.
        let is_offset = matches!(kind, TokenKind::Fault(Invalid::MalformedOffset));
        let openers: &[u8] = if is_offset { b"\"'" } else { b"\"'[" };
        let (bare, _) = split_run(&formula[start..end], |byte| !openers.contains(byte));
        for (from, to, character) in bare.char_indices().filter(|found| !found.2.is_ascii()) {
            let (bytes, place) = (&bare[from..to], start + from..start + to);
            let has_sign = formula.get(place.end).is_some_and(|next| b"@[]^`{\\|}~".contains(next));
            let (is_letter, cause) = match (bytes.is_utf8(), character, bytes) {
                (true, '“'..='‟', _) => return Err(Invalid::StrayCharacter { character }),
                (true, ..) => (is_name_character(character), Invalid::LookAlike { character }),
                // In Shift-JIS and the like, a sign after it is the second half of a character.
                (.., [.., 0x81..=0x9f]) if has_sign => return Err(Invalid::NotUtf8),
                _ => {
                    let (decoded, _) = WINDOWS_1252.decode_without_bom_handling(bytes);
                    (decoded.chars().all(is_name_character), Invalid::NotUtf8)
                }
            };
            signs.extend((!is_letter).then_some((place, cause)));
        }
    }
    if signs.is_empty() {
        return Ok(());
    }
    // With spaces for the signs, no reference may touch one of them.
    let mut cut = formula.to_vec();
    signs.iter().for_each(|(place, _)| cut[place.clone()].fill(b' '));
    for Token { kind, start, end, .. } in syntax.tokens(&cut, start) {
        let is_bare_line =
            matches!(kind, TokenKind::Reference(Coordinates::Lines { .. })) && end - start == 1;
        let is_reference = matches!(kind, TokenKind::Reference(_)) && !is_bare_line;
        let nearest = signs.get(signs.partition_point(|(place, _)| place.end < start));
        if let Some(&(_, cause)) = nearest.filter(|(place, _)| is_reference && place.start <= end) {
            return Err(cause);
        }
    }
    Ok(())
}

//! Signs that a formula is not in Excel's English syntax, and would come out half converted.
//!
//! Each rule is as narrow as it can be: none may refuse a formula that Excel wrote.

use std::ops::Range;

use bstr::ByteSlice;

use super::options::FormulaOptions;
use super::reference::is_token_byte;
use super::token::{Token, bracketed, token_at, tokens};
use super::{a1, open_range};
use crate::address::cell::Notation;
use crate::address::sheet::quoted_length;
use crate::bytes::split_run;
use crate::invalid::Invalid;

/// The letters for row and column in other languages, such as German's Zeile and Spalte.
const OTHER_LETTERS: [&[u8; 2]; 7] = [b"ZS", b"LC", b"FC", b"RK", b"WK", b"SO", b"RS"];

/// Refuses the token that `text` starts with, if it is R1C1 in another language.
pub fn check_language(text: &[u8]) -> Result<(), Invalid> {
    let is_foreign = || {
        let (row_letter, rest) = text.split_first()?;
        let (row, rest) = split_number(rest);
        let (column_letter, rest) = rest.split_first()?;
        let (column, rest) = split_number(rest);
        let letters = [row_letter, column_letter].map(u8::to_ascii_uppercase);
        let goes_on = rest.first().is_some_and(|byte| is_token_byte(byte) || *byte == b'!');
        // `ZS(1)` may be a function, and `FC[2024]` a table's column.
        let is_unmistakable = !row.is_empty() || column.contains(&b'-');
        Some(OTHER_LETTERS.contains(&&letters) && is_unmistakable && !goes_on)
    };
    if is_foreign() == Some(true) { Err(Invalid::OtherLanguage) } else { Ok(()) }
}

/// Splits off an index, or an offset in either kind of bracket, if there is one.
fn split_number(text: &[u8]) -> (&[u8], &[u8]) {
    let (close, inside) = match text {
        [b'(', inside @ ..] => (b')', inside),
        [b'[', inside @ ..] => (b']', inside),
        _ => return split_run(text, u8::is_ascii_digit),
    };
    let unsigned = inside.strip_prefix(b"-").or(inside.strip_prefix(b"+")).unwrap_or(inside);
    match split_run(unsigned, u8::is_ascii_digit) {
        ([_, ..], [last, rest @ ..]) if *last == close => text.split_at(text.len() - rest.len()),
        _ => (b"", text),
    }
}

/// Refuses LibreOffice's sheets and brackets, and any `$` that is no part of a reference.
pub fn check_token(formula: &[u8], token: Token<'_>, range: Range<usize>) -> Result<(), Invalid> {
    let text = &formula[range.clone()];
    let is_libre_office = match token {
        Token::Name => text.contains(&b'$'),
        Token::Reference(_, length) => text[length..].contains(&b'$'),
        Token::SheetName => formula[range.end..].starts_with(b"."),
        Token::Brackets => {
            let follows_table = formula[..range.start].last().is_some_and(is_token_byte);
            !follows_table && is_open_document_reference(&text[1..])
        }
        _ => false,
    };
    if is_libre_office { Err(Invalid::LibreOffice) } else { Ok(()) }
}

/// Whether the text after a bracket is like `.C4]` or `$Data.B2]`. `Data.B2]` may be a column.
fn is_open_document_reference(inside: &[u8]) -> bool {
    let sheet_length = match inside {
        [b'.', ..] => Some(0),
        [b'\'', ..] => quoted_length(inside),
        [b'$', quoted @ ..] if quoted.starts_with(b"'") => {
            quoted_length(quoted).map(|length| length + 1)
        }
        [b'$', ..] => inside.find_byte(b'.'),
        _ => None,
    };
    let reference = sheet_length.and_then(|length| a1::read(inside[length..].strip_prefix(b".")?));
    matches!(reference, Some((_, [b']' | b':', ..])))
}

/// Refuses an empty string at `at` that touches a reference. VBA doubles the quotes in a formula,
/// and its `""C""` would be read as a column between two empty strings.
pub fn check_empty_string(
    formula: &[u8],
    at: usize,
    follows_reference: bool,
    notation: Notation,
) -> Result<(), Invalid> {
    let is_before_reference = || {
        formula.get(at + 2).is_some_and(is_token_byte)
            && matches!(
                token_at(formula, at + 2, notation),
                Ok((Token::Reference(..), _)) | Err(Invalid::AlreadyA1 | Invalid::AlreadyR1C1)
            )
    };
    if follows_reference || is_before_reference() { Err(Invalid::DoubledQuotes) } else { Ok(()) }
}

/// The ASCII sign that `character` passes for. Quotes and brackets give a space, so that they
/// hide no reference.
fn look_alike(character: char) -> Option<u8> {
    match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' | '\u{3000}' | '‘' | '’' | '“' | '”' | '„' | '＂'
        | '＇' => Some(b' '),
        '−' | '–' => Some(b'-'),
        '×' => Some(b'*'),
        '÷' => Some(b'/'),
        '［' | '］' => Some(b' '),
        '！'..='～' => {
            Some((u32::from(character) - 0xfee0) as u8).filter(u8::is_ascii_punctuation)
        }
        _ => None,
    }
}

/// Refuses a look-alike that touches a reference, as it makes that part of a name.
#[inline]
pub fn check_look_alikes(formula: &[u8], options: &FormulaOptions) -> Result<(), Invalid> {
    let has_none = |text: &str| {
        text.chars().all(|character| character.is_ascii() || look_alike(character).is_none())
    };
    if formula.is_ascii() || formula.utf8_chunks().all(|chunk| has_none(chunk.valid())) {
        return Ok(());
    }
    // Read the formula as it looks, and see whether a reference then touches a replaced character.
    let (mut as_it_looks, mut replaced) = (Vec::new(), Vec::new());
    for (start, end, character) in formula.char_indices() {
        if let Some(sign) = look_alike(character) {
            replaced.push((as_it_looks.len(), character));
            as_it_looks.push(sign);
        } else {
            as_it_looks.extend_from_slice(&formula[start..end]);
        }
    }
    for (token, Range { start, .. }) in tokens(&as_it_looks, options.input_notation()) {
        let length = match (token, open_range::read(&as_it_looks[start..], options)) {
            (_, Some(range)) => Some(range.lengths[1]),
            (Token::Reference(_, length), _) => Some(length),
            _ => None,
        };
        if let Some(length) = length
            && let Some(&(at, character)) =
                replaced.get(replaced.partition_point(|&(at, _)| at + 1 < start))
            && at <= start + length
        {
            return Err(Invalid::LookAlike { character });
        }
    }
    Ok(())
}

/// Refuses a formula with a parenthesis that does not close. Other faults are left to the lexer.
pub fn check_parentheses(mut rest: &[u8]) -> Result<(), Invalid> {
    let mut open = 0usize;
    while let Some(at) =
        rest.iter().position(|byte| matches!(byte, b'(' | b')' | b'"' | b'\'' | b'['))
    {
        let text = &rest[at..];
        let after = match text[0] {
            b'(' | b')' => {
                open = if text[0] == b'(' { open + 1 } else { open.saturating_sub(1) };
                Some(&text[1..])
            }
            b'[' => bracketed(text).ok().map(|(_, rest)| rest),
            _ => quoted_length(text).map(|length| &text[length..]),
        };
        let Some(after) = after else { return Ok(()) };
        rest = after;
    }
    if open > 0 { Err(Invalid::CutFormula) } else { Ok(()) }
}

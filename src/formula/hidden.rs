//! Refuses what would hide a reference by making it part of a name: a character that only looks
//! like an operator, a byte of another encoding, or an escaped line break.

use std::ops::Range;

use bstr::ByteSlice;
use encoding_rs::WINDOWS_1252;

use super::reference::Coordinates;
use super::token::{Token, TokenKind};
use super::tokenizer::Syntax;
use crate::address::is_name_character;
use crate::bytes::{are_all, split_run};
use crate::invalid::Invalid;

const ESCAPES: [&str; 6] = [r"\n", r"\r", r"\t", "_x000A_", "_x000D_", "_x0009_"];

/// Whether `formula` is worth a check.
#[inline]
pub fn may_hide_references(formula: &[u8]) -> bool {
    !are_all(formula, |byte| byte.is_ascii() & (byte != b'\\') & (byte != b'_'))
        && (!formula.is_ascii() || formula.contains(&b'\\') || formula.contains_str("_x000"))
}

/// Checks the tokens of `formula` from `start` on.
pub fn check(formula: &[u8], start: usize, syntax: Syntax<'_>) -> Result<(), Invalid> {
    let mut suspects = Vec::new();
    for token in syntax.tokens(formula, start) {
        let bare = bare_part(formula, &token);
        for (from, to, character) in formula[bare.clone()].char_indices() {
            suspects.extend(suspect(
                &formula[..bare.end],
                formula.get(bare.start + to),
                bare.start + from..bare.start + to,
                character,
            )?);
        }
    }
    if suspects.is_empty() {
        return Ok(());
    }
    // With spaces for the suspects, no reference may touch one of them.
    let mut cut = formula.to_vec();
    suspects.iter().for_each(|(place, _)| cut[place.clone()].fill(b' '));
    for Token { kind, start, end, .. } in syntax.tokens(&cut, start) {
        let is_bare_line =
            matches!(kind, TokenKind::Reference(Coordinates::Lines { .. })) && end - start == 1;
        let is_reference = matches!(kind, TokenKind::Reference(_)) && !is_bare_line;
        let nearest = suspects.get(suspects.partition_point(|(place, _)| place.end < start));
        if let Some(&(_, cause)) = nearest.filter(|(place, _)| is_reference && place.start <= end) {
            return Err(cause);
        }
    }
    Ok(())
}

/// The part of `token` that is outside quotes and brackets, which may hold anything.
fn bare_part(formula: &[u8], token: &Token) -> Range<usize> {
    let start = match (token.kind, token.text(formula).rfind_byte(b']')) {
        (TokenKind::Prefix { .. }, Some(workbook)) if formula[token.start] == b'[' => {
            token.start + workbook + 1
        }
        _ => token.start,
    };
    // An offset's brackets are no such place, and a sign after them makes it look malformed.
    let is_offset = token.kind == TokenKind::Fault(Invalid::MalformedOffset);
    let openers: &[u8] = if is_offset { b"\"'" } else { b"\"'[" };
    start..start + split_run(&formula[start..token.end], |byte| !openers.contains(byte)).0.len()
}

/// What may hide a reference at the `place` of a `character` in `text`, and why. The byte `next`
/// follows it.
fn suspect(
    text: &[u8],
    next: Option<&u8>,
    place: Range<usize>,
    character: char,
) -> Result<Option<(Range<usize>, Invalid)>, Invalid> {
    let bytes = &text[place.clone()];
    if let Some(escape) = ESCAPES.iter().find(|escape| text[place.start..].starts_with_str(escape))
    {
        return Ok(Some((place.start..place.start + escape.len(), Invalid::EscapedBreak)));
    }
    let has_sign = next.is_some_and(|next| b"@[]^`{\\|}~".contains(next));
    let (is_harmless, cause) = match (bytes.is_utf8(), character, bytes) {
        (true, '“'..='‟', _) => return Err(Invalid::StrayCharacter { character }),
        (true, ..) => {
            (character.is_ascii() || is_name_character(character), Invalid::LookAlike { character })
        }
        // In Shift-JIS and the like, a sign after it is the second half of a character.
        (.., [.., 0x81..=0x9f]) if has_sign => return Err(Invalid::NotUtf8),
        _ => (
            WINDOWS_1252.decode_without_bom_handling(bytes).0.chars().all(is_name_character),
            Invalid::NotUtf8,
        ),
    };
    Ok((!is_harmless).then_some((place, cause)))
}

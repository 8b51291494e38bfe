//! Signs that a formula is in another syntax. Excel could read most of them as names, but then the
//! formula would come out half converted.
//!
//! Each rule is as narrow as it can be: none may refuse a formula that Excel wrote.

use std::ops::Range;

use bstr::ByteSlice;

use super::options::Dialect;
use super::reference::{Coordinates, is_token_byte, split_colon};
use super::token::{Token, TokenKind, ends_word};
use super::tokenizer::Syntax;
use super::{a1, r1c1};
use crate::address::{Grid, Notation, is_name_byte, quoted_length, quoting};
use crate::bytes::split_run;
use crate::invalid::Invalid;

/// Looks for those signs in the tokens of one formula.
#[derive(Default)]
pub struct Signs {
    /// Whether the next operand comes after a colon that has a space beside it.
    follows_spaced_colon: bool,
    /// How far `check_sheet_name` has looked, so that a long run of words is read only once.
    checked: usize,
}

impl Signs {
    /// Refuses the next `token` if it is such a sign.
    #[inline(always)]
    pub fn check(
        &mut self,
        formula: &[u8],
        token: &Token,
        syntax: &Syntax<'_>,
    ) -> Result<(), Invalid> {
        // Most tokens need no look at their neighbours, and then should pay for no check of bounds.
        let after = formula.get(token.end..).unwrap_or_default();
        match token.kind {
            TokenKind::Sign(b'&') if XML_QUOTES.iter().any(|quote| after.starts_with(quote)) => {
                return Err(Invalid::XmlQuote);
            }
            TokenKind::Colon => {
                self.follows_spaced_colon = is_spaced(formula[..token.start].last(), after.first());
                return Ok(());
            }
            TokenKind::Space => return Ok(()),
            TokenKind::Prefix { .. } => return check_word(formula, *token, syntax, false),
            TokenKind::Sign(_) | TokenKind::Separator | TokenKind::String => {}
            TokenKind::Reference(Coordinates::OpenEnd { .. }) if syntax.dialect.is_none() => {
                return Err(Invalid::OpenRange);
            }
            TokenKind::Reference(reference) => match after {
                [b' ', ..] if reference.is_cell() && syntax.dialect != Some(Dialect::Excel) => {
                    self.check_sheet_name(formula, token.start..token.end)?
                }
                [b'(', ..] => check_word(formula, *token, syntax, false)?,
                _ => {}
            },
            TokenKind::Number if !self.follows_spaced_colon && ends_word(after) => {}
            TokenKind::Function if syntax.notation == Notation::A1 => {}
            _ => check_word(formula, *token, syntax, self.follows_spaced_colon)?,
        }
        self.follows_spaced_colon = false;
        Ok(())
    }

    /// Refuses `Q1 Data!A1`, where the `cell` is more likely the start of a sheet's name.
    fn check_sheet_name(&mut self, formula: &[u8], cell: Range<usize>) -> Result<(), Invalid> {
        if cell.end < self.checked || matches!(formula[..cell.start].last(), Some(b'!' | b':')) {
            return Ok(());
        }
        let rest = after_words(&formula[cell.end..]);
        self.checked = formula.len() - rest.len();
        if rest.starts_with(b"!") { Err(Invalid::UnquotedSheet) } else { Ok(()) }
    }
}

/// It takes a copy of the token. If any call or closure held the caller's, that could not stay in
/// registers.
fn check_word(
    formula: &[u8],
    token: Token,
    syntax: &Syntax<'_>,
    follows_spaced_colon: bool,
) -> Result<(), Invalid> {
    let text = token.text(formula);
    let from_start = &formula[token.start..];
    let after = &formula[token.end..];
    let is_a1 = syntax.notation == Notation::A1;
    let may_guess = syntax.dialect != Some(Dialect::Excel);
    let word = split_run(text, is_token_byte).0;
    Err(match token.kind {
        TokenKind::Name | TokenKind::Number
            if is_a1
                && (follows_spaced_colon || is_spaced_colon(after))
                && a1::read_lone(from_start).is_some() =>
        {
            Invalid::SpacedRange
        }
        _ if !is_a1
            && is_in_other_language(from_start)
            && !(syntax.is_declared)(word, token.start) =>
        {
            Invalid::OtherLanguage
        }
        TokenKind::Reference(_) | TokenKind::Number | TokenKind::Fault(_) => return Ok(()),
        TokenKind::Prefix { .. }
            if is_a1
                && may_guess
                && is_span_of_cells(&formula[..token.start], word, syntax.grid) =>
        {
            Invalid::UnquotedSpan
        }
        TokenKind::Name if text[0] == b'\'' && after.starts_with(b".") => Invalid::LibreOffice,
        TokenKind::Name if text[0] == b'\'' && goes_on_after_apostrophe(after) => {
            Invalid::LoneApostrophe
        }
        TokenKind::Table if text[0] == b'[' && is_open_document_reference(&text[1..]) => {
            Invalid::LibreOffice
        }
        _ if word.contains(&b'$') => Invalid::LibreOffice,
        TokenKind::Name | TokenKind::Field
            if may_guess && word == text && ends_in_cell(word, syntax) =>
        {
            Invalid::DottedCell
        }
        _ => return Ok(()),
    })
}

/// The likelier `cause` where the grammar refuses the token that `text` starts with. In
/// `10y Plan!B2`, the name of a sheet lacks its quotes.
#[cold]
pub fn explain(cause: Invalid, text: &[u8]) -> Invalid {
    let runs_on = matches!(cause, Invalid::MissingOperator { .. } | Invalid::StrayCharacter { .. });
    let is_sheet = matches!(after_words(text), [b'!', next, ..] if *next != b'=');
    if runs_on && is_sheet { Invalid::BadSheet } else { cause }
}

fn after_words(text: &[u8]) -> &[u8] {
    split_run(text, |byte| is_name_byte(byte) || *byte == b' ').1
}

/// Whether a colon between these bytes has a space beside it.
#[inline(always)]
fn is_spaced(before: Option<&u8>, after: Option<&u8>) -> bool {
    before.is_some_and(u8::is_ascii_whitespace) || after.is_some_and(u8::is_ascii_whitespace)
}

fn is_spaced_colon(text: &[u8]) -> bool {
    split_colon(text.trim_ascii_start())
        .is_some_and(|(_, rest)| is_spaced(text.first(), rest.first()))
}

/// Whether a `sheet` and the text `before` it are like `Q1:Q4`, with no prefix of their own.
fn is_span_of_cells(before: &[u8], sheet: &[u8], grid: Grid) -> bool {
    let Some(before) = before.strip_suffix(b":") else { return false };
    let start = before.iter().rposition(|byte| !is_token_byte(byte)).map_or(0, |at| at + 1);
    let is_name_and_cell = |name: &[u8]| !name.contains(&b'$') && quoting::is_cell(name, grid);
    !before[..start].ends_with(b"!")
        && is_name_and_cell(&before[start..])
        && is_name_and_cell(sheet)
}

/// Whether a quoted name goes on with the text `after` it, as in `'Côte d'Azur'!` and
/// `'Boys' pay'!`.
fn goes_on_after_apostrophe(after: &[u8]) -> bool {
    after.first().is_some_and(is_token_byte) || after_words(after).starts_with(b"'!")
}

/// Whether `name` is like `Data.A1`. Excel's own `_xleta.LOG10` is not.
fn ends_in_cell(name: &[u8], syntax: &Syntax<'_>) -> bool {
    let is_cell = |text| {
        matches!(a1::read(text, syntax.grid), Some((Coordinates::Cell { .. }, [])))
            || syntax.notation == Notation::R1C1 && quoting::is_cell(text, syntax.grid)
    };
    !name.starts_with(b"_xl") && name.rsplit_once_str(".").is_some_and(|(_, last)| is_cell(last))
}

/// Each follows a `&`.
const XML_QUOTES: [&[u8]; 4] = [b"quot;", b"apos;", b"#34;", b"#39;"];

/// Whether `text` starts with R1C1 in another language, such as the German `Z1S1` or `ZS(-1)`.
fn is_in_other_language(text: &[u8]) -> bool {
    const LETTERS: [&[u8; 2]; 7] = [b"ZS", b"LC", b"FC", b"RK", b"WK", b"SO", b"RS"];
    let [row_letter, rest @ ..] = text else { return false };
    let row_letter = row_letter.to_ascii_uppercase();
    let (row, rest) = split_number(rest);
    if b"ZSLRC".contains(&row_letter) && row.starts_with(b"(-")
        || b"ZSLFKW".contains(&row_letter) && row.starts_with(b"[-")
    {
        return true;
    }
    let [column_letter, rest @ ..] = rest else { return false };
    let letters = [row_letter, column_letter.to_ascii_uppercase()];
    let (column, rest) = split_number(rest);
    let goes_on = rest.first().is_some_and(|byte| is_token_byte(byte) || b"!(".contains(byte));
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

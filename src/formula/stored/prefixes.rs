//! Which sheets a reference is on.

use crate::address::cell::Notation;
use crate::address::sheet::{is_name_byte, quoted_length, unquoted};
use crate::bytes::split_run;
use crate::formula::convert::Rules;
use crate::formula::token::{Token, token_at};
use crate::invalid::Invalid;

/// The sheets of a workbook.
pub trait SheetOrder {
    /// Where the sheet `name`, in any letter case, stands among them.
    fn position(&self, name: &str) -> Option<usize>;
}

/// What the text before a `!` means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Prefix {
    /// There is no such text.
    #[default]
    None,
    /// `[0]!`, which is this workbook.
    Workbook,
    /// The positions of a span of sheets, lowest first. One sheet is a span too.
    Span(usize, usize),
    /// Another workbook, a sheet that is not there, or `#REF!`.
    Elsewhere,
}

impl Prefix {
    /// `text` is `Data`, `Jan:Mar`, `[1]Data` or the like, perhaps in quotes.
    pub(super) fn read(text: &str, sheets: &impl SheetOrder) -> Self {
        let text = unquoted(text);
        let names = text.strip_prefix("[0]").unwrap_or(&text);
        if names.is_empty() {
            return Self::Workbook;
        }
        let found = match sheets.position(names) {
            Some(only) => Some(Self::Span(only, only)),
            None => names.split_once(':').and_then(|(first, last)| Self::span(first, last, sheets)),
        };
        found.unwrap_or(Self::Elsewhere)
    }

    fn span(first: &str, last: &str, sheets: &impl SheetOrder) -> Option<Self> {
        let (first, last) = (sheets.position(first)?, sheets.position(last)?);
        Some(Self::Span(first.min(last), first.max(last)))
    }
}

/// Reads a span of sheets whose ends are tokens of their own, if one starts at `at`, and tells where
/// its `!` ends.
///
/// Excel writes `'Q1:Q4'!B2`, but LibreOffice writes `Q1:Q4!B2`. Only the workbook's sheets tell that
/// from a range that runs from the cell Q1 to `Q4!B2`.
pub(super) fn span_at(
    formula: &str,
    at: usize,
    sheets: &impl SheetOrder,
) -> Option<(Prefix, usize)> {
    let (first, rest) = split_sheet(&formula[at..], ':')?;
    let (last, rest) = split_sheet(rest, '!')?;
    if formula[..at].ends_with('!') {
        return None;
    }
    let span = Prefix::span(&unquoted(first), &unquoted(last), sheets)?;
    Some((span, formula.len() - rest.len()))
}

/// Splits off a sheet's name, and drops the `sign` that must follow it.
fn split_sheet(text: &str, sign: char) -> Option<(&str, &str)> {
    let length = match text.as_bytes() {
        quoted @ [b'\'', ..] => quoted_length(quoted)?,
        bare => split_run(bare, is_name_byte).0.len(),
    };
    let (name, rest) = text.split_at(length);
    Some((name, rest.strip_prefix(sign).filter(|_| length > 0)?))
}

/// Whether a sheet's `name` could be taken for a reference where it starts a span.
pub fn is_like_reference(name: &str) -> bool {
    !name.is_empty()
        && matches!(
            token_at(name.as_bytes(), 0, Notation::A1),
            Ok((Token::Reference(..), _)) | Err(Invalid::AlreadyR1C1)
        )
}

impl Rules {
    /// As [`Rules::rewrite_fast`] for A1 input, but it copies each span of `sheets`.
    pub fn rewrite_among(
        &self,
        sheets: &impl SheetOrder,
        padded: &str,
        length: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        let (formula, bytes) = (&padded[..length], padded.as_bytes());
        // What follows the last `!` holds no span.
        let (mut done, mut at, last_prefix) = (0, 0, formula.rfind('!').unwrap_or(0));
        while at < last_prefix {
            at = if let Some((_, end)) = span_at(formula, at, sheets) {
                self.rewrite_fast(&bytes[done..], at - done, out)?;
                out.extend_from_slice(&bytes[at..end]);
                done = end;
                end
            } else {
                token_at(formula.as_bytes(), at, Notation::A1)?.1
            };
        }
        self.rewrite_fast(&bytes[done..], length - done, out).map(drop)
    }
}

//! Cuts a formula into tokens. Converting, diagnosing and the questions about a workbook all take
//! them from here, so they can't disagree on what is a reference.
//!
//! Every byte belongs to a token. Whether the tokens make a formula is for `grammar` to say.

use memchr::memchr;

use super::options::{Dialect, FormulaOptions};
use super::reference::{Axis, AxisPart, Coordinates, Found, is_token_byte, split_colon};
use super::scopes::declares_names;
use super::token::{
    BARE_PREFIX, Lexed, Token, TokenKind, after_dde_link, after_number, bracketed, ends_word,
    error, is_error_byte, prefix, skip_brackets, split_sheet,
};
use super::{a1, r1c1};
use crate::address::{Grid, Notation, SheetNames, quoted_length, unquoted};
use crate::bytes::split_run;
use crate::invalid::Invalid;

/// All that decides how a formula is cut up.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub notation: Notation,
    pub dialect: Option<Dialect>,
    pub grid: Grid,
    /// These are the sheets of the workbook that stores the formula, if one does.
    pub sheets: Option<&'a SheetNames>,
    /// Whether LET or LAMBDA has declared a name, at a place in the formula.
    pub is_declared: &'a dyn Fn(&[u8], usize) -> bool,
}

impl Syntax<'_> {
    pub fn of(options: &FormulaOptions) -> Self {
        let notation = options.input_notation();
        let grid = options.grid();
        Self { notation, dialect: options.dialect, grid, sheets: None, is_declared: &|_, _| false }
    }

    /// Shows `visit` each token of `formula` from `start` on, until it fails.
    ///
    /// The usual tokens take a shortcut, with a call for each kind. So where `visit` is inlined,
    /// its rules for the other kinds cost nothing.
    #[inline(always)]
    pub fn each_token(
        self,
        formula: &[u8],
        start: usize,
        mut visit: impl FnMut(&Token) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let mut next = Tokenizer::new(self, formula, start);
        while let Some(text @ &[byte, ..]) = formula.get(next.at..) {
            match byte {
                b',' | b';' => visit(&next.take(TokenKind::Separator, 1))?,
                b'(' => visit(&next.take(TokenKind::Sign(b'('), 1))?,
                b')' => visit(&next.take(TokenKind::Sign(b')'), 1))?,
                b'*' | b'+' | b'-' | b'/' | b'=' => visit(&next.take(TokenKind::Sign(byte), 1))?,
                // A colon with a dot, as in `A1:.B2`, trims its range and takes the long way.
                b':' if !text.starts_with(b":.") => visit(&next.take(TokenKind::Colon, 1))?,
                _ => match next.usual_word(text) {
                    Some((Usual::Cell([row, column]), length)) => {
                        let cell = Coordinates::Cell { row, column };
                        visit(&next.take(TokenKind::Reference(cell), length))?
                    }
                    Some((Usual::Function, length)) => {
                        visit(&next.take(TokenKind::Function, length))?
                    }
                    Some((Usual::Number, length)) => visit(&next.take(TokenKind::Number, length))?,
                    None => visit(&next.take_any(text))?,
                },
            }
        }
        Ok(())
    }

    /// All the tokens of `formula` from `start` on.
    pub fn tokens(self, formula: &[u8], start: usize) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(32);
        _ = self.each_token(formula, start, |&token| {
            tokens.push(token);
            Ok(())
        });
        tokens
    }
}

/// These words are the commonest, so they bypass [`Tokenizer::read_operand`].
enum Usual {
    Cell([AxisPart; 2]),
    Function,
    Number,
}

/// What the tokenizer must know of the tokens before the next.
#[derive(Clone, Copy, PartialEq)]
enum LastToken {
    Cell,
    /// A range's second end comes next, perhaps after a prefix.
    CellAndColon,
    /// No word may run on from one of these.
    NumberOrError,
    StringOrName,
    Other,
}

pub(super) struct Tokenizer<'a> {
    syntax: Syntax<'a>,
    formula: &'a [u8],
    /// Where the next token starts.
    at: usize,
    last: LastToken,
    /// A bit for each open bracket, which is set for a brace. The innermost has the lowest. Only
    /// 128 are remembered, which is twice as deep as Excel nests.
    braces: u128,
    /// In an array a `\` ends a word. The place of the next is kept, so that each word need not
    /// search again.
    backslash: usize,
}

impl<'a> Tokenizer<'a> {
    #[inline(always)]
    pub(super) fn new(syntax: Syntax<'a>, formula: &'a [u8], at: usize) -> Self {
        Self { syntax, formula, at, last: LastToken::Other, braces: 0, backslash: 0 }
    }

    /// Takes the token that `text`, the rest of the formula, starts with. This is the long way.
    #[inline(never)]
    pub(super) fn take_any(&mut self, text: &'a [u8]) -> Token {
        let found = self.read_sign(text).map_or_else(|| self.read_operand(text), Ok);
        let (kind, length) = found.unwrap_or_else(|cause| (TokenKind::Fault(cause), text.len()));
        self.take(kind, length)
    }

    /// Moves past the next token.
    #[inline(always)]
    fn take(&mut self, kind: TokenKind, length: usize) -> Token {
        let token =
            Token { kind, start: self.at, end: self.at + length, is_in_array: self.is_in_array() };
        self.at = token.end;
        self.braces = match kind {
            TokenKind::Sign(bracket @ (b'(' | b'{')) => {
                self.braces << 1 | u128::from(bracket == b'{')
            }
            TokenKind::Sign(b')' | b'}') => self.braces >> 1,
            _ => self.braces,
        };
        self.last = match kind {
            TokenKind::Reference(Coordinates::Cell { .. }) => LastToken::Cell,
            TokenKind::Colon if self.last == LastToken::Cell => LastToken::CellAndColon,
            TokenKind::Prefix { .. } if self.last == LastToken::CellAndColon => {
                LastToken::CellAndColon
            }
            TokenKind::Number | TokenKind::Error => LastToken::NumberOrError,
            TokenKind::String | TokenKind::Name => LastToken::StringOrName,
            _ => LastToken::Other,
        };
        token
    }

    fn is_in_array(&self) -> bool {
        self.braces & 1 == 1
    }

    /// A shortcut past [`Self::read_operand`], for a word whose neighbours can't make it anything
    /// else. It also says how long the word is.
    #[inline(always)]
    fn usual_word(&self, text: &[u8]) -> Option<(Usual, usize)> {
        if self.is_in_array() || self.last == LastToken::NumberOrError {
            return None;
        }

        if text[0].is_ascii_digit() {
            let (digits, rest) = split_run(text, u8::is_ascii_digit);
            // After `A2:`, digits may be a row.
            return (ends_word(rest) && self.last != LastToken::CellAndColon)
                .then_some((Usual::Number, digits.len()));
        }
        let cell = match self.syntax.notation {
            Notation::A1 => a1::read_cell(text, self.syntax.grid),
            Notation::R1C1 => r1c1::read_cell(text),
        };
        let Some((cell, rest)) = cell else {
            let (letters, rest) = split_run(text, u8::is_ascii_alphabetic);
            return rest.starts_with(b"(").then_some((Usual::Function, letters.len()));
        };
        let is_cell = ends_word(rest) || (rest[0] == b':' && self.span_of_sheets(text).is_none());
        let length = text.len() - rest.len();
        (is_cell && !self.is_declared(&text[..length])).then_some((Usual::Cell(cell), length))
    }

    /// Reads what is no operand, and says how long it is.
    #[inline(always)]
    fn read_sign(&self, text: &[u8]) -> Option<(TokenKind, usize)> {
        let follows_constant =
            matches!(self.last, LastToken::NumberOrError | LastToken::StringOrName);
        Some(match *text {
            [b' ' | b'\t' | b'\r' | b'\n', ..] => (TokenKind::Space, 1),
            [b',' | b';', ..] => (TokenKind::Separator, 1),

            // Some locales separate an array's items with `\`, `|` or `.`.
            [b'\\' | b'|', ..] if self.is_in_array() => (TokenKind::Separator, 1),
            [b'.', ..] if self.is_in_array() && follows_constant => (TokenKind::Separator, 1),
            [b':', ..] | [b'.', b':', ..] => (TokenKind::Colon, split_colon(text)?.0.text().len()),
            [sign @ b'<', b'=' | b'>', ..] | [sign @ b'>', b'=', ..] => (TokenKind::Sign(sign), 2),
            [b'#', next, ..] if is_error_byte(&next) => return None,
            [sign @ (b'%' | b'&' | b'(' | b')' | b'*' | b'+' | b'-' | b'/'), ..]
            | [sign @ (b'<' | b'=' | b'>' | b'#' | b'@' | b'^' | b'{' | b'}'), ..] => {
                (TokenKind::Sign(sign), 1)
            }
            _ => return None,
        })
    }

    /// Reads the operand that `text` starts with, and says how long it is.
    #[inline(never)]
    fn read_operand(&mut self, text: &'a [u8]) -> Result<(TokenKind, usize), Invalid> {
        if let Some(length) = self.span_of_sheets(text) {
            return Ok((BARE_PREFIX, length));
        }
        let after_quotes = |cause| quoted_length(text).map(|length| &text[length..]).ok_or(cause);
        let (kind, rest) = match text[0] {
            b'"' => (TokenKind::String, after_quotes(Invalid::UnclosedString)?),
            b'\'' => match after_quotes(Invalid::UnclosedSheetQuote)? {
                [b'!', rest @ ..] => (BARE_PREFIX, rest),
                rest => (TokenKind::Name, rest),
            },
            b'!' => (BARE_PREFIX, &text[1..]),
            b'[' => bracketed(text)?,
            b'#' => error(text),
            byte if is_token_byte(&byte) => {
                let (kind, length) = self.read_word(text)?;
                match (kind, &text[length..]) {
                    // No function has a `$`, so such a word stays a name.
                    (TokenKind::Name, rest @ [b'(', ..]) if !text[..length].contains(&b'$') => {
                        (TokenKind::Function, rest)
                    }
                    // If `LET (c,1,c)` were no call, its `c` would pass for a column.
                    (TokenKind::Name, rest)
                        if declares_names(&text[..length])
                            && rest.trim_ascii_start().starts_with(b"(") =>
                    {
                        (TokenKind::Function, rest)
                    }
                    (TokenKind::Name, rest @ [b'[', ..]) => {
                        (TokenKind::Table, skip_brackets(rest)?)
                    }
                    (TokenKind::Field, rest @ [b'[', ..]) => (kind, skip_brackets(rest)?),
                    (TokenKind::Name, rest) => (kind, after_dde_link(rest).unwrap_or(rest)),
                    (_, rest) => (kind, rest),
                }
            }
            _ => (TokenKind::Stray, &text[1..]),
        };
        Ok((kind, text.len() - rest.len()))
    }

    /// Reads what starts with a name's byte or a `$`, and says how long it is.
    #[inline]
    fn read_word(&mut self, mut text: &'a [u8]) -> Result<(TokenKind, usize), Invalid> {
        let is_in_array = self.is_in_array();
        if is_in_array {
            if self.backslash <= self.at {
                self.backslash = self.at + memchr(b'\\', text).unwrap_or(text.len());
            }
            text = &text[..self.backslash - self.at];
        }
        let (word, after_word) = split_run(text, is_token_byte);
        // No word may run on from a number or an error, except a field, as in `#REF!.High`.
        if self.last == LastToken::NumberOrError && !(word[0] == b'.' && self.follows_bang()) {
            return Ok((TokenKind::Stray, word.len()));
        }
        let (kind, rest) = if after_dde_link(after_word).is_some() {
            (TokenKind::Name, after_word)
        } else if let Some((reference, rest)) = self.read_reference(text, after_word)? {
            (TokenKind::Reference(reference), rest)
        } else if let Some(found) = self.read_prefix(text, after_word) {
            found
        } else if let Some(rest) = after_number(text, is_in_array) {
            (TokenKind::Number, rest)
        } else if word[0] == b'.' {
            (TokenKind::Field, after_word)
        } else {
            // In `{TRUE."a"}` the dot separates.
            let name = word.strip_suffix(b".").filter(|_| is_in_array).unwrap_or(word);
            (TokenKind::Name, &text[name.len()..])
        };
        Ok((kind, text.len() - rest.len()))
    }

    /// Reads the reference that `text` starts with, if it is one. `after_word` follows its first
    /// word.
    fn read_reference(&self, text: &'a [u8], after_word: &'a [u8]) -> Result<Found<'a>, Invalid> {
        match self.syntax.notation {
            Notation::A1 => self.read_a1(text),
            Notation::R1C1 => self.read_r1c1(text, after_word),
        }
    }

    /// A reference in A1 is an error here, since `--to` may be the wrong way round.
    fn read_r1c1(&self, text: &'a [u8], after_word: &'a [u8]) -> Result<Found<'a>, Invalid> {
        let (letters, rest) = split_run(text, u8::is_ascii_alphanumeric);
        // A declared `c` is a name, but `c[1]` is still a column.
        if self.is_declared(letters) && !rest.starts_with(b"[") {
            return Ok(None);
        } else if let Some(found) =
            self.open_end(text, r1c1::read_lone(text), |text| r1c1::read(text).ok()?)
        {
            return Ok(Some(found));
        }
        // With no `$`, `Jan:Mar` may be a range between two names.
        let may_be_names_or_sheet = |in_a1| match in_a1 {
            Coordinates::Lines { first, last, .. } => !first.is_absolute && !last.is_absolute,
            // A cell may be a sheet, as in `Q1!RC`.
            _ => self.read_prefix(text, after_word).is_some(),
        };
        let byte_before = |rest: &[u8]| &text[text.len() - rest.len() - 1..][..1];
        match (r1c1::read(text)?, a1::read(text, self.syntax.grid)) {
            (_, Some(_)) if is_half_r1c1_column_range(text) => Err(Invalid::AlreadyA1),
            (None, Some((in_a1, _))) if !may_be_names_or_sheet(in_a1) => Err(Invalid::AlreadyA1),
            // Each end is judged alone, and that of `C[1]:c` may be a name. Such an end is one
            // letter.
            (Some((Coordinates::Lines { .. }, rest)), _) if self.is_declared(byte_before(rest)) => {
                r1c1::read_one(text)
            }
            (found, _) => Ok(found),
        }
    }

    #[inline]
    fn read_a1(&self, text: &'a [u8]) -> Result<Found<'a>, Invalid> {
        let read = |text| a1::read(text, self.syntax.grid);
        match read(text) {
            // A workbook stores a data type's field as a function, so there `Q1.Sales` is a name.
            Some((Coordinates::Cell { row, column }, [b'.', next, ..]))
                if self.syntax.sheets.is_some()
                    && is_token_byte(next)
                    && !row.is_absolute
                    && !column.is_absolute =>
            {
                Ok(None)
            }
            // In an array, Russian Excel has a colon between constants. So `1:2` is rows in Sheets,
            // constants in Excel, and an error with no dialect. No constant has a prefix.
            found @ Some((Coordinates::Lines { axis: Axis::Row, first, last, .. }, _))
                if self.is_in_array()
                    && !self.follows_bang()
                    && !first.is_absolute
                    && !last.is_absolute =>
            {
                let dialect = self.syntax.dialect.ok_or(Invalid::RowsInArray)?;
                Ok(found.filter(|_| dialect == Dialect::Sheets))
            }
            found @ Some(_) => Ok(found),
            None => match r1c1::read(text) {
                // A bare `RC` may be a name, so it does not prove that the input is R1C1.
                Ok(Some((Coordinates::Cell { .. }, rest)))
                    if text.len() - rest.len() > "RC".len() =>
                {
                    Err(Invalid::AlreadyR1C1)
                }
                _ => Ok(self.open_end(
                    text,
                    a1::read_lone(text).or_else(|| beyond_excel(text)),
                    read,
                )),
            },
        }
    }

    /// A `lone` row or column, such as the `A` of `A2:A`, is a reference only if a colon joins it
    /// to a cell. Excel has no such ranges.
    #[inline]
    fn open_end(
        &self,
        text: &'a [u8],
        lone: Found<'a>,
        read: impl Fn(&'a [u8]) -> Found<'a>,
    ) -> Found<'a> {
        let precedes_cell = |rest| {
            let (_, rest) = split_colon(rest)?;
            // In A1, the `Jan` of `Jan:Mar!A1` is a sheet.
            let after_word = split_run(text, is_token_byte).1;
            let is_sheet = self.syntax.notation == Notation::A1
                && self.read_prefix(text, after_word).is_some();
            let after_prefix = split_sheet(rest, b'!').filter(|_| !is_sheet);
            read(after_prefix.map_or(rest, |(_, rest)| rest)).filter(|(found, _)| found.is_cell())
        };
        let lone = lone.filter(|_| self.syntax.dialect != Some(Dialect::Excel));
        lone.filter(|(_, rest)| {
            self.last == LastToken::CellAndColon || precedes_cell(rest).is_some()
        })
    }

    /// Whether `word` is an `r`, a `c` or an `rc` of R1C1 that is a name here.
    #[inline(always)]
    fn is_declared(&self, word: &[u8]) -> bool {
        self.syntax.notation == Notation::R1C1
            && r1c1::is_bare(word)
            && (self.syntax.is_declared)(word, self.at)
    }

    fn follows_bang(&self) -> bool {
        self.formula[..self.at].ends_with(b"!")
    }

    /// Reads unquoted sheets. `after_word` is what follows the first of them.
    #[inline]
    fn read_prefix(&self, text: &'a [u8], after_word: &'a [u8]) -> Option<Lexed<'a>> {
        match after_word {
            [b'!', rest @ ..] => prefix(b"", text).or(Some((BARE_PREFIX, rest))),
            // What follows a prefix is no span of sheets, though `Total:Q4!` looks like one.
            [b':', ..] if !self.follows_bang() => prefix(b"", text),
            _ => None,
        }
    }

    /// The length of a span of the workbook's sheets whose ends would be tokens of their own.
    ///
    /// Excel writes `'Q1:Q4'!B2`, but LibreOffice writes `Q1:Q4!B2`. Only the workbook's sheets
    /// tell that from a range that runs from the cell Q1 to `Q4!B2`.
    #[inline(always)]
    fn span_of_sheets(&self, text: &[u8]) -> Option<usize> {
        let sheets = self.syntax.sheets.filter(|_| !self.follows_bang())?;
        let (first, rest) = split_sheet(text, b':')?;
        let (last, rest) = split_sheet(rest, b'!')?;
        let is_sheet = |name| {
            str::from_utf8(name).is_ok_and(|name| sheets.position(&unquoted(name)).is_some())
        };
        (is_sheet(first) && is_sheet(last)).then_some(text.len() - rest.len())
    }
}

/// The end of `A1:ZZZ100` is a name in Excel and a cell in Sheets. It is returned as an open end,
/// so that the user is asked for a dialect.
fn beyond_excel(text: &[u8]) -> Found<'_> {
    let (Coordinates::Cell { column, .. }, rest) = a1::read(text, Grid::SHEETS)? else {
        return None;
    };
    Some((Coordinates::OpenEnd { axis: Axis::Column, part: column }, rest))
}

/// Whether the columns in A1 that `text` starts with are like `A:C`, of which R1C1 would convert
/// only one end.
fn is_half_r1c1_column_range(text: &[u8]) -> bool {
    let (first, rest) = split_run(text, u8::is_ascii_alphabetic);
    let [b':', rest @ ..] = rest else { return false };
    let (last, _) = split_run(rest, u8::is_ascii_alphabetic);
    let is_line = |end: &[u8]| matches!(end, [b'R' | b'r' | b'C' | b'c']);
    let is_name = |end| matches!(r1c1::read(end), Ok(None));
    is_line(first) && is_name(last) || is_name(first) && is_line(last)
}

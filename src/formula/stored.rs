//! Formulas as a workbook stores them: in A1, with no `=`, and among sheets whose names are known.
//! They are not held to the grammar, since they are the workbook's own.

pub use super::a1::read as read_reference;
use super::memory::Memory;
use super::options::{Dialect, FormulaOptions};
use super::placement::Placement;
use super::read;
pub use super::reference::{Axis, AxisPart, Coordinates};
pub use super::scopes::Scopes;

pub use super::template::Template;
use super::token::split_sheet;
pub use super::token::{Token, TokenKind};
use super::tokenizer::Syntax;

use crate::address::{Cell, Notation, SheetNames, unquoted};
use crate::invalid::Invalid;

/// The options that a workbook's formulas are converted with.
#[inline]
pub fn options(to: Notation) -> FormulaOptions {
    let from = Some(Notation::A1);
    let dialect = Some(Dialect::Excel);
    FormulaOptions { from, dialect, bare: true, wrap: true, ..FormulaOptions::new(to) }
}

/// Cuts up a formula that a workbook with these `sheets` stores.
pub fn tokens(formula: &str, dialect: Dialect, sheets: &SheetNames) -> Vec<Token> {
    let options = FormulaOptions { dialect: Some(dialect), ..options(Notation::A1) };
    Syntax { sheets: Some(sheets), ..Syntax::of(&options) }.tokens(formula.as_bytes(), 0)
}

#[inline(always)]
fn placement(to: Notation, cell: Cell) -> Result<Placement, Invalid> {
    let mut placement = Placement::new(&options(to));
    placement.set_origin(Some(cell)).and(Ok(placement))
}

/// Makes `template` that of the `formula` in `cell`.
pub fn read(
    formula: &str,
    cell: Cell,
    sheets: &SheetNames,
    template: &mut Template,
) -> Result<(), Invalid> {
    read::read(
        formula.as_bytes(),
        &options(Notation::A1),
        Some(sheets),
        &placement(Notation::A1, cell)?,
        template,
    )
}

/// Appends a formula in the notation `to`, as it is once it has been copied to `cell`.
#[inline]
pub fn spell(
    template: &Template,
    to: Notation,
    cell: Cell,
    out: &mut Vec<u8>,
) -> Result<(), Invalid> {
    template.spell(&placement(to, cell)?, out)
}

/// Converts a workbook's formulas, and remembers the recent ones.
pub struct Templates<'a> {
    sheets: &'a SheetNames,
    memory: Memory,
}

impl<'a> Templates<'a> {
    pub fn new(sheets: &'a SheetNames) -> Self {
        Self { sheets, memory: Memory::default() }
    }

    /// Appends the formula in `cell`, which is the first `length` bytes of `text`, in the notation
    /// `to`.
    #[inline]
    pub fn convert(
        &mut self,
        (text, length): (&str, usize),
        to: Notation,
        cell: Cell,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        let read = |template: &mut Template| read(&text[..length], cell, self.sheets, template);
        self.memory.convert((text.as_bytes(), length), &placement(to, cell)?, read, out)
    }
}

/// What the text before a `!` means.
#[derive(Clone, Default, PartialEq)]
pub enum Prefix {
    /// There is no such text.
    #[default]
    None,
    /// `[0]!`, which is this workbook.
    Workbook,
    /// The positions of a span of sheets, lowest first. One sheet is a span too.
    Span(usize, usize),
    /// The workbook has no sheet of this name.
    Missing(String),
    /// Another workbook, or an error such as `#REF!`.
    Elsewhere,
}

impl Prefix {
    /// `text` is `Data!`, `Jan:Mar!`, `[1]Data!` or the like, perhaps with quotes.
    pub fn read(text: &str, sheets: &SheetNames) -> Self {
        let text = text.strip_suffix('!').unwrap_or(text);
        let whole = unquoted(text);
        let names = whole.strip_prefix("[0]").unwrap_or(&whole);
        let ends = match split_sheet(text.as_bytes(), b':') {
            _ if names.is_empty() => return Self::Workbook,
            Some((first, _)) => [&text[..first.len()], &text[first.len() + 1..]].map(unquoted),
            None => <[_; 2]>::from(
                names
                    .split_once(':')
                    .filter(|_| sheets.position(names).is_none())
                    .unwrap_or((names, names)),
            )
            .map(Into::into),
        };
        match ends.each_ref().map(|name| sheets.position(name)) {
            [Some(first), Some(last)] => Self::Span(first.min(last), first.max(last)),
            _ if names.contains(['[', '\\']) || text.starts_with('#') => Self::Elsewhere,
            [first, _] => Self::Missing(ends[usize::from(first.is_some())].to_string()),
        }
    }
}

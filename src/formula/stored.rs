//! Formulas as a workbook stores them: in A1, with no `=`, and among sheets whose names are known.
//! They are not held to the grammar, since they are the workbook's own.

pub use super::a1::read as read_reference;
use super::memory::Memory;
use super::options::{Dialect, FormulaOptions};
use super::placement::Placement;
use super::read;
pub use super::reference::{Axis, Coordinates, Part};

pub use super::template::Template;
use super::token::{Syntax, split_sheet};
pub use super::token::{Token, TokenKind};

use crate::address::cell::{Cell, Notation};
use crate::address::sheet::{SheetNames, unquoted};
use crate::invalid::Invalid;

/// The options that a workbook's formulas are converted with.
#[inline]
pub fn options(to: Notation) -> FormulaOptions {
    let (from, dialect) = (Some(Notation::A1), Some(Dialect::Excel));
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

    /// Appends the formula in `cell`, which is the first `length` bytes of `text`, in the notation `to`.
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
    /// `text` is `Data!`, `Jan:Mar!`, `[1]Data!` or the like, perhaps with quotes.
    pub fn read(text: &str, sheets: &SheetNames) -> Self {
        let text = text.strip_suffix('!').unwrap_or(text);
        let span = |first: &str, last: &str| {
            let (first, last) = (sheets.position(first)?, sheets.position(last)?);
            Some(Self::Span(first.min(last), first.max(last)))
        };
        let quoted_apart = split_sheet(text.as_bytes(), b':').and_then(|(first, last)| {
            span(&unquoted(&text[..first.len()]), &unquoted(&text[text.len() - last.len()..]))
        });
        let text = unquoted(text);
        let names = text.strip_prefix("[0]").unwrap_or(&text);
        if names.is_empty() {
            return Self::Workbook;
        }
        let only = || sheets.position(names).map(|only| Self::Span(only, only));
        let quoted_together = || names.split_once(':').and_then(|(first, last)| span(first, last));
        quoted_apart.or_else(only).or_else(quoted_together).unwrap_or(Self::Elsewhere)
    }
}

//! One pass over a formula, which replaces references and copies every other byte.

use std::num::NonZeroU32;

use super::declarations::{Scopes, declared_names, declares_names};
use super::open_range::{self, OpenRange};
use super::options::{Dialect, FormulaOptions};
use super::reference::{Axis, is_token_byte};
use super::token::{Notated, Token, token_at};
use super::{a1, foreign, r1c1};
use crate::address::axis::{Grid, index};
use crate::address::cell::{Cell, Notation};
use crate::invalid::Invalid;

/// How one formula is to be converted.
#[derive(Clone, Copy)]
pub struct Rules {
    /// With this formula's own origin.
    pub options: FormulaOptions,
    /// The cell that the formula was copied from, if its relative references are to move with it.
    pub copied_from: Option<Cell>,
    /// Whether to look for signs of another syntax.
    pub may_be_foreign: bool,
}

impl Rules {
    /// The row or column that an R1C1 `part` means.
    #[inline(always)]
    pub(super) fn resolve(&self, axis: Axis, part: r1c1::Part) -> Result<a1::Part, Invalid> {
        let offset = match part {
            r1c1::Part::Index(value) => {
                return Ok(a1::Part { index: index(value, axis.size())?, is_absolute: true });
            }
            r1c1::Part::Offset(offset) if offset.abs() >= axis.size().into() => {
                return Err(Invalid::OffsetTooLarge);
            }
            r1c1::Part::Offset(offset) => offset,
        };
        Ok(a1::Part {
            index: self.on_grid(axis, axis.of(self.options.origin)? + offset)?,
            is_absolute: false,
        })
    }

    #[inline(always)]
    fn on_grid(&self, axis: Axis, mut value: i64) -> Result<NonZeroU32, Invalid> {
        if self.options.wrap {
            value = (value - 1).rem_euclid(axis.size().into()) + 1;
        }
        index(value.max(0).unsigned_abs(), axis.size()).or(Err(Invalid::LeavesGrid))
    }

    /// Moves `part` with a copied formula, and then gives or takes its `$`.
    #[inline(always)]
    pub(super) fn adjust(&self, axis: Axis, mut part: a1::Part) -> Result<a1::Part, Invalid> {
        if self.copied_from.is_some() && !part.is_absolute {
            let moved_by = axis.of(self.options.origin)? - axis.of(self.copied_from)?;
            part.index = self.on_grid(axis, i64::from(part.index.get()) + moved_by)?;
        }
        if let Some(absolute) = self.options.absolute {
            part.is_absolute =
                if axis == Axis::Row { absolute.fixes_row() } else { absolute.fixes_column() };
        }
        Ok(part)
    }

    #[inline(always)]
    pub(super) fn relate(&self, axis: Axis, part: a1::Part) -> Result<r1c1::Part, Invalid> {
        Ok(if part.is_absolute {
            r1c1::Part::Index(part.index.get().into())
        } else {
            r1c1::Part::Offset(i64::from(part.index.get()) - axis.of(self.options.origin)?)
        })
    }

    fn push(&self, written: Notated<'_>, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let reference = match written {
            Notated::A1(reference) => reference,
            Notated::R1C1(reference) => reference.try_map(|axis, part| self.resolve(axis, part))?,
        };
        let reference = reference.try_map(|axis, part| self.adjust(axis, part))?;
        match self.options.to {
            Notation::A1 => a1::push(reference, out),
            Notation::R1C1 => {
                r1c1::push(reference.try_map(|axis, part| self.relate(axis, part))?, out)
            }
        }
        Ok(())
    }

    /// Appends the converted `formula`, one token at a time.
    pub fn rewrite(&self, formula: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        let (mut pass, mut at) = (Pass::new(self, formula, out)?, 0);
        while at < formula.len() {
            at = pass.step(at)?;
        }
        pass.cut_out(at, at);
        Ok(())
    }
}

/// One formula on its way to the output.
pub struct Pass<'a> {
    rules: &'a Rules,
    formula: &'a [u8],
    /// How much of the formula `out` accounts for.
    pub copied: usize,
    pub out: &'a mut Vec<u8>,
    /// Found only if an open range calls for them.
    scopes: Option<Scopes>,
    has_checked_declarations: bool,
    has_checked_look_alikes: bool,
}

impl<'a> Pass<'a> {
    #[inline(always)]
    pub fn new(rules: &'a Rules, formula: &'a [u8], out: &'a mut Vec<u8>) -> Result<Self, Invalid> {
        if rules.options.origin.is_some_and(|origin| !origin.is_on(Grid::EXCEL)) {
            return Err(Invalid::BadOrigin);
        }
        Ok(Self {
            rules,
            formula,
            copied: 0,
            out,
            scopes: None,
            has_checked_declarations: false,
            has_checked_look_alikes: false,
        })
    }

    /// Copies all before `start`, and passes over all from there to `end`.
    pub fn cut_out(&mut self, start: usize, end: usize) {
        self.out.extend_from_slice(&self.formula[self.copied..start]);
        self.copied = end;
    }

    /// Takes the token that starts at `at`, and returns where it ends.
    #[inline(never)]
    pub fn step(&mut self, at: usize) -> Result<usize, Invalid> {
        let (Rules { options, may_be_foreign, .. }, formula) = (self.rules, self.formula);
        let notation = options.input_notation();
        if *may_be_foreign && !std::mem::replace(&mut self.has_checked_look_alikes, true) {
            foreign::check_look_alikes(formula, options)?;
        }
        if is_token_byte(&formula[at]) {
            if *may_be_foreign && notation == Notation::R1C1 {
                foreign::check_language(&formula[at..])?;
            }
            if let Some(OpenRange { ends: [first, last], lengths, .. }) = self.open_range(at) {
                options.dialect.ok_or(Invalid::OpenRange)?;
                // A cell that comes last is a token of its own, as it may start another range.
                let length = lengths[usize::from(first.is_cell())];
                self.cut_out(at, at + length);
                self.rules.push(first, self.out)?;
                if first.is_cell() {
                    self.out.push(b':');
                    self.rules.push(last, self.out)?;
                }
                return Ok(at + length);
            }
        }

        let (token, end) = token_at(formula, at, notation)?;
        if *may_be_foreign {
            foreign::check_token(formula, token, at..end)?;
        }
        match token {
            Token::Reference(written, length) => {
                self.cut_out(at, at + length);
                let start = self.out.len();
                self.rules.push(written, self.out)?;
                // Written as one token, the `A:A` of `A2:A:A` would make the range an open one.
                if options.dialect == Some(Dialect::Sheets)
                    && !written.is_cell()
                    && !self.out[start..].contains(&b':')
                    && (formula[..at].ends_with(b":") || formula[end..].starts_with(b":"))
                {
                    self.out.push(b':');
                    self.rules.push(written, self.out)?;
                }
            }
            Token::Prefix { needs_quotes: true }
                if (notation, options.to) == (Notation::R1C1, Notation::A1) =>
            {
                self.cut_out(at, end);
                self.out.push(b'\'');
                for &byte in &formula[at..end] {
                    self.out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'\'')));
                }
                self.out.push(b'\'');
            }
            Token::Verbatim if *may_be_foreign && formula[at..end] == *b"\"\"" => {
                // The output was last brought up to the end of a reference.
                foreign::check_empty_string(formula, at, at > 0 && self.copied == at, notation)?;
            }
            // Excel allows no name that looks like an A1 reference.
            Token::Name
                if notation == Notation::R1C1
                    && formula[end..].starts_with(b"(")
                    && declares_names(&formula[at..end]) =>
            {
                self.check_declarations()?;
            }
            _ => {}
        }
        Ok(end)
    }

    fn open_range(&mut self, at: usize) -> Option<OpenRange<'a>> {
        let range = open_range::read(&self.formula[at..], &self.rules.options)?;
        let is_name = |column| {
            self.scopes.get_or_insert_with(|| Scopes::of(self.formula)).is_name(column, at)
        };
        (!range.column_or_name.is_some_and(is_name)).then_some(range)
    }

    fn check_declarations(&mut self) -> Result<(), Invalid> {
        let is_reference = |name| matches!(r1c1::read(name), Ok(Some(_)));
        if !std::mem::replace(&mut self.has_checked_declarations, true)
            && declared_names(self.formula, Notation::R1C1).any(is_reference)
        {
            return Err(Invalid::ParameterLikeReference);
        }
        Ok(())
    }
}

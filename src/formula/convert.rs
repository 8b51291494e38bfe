//! Replaces the references among a formula's tokens, and copies every other byte.

use std::cell::LazyCell;
use std::num::NonZeroU32;
use std::ops::Range;

use super::declarations::{Scopes, declarations, declares_names};
use super::grammar::Grammar;
use super::options::{Dialect, FormulaOptions};
use super::reference::Axis;
use super::token::{Kind, Token, Tokens, Written, split_sheet};
use super::{a1, foreign, r1c1};
use crate::address::axis::{Grid, index};
use crate::address::cell::{Cell, Notation};
use crate::invalid::Invalid;

/// How the references of one formula are converted.
#[derive(Clone, Copy)]
pub struct Rules {
    /// With this formula's own origin.
    pub options: FormulaOptions,
    /// The cell that the formula was copied from, if its relative references are to move with it.
    pub copied_from: Option<Cell>,
}

/// Where the tokens of a record start and end: after its `=`, and within any braces round it all.
#[inline(always)]
pub fn body(record: &[u8], is_bare: bool) -> Result<Range<usize>, Invalid> {
    let is_sheet = || is_bare && split_sheet(record, b'!').is_some();
    // The `'` keeps a formula as text in a CSV file.
    let start = usize::from(record.starts_with(b"'") && !is_sheet());
    match &record[start..] {
        [b'=', ..] => Ok(start + 1..record.len()),
        [b'{', b'=', .., b'}'] => Ok(start + 2..record.len() - 1),
        [b'{', b'=', ..] => Err(Invalid::UnclosedBrace),
        _ if is_bare => Ok(0..record.len()),
        [b'"', b'=', .., b'"'] | [b'"', b'{', b'=', .., b'"'] => Err(Invalid::QuotedFormula),
        [b'<', ..] => Err(Invalid::Markup),
        _ => Err(Invalid::NotAFormula),
    }
}

impl Rules {
    /// The row or column that an R1C1 `part` means.
    fn resolve(&self, axis: Axis, part: r1c1::Part) -> Result<a1::Part, Invalid> {
        let index = match part {
            r1c1::Part::Index(value) => index(value, axis.size())?,
            r1c1::Part::Offset(by) if by.abs() >= axis.size().into() => {
                return Err(Invalid::OffsetTooLarge);
            }
            r1c1::Part::Offset(by) => self.on_grid(axis, axis.of(self.options.origin)? + by)?,
        };
        Ok(a1::Part { index, is_absolute: matches!(part, r1c1::Part::Index(_)) })
    }

    fn on_grid(&self, axis: Axis, mut value: i64) -> Result<NonZeroU32, Invalid> {
        if self.options.wrap {
            value = (value - 1).rem_euclid(axis.size().into()) + 1;
        }
        index(value.max(0).unsigned_abs(), axis.size()).or(Err(Invalid::LeavesGrid))
    }

    /// Moves `part` with a copied formula, and then gives or takes its `$`.
    fn adjust(&self, axis: Axis, mut part: a1::Part) -> Result<a1::Part, Invalid> {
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

    pub fn push(&self, written: Written, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let reference = match written {
            Written::A1(reference) => reference,
            Written::R1C1(reference) => reference.try_map(|axis, part| self.resolve(axis, part))?,
        };
        let reference = reference.try_map(|axis, part| self.adjust(axis, part))?;
        match self.options.to {
            Notation::A1 => a1::push(reference, out),
            Notation::R1C1 => r1c1::push(reference, self.options.origin, out)?,
        }
        Ok(())
    }

    /// Appends the converted `record`, if it is a formula of Excel or Google Sheets.
    pub fn convert(&self, record: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        let (options, notation) = (&self.options, self.options.input_notation());
        let body = body(record, options.bare)?;
        if options.origin.is_some_and(|origin| !origin.is_on(Grid::EXCEL)) {
            return Err(Invalid::BadOrigin);
        }
        let formula = &record[..body.end];
        let tokens = Tokens::new(formula, body.start, notation, options.dialect);
        if !formula.is_ascii() {
            foreign::check_characters(tokens.clone())?;
        }
        let scopes = LazyCell::new(|| Scopes::of(formula, body.start));
        let (mut grammar, mut declares) = (Grammar::default(), false);
        // A fault of the syntax is named first, even if it comes after one of a reference.
        let (mut copied, mut checked, mut result) = (0, 0, Ok(()));
        for token in tokens {
            foreign::check_token(formula, token, options)?;
            grammar.take(formula, token)?;
            let Token { kind, start, end, .. } = token;
            match kind {
                Kind::Cell(_) if options.dialect != Some(Dialect::Excel) => {
                    foreign::check_sheet_name(formula, token, &mut checked)?;
                }
                Kind::OpenEnd(Written::A1(lone)) if scopes.is_name(lone, start) => continue,
                Kind::OpenEnd(_) if options.dialect.is_none() => return Err(Invalid::OpenRange),
                Kind::Cell(_) | Kind::Lines(_) | Kind::OpenEnd(_) => {}
                Kind::Prefix { needs_quotes: true }
                    if (notation, options.to) == (Notation::R1C1, Notation::A1) => {}
                Kind::Function if notation == Notation::R1C1 => {
                    declares |= declares_names(&formula[start..end]);
                    continue;
                }
                _ => continue,
            }
            out.extend_from_slice(&record[std::mem::replace(&mut copied, end)..start]);
            result = result.and(self.replace(formula, token, out));
        }
        grammar.end(formula)?;
        // Excel allows no name that looks like an A1 reference, so only R1C1 input can have this fault.
        let is_reference = |&(name, _): &_| matches!(r1c1::read(name), Ok(Some(_)));
        if declares && declarations(formula, body.start, notation).iter().any(is_reference) {
            return Err(Invalid::ParameterLikeReference);
        }
        out.extend_from_slice(&record[copied..]);
        result
    }

    /// Appends what takes the place of a reference, or of a prefix that needs quotes.
    fn replace(&self, formula: &[u8], token: Token, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let (Kind::Cell(written) | Kind::Lines(written) | Kind::OpenEnd(written)) = token.kind
        else {
            out.push(b'\'');
            for &byte in &formula[token.start..token.end - 1] {
                out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'\'')));
            }
            out.extend_from_slice(b"'!");
            return Ok(());
        };
        let start = out.len();
        self.push(written, out)?;
        // Written with one end, the `A:A` of `A2:A:A` would make the range an open one.
        if matches!(token.kind, Kind::Lines(_))
            && self.options.dialect == Some(Dialect::Sheets)
            && !out[start..].contains(&b':')
            && (formula[..token.start].ends_with(b":") || formula[token.end..].starts_with(b":"))
        {
            out.push(b':');
            self.push(written, out)?;
        }
        Ok(())
    }
}

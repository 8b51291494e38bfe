//! Every reference in a formula, with Excel's meaning.
//!
//! This is a scanner that finds references, not a parser of formulas: it knows just enough of the
//! syntax to pass over what only looks like a reference.

mod a1;
mod convert;
mod declarations;
mod fast;
mod foreign;
mod open_range;
mod options;
mod r1c1;
mod reference;
#[cfg(feature = "xlsx")]
pub mod stored;
#[cfg(test)]
mod tests;
mod token;

pub use self::convert::Rules;
pub use self::options::{Dialect, FormulaOptions};
use crate::address::axis::Grid;
use crate::address::cell::Cell;
use crate::address::parse;
use crate::bytes::trimmed_range;
use crate::invalid::Invalid;
use crate::record::{
    Convert, Cursor, FastPath, LONGEST_LINE, Results, Values, first_line, line_by_line,
    value_by_value,
};
use crate::simd::{Baseline, Cpu, Simd};

fn has_equals_sign(text: &[u8]) -> bool {
    let text = text.strip_prefix(b"'").unwrap_or(text);
    text.starts_with(b"=") || text.starts_with(b"{=")
}

impl FormulaOptions {
    /// The rules for `text`, if it is a formula. A table's `origin` field takes the option's place.
    #[inline(always)]
    fn rules_for(&self, text: &[u8], origin: Option<&[u8]>) -> Result<Rules, Invalid> {
        match text {
            _ if self.bare || has_equals_sign(text) => {}
            [b'"', inner @ .., b'"'] if has_equals_sign(inner) => {
                return Err(Invalid::QuotedFormula);
            }
            [b'<', ..] => return Err(Invalid::Markup),
            _ => return Err(Invalid::NotAFormula),
        }
        let origin = origin.map_or(Ok(self.origin), read_origin)?;
        Ok(Rules { options: Self { origin, ..*self }, copied_from: None, may_be_foreign: true })
    }
}

/// A range, such as that of an array formula, stands for its top left.
#[inline]
fn read_origin(field: &[u8]) -> Result<Option<Cell>, Invalid> {
    if field.is_empty() {
        return Ok(None);
    }
    let reference = parse::reference(field, Grid::EXCEL).or(Err(Invalid::BadOrigin))?;
    Ok(Some(reference.range().top_left()))
}

impl Convert for FormulaOptions {
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.rules_for(value, None)?.rewrite(value, out)
    }

    fn convert_two(&self, [value, origin]: [&[u8]; 2], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.rules_for(value, Some(origin))?.rewrite(value, out)
    }

    fn blames_context(&self, cause: Invalid) -> bool {
        cause == Invalid::BadOrigin
    }

    fn checks_for_cuts(&self) -> bool {
        true
    }

    fn check_uncut(&self, value: &[u8]) -> Result<(), Invalid> {
        if self.bare || has_equals_sign(value) { foreign::check_parentheses(value) } else { Ok(()) }
    }

    fn fast_path(&self, simd: bool) -> Box<dyn FastPath> {
        match Simd::detect().filter(|_| simd) {
            Some(cpu) => Box::new(Formulas { options: *self, cpu }),
            None => Box::new(Formulas { options: *self, cpu: Baseline }),
        }
    }
}

/// The fast path.
struct Formulas<C> {
    options: FormulaOptions,
    cpu: C,
}

impl<C: Cpu> FastPath for Formulas<C> {
    fn name(&self) -> &'static str {
        C::NAME
    }

    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        line_by_line(lines, cursor, out, |rest, out| {
            let (line, length) = first_line(rest);
            let value = Some(trimmed_range(line))
                .filter(|value| !value.is_empty() && length <= LONGEST_LINE)?;
            let rules = self.options.rules_for(&line[value.clone()], None).ok()?;
            rules.rewrite_on(self.cpu, &rest[value.start..], value.len(), out).ok().map(|_| length)
        });
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        value_by_value(values, results, |index, value, out| {
            self.push_value(values, index, value, out).is_ok()
        });
    }
}

impl<C: Cpu> Formulas<C> {
    #[inline(always)]
    fn push_value(
        &self,
        Values { bytes, first, second }: Values<'_>,
        index: usize,
        value: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<usize, Invalid> {
        let mut rules = self.options.rules_for(value, None)?;
        if let Some(origin) = second.map(|origins| origins.get(index)) {
            rules.options.origin = match fast::a1_origin(&bytes[origin.start..], origin.len()) {
                None => read_origin(&bytes[origin])?,
                cell => cell,
            };
        }
        rules.rewrite_on(self.cpu, &bytes[first.get(index).start..], value.len(), out)
    }
}

/// Converts each reference in `formula`, as Excel does, and copies the rest.
///
/// ```
/// use cellflip::{FormulaOptions, Notation, convert_formula};
///
/// let mut options = FormulaOptions::new(Notation::R1C1);
/// options.origin = Some("C5".parse()?);
/// let converted = convert_formula(r#"=IF(LOG10(B5)>$A$1,"Q4",SUM(D:D))"#, &options)?;
/// assert_eq!(converted, r#"=IF(LOG10(RC[-1])>R1C1,"Q4",SUM(C[1]))"#);
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// If a reference can't be converted or is in the wrong notation; if a string, sheet quote or
/// bracket is not closed; or if there are signs of another syntax, such as LibreOffice's. The rest of the syntax is not checked.
pub fn convert_formula(formula: &str, options: &FormulaOptions) -> Result<String, Invalid> {
    options.convert_string(formula)
}

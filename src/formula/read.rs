//! Makes the template of a formula.

use std::cell::LazyCell;
use std::ops::Range;

use super::declarations::{Scopes, declarations, declares_names};
use super::grammar::Grammar;
use super::options::{Dialect, FormulaOptions};
use super::placement::Placement;
use super::reference::{Coordinates, is_token_byte};
use super::template::Template;
use super::token::{Syntax, Token, TokenKind, ends_word, split_sheet};
use super::{foreign, r1c1};
use crate::address::cell::Notation;
use crate::bytes::split_run;
use crate::invalid::Invalid;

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

/// Makes `template` that of `record`, if it is a formula of Excel or Google Sheets.
#[inline(never)]
pub fn read(
    record: &[u8],
    options: &FormulaOptions,
    placement: &Placement,
    template: &mut Template,
) -> Result<(), Invalid> {
    let body = body(record, options.bare)?;
    let (formula, syntax) = (&record[..body.end], Syntax::of(options));
    template.reset(record, placement);
    if !formula.is_ascii() {
        foreign::check_characters(formula, body.start, syntax)?;
    }
    let scopes = LazyCell::new(|| Scopes::of(formula, body.start));
    let mut grammar = Grammar::default();
    let (mut checked, mut declares) = (0, false);
    syntax.each_token(
        formula,
        body.start,
        #[inline(always)]
        |token| {
            foreign::check_token(formula, token, syntax)?;
            grammar.take(formula, token)?;
            match token.kind {
                TokenKind::Reference(Coordinates::Cell { .. })
                    if options.dialect != Some(Dialect::Excel) =>
                {
                    foreign::check_sheet_name(formula, token, &mut checked)?;
                }
                TokenKind::Reference(lone @ Coordinates::OpenEnd { .. }) => {
                    if syntax.notation == Notation::A1 && scopes.is_name(lone, token.start) {
                        return Ok(());
                    } else if options.dialect.is_none() {
                        return Err(Invalid::OpenRange);
                    }
                }
                TokenKind::Function if syntax.notation == Notation::R1C1 => {
                    declares |= declares_names(token.text(formula));
                }
                _ => {}
            }
            cut_hole(formula, token, options, template);
            Ok(())
        },
    )?;
    grammar.end(formula)?;
    // Excel allows no name that looks like an A1 reference, so only R1C1 input can have this fault.
    let is_reference = |&(name, _): &_| matches!(r1c1::read(name), Ok(Some(_)));
    if declares && declarations(formula, body.start, syntax.notation).iter().any(is_reference) {
        return Err(Invalid::ParameterLikeReference);
    }

    Ok(())
}

/// Adds a hole to the `template` of `formula`, if converting changes `token`.
#[inline(always)]
pub fn cut_hole(formula: &[u8], token: &Token, options: &FormulaOptions, template: &mut Template) {
    let &Token { kind, start, end, .. } = token;
    match kind {
        TokenKind::Reference(Coordinates::Cell { row, column })
            if takes_any_cell(&formula[..start], &formula[end..]) =>
        {
            template.add_any_cell(start..end, [row, column]);
        }
        TokenKind::Reference(reference) => {
            // Written with one end, the `A:A` of `A2:A:A` would make the range an open one.
            let keeps_both_ends = options.dialect == Some(Dialect::Sheets)
                && (formula[..start].ends_with(b":") || formula[end..].starts_with(b":"));
            template.add_pinned(start..end, reference, keeps_both_ends);
        }
        TokenKind::Prefix { needs_quotes: true }
            if (options.input_notation(), options.to) == (Notation::R1C1, Notation::A1) =>
        {
            let own_quotes = (start..end).filter(|&at| formula[at] == b'\'');
            for at in [start].into_iter().chain(own_quotes).chain([end - 1]) {
                template.add_quote(at);
            }
        }
        _ => {}
    }
}

/// Whether every cell would be a cell between these texts, and would leave them as they are read.
///
/// Elsewhere it matters which cell it is: `$A$5(1)` has one and `LOG10(1)` has none, `Q1:Q4!B2` may
/// be a span of sheets, and `#A1` is an error.
#[inline(always)]
fn takes_any_cell(before: &[u8], after: &[u8]) -> bool {
    let starts_range = |rest| !matches!(split_run(rest, is_token_byte).1, [b'!' | b'\'', ..]);
    let ends_plainly = ends_word(after)
        || ends_word(after.trim_ascii_start())
        || after.strip_prefix(b":").is_some_and(starts_range);
    ends_plainly && !before.ends_with(b"#")
}

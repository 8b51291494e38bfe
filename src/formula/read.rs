//! Makes the template of a formula.

use std::cell::OnceCell;
use std::ops::Range;

use super::foreign::{self, Signs};
use super::grammar::Grammar;
use super::options::{Dialect, FormulaOptions};
use super::placement::{Care, Placement};
use super::reference::{Axis, Coordinates, is_token_byte};
use super::scopes::{Scopes, declares_names};
use super::template::Template;
use super::token::{Token, TokenKind, ends_word, split_sheet};
use super::tokenizer::Syntax;
use super::{hidden, r1c1};
use crate::address::{Notation, SheetNames};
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
        [b'"', b'=', .., b'"'] | [b'"', b'{' | b'\'', b'=', .., b'"'] => {
            Err(Invalid::QuotedFormula)
        }
        [b'<', ..] => Err(Invalid::Markup),
        _ => Err(Invalid::NotAFormula),
    }
}

/// Makes `template` that of `record`. It must be a formula of Excel or Google Sheets, unless it is
/// one that a workbook with these `sheets` stores.
#[inline(never)]
pub fn read(
    record: &[u8],
    options: &FormulaOptions,
    sheets: Option<&SheetNames>,
    placement: &Placement,
    template: &mut Template,
) -> Result<(), Invalid> {
    let is_checked = sheets.is_none();
    let body = if is_checked { body(record, options.bare)? } else { 0..record.len() };
    let formula = &record[..body.end];
    // Few formulas declare names, so the scopes are found only at the first LET or LAMBDA.
    let scopes = OnceCell::<Scopes<'_>>::new();
    let is_declared =
        |name: &[u8], at| scopes.get().is_some_and(|scopes| scopes.declaration(name, at).is_some());
    let plain = Syntax { sheets, ..Syntax::of(options) };
    let syntax = Syntax { is_declared: &is_declared, ..plain };
    if is_checked && hidden::may_hide_references(formula) {
        hidden::check(formula, body.start, plain)?;
    }
    template.reset(record, placement);
    let mut signs = Signs::default();
    let mut grammar = Grammar::default();
    syntax.each_token(
        formula,
        body.start,
        #[inline(always)]
        |token| {
            if is_checked {
                signs.check(formula, token, &syntax)?;
                if let Err(cause) = grammar.take(formula, token) {
                    return Err(foreign::explain(cause, &formula[token.start..]));
                }
            }
            match token.kind {
                TokenKind::Reference(reference) => {
                    let may_be_name = scopes.get().is_some()
                        && is_declared(bare_spelling(reference), token.start);
                    cut_hole(formula, token, reference, may_be_name, options, template);
                }
                TokenKind::Prefix { needs_quotes: true }
                    if (syntax.notation, options.to) == (Notation::R1C1, Notation::A1) =>
                {
                    add_quotes(formula, token.start..token.end, template);
                }
                TokenKind::Function if declares_names(token.text(formula)) => {
                    scopes.get_or_init(|| Scopes::of(formula, &plain.tokens(formula, body.start)));
                }
                TokenKind::Fault(cause) => return Err(cause),
                _ => {}
            }
            Ok(())
        },
    )?;
    if is_checked {
        grammar.end(formula)?;
    }
    // Excel allows no name that looks like an A1 reference, so only R1C1 input can have this fault.
    let is_r1c1 = syntax.notation == Notation::R1C1;
    if is_r1c1 && scopes.get().is_some_and(declares_reference) {
        return Err(Invalid::ParameterLikeReference);
    }
    Ok(())
}

/// Whether a declared name is a reference in R1C1, as `r1` is. A bare `r` can be told from one.
fn declares_reference(scopes: &Scopes<'_>) -> bool {
    scopes.names.iter().any(|name| !r1c1::is_bare(name) && matches!(r1c1::read(name), Ok(Some(_))))
}

/// How `reference` is spelled in R1C1 where its offsets are 0.
fn bare_spelling(reference: Coordinates) -> &'static [u8] {
    match reference {
        Coordinates::Cell { .. } => b"rc",
        Coordinates::Lines { axis: Axis::Row, .. }
        | Coordinates::OpenEnd { axis: Axis::Row, .. } => b"r",
        _ => b"c",
    }
}

/// Adds the hole for a `token` that is this `reference`.
#[inline(always)]
fn cut_hole(
    formula: &[u8],
    token: &Token,
    reference: Coordinates,
    may_be_name: bool,
    options: &FormulaOptions,
    template: &mut Template,
) {
    let before = &formula[..token.start];
    let after = &formula[token.end..];
    match reference {
        Coordinates::Cell { row, column } if !may_be_name && takes_any_cell(before, after) => {
            template.add_any_cell(token.start..token.end, [row, column]);
        }
        _ => {
            let keeps_both_ends = options.dialect == Some(Dialect::Sheets)
                && (before.ends_with(b":") || after.starts_with(b":"));
            template.add_pinned(
                token.start..token.end,
                reference,
                Care { keeps_both_ends, may_be_name },
            );
        }
    }
}

/// Puts quotes round a `prefix` but for its `!`, and doubles those that it has.
fn add_quotes(formula: &[u8], prefix: Range<usize>, template: &mut Template) {
    let own_quotes = prefix.clone().filter(|&at| formula[at] == b'\'');
    for at in [prefix.start].into_iter().chain(own_quotes).chain([prefix.end - 1]) {
        template.add_quote(at);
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

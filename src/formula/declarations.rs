//! The names that LET and LAMBDA declare. In `LAMBDA(r,c,r*c)` they look like R1C1 references, and
//! in `LET(n,C9,SUM(C5:n))` like the end of an open range.

use std::ops::Range;

use super::a1;
use super::options::Dialect;
use super::reference::{Coordinates, is_token_byte};
use super::token::{Syntax, Token, TokenKind, bare_column};
use crate::address::axis::Grid;
use crate::address::cell::Notation;
use crate::bytes::split_run;

/// A name, without the brackets of an optional one, and where it can be used.
type Declaration<'a> = (&'a [u8], Range<usize>);

/// A call of LET or LAMBDA that has not closed yet.
struct Call {
    /// How many brackets are open round its arguments.
    depth: isize,
    /// The arguments of LET are a name and a value by turns.
    is_let: bool,
    is_name_due: bool,
    /// Where its own are among the declarations.
    names: Vec<usize>,
}

pub fn declares_names(function: &[u8]) -> bool {
    let names = ["LET", "LAMBDA", "_xlfn.LET", "_xlfn.LAMBDA"];
    names.iter().any(|name| function.eq_ignore_ascii_case(name.as_bytes()))
}

/// Those of `formula`, whose tokens start at `body`.
pub fn declarations(formula: &[u8], body: usize, notation: Notation) -> Vec<Declaration<'_>> {
    let syntax =
        Syntax { notation, dialect: Some(Dialect::Excel), grid: Grid::EXCEL, sheets: None };
    let tokens = syntax.tokens(formula, body);
    // Where the decimal sign is a comma, arguments end in `;`. Elsewhere that is only in `{1;2}`.
    let is_semicolon = |token: &Token| !token.is_in_array && formula[token.start] == b';';
    let separator = if tokens.iter().any(is_semicolon) { b';' } else { b',' };
    let (mut found, mut calls, mut depth) = (Vec::<Declaration<'_>>::new(), Vec::<Call>::new(), 0);
    for Token { kind, start, end, .. } in tokens {
        let (text, rest) = (&formula[start..end], &formula[end..]);
        match (kind, calls.last_mut().filter(|call| call.depth == depth)) {
            (TokenKind::Function, _) if declares_names(text) => {
                let is_let = matches!(text, [.., b'T' | b't']);
                calls.push(Call { depth: depth + 1, is_let, is_name_due: true, names: Vec::new() });
            }
            (TokenKind::Sign(b'(' | b'{'), _) => depth += 1,
            (TokenKind::Sign(b')' | b'}'), _) => {
                if let Some(call) = calls.pop_if(|call| call.depth == depth) {
                    call.names.into_iter().for_each(|name| found[name].1.end = start);
                }
                depth -= 1;
            }
            (TokenKind::Separator, Some(call)) if text[0] == separator => {
                call.is_name_due ^= call.is_let;
                // A name can be used once its argument has ended, and in LET also its value.
                if let Some(&name) = call.names.last().filter(|_| call.is_name_due) {
                    found[name].1.start = found[name].1.start.min(start);
                }
            }
            (_, Some(call)) if call.is_name_due => {
                let name = match (kind, text) {
                    (TokenKind::Table, [b'[', name @ .., _]) if !call.is_let => name,
                    (TokenKind::Name | TokenKind::Reference(_), _) => text,
                    _ => continue,
                };
                // A name such as `rc.total` goes on with a field. The last argument declares nothing.
                let (_, rest) = split_run(rest, |byte| rest[0] == b'.' && is_token_byte(byte));
                if rest.trim_ascii_start().starts_with(&[separator]) {
                    call.names.push(found.len());
                    found.push((name.trim_ascii(), formula.len()..formula.len()));
                }
            }
            _ => {}
        }
    }
    found
}

/// Where in an A1 formula a column's letters are a declared name. In `MAP(A2:A,LAMBDA(a,a*2))`,
/// the first `A` is outside that scope.
pub struct Scopes(
    /// In order, and for one column they don't overlap.
    Vec<(i32, Range<usize>)>,
);

impl Scopes {
    pub fn of(formula: &[u8], body: usize) -> Self {
        let on_column = |(name, scope)| match a1::read_lone(name, Grid::EXCEL)? {
            (open_end, []) => Some((bare_column(open_end)?, scope)),
            _ => None,
        };
        let names = declarations(formula, body, Notation::A1);
        let mut scopes = Vec::<(_, Range<_>)>::from_iter(names.into_iter().filter_map(on_column));
        scopes.sort_unstable_by_key(|(column, scope)| (*column, scope.start));
        // Calls nest, so a scope that starts within another also ends within it.
        scopes
            .dedup_by(|(column, inner), (other, outer)| column == other && inner.start < outer.end);
        Self(scopes)
    }

    pub fn is_name(&self, open_end: Coordinates, at: usize) -> bool {
        let Some(column) = bare_column(open_end) else { return false };
        let after = self.0.partition_point(|(other, scope)| (*other, scope.start) <= (column, at));
        self.0[..after].last().is_some_and(|(other, scope)| *other == column && scope.contains(&at))
    }
}

//! The names that LET and LAMBDA declare. In `LAMBDA(r,c,r*c)` they look like R1C1 references, and
//! in `LET(n,C9,SUM(C5:n))` like the end of an open range.

use std::ops::Range;

use super::a1;
use super::options::Dialect;
use super::reference::is_token_byte;
use super::token::{Kind, Token, Tokens, bare_column};
use crate::address::cell::Notation;
use crate::bytes::split_run;

/// The brackets that are open, as a stack of two bits each. It forgets all but the innermost 64,
/// which is as deep as Excel nests functions.
type Calls = u128;

const OTHER: Calls = 0;
const LAMBDA: Calls = 1;
/// The arguments of LET are a name and a value by turns.
const LET_NAME: Calls = 2;
const LET_VALUE: Calls = 3;

/// Whether the function `name` declares names.
pub fn declares_names(name: &[u8]) -> bool {
    call_of(name) != OTHER
}

fn call_of(name: &[u8]) -> Calls {
    let name = match name.split_at_checked("_xlfn.".len()) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(b"_xlfn.") => rest,
        _ => name,
    };
    match name {
        _ if name.eq_ignore_ascii_case(b"LET") => LET_NAME,
        _ if name.eq_ignore_ascii_case(b"LAMBDA") => LAMBDA,
        _ => OTHER,
    }
}

enum Event<'a> {
    /// A name, without the brackets of an optional one. It can be used once so many arguments have
    /// ended: itself, and in LET also its value.
    Declares {
        name: &'a [u8],
        arguments: u8,
    },
    Opens,
    EndsArgument,
    Closes,
}

/// What in `formula` bears on the scope of a name, each with its offset.
fn events(formula: &[u8], notation: Notation) -> impl Iterator<Item = (usize, Event<'_>)> {
    let tokens = Tokens::new(formula, 0, notation, Some(Dialect::Excel));
    // Where the decimal sign is a comma, arguments end in `;`. Elsewhere that is only in `{1;2}`.
    let has_semicolon =
        tokens.clone().any(|token| !token.is_in_array && formula[token.start] == b';');
    let (separator, mut calls, mut previous) =
        (if has_semicolon { b';' } else { b',' }, OTHER, &b""[..]);
    tokens.filter_map(move |Token { kind, start, end, .. }| {
        let (text, innermost) = (&formula[start..end], calls & 3);
        let before = std::mem::replace(&mut previous, text);
        // The last argument declares nothing. A name such as `rc.total` goes on with a field.
        let may_declare = || {
            let rest = &formula[end..];
            let rest = if rest.starts_with(b".") { split_run(rest, is_token_byte).1 } else { rest };
            rest.trim_ascii_start().first() == Some(&separator)
        };
        // An opening bracket pushes two bits, a closing one pops them, and a separator in LET flips
        // between name and value.
        let event;
        (event, calls) = match (kind, innermost) {
            (Kind::Sign(b'('), _) => (Event::Opens, calls << 2 | call_of(before)),
            (Kind::Sign(b'{'), _) => (Event::Opens, calls << 2 | OTHER),
            (Kind::Sign(b')' | b'}'), _) => (Event::Closes, calls >> 2),
            (Kind::Separator, _) if text[0] != separator => return None,
            (Kind::Separator, LET_NAME | LET_VALUE) => {
                (Event::EndsArgument, calls ^ (LET_NAME ^ LET_VALUE))
            }
            (Kind::Separator, _) => (Event::EndsArgument, calls),
            (Kind::Table, LAMBDA) if text[0] == b'[' && may_declare() => (
                Event::Declares { name: text[1..text.len() - 1].trim_ascii(), arguments: 1 },
                calls,
            ),
            (Kind::Name | Kind::Cell(_) | Kind::Lines(_), LAMBDA | LET_NAME) if may_declare() => (
                Event::Declares { name: text, arguments: if innermost == LAMBDA { 1 } else { 2 } },
                calls,
            ),
            _ => return None,
        };
        Some((start, event))
    })
}

pub fn declared_names(formula: &[u8], notation: Notation) -> impl Iterator<Item = &[u8]> {
    events(formula, notation).filter_map(|(_, event)| match event {
        Event::Declares { name, .. } => Some(name),
        _ => None,
    })
}

/// Where in an A1 formula a column's letters are a declared name. In `MAP(A2:A,LAMBDA(a,a*2))`,
/// the first `A` is outside that scope.
pub struct Scopes(
    /// In order, and for one column they don't overlap.
    Vec<(u32, Range<usize>)>,
);

impl Scopes {
    pub fn of(formula: &[u8]) -> Self {
        /// A declared name whose call has not closed yet.
        struct Open {
            column: u32,
            depth: isize,
            arguments_left: u8,
            /// Where its scope starts, or past any end while it has not.
            start: usize,
        }
        let (mut scopes, mut open, mut depth) = (Vec::new(), Vec::<Open>::new(), 0);
        for (at, event) in events(formula, Notation::A1) {
            match (event, open.last_mut()) {
                (Event::Declares { name, arguments }, _) => {
                    let declared = |column| Open {
                        column,
                        depth,
                        arguments_left: arguments,
                        start: usize::MAX,
                    };
                    open.extend(column_of(name).map(declared));
                }
                (Event::Opens, _) => depth += 1,
                (Event::EndsArgument, Some(name))
                    if name.depth == depth && name.arguments_left > 0 =>
                {
                    name.arguments_left -= 1;
                    if name.arguments_left == 0 {
                        name.start = at;
                    }
                }
                (Event::EndsArgument, _) => {}
                (Event::Closes, _) => {
                    while let Some(name) = open.pop_if(|name| name.depth == depth) {
                        scopes.push((name.column, name.start..at));
                    }
                    depth -= 1;
                }
            }
        }
        scopes.extend(open.iter().map(|name| (name.column, name.start..formula.len())));
        scopes.sort_unstable_by_key(|(column, scope)| (*column, scope.start));
        // Calls nest, so a scope that starts within another also ends within it.
        scopes
            .dedup_by(|(column, inner), (other, outer)| column == other && inner.start < outer.end);
        Self(scopes)
    }

    pub fn is_name(&self, column: u32, at: usize) -> bool {
        let after = self.0.partition_point(|(other, scope)| (*other, scope.start) <= (column, at));
        self.0[..after].last().is_some_and(|(other, scope)| *other == column && scope.contains(&at))
    }
}

fn column_of(name: &[u8]) -> Option<u32> {
    a1::read_lone(name).filter(|(_, rest)| rest.is_empty()).and_then(|(end, _)| bare_column(end))
}

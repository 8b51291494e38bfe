//! The names that LET and LAMBDA declare, and where each can be used.

use std::collections::BTreeMap;

use super::reference::is_token_byte;
use super::token::{Token, TokenKind};
use crate::bytes::{fold_case, split_run};

#[inline(always)]
pub fn declares_names(function: &[u8]) -> bool {
    let name = function.strip_prefix(b"_xlfn.").unwrap_or(function);
    name.eq_ignore_ascii_case(b"LET") || name.eq_ignore_ascii_case(b"LAMBDA")
}

#[derive(Default)]
pub struct Scopes<'a> {
    /// Each name as it is declared, without the brackets of an optional one.
    pub names: Vec<&'a [u8]>,
    /// A key is a name in small letters and a place. From there on, the name means the declaration
    /// that starts at the value.
    meanings: BTreeMap<(String, usize), Option<usize>>,
}

/// A call of LET or LAMBDA that has not closed yet.
struct Call<'a> {
    /// How many brackets are open round its arguments.
    depth: isize,
    /// The arguments of LET are a name and a value by turns.
    is_let: bool,
    is_name_due: bool,
    /// A name can be used once its argument has ended, and in LET also its value.
    waiting: Option<(&'a [u8], usize)>,
    /// Each name that the call declares is kept with what it meant before.
    hidden: Vec<(&'a [u8], Option<usize>)>,
}

impl<'a> Scopes<'a> {
    pub fn of(formula: &'a [u8], tokens: &[Token]) -> Self {
        // Where the decimal sign is a comma, arguments end in `;`. Elsewhere that is only in
        // `{1;2}`.
        let has_semicolons =
            tokens.iter().any(|token| !token.is_in_array && formula[token.start] == b';');
        let separator = if has_semicolons { b';' } else { b',' };
        let mut scopes = Self::default();
        let mut calls = Vec::<Call<'_>>::new();
        let mut depth = 0;
        for token in tokens {
            let text = token.text(formula);
            match (token.kind, calls.last_mut().filter(|call| call.depth == depth)) {
                (TokenKind::Function, _) if declares_names(text) => {
                    let is_let = matches!(text, [.., b'T' | b't']);
                    calls.push(Call {
                        depth: depth + 1,
                        is_let,
                        is_name_due: true,
                        waiting: None,
                        hidden: Vec::new(),
                    });
                }
                (TokenKind::Sign(b'(' | b'{'), _) => depth += 1,
                (TokenKind::Sign(b')' | b'}'), _) => {
                    let closed = calls.pop_if(|call| call.depth == depth);
                    for (name, meaning) in closed.into_iter().flat_map(|call| call.hidden).rev() {
                        scopes.set(name, token.start, meaning);
                    }
                    depth -= 1;
                }
                (TokenKind::Separator, Some(call)) if text == [separator] => {
                    call.is_name_due ^= call.is_let;
                    if let Some((name, at)) = call.waiting.take_if(|_| call.is_name_due) {
                        call.hidden.push((name, scopes.declaration(name, token.start)));
                        scopes.set(name, token.end, Some(at));
                    }
                }
                (_, Some(call)) if call.is_name_due => {
                    if let Some(name) = declared_name(formula, token, call.is_let, separator) {
                        // The token that declares a name is that name too.
                        scopes.set(name, token.end, scopes.declaration(name, token.start));
                        scopes.set(name, token.start, Some(token.start));
                        scopes.names.push(name);
                        call.waiting = Some((name, token.start));
                    }
                }
                _ => {}
            }
        }
        scopes
    }

    fn set(&mut self, name: &[u8], at: usize, meaning: Option<usize>) {
        self.meanings.insert((key(name), at), meaning);
    }

    /// Where the declaration starts that `name` has `at` a place, if it has one.
    pub fn declaration(&self, name: &[u8], at: usize) -> Option<usize> {
        if self.names.is_empty() {
            // Most formulas declare nothing, and a key costs an allocation.
            return None;
        }
        let place = (key(name), at);
        let ((found, _), &meaning) = self.meanings.range(..=&place).next_back()?;
        meaning.filter(|_| *found == place.0)
    }
}

/// A workbook stores an optional parameter as `_xlop.x`, and its uses as `_xlpm.x`.
fn key(name: &[u8]) -> String {
    fold_case(&String::from_utf8_lossy(name)).replacen("_xlop.", "_xlpm.", 1)
}

/// The name that `token` declares, where one is due. The last argument declares nothing.
fn declared_name<'a>(
    formula: &'a [u8],
    token: &Token,
    is_let: bool,
    separator: u8,
) -> Option<&'a [u8]> {
    // In R1C1, a name such as `rc.total` is a cell with a field.
    let (field, rest) = split_run(&formula[token.end..], is_token_byte);
    let name = match (token.kind, &formula[token.start..token.end + field.len()]) {
        (TokenKind::Table, [b'[', name @ .., _]) if !is_let => name.trim_ascii(),
        (TokenKind::Name | TokenKind::Reference(_), name) => name,
        _ => return None,
    };
    rest.trim_ascii_start().starts_with(&[separator]).then_some(name)
}

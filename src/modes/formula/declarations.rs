//! The names that LET and LAMBDA declare. In `LAMBDA(r,c,r*c)` they look like R1C1 references, and
//! in `LET(n,C9,SUM(C5:n))` like the end of an open range.

use super::lexer::{Token, tokens};
use crate::address::cell::Notation;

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

/// Each name that `formula` declares, without the brackets of an optional one.
pub fn declared_names(formula: &[u8], notation: Notation) -> impl Iterator<Item = &[u8]> {
    let (mut calls, mut previous) = (OTHER, &b""[..]);
    tokens(formula, notation).filter_map(move |(token, range)| {
        let (text, rest) = (&formula[range.clone()], &formula[range.end..]);
        let (innermost, before) = (calls & 3, std::mem::replace(&mut previous, text));
        calls = match token {
            Token::Sign(b'(') => calls << 2 | call_of(before),
            Token::Sign(b'{') => calls << 2 | OTHER,
            Token::Sign(b')' | b'}') => calls >> 2,
            Token::Sign(b',' | b';') if innermost >= LET_NAME => calls ^ (LET_NAME ^ LET_VALUE),
            _ => calls,
        };
        let name = match (token, innermost) {
            (Token::Name | Token::Reference(..), LAMBDA | LET_NAME) => text,
            (Token::Brackets, LAMBDA) => text[1..text.len() - 1].trim_ascii(),
            _ => return None,
        };
        // The last argument declares nothing.
        matches!(rest.trim_ascii_start(), [b',' | b';', ..]).then_some(name)
    })
}

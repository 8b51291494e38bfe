//! The names of sheets, and the prefixes that are made of them.

use std::borrow::Cow;
use std::collections::HashMap;

use memchr::memchr;
use unicode_general_category::get_general_category;

use crate::bytes::{fold_case, split_run};

/// Whether `byte` can be part of a name. Every byte of a non-ASCII character can.
#[inline]
pub fn is_name_byte(byte: &u8) -> bool {
    const NAME_BYTES: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'\\' | b'?');
            byte += 1;
        }
        table
    };
    NAME_BYTES[usize::from(*byte)]
}

/// Whether `character` is a letter, a mark or a digit.
pub fn is_name_character(character: char) -> bool {
    matches!(get_general_category(character).abbreviation().as_bytes(), [b'L' | b'M', _] | b"Nd")
}

/// The length of the quoted run that `text` starts with, in which a doubled quote is a plain one.
/// `None` if it does not close.
pub fn quoted_length(text: &[u8]) -> Option<usize> {
    let quote = *text.first()?;
    let mut at = 1;
    loop {
        at += memchr(quote, &text[at..])? + 1;
        if text.get(at) != Some(&quote) {
            return Some(at);
        }
        at += 1;
    }
}

/// A sheet's name without the quotes that it may have.
pub fn unquoted(text: &str) -> Cow<'_, str> {
    match text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(inner) if inner.contains('\'') => inner.replace("''", "'").into(),
        inner => inner.unwrap_or(text).into(),
    }
}

/// An unquoted `Data!` or `Jan:Mar!`.
pub struct Sheets<'a> {
    pub first: &'a [u8],
    pub last: Option<&'a [u8]>,
    /// What follows the `!`.
    pub rest: &'a [u8],
}

impl<'a> Sheets<'a> {
    /// Reads the prefix that `text` starts with.
    #[inline]
    pub fn read(text: &'a [u8]) -> Option<Self> {
        match split_run(text, is_name_byte) {
            ([], _) => None,
            (first, [b'!', rest @ ..]) => Some(Self { first, last: None, rest }),
            (first, [b':', rest @ ..]) => match split_run(rest, is_name_byte) {
                (last @ [_, ..], [b'!', rest @ ..]) => Some(Self { first, last: Some(last), rest }),
                _ => None,
            },
            _ => None,
        }
    }
}

/// The names of a workbook's sheets, in its order.
#[derive(Default)]
pub struct SheetNames {
    names: Vec<String>,
    /// Their positions, by their names in small letters.
    positions: HashMap<String, usize>,
}

impl SheetNames {
    pub fn push(&mut self, name: String) {
        self.positions.entry(fold_case(&name)).or_insert(self.names.len());
        self.names.push(name);
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    pub fn get(&self, position: Option<usize>) -> Option<&str> {
        self.names.get(position?).map(String::as_str)
    }

    /// Where the sheet `name`, in any letter case, stands among them.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(&fold_case(name)).copied()
    }
}

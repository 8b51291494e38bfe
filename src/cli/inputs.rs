//! The inputs that the command line names.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Cursor, IsTerminal};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::stdio;
use crate::bytes::is_unprintable;
use crate::input::{ReadOptions, Source, is_regular_file};

#[derive(Clone)]
pub enum InputArg {
    Stdin,
    File(PathBuf),
    /// The text of a `-e`, and which of them it is.
    Value {
        number: usize,
        text: OsString,
    },
}

impl InputArg {
    /// The inputs that the FILEs of a command line stand for.
    pub fn from_operands(files: &[PathBuf]) -> Vec<Self> {
        let input =
            |file: PathBuf| if file.as_os_str() == "-" { Self::Stdin } else { Self::File(file) };
        files
            .iter()
            .flat_map(|file| matches(file).unwrap_or_else(|| vec![file.clone()]))
            .map(input)
            .collect()
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "<stdin>".to_owned(),
            Self::File(path) => printable(path),
            Self::Value { number, .. } => format!("<value {number}>"),
        }
    }

    pub fn open(&self, options: ReadOptions, may_map: bool) -> io::Result<Source<'static>> {
        let file = match self {
            Self::Stdin => match stdio::as_file(io::stdin())? {
                file if stdio::is_console(&file) => {
                    return Source::from_reader(io::stdin(), options);
                }
                file => file,
            },
            Self::File(path) => File::open(path)?,
            Self::Value { text, .. } => {
                let line = [text.as_encoded_bytes(), b"\n"].concat();
                return Source::from_reader(Cursor::new(line), options);
            }
        };
        Source::from_file(file, may_map, options)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::File(path) if path.is_dir())
    }

    /// Whether someone types it.
    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Stdin) && io::stdin().is_terminal()
    }

    /// Whether its next bytes may have to be waited for.
    pub fn may_pause(&self) -> bool {
        match self {
            Self::Stdin => !stdio::as_file(io::stdin()).is_ok_and(|file| is_regular_file(&file)),
            Self::File(path) => !path.is_file() && !path.is_dir(),
            Self::Value { .. } => false,
        }
    }

    /// Whether it is the regular file that `other` has open.
    pub fn is_same_file(&self, other: &Handle) -> bool {
        let handle = match self {
            Self::Stdin => Handle::stdin(),
            // Opening a FIFO would wait for its writer, and then cut it off.
            Self::File(path) if path.is_file() => Handle::from_path(path),
            _ => return false,
        };
        handle.is_ok_and(|handle| handle == *other)
    }
}

/// The files that match a FILE that has `*` or `?`, if there are any. On Windows the shell leaves
/// that to the program. No name there can hold either sign, so it does not matter whether the FILE
/// had quotes.
#[cfg(windows)]
fn matches(file: &Path) -> Option<Vec<PathBuf>> {
    // A prefix such as `\\?\C:` is no pattern.
    let prefix = match file.components().next()? {
        std::path::Component::Prefix(prefix) => prefix.as_os_str().to_str()?,
        _ => "",
    };
    let names = file.to_str()?.strip_prefix(prefix).filter(|names| names.contains(['*', '?']))?;
    // Brackets are common in names, as in `book[1].xlsx`, so they stand for themselves.
    let pattern = format!("{prefix}{}", names.replace('[', "[[]"));
    let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
    let found = Vec::from_iter(glob::glob_with(&pattern, options).ok()?.flatten());
    (!found.is_empty()).then_some(found)
}

#[cfg(not(windows))]
fn matches(_: &Path) -> Option<Vec<PathBuf>> {
    None
}

/// A path that is safe to show on one line of a terminal.
pub fn printable(path: &Path) -> String {
    path.to_string_lossy().chars().map(escape).collect()
}

/// Escapes what could drive a terminal, or reorder its text.
pub fn escape(character: char) -> String {
    if is_unprintable(character) {
        character.escape_debug().to_string()
    } else {
        character.to_string()
    }
}

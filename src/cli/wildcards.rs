//! On Windows the shell leaves `*.txt` to the program.

use std::path::PathBuf;

/// Replaces each FILE that has `*` or `?` with the files that match it, if there are any.
///
/// No name on Windows can hold either sign, so it does not matter whether the FILE had quotes.
#[cfg(windows)]
pub fn expand(files: Vec<PathBuf>) -> Vec<PathBuf> {
    files.into_iter().flat_map(|file| matches(&file).unwrap_or_else(|| vec![file])).collect()
}

#[cfg(not(windows))]
pub fn expand(files: Vec<PathBuf>) -> Vec<PathBuf> {
    files
}

#[cfg(windows)]
fn matches(file: &std::path::Path) -> Option<Vec<PathBuf>> {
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

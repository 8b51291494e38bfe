//! A text file named `workbook`. Release 0.2.0 had no such mode, so scripts may convert such a file.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

use cellflip::internals::holds_workbook;
use clap::{CommandFactory, FromArgMatches};

use crate::cli::args::Cli;

const NAME: &str = "workbook";

/// The arguments as they read without the mode, if that is what they mean: a text file has its name,
/// and no other FILE is a workbook or a folder.
pub fn parse_with_namesake(arguments: &[OsString]) -> Option<Cli> {
    if !arguments.iter().any(|argument| argument == NAME) || !is_namesake(Path::new(NAME)) {
        return None;
    }
    // clap can't drop a subcommand, but no argument can hold a NUL.
    let without_mode = Cli::command().mut_subcommand(NAME, |mode| mode.name("\0"));
    let cli = Cli::from_arg_matches(&without_mode.try_get_matches_from(arguments).ok()?).ok()?;
    let files = &cli.default_mode.common.files;
    (cli.command.is_none() && !files.iter().any(|file| is_for_mode(file))).then_some(cli)
}

/// Whether the operand `file`, which is spelled like a mode, is that text file.
pub fn is_namesake(file: &Path) -> bool {
    file.as_os_str() == NAME && file.exists() && !is_for_mode(file)
}

/// Only a regular file is looked into, as what is read from a pipe would be lost.
fn is_for_mode(file: &Path) -> bool {
    file.is_dir() || (file.is_file() && File::open(file).is_ok_and(holds_workbook))
}

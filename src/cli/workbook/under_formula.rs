//! A workbook that is given to the `formula` mode.

use std::fs::File;
use std::io::Read;

use anyhow::{Result, ensure};
use cellflip::{Dialect, FormulaOptions, Notation, WorkbookOptions};

use super::files::{check_output, spool};
use crate::cli::inputs::InputArg;
use crate::cli::messages::say;
use crate::cli::plan::Conversion;

/// Refuses the options that make no sense for a workbook, and warns of those that do nothing.
pub fn options(plan: &Conversion, formula: FormulaOptions) -> Result<WorkbookOptions> {
    ensure!(
        plan.inputs.len() == 1,
        "a workbook must be the only input of the formula mode (cellflip workbook lists several)"
    );
    for (is_given, option) in [
        (formula.origin.is_some(), "--origin"),
        (plan.options.table.is_some(), "--field"),
        (plan.has_header_option, "--header"),
        (formula.from == Some(Notation::R1C1), "--from r1c1"),
        (formula.dialect == Some(Dialect::Sheets), "--dialect sheets"),
    ] {
        ensure!(!is_given, "{option} is for text, and this is a workbook");
    }
    check_output(plan.output.as_deref(), &plan.inputs)?;
    // Scripts may give these, so they can't be refused. The plan may have warned of `--wrap` already.
    for (is_given, option) in
        [(formula.bare, "--bare"), (formula.wrap && plan.warning.is_none(), "--wrap")]
    {
        if is_given && !plan.quiet {
            say(format_args!("{option} has no effect on a workbook"));
        }
    }
    let mut options = WorkbookOptions::new(formula.to);
    (options.absolute, options.group, options.on_error) =
        (formula.absolute, plan.group, plan.options.on_error);
    options.threads = plan.options.threads;
    Ok(options)
}

/// The zip file whose `bytes` have been opened as text.
pub fn seekable(input: &InputArg, is_plain_file: bool, bytes: &mut dyn Read) -> Result<File> {
    Ok(match input {
        InputArg::File(path) if is_plain_file => File::open(path)?,
        _ => spool(bytes)?,
    })
}

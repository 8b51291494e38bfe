//! Lists a workbook, once the options are known to make sense for one.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cellflip::{Dialect, FormulaOptions, Notation, WorkbookOptions};
use same_file::Handle;

use super::inputs::Input;
use super::output::has_extension;
use super::plan::Conversion;

pub fn options(plan: &Conversion, formula: FormulaOptions) -> Result<WorkbookOptions> {
    ensure!(plan.inputs.len() == 1, "a workbook must be the only input");
    for (is_given, option) in [
        (formula.origin.is_some(), "--origin"),
        (plan.options.table.is_some(), "--field"),
        (plan.has_header_option, "--header"),
        (formula.from == Some(Notation::R1C1), "--from r1c1"),
        (formula.dialect == Some(Dialect::Sheets), "--dialect sheets"),
    ] {
        ensure!(!is_given, "{option} is for text, and this is a workbook");
    }
    if let Some(path) = &plan.output {
        let is_input = path.is_file()
            && Handle::from_path(path).is_ok_and(|output| plan.inputs[0].is_same_file(&output));
        let is_workbook = |path: &Path| has_extension(path, "xlsx") || has_extension(path, "xlsm");
        if is_input || is_workbook(path) || path.canonicalize().is_ok_and(|end| is_workbook(&end)) {
            bail!(
                "a workbook is listed as text, and never written (give -o another name, such as formulas.tsv)"
            );
        }
    }
    let mut options = WorkbookOptions::new(formula.to);
    (options.absolute, options.group, options.on_error) =
        (formula.absolute, plan.group, plan.options.on_error);
    options.threads = plan.options.threads;
    Ok(options)
}

/// A zip file is read from its end, so all but a plain file is first copied to a temporary one.
pub fn seekable(input: &Input, is_plain_file: bool, bytes: &mut dyn Read) -> Result<File> {
    match input {
        Input::File(path) if is_plain_file => Ok(File::open(path)?),
        _ => {
            let copy =
                tempfile::tempfile().and_then(|mut copy| io::copy(bytes, &mut copy).map(|_| copy));
            copy.context("can't copy the workbook to a temporary file")
        }
    }
}

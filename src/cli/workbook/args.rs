//! The `workbook` mode's own options, and the plan that they make.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Arg, Args};

use crate::cli::args::{Common, NOTATIONS, one_of};
use crate::cli::inputs::InputArg;
use crate::internals::{Query, Target};
use crate::{Notation, OnError};

#[derive(Args)]
pub struct WorkbookArgs {
    /// The notation of the formulas; places are always in A1 [default: a1]
    #[arg(long, value_name = "NOTATION", value_parser = one_of(NOTATIONS), ignore_case = true)]
    to: Option<Notation>,
    /// List neighbours whose formulas are equal in R1C1 as one range
    #[arg(long, conflicts_with_all = ["odd", "reads"])]
    group: bool,
    /// List only the cells that break a filled row or column; the status is 1 if there are any
    #[arg(long, conflicts_with = "reads")]
    odd: bool,
    /// List only what reads PLACE: Inputs!C4, a range, rows, columns, or Inputs! for a sheet
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    reads: Option<Target>,
    /// Start each line with the file's path, even for one FILE
    #[arg(short = 'H', long)]
    with_filename: bool,
}

/// Fits the help for an option that all modes have to this one.
pub fn fit_common(option: Arg) -> Arg {
    match option.get_id().as_str() {
        "files" => option.help("Workbooks, or folders of them; - is standard input"),
        "output" => option.help("Write to FILE, all or nothing"),
        "values" | "header" | "field" | "delimiter" | "append" | "no_quotes" | "no_mmap"
        | "no_simd" => option.hide(true),
        _ => option,
    }
}

/// A run of the mode.
pub struct Audit {
    /// Files and folders.
    pub inputs: Vec<InputArg>,
    pub output: Option<PathBuf>,
    pub query: Query,
    pub to: Notation,
    pub with_filename: bool,
    pub on_error: OnError,
    pub threads: Option<NonZeroUsize>,
    pub stats: bool,
    pub quiet: bool,
}

impl Audit {
    pub fn new(own: WorkbookArgs, common: Common) -> Result<Self> {
        for (is_given, option) in [
            (!common.values.is_empty(), "-e"),
            (common.header.is_some(), "--header"),
            (!common.field.is_empty(), "--field"),
            (common.delimiter.is_some(), "--delimiter"),
            (!common.append.is_empty(), "--append"),
            (common.no_quotes, "--no-quotes"),
            (common.no_mmap, "--no-mmap"),
            (common.no_simd, "--no-simd"),
        ] {
            ensure!(!is_given, "{option} is for the modes that convert text, and not for workbook");
        }
        if common.files.is_empty() {
            bail!("the workbook mode needs a FILE or a folder (- is standard input)");
        }
        let inputs = InputArg::from_operands(common.files);
        Ok(Self {
            with_filename: own.with_filename
                || inputs.len() > 1
                || inputs.iter().any(super::files::is_folder),
            inputs,
            output: common.output,
            query: match own.reads {
                Some(target) => Query::Reads(target),
                None if own.odd => Query::Odd,
                None if own.group => Query::Groups,
                None => Query::Everything,
            },
            to: own.to.unwrap_or(Notation::A1),
            on_error: common.on_error.unwrap_or_default(),
            threads: common.threads.and_then(NonZeroUsize::new),
            stats: common.stats,
            quiet: common.quiet,
        })
    }
}

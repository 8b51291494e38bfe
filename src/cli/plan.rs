//! From arguments to a plan that is known to make sense. No argument is silently ignored.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use super::args::{
    CellArgs, Cli, ColumnArgs, Command, Common, FormulaArgs, NO_NAME, PARTS, PathArgs, WithCommon,
    WorkbookArgs,
};
use super::generate::Generate;
use super::hints;
use super::inputs::InputArg;
use super::messages::with_hint;
use super::output::holds_format;
use super::workbooks;
use crate::modes::cell::parts::names_a_part;
use crate::workbook::{Question, Request, Style};
use crate::{
    CellForm, CellOptions, ColumnOptions, Field, FormulaOptions, Mode, Options, PathOptions,
    RookOptions, Table,
};

const OPTION_FIRST: &str = "a mode's own options, such as --to, go after its name";

pub enum Plan {
    Run(Box<Run>),
    Generate(Generate),
    Completions(Shell),
    Man,
}

/// Inputs, what to do with them, and one output.
pub struct Run {
    pub work: Work,
    pub inputs: Vec<InputArg>,
    /// These come from both sides of the mode's name.
    pub common: Common,
}

pub enum Work {
    Convert(Options),
    List { request: Request, has_labels: bool },
}

impl Plan {
    /// `arguments` are what clap parsed.
    pub fn new(Cli { command, default_mode }: Cli, arguments: &[OsString]) -> Result<Self> {
        const FILE_FIRST: &str =
            "a FILE goes after the mode's name; write a file named like a mode as ./NAME";
        let escaped = arguments.iter().skip_while(|&argument| argument != "--").skip(1).count();
        let may_name_mode = command.is_some() && default_mode.own == CellArgs::default();
        refuse_detached_value(&arguments[..arguments.len() - escaped], may_name_mode)?;
        let Some(command) = command else {
            refuse_misspelt_mode(default_mode.common.files.first())?;
            // In `cellflip FILE column`, clap takes the mode for a second file.
            let mut operands = default_mode.common.files.iter().rev().skip(escaped);
            ensure!(
                !operands.any(|file| file.to_str().is_some_and(Command::has_subcommand)),
                FILE_FIRST
            );
            return convert(cell_mode(default_mode.own)?, default_mode.common, None);
        };
        let WithCommon { own, common: before } = default_mode;
        ensure!(own == CellArgs::default(), OPTION_FIRST);
        ensure!(before.files.is_empty(), FILE_FIRST);

        let mut origin_field = None;
        let (mode, after) = match command {
            Command::Cell(WithCommon { own, common }) => (cell_mode(own)?, common),
            Command::Column(WithCommon { own: ColumnArgs { to, zero_based, excel }, common }) => {
                (Mode::Column(ColumnOptions { to, zero_based, excel }), common)
            }
            Command::Formula(WithCommon { own, common }) => {
                let FormulaArgs { to, from, origin, bare, wrap, absolute, dialect, .. } = own;
                let options = FormulaOptions { to, from, origin, bare, wrap, absolute, dialect };
                ensure!(
                    origin.is_none_or(|cell| cell.is_on(options.grid())),
                    "--origin is beyond Excel's grid (in Google Sheets, add --dialect sheets)"
                );
                origin_field = own.origin_field;
                (Mode::Formula(options), common)
            }
            Command::Path(WithCommon { own: PathArgs { order, decode }, common }) => {
                (Mode::Path(PathOptions { order: order.unwrap_or_default(), decode }), common)
            }
            Command::Rook(WithCommon { own, common }) => {
                (Mode::Rook(RookOptions { squares: own.squares }), common)
            }
            Command::Workbook(WithCommon { own, common }) => {
                return list(own, merge(before, common)?);
            }
            Command::Generate(mut generate)
                if before == (Common { output: before.output.clone(), ..Common::default() }) =>
            {
                generate.output = once("--output", before.output, generate.output)?;
                return Ok(Self::Generate(generate));
            }
            Command::Completions { shell } if before == Common::default() => {
                return Ok(Self::Completions(shell));
            }
            Command::Man if before == Common::default() => return Ok(Self::Man),
            _ => {
                bail!("the options before the mode's name are only for the modes that convert")
            }
        };
        convert(mode, merge(before, after)?, origin_field)
    }
}

/// In `--header 1`, the `1` is a FILE, since the option's value may be left out.
fn refuse_detached_value(arguments: &[OsString], may_name_mode: bool) -> Result<()> {
    for pair in arguments.windows(2) {
        let option = pair[0].to_string_lossy();
        let value = pair[1].to_string_lossy();
        let may_be_its_value = match &*option {
            "--header" => value.parse::<u64>().is_ok(),
            "--absolute" => PARTS.iter().any(|(part, _)| value.eq_ignore_ascii_case(part)),
            "--append" if may_name_mode && Command::has_subcommand(&value) => false,
            "--append" => !value.starts_with('-') && !value.contains(['.', '/']),
            _ => false,
        };
        ensure!(
            !may_be_its_value || Path::new(&pair[1]).exists(),
            "{value}: there is no such file (if it is the option's value, write {option}={value})"
        );
    }
    Ok(())
}

/// Finds the real fault in `arguments` that clap has refused, where clap would blame another.
pub fn refuse_misread(arguments: &[OsString]) -> Result<()> {
    let matches = Cli::command().ignore_errors(true).try_get_matches_from(arguments).ok();
    refuse_misspelt_mode(matches.as_ref().and_then(|matches| matches.get_one("files")))?;

    // In `cellflip --to r1c1 formula`, clap takes `--to` for the default mode's, and then misses
    // it.
    let words = Vec::from_iter(arguments.iter().map(|argument| argument.to_string_lossy()));
    // After these, a mode's name is a value.
    let takes_name =
        |option: &str| ["-e", "-f", "-o", "--value", "--field", "--output"].contains(&option);
    let mode = words
        .windows(2)
        .position(|pair| !takes_name(&pair[0]) && Command::has_subcommand(&pair[1]));
    let is_to = |word: &str| word.split('=').next() == Some("--to");
    ensure!(!mode.is_some_and(|at| words[..=at].iter().any(|word| is_to(word))), OPTION_FIRST);
    Ok(())
}

/// In `cellflip fromula --origin B2`, the fault is the word that passes for a FILE, and not the
/// option.
fn refuse_misspelt_mode(first_file: Option<&PathBuf>) -> Result<()> {
    if let Some(file) = first_file
        && let Some(hint) = hints::for_misspelt_mode(file)
    {
        bail!("{}: there is no such file ({hint})", file.display());
    }
    Ok(())
}

fn cell_mode(own: CellArgs) -> Result<Mode> {
    let CellArgs { to, from, zero_based, excel, absolute, expand, areas } = own;
    let has_pairs = [to, from].contains(&Some(CellForm::Pair));
    ensure!(has_pairs || !zero_based, "--zero-based needs --to pair or --from pair");

    let cell = CellOptions { from, to, zero_based, excel, absolute, expand, areas };
    Ok(Mode::Cell(cell))
}

/// An option that may stand on either side of the mode's name, but not on both.
fn once<T: Default + PartialEq>(name: &str, before: T, after: T) -> Result<T> {
    ensure!(
        before == T::default() || after == T::default(),
        "{name} is given on both sides of the mode's name"
    );
    Ok(if before == T::default() { after } else { before })
}

/// Joins the common options from the two sides of the mode's name.
fn merge(before: Common, after: Common) -> Result<Common> {
    Ok(Common {
        files: after.files,
        values: once("-e", before.values, after.values)?,
        output: once("--output", before.output, after.output)?,
        on_error: once("--on-error", before.on_error, after.on_error)?,
        header: once("--header", before.header, after.header)?,
        field: once("--field", before.field, after.field)?,
        delimiter: once("--delimiter", before.delimiter, after.delimiter)?,
        append: once("--append", before.append, after.append)?,
        threads: once("--threads", before.threads, after.threads)?,
        quiet: before.quiet || after.quiet,
        no_quotes: before.no_quotes || after.no_quotes,
        no_mmap: before.no_mmap || after.no_mmap,
        no_simd: before.no_simd || after.no_simd,
        stats: before.stats || after.stats,
    })
}

fn convert(mode: Mode, common: Common, origin_field: Option<Field>) -> Result<Plan> {
    let mut options = Options::new(mode);
    options.table = table(&common, mode.cell_options().to == Some(CellForm::Pair), origin_field)?;
    options.on_error = common.on_error.unwrap_or_default();
    options.header = common.header.unwrap_or(0);
    options.count_line = common.values.is_empty() && common.header.is_none();
    options.refuse_heading = options.count_line;
    options.threads = common.threads.and_then(NonZeroUsize::new);
    options.simd = !common.no_simd;
    options.validate().map_err(|cause| anyhow!(with_hint(cause, hints::for_options(cause))))?;

    let inputs = if !common.values.is_empty() {
        ensure!(common.files.is_empty(), "-e can't be used with a FILE");
        ensure!(common.field.is_empty(), "-e can't be used with --field");
        ensure!(common.header.is_none(), "-e can't be used with --header");
        let values = (1..).zip(common.values.clone());
        values.map(|(number, text)| InputArg::Value { number, text }).collect()
    } else if common.files.is_empty() {
        vec![InputArg::Stdin]
    } else {
        InputArg::from_operands(&common.files)
    };
    Ok(Plan::Run(Box::new(Run { work: Work::Convert(options), inputs, common })))
}

fn list(own: WorkbookArgs, common: Common) -> Result<Plan> {
    for (is_given, option) in [
        (!common.values.is_empty(), "-e"),
        (common.header.is_some(), "--header"),
        (!common.field.is_empty(), "--field"),
        (common.delimiter.is_some(), "--delimiter"),
        (!common.append.is_empty(), "--append"),
        (common.no_quotes, "--no-quotes"),
        (common.no_mmap, "--no-mmap"),
    ] {
        ensure!(!is_given, "{option} is for the modes that convert text, and not for workbook");
    }
    ensure!(
        !common.files.is_empty(),
        "the workbook mode needs a FILE or a folder (- is standard input)"
    );
    let inputs = InputArg::from_operands(&common.files);
    workbooks::check_output(common.output.as_deref(), &inputs)?;

    let name = common.output.clone().unwrap_or_default();
    let WorkbookArgs { to, group, broken, odd, reads, feeds, deep, with_filename, csv } = own;
    let request = Request {
        question: match (&reads[..], &feeds[..]) {
            _ if broken => Question::Broken,
            _ if odd => Question::Odd,
            ([], []) => Question::All,
            (_, []) => Question::Reads(reads),
            _ => Question::Feeds(feeds),
        },
        deep,
        group,
        to: to.unwrap_or(crate::Notation::A1),
        on_error: common.on_error.unwrap_or_default(),
        threads: common.threads.and_then(NonZeroUsize::new),
        simd: !common.no_simd,
        style: match csv || holds_format(&name, "csv") {
            _ if holds_format(&name, "tsv") => Style::Table(b'\t'),
            true => Style::Table(b','),
            false => Style::Lines,
        },
    };
    let has_labels = with_filename || inputs.len() > 1 || inputs.iter().any(InputArg::is_folder);
    Ok(Plan::Run(Box::new(Run { work: Work::List { request, has_labels }, inputs, common })))
}

fn table(common: &Common, makes_pairs: bool, origin_field: Option<Field>) -> Result<Option<Table>> {
    if common.field.is_empty() {
        ensure!(common.delimiter.is_none(), "--delimiter needs --field");
        ensure!(common.append.is_empty(), "--append needs --field");
        ensure!(!common.no_quotes, "--no-quotes needs --field");
        ensure!(origin_field.is_none(), "--origin-field needs --field");
        return Ok(None);
    }
    let fields = common.field.clone();
    let delimiter = common.delimiter;
    let quotes = !common.no_quotes;
    let mut table = Table { fields, origin_field, delimiter, appends: Vec::new(), quotes };

    let has_header = table.has_names() || common.header.is_some_and(|rows| rows > 0);
    for name in &common.append {
        let is_named = name != NO_NAME;
        // With no header to stand in, a name must choose a part.
        let is_part = makes_pairs && common.field.len() == 1 && names_a_part(name);
        ensure!(has_header || !is_named || is_part, "--append=NAME needs --header or --field NAME");
        ensure!(
            !has_header || is_named || common.append.len() == 1,
            "under a header, each of several new columns needs a name: --append=NAME"
        );
        table.appends.push(if is_named { name } else { "result" }.to_owned());
    }
    Ok(Some(table))
}

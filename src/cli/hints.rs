//! The hints that say how to fix a fault. A hint must work when it is followed, so a guess is first
//! tried on the record, and is left out if it fails.

use std::io;
use std::path::Path;

use bstr::ByteSlice;
use clap::CommandFactory;

use super::args::Cli;
use crate::{
    Absolute, BadOptions, BadRecord, CellForm, CellOptions, Dialect, Error, Field, FormulaOptions,
    Invalid, Mode, Notation, OnError, Options, Table,
};

const JSON: &str = "the text is JSON; take the value out first, as with jq -r";

/// An array constant such as `{"a","b"}` has no `":`.
fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    matches!(text.as_bytes(), [b'[', b'"' | b'{', ..])
        || text.starts_with('{') && text.contains("\":")
}

/// Gives the hint for options that do not go together.
pub fn for_options(cause: BadOptions) -> Option<&'static str> {
    Some(match cause {
        BadOptions::RepeatedField { .. } => "give each --field once",
        BadOptions::AppendCount => {
            "give --append once for each --field, or with --to pair for each part"
        }
        BadOptions::PairFields => "write it as in --from pair -f row -f col --append=cell",
        BadOptions::ExpandFields => "give --expand one --field, and pipe into a second --expand",
        BadOptions::AbsoluteWithoutA1 => "use --absolute with --to a1, or drop it",
        BadOptions::AreasOfPairs => "drop --areas or --from pair",
        _ => return None,
    })
}

/// Gives the hint for an option that is unknown where it stands, if it is some mode's own.
pub fn for_foreign_option(option: &str) -> Option<String> {
    let name = option.strip_prefix("--")?;
    if name == "sheet" {
        return Some("workbook lists every sheet, so pick one's lines with grep".into());
    }
    let command = Cli::command();
    let owners = command.get_subcommands().filter(|mode| {
        // The common options stand under headings.
        let mut own = mode.get_arguments().filter(|arg| arg.get_help_heading().is_none());
        own.any(|arg| arg.get_long() == Some(name))
    });
    let owners = Vec::from_iter(owners.map(clap::Command::get_name));
    (!owners.is_empty()).then(|| format!("it goes after the mode {}", owners.join(" or ")))
}

/// Gives the hint for a fault of a whole input.
pub fn for_input(error: &Error) -> Option<String> {
    Some(match error {
        Error::Count { line: 1, .. } => "if it is a heading, --header copies it".into(),
        Error::Count { line, .. } => format!("if it is a heading, --header={line} copies it"),
        Error::RepeatedName { line: 1, .. } => "give the field's number, and add --header".into(),
        Error::RepeatedName { .. } => {
            "give the field's number, and use --header=N to copy the top N rows".into()
        }
        Error::UnclearDelimiter { .. } => "name one with -d".into(),
        Error::Options(cause) => for_options(*cause)?.into(),
        Error::MissingName { found, .. } if is_json(&found.concat()) => JSON.into(),
        Error::MissingName { found, .. }
            if found.concat().contains(char::REPLACEMENT_CHARACTER) =>
        {
            "the header is not UTF-8; convert the file with iconv".into()
        }
        _ => return None,
    })
}

/// Gives the hint for a FILE that is not there. `may_be_value` says whether the other options allow
/// `-e`.
pub fn for_missing_file(path: &Path, mode: Mode, may_be_value: bool) -> Option<String> {
    let text = path.as_os_str().as_encoded_bytes();
    let is_record = matches!(convert_value(mode, text), Ok(_) | Err(Invalid::NoOrigin));
    match mode {
        _ if may_be_value && is_record && !text.is_empty() => {
            Some("to convert it as a value, use -e".into())
        }
        Mode::Cell(_) => for_misspelt_mode(path),
        _ => None,
    }
}

/// Gives the hint for a FILE that is not there, if it is nearly a mode's name.
pub fn for_misspelt_mode(path: &Path) -> Option<String> {
    let word = path.to_str()?.to_lowercase();
    if !word.bytes().all(|byte| byte.is_ascii_alphabetic()) || path.exists() {
        return None;
    }
    let command = Cli::command();
    let names = command.get_subcommands().map(clap::Command::get_name);
    let (likeness, name) =
        names.map(|name| (strsim::jaro(&word, name), name)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    // `col` and `fromula` pass, and `data` is not taken for `path`.
    (likeness > 0.8).then(|| format!("if you meant the mode, write {name} first"))
}

/// Gives the hint for an invalid record. `is_value` says whether that came from `-e`.
pub fn for_record(record: &BadRecord, is_value: bool, options: &Options) -> Option<String> {
    // A board may be JSON.
    if is_json(&record.text) && !matches!(options.mode, Mode::Rook(_)) {
        return Some(JSON.into());
    }
    by_trial(record, is_value, options)
        .or_else(|| by_cause(record, is_value, options).map(String::from))
}

/// These hints are guesses, so each is first tried on the record.
fn by_trial(record: &BadRecord, is_value: bool, options: &Options) -> Option<String> {
    let text = record.text.as_bytes();
    let table = options.table.as_ref();
    match record.cause {
        Invalid::LooksLikeFormula
            if table.is_none_or(|table| table.appends.len() <= table.fields.len()) =>
        {
            formula_command(text, options)
        }
        Invalid::LooksLikeList | Invalid::LooksLikePair | Invalid::NoPair => {
            let flags = find_flags(text, options).map(|(flags, _)| format!("use {flags}"));
            let hints = flags.into_iter().chain(columns_for_parts(text, is_value, options));
            hints.reduce(|first, second| format!("{first}, or {second}"))
        }
        Invalid::NotAFormula => for_constant(text, is_value, options),
        Invalid::LooksLikeTableRow | Invalid::MissingField { .. } => {
            Some(format!("-d {} reads it", other_delimiter(record, options)?))
        }
        Invalid::Heading { row } => {
            let rows = if row == 1 { String::new() } else { format!("={row}") };
            let converts = convert_value(options.mode, text).is_ok();
            let other = if converts { ", and --header=0 converts it" } else { "" };
            Some(format!("--header{rows} copies it{other}"))
        }
        _ => None,
    }
}

/// This is the table of the hints that follow from a cause and the options.
fn by_cause(record: &BadRecord, is_value: bool, options: &Options) -> Option<&'static str> {
    let text = record.text.as_bytes();
    let table = options.table.as_ref();
    Some(match record.cause {
        Invalid::LooksLikeTableRow if is_value => "pipe it in, and choose one with --field",
        Invalid::LooksLikeTableRow if table.is_none() => "choose one with --field",
        Invalid::NotACell | Invalid::MissingRow | Invalid::Word
            if table.is_none() && !is_value && is_row_read_as_list(text, options.mode) =>
        {
            "choose one with --field"
        }
        Invalid::Zero if reads_numbers_from_one(options.mode) => "--zero-based counts from 0",
        Invalid::MissingColumn if options.on_error != OnError::Stop => return None,
        Invalid::MissingColumn if text.contains_str("NULL") => {
            "--on-error blank leaves it empty; if you mean the column, write $NULL"
        }
        Invalid::MissingColumn => {
            "--on-error blank leaves it empty; if you mean the column, write NAN"
        }
        Invalid::WrongNotation => match options.mode.cell_options() {
            CellOptions { to: Some(_), .. } => "to accept both notations, drop --from",
            CellOptions { from: Some(CellForm::A1), .. } => {
                "to accept both notations, replace --from with --to r1c1"
            }
            _ => "to accept both notations, replace --from with --to a1",
        },
        Invalid::NotAFormula => "--on-error keep copies it",
        Invalid::NoOrigin if table.is_none() => "give --origin",
        Invalid::NoOrigin if has_origin_field(options) => "fill in the row's origin",
        Invalid::NoOrigin => "give --origin or --origin-field",
        Invalid::LeavesGrid => "--wrap lets it wrap around to the other edge",
        Invalid::AlreadyA1 | Invalid::AlreadyR1C1 => match options.mode {
            Mode::Formula(FormulaOptions { from: Some(_), .. }) => {
                "--from may name the wrong notation"
            }
            _ => "--to may be the wrong way round",
        },
        Invalid::OpenRange | Invalid::RowsInArray => {
            "choose one with --dialect sheets or --dialect excel"
        }
        Invalid::DottedCell | Invalid::UnquotedSheet | Invalid::UnquotedSpan => {
            "if Excel wrote this formula, add --dialect excel"
        }
        Invalid::QuotedFormula if is_value => "drop the quotes",
        Invalid::QuotedFormula if table.is_none() => "--field 1 reads it as CSV",
        Invalid::QuotedFormula | Invalid::NeedsQuotes
            if table.is_some_and(|table| !table.quotes) =>
        {
            "drop --no-quotes"
        }
        Invalid::ExtraFields { header: 1, .. }
            if table.is_some_and(|table| !table.has_names() && table.appends.is_empty()) =>
        {
            "quote a field that holds the delimiter, or name the delimiter with -d if the header is a title"
        }
        Invalid::ExtraFields { .. } => "a field that holds the delimiter needs quotes",
        Invalid::StrayQuote { .. } => "--no-quotes makes quotes plain text",
        Invalid::TooLong if table.is_some_and(|table| table.quotes) => {
            "if a quote never closes, --no-quotes makes it plain text"
        }
        Invalid::Word
        | Invalid::MissingRow
        | Invalid::NotACell
        | Invalid::NotAColumn
        | Invalid::NotAPair
        | Invalid::NotABoard
        | Invalid::BadOrigin
            if record.line == 1 && !is_value && text.chars().any(char::is_alphabetic) =>
        {
            "--header copies a heading"
        }
        Invalid::Word if convert_value(options.mode, &text.to_ascii_uppercase()).is_ok() => {
            "a column of four or more letters is written in capitals"
        }
        _ => return None,
    })
}

/// The result for one `value`, or its first cell if it expands.
fn convert_value(mode: Mode, value: &[u8]) -> Result<Vec<u8>, Invalid> {
    let mut result = Vec::new();
    mode.converter().convert(value, &mut result).map(|()| result)
}

/// The new columns that would hold the parts of `text`, which has no pair.
fn columns_for_parts(text: &[u8], is_value: bool, options: &Options) -> Option<String> {
    let start = match &options.table {
        Some(table) if table.fields.len() > 1 => return None,
        Some(_) => "",
        None if is_value => "pipe it into cellflip with -f 1 -d tab, and ",
        None => "add -f 1 -d tab, and ",
    };
    let cell = options.mode.cell_options();
    let body = text.rsplit_str("!").next()?;
    let numbers = if body.contains(&b':') && !cell.expand && !cell.areas {
        "top left bottom right"
    } else {
        "row column"
    };
    let names = (body.len() < text.len()).then_some("sheet").into_iter().chain(numbers.split(' '));
    let table = Table {
        appends: names.map(String::from).collect(),
        ..Table::new(Field::Name(String::new()))
    };
    let appends = table.appends.join(" --append=");
    let (flags, _) = find_flags(text, &Options { table: Some(table), ..options.clone() })?;
    match &*flags {
        "" => Some(format!("{start}give --append={appends}")),
        // The flags alone would do, unless there is a sheet.
        _ => text.contains(&b'!').then(|| format!("{start}give --append={appends}, with {flags}")),
    }
}

/// Gives the hint for `text` that does not start as a formula does.
fn for_constant(text: &[u8], is_value: bool, options: &Options) -> Option<String> {
    let has_quoted_formula = ["\"=", "\"'=", "\"{="].iter().any(|start| text.contains_str(start));
    match find_flags(text, options) {
        // `--bare` would take the quoted formula of a table's row for a string, and convert
        // nothing.
        Some((flags, result)) if !has_quoted_formula || result != text => {
            Some(format!("{flags} converts it, and --on-error keep copies it"))
        }
        _ if has_quoted_formula && options.table.is_none() && !is_value => {
            Some("if it is a row of a table, choose its field with --field".into())
        }
        _ => None,
    }
}

/// Under `--areas`, a table's row is blamed for its first field that is no area.
fn is_row_read_as_list(text: &[u8], mode: Mode) -> bool {
    let mut cell = mode.cell_options();
    std::mem::take(&mut cell.areas)
        && convert_value(Mode::Cell(cell), text) == Err(Invalid::LooksLikeTableRow)
}

fn has_origin_field(options: &Options) -> bool {
    options.table.as_ref().is_some_and(|table| table.origin_field.is_some())
}

fn reads_numbers_from_one(mode: Mode) -> bool {
    match mode {
        Mode::Cell(cell) => cell.from == Some(CellForm::Pair) && !cell.zero_based,
        Mode::Column(column) => !column.zero_based,
        _ => false,
    }
}

/// Adds to `options` the one that each fault in turn calls for, until `text` converts. Returns
/// those options as they are typed, and the result.
fn find_flags(text: &[u8], options: &Options) -> Option<(String, Vec<u8>)> {
    let mut options = options.clone();
    if has_origin_field(&options) {
        // The row has an origin, which is no part of `text`.
        mend(&mut options.mode, Invalid::NoOrigin);
    }
    let mut flags = Vec::new();
    loop {
        let mut result = Vec::new();
        match options.conversion().ok()?.0.convert(text, &mut result) {
            Ok(()) => return (!text.is_empty()).then(|| (flags.join(" "), result)),
            Err(cause) => {
                let flag = mend(&mut options.mode, cause);
                flags.push(flag.filter(|flag| !flags.contains(flag))?);
            }
        }
    }
}

/// Sets the option that is meant for `cause`, and returns it as it is typed.
fn mend(mode: &mut Mode, cause: Invalid) -> Option<&'static str> {
    match (mode, cause) {
        (Mode::Cell(cell), Invalid::LooksLikeList) => {
            cell.areas = true;
            Some("--areas")
        }
        (Mode::Cell(cell), Invalid::NoPair) => {
            cell.expand = true;
            Some("--expand")
        }
        (Mode::Cell(cell), Invalid::Zero) => {
            cell.zero_based = true;
            Some("--zero-based")
        }
        (Mode::Cell(cell), Invalid::LooksLikePair) if cell.from.is_none() => {
            cell.from = Some(CellForm::Pair);
            Some("--from pair")
        }
        (Mode::Formula(formula), Invalid::NotAFormula) => {
            formula.bare = true;
            Some("--bare")
        }
        (Mode::Formula(formula), Invalid::OpenRange) => {
            formula.dialect = Some(Dialect::Sheets);
            Some("--dialect sheets")
        }
        (Mode::Formula(formula), Invalid::NoOrigin) => {
            // Only the user knows the cell. With wrapping, any will do for the trial.
            formula.origin = "A1".parse().ok();
            formula.wrap = true;
            Some("--origin CELL")
        }
        _ => None,
    }
}

/// The `formula` command for what `cell` can't convert.
fn formula_command(text: &[u8], options: &Options) -> Option<String> {
    let is_bare = !text.starts_with(b"=") && !text.starts_with(b"{=");
    // Some text is valid in both notations, as `=SUM(C[1],R5)` is, so the likelier goes first.
    let mut targets = [(Notation::R1C1, "r1c1"), (Notation::A1, "a1")];
    let CellOptions { from, to, .. } = options.mode.cell_options();
    let has_offset = text.windows(2).any(|pair| matches!(pair, [b'R' | b'r' | b'C' | b'c', b'[']));
    if has_offset || (to == Some(CellForm::A1) && !is_bare) {
        targets.reverse();
    }
    // A command that only copies the text is the last choice, and no help with a bare reference.
    let mut last_choice = None;
    for (to, name) in targets.into_iter().filter(|&(to, _)| from != Some(to.into())) {
        // `A:C` names a position, as all that `cell` converts does, so it needs no origin.
        let is_position = is_bare && to == Notation::R1C1;
        let mut formula = FormulaOptions::new(to);
        formula.absolute = is_position.then_some(Absolute::All);
        let Some((flags, result)) = find_flags(text, &Options::new(Mode::Formula(formula))) else {
            continue;
        };
        let absolute = if is_position { " --absolute" } else { "" };
        let command = format!("use formula --to {name} {flags}{absolute}");
        let command = Some(command.trim_end().to_owned());
        if result != text {
            return command;
        }
        last_choice = last_choice.or(command);
    }
    last_choice.filter(|_| !is_bare)
}

/// The delimiter, as it is typed, with which a table's `record` converts.
fn other_delimiter(record: &BadRecord, options: &Options) -> Option<&'static str> {
    let text = record.text.as_bytes();
    let given = options.table.as_ref()?.delimiter;
    // With no -d, a delimiter within a field may be the very one that was found, in quotes.
    if record.cause == Invalid::LooksLikeTableRow && given.is_none() {
        return None;
    }
    let converts = |delimiter| {
        let mut options = options.clone();
        options.on_error = OnError::Stop;
        options.header = 0;
        options.table.iter_mut().for_each(|table| table.delimiter = Some(delimiter));
        // A range is then checked, but not expanded.
        if let Mode::Cell(cell) = &mut options.mode {
            cell.expand = false;
        }
        crate::convert(text, io::sink(), &options).is_ok()
    };
    let choices = [(b'\t', "tab"), (b',', ","), (b';', "';'"), (b'|', "'|'")];
    let mut others = choices.into_iter().filter(|&(byte, _)| Some(byte) != given);
    others.find(|&(byte, _)| text.contains(&byte) && converts(byte)).map(|(_, typed)| typed)
}

//! The `workbook` mode: any number of workbooks, into one output.

mod args;
mod files;
mod tally;

use std::io::BufWriter;
use std::time::Instant;

use anyhow::Result;

pub use self::args::{Audit, WorkbookArgs, fit_common};
use self::tally::{Tally, Teller};
use super::inputs::InputArg;
use super::messages::{Status, report, say};
use super::output::Output;
use super::progress::Progress;
use super::signals;
use super::summary::{invalid_total, stats};
use crate::internals::{Query, Request, Sink, list_files};

pub fn run(audit: &Audit) -> Result<Status> {
    let started = Instant::now();
    signals::install();
    files::check_output(audit.output.as_deref(), &audit.inputs)?;
    let (mut output, output_name) = Output::open(audit.output.as_deref(), &audit.inputs)?;
    if audit.inputs.iter().any(|input| InputArg::may_pause(input) && !files::is_folder(input)) {
        output.expect_pauses();
    }

    let progress = Progress::start_if_welcome(audit.quiet, &audit.inputs, output.file());
    let teller = Teller::new(audit, progress);
    let request = Request::new(audit.query.clone(), audit.to, audit.on_error, audit.threads);
    let backlog = output.backlog();
    let mut sink = Sink::new(BufWriter::new(&mut output)).with_backlog(backlog);
    list_files(&teller, audit.inputs.iter().flat_map(files::workbooks_in), &request, &mut sink);
    let (fast_records, threads) = (sink.fast_records(), sink.threads());
    let (summary, tally) = (sink.into_summary(), teller.into_tally());

    let has_ended_early = tally.has_stopped || tally.write_error.is_some();
    let mut has_trouble = tally.has_unreadable_file;
    if !has_ended_early {
        has_trouble |= report_missing_sheet(&audit.query, &tally);
        if !audit.quiet {
            warn(&tally);
            if summary.invalid > 0 {
                say(invalid_total(&summary, audit.on_error));
            }
        }
    }
    // Odd cells are no failure: their list is what was asked for.
    let status = match has_trouble {
        true => Status::Trouble,
        false if tally.has_stopped || tally.has_odd_cells(&audit.query) => Status::InvalidInput,
        false => Status::Done,
    };
    let written = if has_trouble || has_ended_early {
        output.abandon();
        tally.write_error.map_or(Ok(()), Err)
    } else {
        output.commit()
    };
    if let Err(error) = written {
        // When the reader goes away, this is `Done`, and what was found still counts.
        return Ok(status.max(report(&anyhow::Error::new(error).context(output_name))));
    }
    if audit.stats && !has_ended_early {
        say(stats(&summary, started.elapsed().as_secs_f64(), threads, fast_records, "portable"));
    }
    Ok(status)
}

/// Returns whether `--reads` names a sheet that no workbook has. A misspelled one would otherwise pass
/// for one that nothing reads.
fn report_missing_sheet(query: &Query, tally: &Tally) -> bool {
    let Query::Reads(target) = query else { return false };
    let sheet = target.sheet();
    match &tally.other_sheets[..] {
        _ if tally.has_target => return false,
        // That none could be read has been said.
        [] if tally.has_unreadable_file => {}
        [] => say(format_args!("no workbook has a sheet named {sheet:?}")),
        others => say(format_args!(
            "no workbook has a sheet named {sheet:?}; some that there are: \"{}\"",
            others.join("\", \"")
        )),
    }
    true
}

/// Says why the list may be shorter than it seems.
fn warn(tally: &Tally) {
    if tally.files == 0 {
        say("no workbook was found");
    }
    let lines = match tally.unknown_readers {
        0 => return,
        1 => "1 line that is not listed has".to_owned(),
        count => format!("{count} lines that are not listed have"),
    };
    say(format_args!(
        "{lines} INDIRECT, OFFSET or a spill reference, and what those read can't be known"
    ));
}

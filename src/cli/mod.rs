//! The command. `args` is what was typed, `plan` checks it, `run` carries it out, and `report` says
//! how that went.

mod args;
mod generate;
mod hints;
mod inputs;
mod manual;
mod messages;
mod output;
mod plan;
mod report;
mod run;
mod signals;
mod stdio;
mod workbooks;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Parser;

use self::messages::Status;
use self::output::Output;
use self::plan::Plan;

/// Runs the command. It is no part of the API.
pub fn main() -> ExitCode {
    signals::install();
    ExitCode::from(run().unwrap_or_else(|failure| messages::report(&failure)) as u8)
}

fn run() -> Result<Status> {
    let arguments = Vec::from_iter(std::env::args_os());
    // clap's own short help would still list every mode, and would double the length of `--help`.
    if arguments.get(1).is_some_and(|first| first == "-h") {
        return print(None, |out| out.write_all(args::SHORT_HELP.as_bytes()));
    }
    let cli = match args::Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => {
            plan::refuse_misread(&arguments)?;
            bail!(report::usage(&usage))
        }
        // Only clap knows the colours of a terminal, and only `Output` waits for a full pipe.
        Err(help) if io::stdout().is_terminal() => {
            return Ok(help.print().map(|()| Status::Done)?);
        }
        Err(help) => return print(None, |out| write!(out, "{help}")),
    };
    match Plan::new(cli, &arguments)? {
        Plan::Run(run) => run::run(&run),
        Plan::Generate(generate) => print(generate.output.as_deref(), |out| generate.write(out)),
        Plan::Completions(shell) => print(None, |out| manual::write_completions(shell, out)),
        Plan::Man => print(None, manual::write_man),
    }
}

/// Writes to `path`, or to standard output.
fn print(
    path: Option<&Path>,
    write: impl FnOnce(&mut BufWriter<Output>) -> io::Result<()>,
) -> Result<Status> {
    let (output, name) = Output::open(path, &[])?;
    let mut out = BufWriter::with_capacity(64 << 10, output);
    let written = write(&mut out).and_then(|()| out.into_inner()?.commit());
    written.context(name).map(|()| Status::Done)
}

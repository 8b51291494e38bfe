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
#[cfg(feature = "xlsx")]
mod workbooks;

use std::io::{self, BufWriter, Write};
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
        return print(|out| out.write_all(args::SHORT_HELP.as_bytes()));
    }
    let cli = match args::Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => {
            plan::refuse_misread(&arguments)?;
            bail!(report::usage(&usage))
        }
        Err(help) => return help.print().context("<stdout>").map(|()| Status::Done),
    };
    match Plan::new(cli, &arguments)? {
        Plan::Run(run) => run::run(&run),
        Plan::Generate(generate) => print(|out| generate.write(out)),
        Plan::Completions(shell) => print(|out| manual::write_completions(shell, out)),
        Plan::Man => print(manual::write_man),
    }
}

fn print(write: impl FnOnce(&mut BufWriter<Output>) -> io::Result<()>) -> Result<Status> {
    let written = Output::stdout().and_then(|output| {
        let mut out = BufWriter::with_capacity(64 << 10, output);
        write(&mut out)?;
        out.flush()
    });
    written.context("<stdout>").map(|()| Status::Done)
}

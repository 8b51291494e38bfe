//! Runs a conversion: each input in turn, into one output.

use std::io::{self, BufWriter, ErrorKind};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use super::inputs::InputArg;
use super::messages::{self, Status, Wording, say, with_hint};
use super::output::Output;
use super::plan::Conversion;
use super::progress::Progress;
use super::summary::{invalid_total, stats};
use super::{hints, signals};
use crate::internals::{Engine, Observer, Sink};
use crate::{BadRecord, Error};

pub fn run(plan: &Conversion) -> Result<Status> {
    let started = Instant::now();
    signals::install();
    if let Some(warning) = plan.warning.filter(|_| !plan.quiet) {
        say(warning);
    }
    let (mut output, output_name) = Output::open(plan.output.as_deref(), &plan.inputs)?;
    if plan.inputs.iter().any(InputArg::may_pause) {
        output.expect_pauses();
    }

    let engine = Engine::new(&plan.options);
    let setup = Setup {
        plan,
        engine: &engine,
        output_name: &output_name,
        progress: Progress::start_if_welcome(plan.quiet, &plan.inputs, output.file()),
    };
    let backlog = output.backlog();
    let mut sink = Sink::new(BufWriter::new(&mut output)).with_backlog(backlog);
    let status = setup.all_inputs(&mut sink);
    let (fast_records, threads) = (sink.fast_records(), sink.threads());
    let summary = sink.into_summary();

    if status.is_ok() && summary.invalid > 0 && !plan.quiet {
        say(invalid_total(&summary, plan.options.on_error));
    }
    match status {
        Ok(Status::Done) => output.commit().context(output_name)?,
        _ => output.abandon(),
    }
    let status = status?;
    if plan.stats {
        say(stats(
            &summary,
            started.elapsed().as_secs_f64(),
            threads,
            fast_records,
            engine.kernel(),
        ));
    }
    Ok(status)
}

/// What all the inputs of a conversion share.
struct Setup<'a> {
    plan: &'a Conversion,
    engine: &'a Engine<'a>,
    output_name: &'a str,
    progress: Option<Progress>,
}

impl Setup<'_> {
    fn all_inputs(self, sink: &mut Sink<BufWriter<&mut Output>>) -> Result<Status> {
        let mut status = Status::Done;
        for input in &self.plan.inputs {
            let wording = Wording { input, options: &self.plan.options };
            let name = input.name();
            if input.is_typed() && !self.plan.quiet {
                let end = if cfg!(windows) { "Ctrl-Z" } else { "Ctrl-D" };
                say(format_args!(
                    "waiting for input: type lines and end with {end}, or see cellflip --help"
                ));
            }
            signals::set_bus_error_message(&messages::line(format_args!(
                "{name}: the file shrank or its device failed while it was being read"
            )));
            let mut source = input
                .open(self.engine, self.plan.may_map)
                .map_err(|error| self.cannot_open(input, &error))?;
            if let Some(progress) = &self.progress {
                progress.begin_input(name, source.size());
            }
            let mut reporter =
                Reporter { wording, quiet: self.plan.quiet, progress: self.progress.as_ref() };
            match self.engine.run(&mut source, sink, &mut reporter) {
                Ok(()) => {}
                // A wrong count fails the run, but every record is still converted.
                Err(error @ Error::Count { .. }) => {
                    reporter.say(wording.failure(error, self.output_name).to_string());
                    status = Status::InvalidInput;
                }
                Err(error) => return Err(wording.failure(error, self.output_name)),
            }
        }
        Ok(status)
    }

    fn cannot_open(&self, input: &InputArg, error: &io::Error) -> anyhow::Error {
        let hint = match input {
            InputArg::File(path) if error.kind() == ErrorKind::NotFound => {
                hints::for_missing_file(path, self.plan.options.mode, self.plan.may_take_values())
            }
            _ => None,
        };
        anyhow!("{}: {}", input.name(), with_hint(error, hint))
    }
}

struct Reporter<'a> {
    wording: Wording<'a>,
    quiet: bool,
    progress: Option<&'a Progress>,
}

impl Reporter<'_> {
    fn say(&self, message: String) {
        match self.progress {
            Some(progress) => progress.suspend(|| say(message)),
            None => say(message),
        }
    }
}

impl Observer for Reporter<'_> {
    fn invalid_record(&mut self, record: &BadRecord) {
        if !self.quiet {
            self.say(self.wording.bad_record(record));
        }
    }

    fn advanced(&mut self, bytes: u64) {
        if let Some(progress) = self.progress {
            progress.advance_to(bytes);
        }
    }
}

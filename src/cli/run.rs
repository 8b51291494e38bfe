//! The one driver: it takes each input in turn, into one output.

use std::io::ErrorKind;
use std::time::Instant;

use anyhow::{Result, bail};

use super::inputs::InputArg;
use super::messages::{self, Status, say, with_hint};
use super::output::Output;
use super::plan::{Run, Work};
use super::report::{self, Reporter};
use super::{hints, signals, stdio, workbooks};
use crate::pipeline::{Engine, Observer, Sink};
use crate::workbook::{Question, Request};
use crate::{Error, Mode, Notation, Options};

pub fn run(plan: &Run) -> Result<Status> {
    let started = Instant::now();
    let (mut output, output_name) = Output::open(plan.common.output.as_deref(), &plan.inputs)?;
    let mut reporter = Reporter::new(plan, output.file());
    let backlog = output.backlog();
    let mut sink = Sink::new(&mut output, &mut reporter);
    sink.backlog = backlog;
    let (outcome, kernel) = match &plan.work {
        Work::Convert(options) => {
            let engine = Engine::new(options)?;
            (convert(plan, options, &engine, &mut sink), engine.kernel())
        }
        Work::List { request, has_labels } => {
            (list(plan, request, *has_labels, &mut sink), request.kernel())
        }
    };
    let totals = sink.finish();

    let is_whole = outcome.is_ok();
    let mut write_error = None;
    match outcome {
        Ok(()) => {}
        Err(Error::Write(error)) => write_error = Some(error),
        Err(error) => reporter.input_failed(error),
    }
    let mut status = reporter.finish();
    if is_whole && totals.summary.invalid > 0 && !plan.common.quiet {
        say(report::invalid_total(&totals.summary, plan.common.on_error.unwrap_or_default()));
    }
    // `cellflip -o FILE` is easily typed for converting FILE in place.
    let lacks_inputs = plan.common.files.is_empty() && plan.common.values.is_empty();
    let had_no_input = lacks_inputs && totals.summary.bytes == 0 && stdio::stdin_is_device();
    if is_whole && had_no_input && output.replaces_data() {
        bail!(
            "{output_name}: there was no input, so the file was left as it is \
             (to convert it in place, name it as the input too)"
        );
    } else if is_whole && status == Status::Done {
        write_error = output.commit().err();
    } else {
        // The run went on past that input, so it may seem to have been done.
        if let Some(input) = reporter.unread.filter(|_| is_whole && output.is_replacement()) {
            say(format_args!(
                "{output_name}: this was not written, because {input} could not be read"
            ));
        }
        output.abandon();
    }
    // Odd cells and broken references are no failure, as their list is what was asked for. So the
    // output was kept.
    if let Work::List {
        request: Request { question: Question::Odd | Question::Broken, .. }, ..
    } = plan.work
        && totals.has_results
    {
        status = status.max(Status::InvalidInput);
    }
    if let Some(error) = write_error {
        // When the reader goes away, this is `Done`, and what was found still counts.
        status = status.max(messages::report(&anyhow::Error::new(error).context(output_name)));
    } else if is_whole && plan.common.stats {
        say(report::stats(&totals, started.elapsed(), kernel));
    }
    Ok(status)
}

fn convert(
    plan: &Run,
    options: &Options,
    engine: &Engine<'_>,
    sink: &mut Sink<'_>,
) -> Result<(), Error> {
    let reads_a1 = |formula: crate::FormulaOptions| formula.input_notation() == Notation::A1;
    if matches!(options.mode, Mode::Formula(formula) if formula.wrap && reads_a1(formula))
        && !plan.common.quiet
    {
        say("--wrap has no effect: only R1C1 input can leave the grid");
    }
    for input in &plan.inputs {
        let name = input.name();
        if input.is_typed() && !plan.common.quiet {
            let end = if cfg!(windows) { "Ctrl-Z" } else { "Ctrl-D" };
            say(format_args!(
                "waiting for input: type lines and end with {end}, or see cellflip --help"
            ));
        }
        signals::set_bus_error_message(&messages::line(format_args!(
            "{name}: the file shrank or its device failed while it was being read"
        )));
        let source = input.open(engine.read_options(), !plan.common.no_mmap);
        sink.observer.begin_input(&name, source.as_ref().ok().and_then(|source| source.size));
        let mut source = source.map_err(|error| match input {
            InputArg::File(path) if error.kind() == ErrorKind::NotFound => {
                let may_be_value = plan.common.field.is_empty() && plan.common.header.is_none();
                let hint = hints::for_missing_file(path, options.mode, may_be_value);
                Error::Read(std::io::Error::other(with_hint(error, hint)))
            }
            _ => Error::Read(error),
        })?;
        match engine.run(&mut source, sink) {
            // A wrong count fails the run, but every record is still converted.
            Err(error @ Error::Count { .. }) => sink.observer.input_failed(error),
            result => result?,
        }
    }
    Ok(())
}

fn list(plan: &Run, request: &Request, has_labels: bool, sink: &mut Sink<'_>) -> Result<(), Error> {
    let files = plan.inputs.iter().flat_map(|input| workbooks::workbooks_in(input, has_labels));
    if request.list_files(files, has_labels, sink)? == 0 && !plan.common.quiet {
        say("no workbook was found");
    }
    Ok(())
}

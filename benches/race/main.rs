//! Races whole processes: `cellflip` against the programs in `benches/rivals`, or against your own.

mod chart;
mod inputs;
mod judge;
#[path = "../../tests/library/workbooks/pack.rs"]
mod pack;
mod process;
mod programs;
mod report;
mod spellings;
mod timing;
mod trial;
mod workbook;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use self::inputs::{Input, Workload};
use self::programs::{Program, Side};
use self::timing::{Race, Runner};
use self::trial::Trial;

/// Races cellflip against naive programs, and prints a Markdown table
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench race --")]
struct Args {
    /// What to race on [default: all]
    workloads: Vec<Workload>,
    /// Race this shell command instead of the rivals. It reads standard input
    #[arg(long, value_name = "COMMAND", requires = "workloads")]
    against: Option<String>,
    /// How many records [default: 1000000, ten times that for csv, and a fifth for folder]
    #[arg(short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Race on this file instead of a generated one
    #[arg(long, value_name = "FILE", requires = "workloads", conflicts_with = "count")]
    input: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let Err(failure) = race_all(&Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("{failure:#}");
    ExitCode::FAILURE
}

fn race_all(args: &Args) -> Result<()> {
    ensure!(args.input.is_none() || args.workloads.len() == 1, "--input takes one workload");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("race");
    fs::create_dir_all(&folder)?;

    let workloads =
        if args.workloads.is_empty() { Workload::value_variants() } else { &args.workloads };
    let races = workloads.iter().map(|&workload| race(workload, args, &folder));
    let races = races.collect::<Result<Vec<_>>>()?;
    print!("{}", report::table(&races));
    let chart = folder.join("race.svg");
    fs::write(&chart, chart::draw(&races))?;
    eprintln!("the chart is {}", chart.display());
    Ok(())
}

fn race(workload: Workload, args: &Args, folder: &Path) -> Result<Race> {
    eprintln!("racing on {workload}");
    let mut programs = programs::ours(workload);
    match &args.against {
        Some(command) => programs.push(Program::shell(command)),
        None => programs.extend(programs::rivals(workload, folder)?),
    }
    let scratch = tempfile::tempdir_in(folder)?;
    let path = scratch.path().join("input");
    let input = match &args.input {
        Some(file) if args.against.is_some() => Input::own(workload, file)?,
        // The rivals skip a first line.
        Some(file) => Input::own(workload, file)?.with_count_line(&programs[0].words, path)?,
        None => Input::generate(workload, args.count, args.seed, path)?,
    };
    if workload == Workload::Areas && args.input.is_none() {
        programs
            .extend(programs::on_lines(&input.one_to_a_line(scratch.path().join("lines"))?.path));
    }
    if workload == Workload::Workbook && args.input.is_none() {
        programs.push(programs::odd_check());
    }
    let output = scratch.path().join(workload.output_name());
    let trial = Trial::new(&input, &programs[0].words, args.seed, &output)?;

    let mut runners = Vec::new();
    for program in programs {
        match trial.check(&program) {
            Ok(peak_kib) => runners.push(Runner::new(program, peak_kib)),
            // The rivals read only the contests' formats, and your file may hold others.
            Err(fault) if program.side == Side::Rival && args.input.is_some() => {
                eprintln!("skipped: {fault:#}");
            }
            Err(fault) => return Err(fault),
        }
    }
    timing::time(&mut runners, &input.path, &output)?;
    let (lines, input_bytes) = (trial.lines, input.bytes()?);
    Ok(Race { workload, lines, input_bytes, runners })
}

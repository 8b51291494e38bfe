//! Races whole processes: `cellflip` against the programs in `benches/rivals`, or against your own.

mod chart;
mod inputs;
mod programs;
mod report;
mod timing;

use std::fs;
use std::path::Path;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use self::inputs::Workload;
use self::programs::Program;

/// Races cellflip against naive programs, and prints a Markdown table
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench race --")]
struct Args {
    /// What to race on [default: all]
    workloads: Vec<Workload>,
    /// Race this shell command instead of the rivals. It reads standard input
    #[arg(long, value_name = "COMMAND", requires = "workloads")]
    against: Option<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Args { workloads, against, .. } = Args::parse();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("race");
    fs::create_dir_all(&folder)?;

    let mut races = Vec::new();
    for &workload in if workloads.is_empty() { Workload::value_variants() } else { &workloads } {
        eprintln!("racing on {workload}");
        let mut programs = programs::ours(workload);
        match &against {
            Some(command) => programs.push(Program::shell(command)),
            None => programs.extend(programs::rivals(workload, &folder)?),
        }
        races.push(timing::race(workload, programs, &folder)?);
    }
    print!("{}", report::table(&races));
    let chart = folder.join("race.svg");
    fs::write(&chart, chart::draw(&races))?;
    eprintln!("the chart is {}", chart.display());
    Ok(())
}

//! Checks each program's output, and then times them all in turn, from a file to a file.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use crate::inputs::Workload;
use crate::programs::{Program, Side, runs};

const MOST_TURNS: usize = 25;
/// A slow program sits out the turns after these, once it has had its seconds.
const LEAST_TURNS: usize = 3;
const SECONDS_EACH: f64 = 10.0;

pub struct Race {
    pub workload: Workload,
    pub input_bytes: u64,
    pub runners: Vec<Runner>,
}

pub struct Runner {
    pub program: Program,
    pub peak_kib: Option<u64>,
    times: Vec<f64>,
}

impl Runner {
    /// The best time, as noise only ever adds.
    pub fn seconds(&self) -> f64 {
        self.times.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn is_done(&self) -> bool {
        self.times.len() >= LEAST_TURNS && self.times.iter().sum::<f64>() > SECONDS_EACH
    }
}

impl Race {
    /// How many times as long as `cellflip` the runner takes.
    pub fn ratio(&self, runner: &Runner) -> f64 {
        runner.seconds() / self.runners[0].seconds()
    }
}

pub fn race(workload: Workload, programs: Vec<Program>, folder: &Path) -> Result<Race> {
    let [input, expected, output] = ["input", "expected", "output"].map(|name| folder.join(name));
    workload.write(&input)?;
    run(&programs[0].words, &input, &expected)?;

    let mut runners = Vec::new();
    for program in programs {
        let peak_kib = run_for_peak(&program.words, &input, &output)
            .with_context(|| format!("{} failed on {}", program.name, input.display()))?;
        compare(if program.side == Side::Floor { &input } else { &expected }, &output)
            .with_context(|| format!("{} is wrong on {}", program.name, input.display()))?;
        runners.push(Runner { program, peak_kib, times: Vec::new() });
    }
    fs::remove_file(expected)?;
    // In turn, so that a slow spell of the machine falls on all alike.
    for _ in 0..MOST_TURNS {
        for runner in runners.iter_mut().filter(|runner| !runner.is_done()) {
            fs::remove_file(&output)?;
            runner.times.push(run(&runner.program.words, &input, &output)?);
        }
    }
    let input_bytes = input.metadata()?.len();
    [input, output].iter().try_for_each(fs::remove_file)?;
    Ok(Race { workload, input_bytes, runners })
}

/// Returns the seconds that it took.
fn run(words: &[OsString], input: &Path, output: &Path) -> Result<f64> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(File::open(input)?).stdout(File::create(output)?);
    let start = Instant::now();
    let status = command.status()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "{status}");
    Ok(seconds)
}

/// Returns the peak of resident memory in KiB, if GNU time is there to tell it.
fn run_for_peak(words: &[OsString], input: &Path, output: &Path) -> Result<Option<u64>> {
    if !runs("time", &["-f", "%M", "true"]) {
        return run(words, input, output).map(|_| None);
    }
    let report = output.with_file_name("peak");
    let time = ["time".into(), "-f".into(), "%M".into(), "-o".into(), report.clone().into()];
    run(&[&time, words].concat(), input, output)?;
    Ok(Some(fs::read_to_string(report)?.trim().parse()?))
}

/// Fails with the first line that differs.
fn compare(expected: &Path, found: &Path) -> Result<()> {
    let mut files = [BufReader::new(File::open(expected)?), BufReader::new(File::open(found)?)];
    let mut lines = [Vec::new(), Vec::new()];
    for number in 1u64.. {
        for (file, line) in files.iter_mut().zip(&mut lines) {
            line.clear();
            file.read_until(b'\n', line)?;
        }
        if lines[0] != lines[1] {
            let [expected, found] = lines.map(|line| match &line[..] {
                [] => "no more lines".to_owned(),
                line => format!("\"{}\"", line.escape_ascii()),
            });
            bail!("line {number} of its output: expected {expected}, found {found}");
        } else if lines[0].is_empty() {
            break;
        }
    }
    Ok(())
}

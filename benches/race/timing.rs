//! Times programs in turn, from a file to a file.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result};

use crate::inputs::Workload;
use crate::process::run;
use crate::programs::Program;

const MOST_TURNS: usize = 25;
/// A slow program sits out the turns after these, once it has had its seconds.
const LEAST_TURNS: usize = 3;
const SECONDS_EACH: f64 = 10.0;

pub struct Race {
    pub workload: Workload,
    /// Of output.
    pub lines: usize,
    pub input_bytes: u64,
    pub runners: Vec<Runner>,
}

pub struct Runner {
    pub program: Program,
    pub peak_kib: Option<u64>,
    times: Vec<f64>,
}

impl Runner {
    pub fn new(program: Program, peak_kib: Option<u64>) -> Self {
        Self { program, peak_kib, times: Vec::new() }
    }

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

/// In turn, so that a slow spell of the machine falls on all alike.
pub fn time(runners: &mut [Runner], input: &Path, output: &Path) -> Result<()> {
    for _ in 0..MOST_TURNS {
        for Runner { program, times, .. } in runners.iter_mut().filter(|runner| !runner.is_done()) {
            let input = program.own_input.as_deref().unwrap_or(input);
            let seconds = run(&program.words, input, output, Stdio::null());
            times.push(seconds.with_context(|| format!("{} failed", program.name))?);
        }
    }
    Ok(())
}

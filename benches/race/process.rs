//! Runs a filter from a file to a file.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

/// Among a program's words, this stands for the path of the output, which it then writes itself.
pub const OUTPUT: &str = "{output}";

/// Returns the seconds that it took.
pub fn run(words: &[OsString], input: &Path, output: &Path, messages: Stdio) -> Result<f64> {
    let mut command = Command::new(&words[0]);
    command
        .args(words[1..].iter().map(|word| if word == OUTPUT { output.as_os_str() } else { word }));
    command.stdin(File::open(input)?);
    // To empty or replace an old file takes time that is no part of the job.
    _ = fs::remove_file(output);
    if !words.iter().any(|word| word == OUTPUT) {
        command.stdout(File::create(output)?);
    }
    let start = Instant::now();
    let status = command.stderr(messages).status()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "{status}");
    Ok(seconds)
}

/// Returns the peak of resident memory in KiB, if GNU time is there to tell it.
pub fn run_for_peak(words: &[OsString], input: &Path, output: &Path) -> Result<Option<u64>> {
    if !succeeds("time", &["-f", "%M", "true"]) {
        return run(words, input, output, Stdio::inherit()).map(|_| None);
    }
    let report = output.with_file_name("peak");
    let time = ["time".into(), "-f".into(), "%M".into(), "-o".into(), report.clone().into()];
    run(&[&time, words].concat(), input, output, Stdio::inherit())?;
    Ok(Some(fs::read_to_string(report)?.trim().parse()?))
}

pub fn succeeds(tool: &str, arguments: &[&str]) -> bool {
    Command::new(tool).args(arguments).output().is_ok_and(|output| output.status.success())
}

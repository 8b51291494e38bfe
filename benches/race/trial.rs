//! Checks a program before it is timed: on tricky records first, and then on the race's input.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use flate2::read::MultiGzDecoder;

use crate::inputs::{Input, Workload};
use crate::judge::{Rule, Shown};
use crate::process::{run, run_for_peak};
use crate::programs::{Program, Side};

pub struct Trial<'a> {
    input: &'a Input,
    /// The command whose answers are right.
    reference: Vec<OsString>,
    expected: Vec<u8>,
    /// How many lines the right answer has.
    pub lines: usize,
    tricky: Vec<String>,
    seed: u64,
    /// Where programs write. Its folder is for scratch files.
    output: &'a Path,
}

impl<'a> Trial<'a> {
    pub fn new(
        input: &'a Input,
        reference: &[OsString],
        seed: u64,
        output: &'a Path,
    ) -> Result<Self> {
        let expected =
            answer(reference, &input.path, output).context("cellflip refuses the input")?;
        let (lines, tricky) = (expected.lines().count(), input.workload.tricky_records(seed)?);
        Ok(Self { input, reference: reference.to_vec(), expected, lines, tricky, seed, output })
    }

    /// Returns the program's peak of memory in KiB, if that can be told.
    pub fn check(&self, program: &Program) -> Result<Option<u64>> {
        let (name, input) = (&program.name, program.own_input.as_ref().unwrap_or(&self.input.path));
        let peak = || run_for_peak(&program.words, input, self.output);
        if matches!(program.side, Side::Floor | Side::Check) {
            return peak();
        }
        self.check_tricky(&program.words)
            .with_context(|| format!("{name} fails on tricky input"))?;
        let failure = || format!("{name} fails on the race's input");
        let peak_kib = peak().with_context(failure)?;
        judge(self.input, &self.expected, &read_answer(self.output)?).with_context(failure)?;
        if self.input.workload == Workload::Gzip {
            // A faster compressor is no better if its file is larger.
            eprintln!("{name} writes {} bytes", self.output.metadata()?.len());
        }
        Ok(peak_kib)
    }

    fn check_tricky(&self, words: &[OsString]) -> Result<()> {
        let input = self.tricky_input(&self.tricky)?;
        let expected = answer(&self.reference, &input.path, self.output)?;
        let crash = match answer(words, &input.path, self.output) {
            Ok(found) => return judge(&input, &expected, &found),
            Err(crash) => crash,
        };
        // A crash loses buffered answers, so the output does not tell which record caused it.
        let survives = |&last: &usize| {
            self.tricky_input(&self.tricky[..=last])
                .is_ok_and(|input| run(words, &input.path, self.output, Stdio::null()).is_ok())
        };
        let index = Vec::from_iter(0..self.tricky.len() - 1).partition_point(survives);
        let input = self.tricky_input(&self.tricky[..=index])?;
        let expected = answer(&self.reference, &input.path, self.output)?;
        let (index, last) = expected.lines().enumerate().last().context("no answer")?;
        bail!(
            "{}\nexpected: {}\nfound:    {crash}",
            question(&input, &expected, index)?,
            Shown(Some(last))
        )
    }

    /// It has a count line if the race's input has.
    fn tricky_input(&self, records: &[String]) -> Result<Input> {
        let Input { workload, has_count_line, .. } = *self.input;
        let input = Input { workload, has_count_line, path: self.output.with_file_name("tricky") };
        input.write(records.iter().map(String::as_str), records.len(), self.seed)?;
        Ok(input)
    }
}

fn answer(words: &[OsString], input: &Path, output: &Path) -> Result<Vec<u8>> {
    run(words, input, output, Stdio::inherit())?;
    read_answer(output)
}

fn read_answer(output: &Path) -> Result<Vec<u8>> {
    if output.extension().is_none_or(|extension| extension != "gz") {
        return Ok(fs::read(output)?);
    }
    let mut text = Vec::new();
    MultiGzDecoder::new(File::open(output)?)
        .read_to_end(&mut text)
        .context("the output is not gzip")?;
    Ok(text)
}

fn judge(input: &Input, expected: &[u8], found: &[u8]) -> Result<()> {
    let rule = if input.workload == Workload::Path { Rule::ShortestPath } else { Rule::Same };
    let Some(wrong) = rule.first_wrong(expected, found) else { return Ok(()) };
    let question = question(input, expected, wrong.index)?;
    bail!("{question}\n{}", rule.explain(&wrong))
}

/// Names the answer at `index`, with its input line if each line gives one answer.
fn question(input: &Input, expected: &[u8], index: usize) -> Result<String> {
    let text = fs::read(&input.path)?;
    let mut lines = text.lines().skip(input.has_count_line.into());
    let are_paired =
        input.workload != Workload::Workbook && lines.clone().count() == expected.lines().count();
    let answer = format!("answer {}", index + 1);
    Ok(if are_paired { format!("{answer}\ninput:    {}", Shown(lines.nth(index))) } else { answer })
}

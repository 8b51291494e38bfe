//! What differs between operating systems: pipes, devices, files and arguments. These tests need
//! no shell, so unlike the others they run on Windows too.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use assert_cmd::assert::OutputAssertExt;
use tempfile::TempDir;

const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Enough lines for many chunks, and for more than a pipe holds.
const MANY: usize = 400_000;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    fn cellflip(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cellflip"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    /// Each file's name and text, sorted.
    fn files(&self) -> Vec<[String; 2]> {
        let files = fs::read_dir(self.0.path()).unwrap().map(Result::unwrap).map(|file| {
            [file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap()]
        });
        let mut files = Vec::from_iter(files);
        files.sort();
        files
    }
}

#[test]
fn a_pipe_is_read_to_its_end() {
    let folder = Folder::with(&[]);
    for lines in [0, 1, MANY] {
        let mut command = assert_cmd::Command::from_std(folder.cellflip(&[]));
        let output = command.write_stdin("BC23\r\n".repeat(lines)).assert();
        output.success().stdout("R23C55\n".repeat(lines)).stderr("");
    }
}

#[test]
fn a_pipe_gets_each_answer_before_the_next_question() {
    let folder = Folder::with(&[]);
    let mut command = folder.cellflip(&[]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (question, answer) in [("BC23\n", "R23C55"), ("R1C1\n", "A1")] {
        questions.write_all(question.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(questions);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_file_is_read_by_name_or_as_standard_input() {
    let folder = Folder::with(&[("表.txt", &"表!BC23\n".repeat(MANY))]);
    let mut redirected = folder.cellflip(&[]);
    redirected.stdin(File::open(folder.0.path().join("表.txt")).unwrap());
    for mut command in
        [folder.cellflip(&["表.txt"]), folder.cellflip(&["--no-mmap", "表.txt"]), redirected]
    {
        command.assert().success().stdout("表!R23C55\n".repeat(MANY));
    }
}

#[test]
fn the_null_device_is_an_input_and_an_output() {
    let folder = Folder::with(&[]);
    folder.cellflip(&[]).stdin(File::open(NULL_DEVICE).unwrap()).assert().success().stdout("");
    folder.cellflip(&[NULL_DEVICE]).assert().success().stdout("");
    folder.cellflip(&["-e", "A1", "-o", NULL_DEVICE]).assert().success().stdout("");
    assert!(folder.files().is_empty());
}

#[test]
fn an_output_is_written_whole_or_not_at_all_and_may_be_the_input() {
    let (cells, flipped) = ("BC23\n".repeat(MANY), "R23C55\n".repeat(MANY));
    let folder = Folder::with(&[("bad", "A1\n?\n"), ("cells", &cells)]);
    folder.cellflip(&["cells", "-o", "new"]).assert().success();
    folder.cellflip(&["cells", "-o", "cells"]).assert().success();
    folder.cellflip(&["bad", "-o", "bad"]).assert().code(1);
    folder.cellflip(&["bad", "-o", "never"]).assert().code(1);
    assert!(folder.files() == [["bad", "A1\n?\n"], ["cells", &flipped], ["new", &flipped]]);
}

#[test]
fn appending_to_the_input_is_refused() {
    let folder = Folder::with(&[("cells", "A1\n")]);
    let end = File::options().append(true).open(folder.0.path().join("cells")).unwrap();
    folder.cellflip(&["cells"]).stdout(end).assert().code(2);
    assert_eq!(folder.files(), [["cells", "A1\n"]]);
}

#[test]
fn a_closed_pipe_stops_the_run_quietly() {
    let folder = Folder::with(&[]);
    let mut command = folder.cellflip(&["--expand", "-e", "A1:XFD1048576"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 5]).unwrap();
    child.wait_with_output().unwrap().assert().success().stderr("");
}

#[test]
fn gzip_output_replaces_a_file_and_reads_back() {
    let folder = Folder::with(&[("in", &"BC23\n".repeat(MANY)), ("out.gz", "old")]);
    folder.cellflip(&["-j2", "in", "-o", "out.gz"]).assert().success();
    assert!(fs::read(folder.0.path().join("out.gz")).unwrap().starts_with(b"\x1f\x8b"));
    folder.cellflip(&["out.gz"]).assert().success().stdout("BC23\n".repeat(MANY));
}

#[test]
fn a_workbook_is_read_from_a_folder_or_a_pipe_and_is_never_replaced() {
    const BOOK: &[u8] = include_bytes!("../../fixtures/budget.xlsx");
    let folder = Folder::with(&[]);
    let path = folder.0.path().join("book[1].xlsx");
    fs::write(&path, BOOK).unwrap();
    for operand in [".", "-"] {
        let command = folder.cellflip(&["workbook", "--odd", operand]);
        let output = assert_cmd::Command::from_std(command).write_stdin(BOOK).assert().code(1);
        let listing = String::from_utf8_lossy(&output.get_output().stdout);
        assert!(listing.contains("Budget\tD9\t1200\t"), "{listing}");
    }
    folder.cellflip(&["-e", "A1", "-o", "book[1].xlsx"]).assert().code(2);
    assert!(fs::read(path).unwrap() == BOOK);
}

#[cfg(windows)]
#[test]
fn only_stars_and_question_marks_are_expanded_and_only_in_a_file() {
    let folder = Folder::with(&[("a1.txt", "A1\n"), ("a[1].txt", "B2\n"), ("=1x2", "")]);
    let verbatim = folder.0.path().canonicalize().unwrap().join("a?.txt");
    for (arguments, expected) in [
        (&["*.TXT"][..], "R1C1\nR2C2\n"),
        (&["a?.txt"], "R1C1\n"),
        (&[verbatim.to_str().unwrap()], "R1C1\n"),
        (&["a[1].txt"], "R2C2\n"),
        (&["a[1]*"], "R2C2\n"),
        (&["formula", "--to", "a1", "-e", "=1*2"], "=1*2\n"),
    ] {
        folder.cellflip(arguments).assert().success().stdout(expected);
    }
    folder.cellflip(&["*.csv"]).assert().code(2);
    folder.cellflip(&["-e", "C3", "-o", "a?.txt"]).assert().code(2);
}

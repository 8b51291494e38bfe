//! Who runs in each race.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::inputs::{CELLFLIP, Workload};
use crate::process::{OUTPUT, succeeds};

const RIVALS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/rivals");

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Ours,
    /// Ours, on another question about the same input. Its status is its answer.
    Check,
    Rival,
    Yours,
    /// It does an easier job, such as a copy, to show what that alone costs. It is not judged.
    Floor,
}

/// A filter from standard input to standard output.
pub struct Program {
    pub name: String,
    pub side: Side,
    pub words: Vec<OsString>,
    /// What it reads instead of the race's input.
    pub own_input: Option<PathBuf>,
}

impl Program {
    fn new(name: &str, side: Side, program: impl Into<OsString>, arguments: &[&str]) -> Self {
        let words = [program.into()].into_iter().chain(arguments.iter().map(OsString::from));
        Self { name: name.to_owned(), side, words: words.collect(), own_input: None }
    }

    pub fn shell(command: &str) -> Self {
        Self::new("your program", Side::Yours, "sh", &["-c", command])
    }
}

/// The first is the one that all others are compared with.
pub fn ours(workload: Workload) -> Vec<Program> {
    let mode: &[&str] = match workload {
        Workload::Cell => &["cell"],
        Workload::Dollars | Workload::Prefixes | Workload::Ranges | Workload::Medley => &["cell"],
        Workload::Path => &["path"],
        Workload::Rook | Workload::RookJson => &["rook"],
        Workload::Gaps => &["--header"],
        Workload::Areas => &["--areas"],
        Workload::Gzip => &["-o", OUTPUT],
        Workload::Csv | Workload::Notes => &["--field", "cell"],
        Workload::Formula => &["formula", "--to", "r1c1", "--origin", "C5"],
        Workload::Workbook => &["workbook", "-"],
        Workload::Folder => &["workbook"],
    };
    let variants: [&[&str]; 3] = [&[], &["-j1"], &["-j1", "--no-simd"]];
    let variant = |options: &&[&str]| {
        let name = [&["cellflip"], *options].concat().join(" ");
        let arguments = [mode, options].concat();
        match workload {
            Workload::Folder => {
                on_folder(&name, Side::Ours, r#"exec "$0" "$@" "$folder""#, &arguments)
            }
            _ => Program::new(&name, Side::Ours, CELLFLIP, &arguments),
        }
    };
    variants.iter().take(if workload == Workload::Cell { 3 } else { 2 }).map(variant).collect()
}

/// Runs `script` with `cellflip` as `$0`, and the folder that standard input names as `$folder`.
fn on_folder(name: &str, side: Side, script: &str, arguments: &[&str]) -> Program {
    let script = format!("read -r folder; {script}");
    Program::new(name, side, "sh", &[&["-c", &script, CELLFLIP], arguments].concat())
}

/// The check of the generated workbook. That has no odd cell, so the status must be 0.
pub fn odd_check() -> Program {
    Program::new("cellflip --odd", Side::Check, CELLFLIP, &["workbook", "--odd", "-"])
}

/// What lists are held against: `cellflip` on `input`, which has the same areas one to a line.
pub fn on_lines(input: &Path) -> Vec<Program> {
    let on_lines = |program: Program| Program {
        name: format!("{}, on lines", program.name),
        side: Side::Floor,
        own_input: Some(input.to_owned()),
        ..program
    };
    ours(Workload::Medley).into_iter().map(on_lines).collect()
}

/// Builds the rivals in `folder`. One whose tool is missing is named and left out.
pub fn rivals(workload: Workload, folder: &Path) -> Result<Vec<Program>> {
    let idiomatic = |problem| {
        let build = ["rustc", "--edition=2024", "-Copt-level=3", "-Clto", "-Ccodegen-units=1"];
        compiled("idiomatic Rust", &build, "idiomatic.rs", &[problem], folder)
    };
    let tuned = |spelled| {
        compiled(
            "tuned scalar C",
            &["cc", "-O3", "-march=native", spelled],
            "scalar.c",
            &[],
            folder,
        )
    };
    let mut rivals = match workload {
        Workload::Cell => vec![
            tuned("-DSPELLED=0")?,
            idiomatic("cell")?,
            compiled("iostream C++", &["c++", "-O2"], "iostream.cpp", &[], folder)?,
            awk(&["-v", "field=1"]),
            installed("Python", "python3", &["-V"], &[&format!("{RIVALS}/cell.py")]),
        ],
        Workload::Dollars | Workload::Prefixes | Workload::Ranges | Workload::Medley => {
            vec![tuned("-DSPELLED=1")?, idiomatic("spelled")?]
        }
        Workload::Workbook => {
            let script = format!("{RIVALS}/workbook.py");
            vec![installed("openpyxl", "python3", &["-c", "import openpyxl"], &[&script])]
        }
        Workload::Folder => {
            let script = r#"for book in "$folder"/*; do "$0" workbook -H "$book"; done"#;
            // A copy of the folder's name would be no floor.
            return Ok(vec![on_folder("cellflip in a loop", Side::Rival, script, &[])]);
        }
        Workload::Path => vec![idiomatic("path")?],
        Workload::Rook | Workload::RookJson => vec![idiomatic("rook")?],
        Workload::Gaps => vec![awk(&["-v", "field=1", "-v", "header=1"])],
        Workload::Areas => vec![],
        Workload::Gzip => vec![piped_into("pigz"), piped_into("gzip")],
        Workload::Notes => {
            vec![installed(
                "Python csv",
                "python3",
                &["-V"],
                &["-B", &format!("{RIVALS}/table.py")],
            )]
        }
        Workload::Csv => vec![awk(&["-v", "field=3", "-v", "header=1"])],
        Workload::Formula => {
            let modules = format!("NODE_PATH={}", folder.join("node_modules").display());
            let probe = [&modules, "node", "-e", "require('@borgar/fx')"];
            let script = format!("{RIVALS}/formula.cjs");
            vec![installed("@borgar/fx", "env", &probe, &[&modules, "node", &script, "C5"])]
        }
    };
    let floor = match workload {
        Workload::Workbook => installed("unzip -p", "unzip", &["-v"], &["-p", "/dev/stdin"]),
        _ => installed("plain copy", "dd", &["count=0"], &["bs=128k", "status=none"]),
    };
    rivals.push(floor.map(|floor| Program { side: Side::Floor, ..floor }));
    Ok(rivals.into_iter().flatten().collect())
}

/// `cellflip` piped into a compressor, at the level that `-o` uses.
fn piped_into(tool: &str) -> Option<Program> {
    let (probe, pipe) = (format!("{tool} --version"), format!(r#""$0" | {tool} -3"#));
    installed(&format!("cellflip, then {tool} -3"), "sh", &["-c", &probe], &["-c", &pipe, CELLFLIP])
}

/// mawk is the fastest awk that is common.
fn awk(variables: &[&str]) -> Option<Program> {
    let tool = if succeeds("mawk", &["BEGIN {}"]) { "mawk" } else { "awk" };
    installed(
        tool,
        tool,
        &["BEGIN {}"],
        &[variables, &["-f", &format!("{RIVALS}/cell.awk")]].concat(),
    )
}

/// The rival that runs `tool` with `arguments`, if `tool` succeeds with `probe`.
fn installed(name: &str, tool: &str, probe: &[&str], arguments: &[&str]) -> Option<Program> {
    if !succeeds(tool, probe) {
        eprintln!("skipped {name}: it is not installed");
        return None;
    }
    Some(Program::new(name, Side::Rival, tool, arguments))
}

fn compiled(
    name: &str,
    build: &[&str],
    source: &str,
    arguments: &[&str],
    folder: &Path,
) -> Result<Option<Program>> {
    if !succeeds(build[0], &["--version"]) {
        eprintln!("skipped {name}: {} is not installed", build[0]);
        return Ok(None);
    }
    let binary = folder.join(source).with_extension(std::env::consts::EXE_EXTENSION);
    let mut compiler = Command::new(build[0]);
    compiler.args(&build[1..]).arg(Path::new(RIVALS).join(source)).arg("-o").arg(&binary);
    ensure!(compiler.status()?.success(), "{name} does not build");
    Ok(Some(Program::new(name, Side::Rival, binary, arguments)))
}

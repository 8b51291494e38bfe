//! The manual's examples, and the changelog's upgrade steps. In a `console` block, `$ ` starts a command and `> ` continues it.

use std::fs;
use std::path::Path;

use crate::shell::{PROJECT, Shell};

/// `cargo test` needs only Rust, so examples that use these are left to `.ci/run`.
const EXTRA_TOOLS: [&str; 6] = ["duckdb", "git ", "jq ", "openpyxl", "parallel", "polars"];

/// Runs the blocks that need an extra tool, or those that don't.
fn check_examples(with_extra_tools: bool) {
    let project = Path::new(PROJECT);
    let manual = fs::read_dir(project.join("docs")).unwrap().map(|page| page.unwrap().path());
    let pages = manual.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut checked = 0;
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|page| project.join(page))) {
        let text = fs::read_to_string(&page).unwrap();
        for rest in text.split("```console").skip(1) {
            let (block, _) = rest.split_once("\n```").unwrap();
            if EXTRA_TOOLS.iter().any(|tool| block.contains(tool)) == with_extra_tools {
                checked += check_block(block, &page);
            }
        }
    }
    assert!(checked > 0);
}

/// Returns how many commands it ran.
fn check_block(block: &str, page: &Path) -> usize {
    let shell = Shell::new();
    let examples = Vec::from_iter(block.split("\n$ ").skip(1));
    for example in &examples {
        let mut lines = example.lines().peekable();
        let mut command = lines.next().unwrap().to_owned();
        while let Some(more) = lines.next_if(|line| line.starts_with("> ")) {
            command = format!("{command}\n{}", &more[2..]);
        }
        let (_, shown, _) = shell.run(&format!("exec 2>&1\n{command}"));
        let page = page.display();
        assert_eq!(Vec::from_iter(shown.lines()), Vec::from_iter(lines), "{page}: {command}");
    }
    examples.len()
}

#[test]
fn examples_print_what_the_manual_shows() {
    check_examples(false);
}

#[test]
#[ignore = "needs DuckDB, git, jq, openpyxl, GNU parallel and Polars"]
fn examples_with_extra_tools_print_what_the_manual_shows() {
    check_examples(true);
}

//! Arguments, help and the manual.

use crate::shell::Shell;

#[test]
fn each_option_reaches_its_mode() {
    let shell = Shell::new();
    for (arguments, expected) in [
        ("-e BC23 -e R1C1 -e ''", "R23C55\nA1\n\n"),
        ("--to PAIR --zero-based -e B1", "0,1\n"),
        ("cell --from pair --to r1c1 -e '(2, 3)'", "R2C3\n"),
        ("-q --on-error blank --excel -e XFE1", "\n"),
        ("--absolute=row --expand -e R1C1:R1C2", "A$1\nB$1\n"),
        ("--areas -e 'A1:B2, D4'", "R1C1:R2C2, R4C4\n"),
        ("formula --from a1 --to a1 --absolute --dialect sheets -e =A2:A", "=$A$2:$A\n"),
        ("-e 0 column --zero-based", "A\n"),
        ("-j 0 column --to letters -e bc", "BC\n"),
        ("formula --to a1 --bare --wrap --origin 'S!R1C1' -e '-RC[-1]'", "-XFD1\n"),
        ("path --order vertical -e leet", "DDR!UURRR!!DDD!\n"),
        ("path --decode -e 'RR!RRDD!'", "co\n"),
        ("rook --squares -e 8/8/8/1p1R3p/8/8/8/8", "2\tb5 h5\n"),
    ] {
        assert_eq!(shell.output(&format!("cellflip {arguments}")), expected);
    }
}

#[test]
fn no_argument_is_silently_ignored() {
    let shell = Shell::new();
    for (arguments, words) in [
        ("file column", "goes after the mode's name"),
        ("--excel column", "go after its name"),
        ("-e A1 cell -e B2", "both sides"),
        ("-f 1 -f 1", "give each --field once"),
        ("-f 1 -f 2 --append", "once for each --field"),
        ("--from pair -f 1 -f 2", "--append=cell"),
        ("--expand -f 1 -f 2", "give --expand one --field"),
        ("--areas --from pair", "drop --areas"),
        ("--to r1c1 --absolute", "with --to a1"),
        ("-f 1 cell -f 2", "both sides"),
        ("-j 1 generate path", "only for the modes that convert"),
        ("--zero-based", "needs --to pair"),
        ("--append", "needs --field"),
        ("-d ,", "needs --field"),
        ("--no-quotes", "needs --field"),
        ("-f 1 --append=x", "needs --header"),
        ("-f 0", "count from 1"),
        ("-f 1 -d ab", "one ASCII character"),
        ("-e A1 file", "-e can't"),
        ("-e A1 -f 1", "-e can't"),
        ("-e A1 --header", "-e can't"),
        ("formula", "required arguments were not provided:\n  --to"),
        ("formula --to a1 --origin XFE1", "beyond Excel's grid"),
        ("formula --to a1 --origin-field 1", "needs --field"),
        ("formula --to a1 -f 2 --origin A1 --origin-field 1", "cannot be used with"),
        ("path --decode --order vertical", "cannot be used with"),
    ] {
        assert_eq!(shell.fails(&format!("cellflip {arguments}"), 2, words), "");
    }
}

#[test]
fn an_option_that_can_have_no_effect_says_so() {
    let (status, out, message) = Shell::new().run("cellflip formula --to r1c1 --wrap -e '=$A$1'");
    assert_eq!((status, &*out), (0, "=R1C1\n"));
    assert!(message.starts_with("cellflip: --wrap has no effect"), "{message}");
}

#[test]
fn a_file_may_be_named_like_a_mode() {
    let shell = Shell::new();
    shell.write("path", "A1\n");
    let out = shell.output("cellflip ./path && cellflip cell path && cellflip -- path");
    assert_eq!(out, "R1C1\n".repeat(3));
}

#[test]
fn help_the_manual_and_completions_cover_every_mode() {
    let shell = Shell::new();
    let manual = shell.output("cellflip man");
    let scripts =
        ["bash", "zsh", "fish"].map(|s| shell.output(&format!("cellflip completions {s}")));
    assert!(manual.contains(".TH cellflip 1"));
    assert_eq!(
        manual
            .lines()
            .filter(|line| line.starts_with("Usage:") && line.ends_with("[FILE]..."))
            .count(),
        5
    );
    for mode in ["cell", "column", "formula", "workbook", "path", "rook", "generate"] {
        let example = format!("  cellflip {mode} ");
        assert!(shell.output(&format!("cellflip {mode} --help")).contains(&example), "{mode}");
        assert!(manual.contains(&example), "{mode}");
        let has_word = |script: &String| {
            script.split([' ', '"', '\'']).any(|word| word.split(':').next() == Some(mode))
        };
        assert!(scripts.iter().all(has_word), "{mode}");
    }
}

#[test]
fn help_has_the_count_line_and_puts_a_modes_own_options_first() {
    let shell = Shell::new();
    assert!(shell.output("cellflip --help").contains("count line"));
    for (mode, last_own) in [("cell", "--areas"), ("formula", "--dialect"), ("workbook", "--csv")] {
        let help = shell.output(&format!("cellflip {mode} --help"));
        assert!(help.find(last_own).unwrap() < help.find("--output").unwrap(), "{help}");
        let short = shell.output(&format!("cellflip {mode} -h"));
        assert!(
            help.contains("--no-simd")
                && !short.contains("--no-simd")
                && !short.contains("--no-mmap")
        );
    }
}

#[test]
fn the_short_help_fits_one_screen_and_is_true() {
    let shell = Shell::new();
    let [short, long] = ["cellflip -h", "cellflip --help"].map(|line| shell.output(line));
    assert!(short.lines().count() < 24 && short.lines().all(|line| line.len() <= 80), "{short}");
    assert!(short.lines().take(4).eq(long.lines().take(4)));

    let rows = short.lines().filter_map(|line| line.trim_start().split_once("  "));
    let (examples, options): (Vec<_>, _) = rows.partition(|(left, _)| left.starts_with("cellflip"));
    assert!(!options.is_empty() && options.iter().all(|(option, _)| long.contains(option)));
    shell.output("cp fixtures/cells.txt fixtures/audit.csv . && cp fixtures/budget.xlsx book.xlsx");
    assert!(!examples.is_empty());
    for (command, result) in examples {
        let (_, out, message) = shell.run(command);
        assert_eq!(message, "", "{command}");
        assert!(!command.contains(" -e ") || out.trim() == result.trim(), "{command}: {out}");
    }
}

/// util-linux's `script` lends a terminal.
#[cfg(target_os = "linux")]
#[test]
fn alone_at_a_terminal_it_says_that_it_is_waiting() {
    let screen = Shell::new().output("echo BC23 | script -qec cellflip /dev/null");
    assert!(screen.contains("waiting for input") && screen.contains("--help"), "{screen}");
    assert!(screen.contains("R23C55"), "{screen}");
}

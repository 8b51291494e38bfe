//! What the command says, and its exit statuses.

use crate::shell::Shell;

#[test]
fn a_message_has_the_file_the_line_the_cause_and_the_text() {
    let shell = Shell::new();
    shell.write("in", "A1\nA0\x1b\nB2\n");
    let message = "cellflip: in:2: this is not a cell such as BC23 or R23C55: \"A0\\u{1b}\"\n";
    assert_eq!(shell.run("cellflip in"), (1, "R1C1\n".into(), message.into()));
    shell.fails("cellflip <in", 1, "<stdin>:2: ");
    shell.fails("cellflip -e A1 -e 7", 1, "<value 2>:1: ");
}

#[test]
fn no_argument_reaches_the_terminal_unescaped() {
    let shell = Shell::new();
    for arguments in [
        "$x",
        "-e A1 -o $x/f",
        "--to $x",
        "--$x",
        "-j $x",
        "-f $x fixtures/audit.csv",
        "generate $x",
        "--append $x",
    ] {
        let (status, _, message) = shell
            .run(&format!(r"x=$(printf 'a\r\033c\302\233\342\200\256b'); cellflip {arguments}"));
        assert!(status == 2 && message.contains(r"a\r"), "{message}");
        assert!(
            message.chars().all(|c| c == '\n' || c == ' ' || c.is_ascii_graphic()),
            "{message:?}"
        );
    }
}

#[test]
fn invalid_records_that_do_not_stop_the_run_get_ten_reports_and_a_total() {
    let shell = Shell::new();
    shell.write("in", "A1\n?\n".repeat(6));
    let (status, out, messages) = shell.run("cellflip --on-error skip in in");
    assert_eq!((status, out), (0, "R1C1\n".repeat(12)));
    assert_eq!(messages.lines().count(), 11);
    assert!(messages.ends_with("cellflip: 12 of 24 records invalid and skipped\n"), "{messages}");
    assert_eq!(shell.output("cellflip -q --on-error keep in"), "R1C1\n?\n".repeat(6));
}

#[test]
fn a_wrong_count_fails_after_every_input_is_converted() {
    let shell = Shell::new();
    shell.write("in", "3\nA1\n");
    let words = "in:1: the count line says 3, but the number of records is 1";
    assert_eq!(shell.fails("echo B2 | cellflip -q --on-error skip in -", 1, words), "R1C1\nR2C2\n");
}

#[test]
fn output_messages_and_status_are_the_same_by_every_route() {
    let shell = Shell::new();
    shell.write("in", ("BC23\nR23C55\n".repeat(70_000) + "A0\n").repeat(3));
    for policy in ["stop", "blank"] {
        let expected = shell.run(&format!("cellflip --on-error {policy} -j1 <in"));
        assert!(expected.1.starts_with(&"R23C55\nBC23\n".repeat(70_000)));
        assert!(expected.2.starts_with("cellflip: <stdin>:140001: "), "{}", expected.2);
        for route in ["-j2", "-j8", "-j9999", "--no-mmap", "--no-simd"] {
            let command = format!("cellflip --on-error {policy} {route}");
            assert!(shell.run(&format!("{command} <in")) == expected, "{command}");
            assert!(shell.run(&format!("cat in | {command}")) == expected, "piped {command}");
        }
    }
}

#[test]
fn stats_are_one_line_with_the_threads_and_the_share_of_the_kernel() {
    let shell = Shell::new();
    shell.write("in", "A1\n".repeat(500_000));
    let (_, _, stats) = shell.run("cellflip --stats -j3 --no-simd in");
    assert!(stats.starts_with("cellflip: 500000 records, 1500000 bytes, "), "{stats}");
    assert!(stats.ends_with(" MB/s, 3 threads, 100.0% on the portable kernel\n"), "{stats}");
    let (_, _, stats) = shell.run("yes A01 | head -n 1000 | cellflip --stats");
    assert!(stats.ends_with(", 0.0% on any kernel\n"), "{stats}");
}

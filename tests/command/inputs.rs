//! Where input comes from, and when it is answered.

use std::io::Write;

use crate::shell::{Shell, answers, wait_until};

#[test]
fn each_input_has_its_own_encoding_count_header_and_line_numbers() {
    let shell = Shell::new();
    shell.write("counted", "1\r\nA1");
    shell.write("utf16", b"\xff\xfeB\x002\0\r\0");
    shell.write("bad", "\n?\n");
    let line = "echo C3 | gzip | cellflip counted utf16 - bad";
    assert_eq!(shell.fails(line, 1, "bad:2: "), "R1C1\nR2C2\nR3C3\n\n");
}

#[test]
fn several_tables_give_one() {
    let shell = Shell::new();
    for (options, inputs, expected) in [
        (
            "-f cell --append=to",
            &["", "\u{feff}Jan\r\nid,cell\r\n1,A1", "\u{feff}Feb\n\n\"ID\", Cell\n2,B2,\n"][..],
            "\u{feff}Jan\r\nid,cell,to\r\n1,A1,R1C1\r\n2,B2,R2C2\n",
        ),
        (
            "-f 2 --header",
            &["sep=;\na;b", "", "sep=;\na;b\n1;A1\n", "a;b\n", "a;b\n\n2;B2"],
            "sep=;\na;b\n1;R1C1\n\n2;R2C2",
        ),
        ("-f 1", &["\u{feff}", "\u{feff}A1;x", "\n", "sep=;\nB2\n"], "\u{feff}R1C1;x\n\nR2C2\n"),
    ] {
        (0..).zip(inputs).for_each(|(number, text)| shell.write(&format!("{number}.csv"), text));
        assert_eq!(shell.output(&format!("cellflip {options} *.csv && rm *.csv")), expected);
    }
}

#[test]
fn a_table_that_does_not_fit_below_the_first_is_refused() {
    let shell = Shell::new();
    shell.write("a", "id,cell\n1,A1\n");
    for (other, words) in [
        ("cell,id\nB2,2\n", r#"b: the header has the names "cell", "id", but"#),
        ("id,cell,note\n2,B2,x\n", "b: the header has"),
        (
            "id;cell\n2;B2\n",
            "b: this table has the delimiter ';', but the first has the delimiter ','",
        ),
    ] {
        shell.write("b", other);
        for options in ["-f cell", "-f 2 --header"] {
            let out = shell.fails(&format!("cellflip {options} a b"), 2, words);
            assert_eq!(out, "id,cell\n1,R1C1\n");
        }
    }
}

#[test]
fn an_input_that_cannot_be_read_ends_the_run_with_earlier_output_kept() {
    let shell = Shell::new();
    assert_eq!(shell.fails("echo A1 | cellflip - missing", 2, "missing: "), "R1C1\n");
    shell.fails("cellflip fixtures", 2, "fixtures: ");
    shell.fails("cellflip fixtures/budget.xlsx", 2, "workbook");
    shell.fails("gzip <fixtures/cells.txt | head -c 30 | cellflip", 2, "gzip");
}

#[test]
fn a_large_file_is_decoded_like_a_small_one() {
    let shell = Shell::new();
    let text = "BC23\n".repeat(100_000);
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for saved in [format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r").into(), utf16] {
        shell.write("in", saved);
        assert!(shell.output("cellflip in") == "R23C55\n".repeat(100_000));
    }
}

#[test]
fn a_mapped_file_may_end_on_the_edge_of_a_page() {
    let shell = Shell::new();
    for last in ["A12\n", "A123"] {
        shell.write("in", "A12\n".repeat((1 << 17) - 1) + last);
        let out = shell.output("cellflip in");
        assert!(out == "R12C1\n".repeat((1 << 17) - 1) + &format!("R{}C1\n", last[1..].trim()));
    }
}

#[test]
fn a_fifo_and_standard_input_at_an_offset() {
    let shell = Shell::new();
    assert_eq!(shell.output("mkfifo f; echo A1 >f & cellflip f"), "R1C1\n");
    shell.write("in", "heading\n".to_owned() + &"A1\n".repeat(200_000));
    assert!(shell.output("{ read -r _; cellflip; cat; } <in") == "R1C1\n".repeat(200_000));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_in_proc_is_read_though_its_size_is_zero() {
    assert_eq!(Shell::new().output("cellflip --header /proc/self/comm"), "cellflip\n");
}

#[test]
fn a_line_is_answered_while_the_input_stays_open() {
    let shell = Shell::new();
    for (command, line, expected) in [
        ("cellflip", "BZh9\n", "R9C2036"),
        ("cellflip", "A1\r", "R1C1"),
        ("cellflip column", "B\n", "2"),
        ("cellflip -f 2", "x,A1\n", "x,R1C1"),
        ("cellflip rook", &format!("Rp......\n{}", "........\n".repeat(7)), "1"),
    ] {
        let mut child = shell.start(command);
        let (answer, mut input) = (answers(&mut child), child.stdin.take().unwrap());
        // The long burst starts the threads.
        for count in [1, 1, 1_000_000 / line.len(), 1] {
            input.write_all(line.repeat(count).as_bytes()).unwrap();
            assert!((0..count).all(|_| answer() == expected), "{command}");
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn an_invalid_line_ends_the_run_while_the_input_stays_open() {
    let shell = Shell::new();
    let mut child = shell.start("cellflip -j4 >/dev/null");
    let mut input = child.stdin.take().unwrap();
    input.write_all(("A1\n".repeat(500_000) + "?\n").as_bytes()).unwrap();
    wait_until(|| child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_input() {
    let shell = Shell::new();
    shell.write("in", "R999999C999999\n".repeat(4_000_000));
    for options in ["", "--no-mmap"] {
        // Standard input keeps the process there to be looked at, once the 60 MB are done.
        let mut child = shell.start(&format!("cellflip -j2 {options} in - >out"));
        wait_until(|| shell.path("out").metadata().is_ok_and(|out| out.len() == 48_000_000));
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak_kib = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        assert!(peak_kib.parse::<u32>().unwrap() < 32 << 10, "{peak_kib} KiB");
        assert!(child.wait().unwrap().success());
        shell.output("rm out");
    }
}

#[test]
fn a_table_of_one_column_is_given_no_delimiter() {
    let shell = Shell::new();
    shell.write("a", "id;cell\n1;A1\n");
    shell.write("b", "cell\nB2\n");
    shell.fails("cellflip -f cell a b", 2, "has one column, but the first has the delimiter ';'");
    shell.fails("cellflip -f cell b a", 2, "the delimiter ';', but the first has one column");
}

#[test]
fn a_joined_reference_with_a_double_quote_is_a_quoted_field() {
    let rows =
        r#"yes '5" pipe,1,1' | head -n 300 | cellflip --from pair -f 1 -f 2 -f 3 --append | uniq"#;
    assert_eq!(Shell::new().output(rows).trim_end(), r#"5" pipe,1,1,"'5"" pipe'!A1""#);
}

//! Where results go.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use flate2::read::GzDecoder;

use crate::shell::Shell;

#[test]
fn a_file_is_replaced_through_its_link_with_its_mode_and_may_be_the_input() {
    let shell = Shell::new();
    let mode = |name| shell.path(name).metadata().unwrap().permissions().mode() & 0o777;
    shell.write("data", "A1\n");
    shell.output("chmod 640 data && ln -s data link && cellflip link -o link");
    assert_eq!((shell.read("data"), mode("data")), ("R1C1\n".into(), 0o640));
    assert!(shell.path("link").is_symlink());

    shell.output("umask 022 && ln -s new dangling && cellflip data -o dangling");
    assert_eq!((shell.read("new"), mode("new")), ("A1\n".into(), 0o644));
    assert!(!shell.has_temporary_file());
}

#[test]
fn any_failure_leaves_the_file_as_it_was() {
    let shell = Shell::new();
    shell.write("old", "precious\n");
    shell.write("large", "A1\n".repeat(100_000));
    for (start, status, words) in [
        ("cellflip -e A1 -e A0", 1, "count from 1"),
        ("printf '2\\nA1\\n' | cellflip", 1, "count line"),
        ("cellflip large missing", 2, "missing"),
        ("ulimit -f 8; cellflip large", 2, "too large"),
    ] {
        shell.fails(&format!("{start} -o old"), status, words);
        shell.fails(&format!("{start} -o new"), status, words);
        assert_eq!(shell.read("old"), "precious\n");
        assert!(!shell.path("new").exists() && !shell.has_temporary_file(), "{start}");
    }
    shell.fails(
        "cellflip large -o no/folder",
        2,
        "no/folder: can't make a file in the folder \"no\"",
    );
}

#[test]
fn a_file_is_not_emptied_for_want_of_input() {
    let shell = Shell::new();
    shell.write("f", "A1\n");
    for line in ["cellflip -o f </dev/null", "cellflip -o f <&-", "cellflip -qf 1 -o f </dev/null"]
    {
        shell.fails(line, 2, "f: there was no input");
        assert!(shell.read("f") == "A1\n" && !shell.has_temporary_file(), "{line}");
    }
    if cfg!(target_os = "linux") {
        // util-linux's `script` lends a terminal.
        let (status, screen, _) = shell.run("script -qec 'cellflip -o f' /dev/null </dev/null");
        assert!(status == 2 && shell.read("f") == "A1\n", "{screen}");
    }
    for line in ["true | cellflip", ": >empty; cellflip <empty", "cellflip - </dev/null"] {
        assert_eq!(shell.output(&format!("echo A1 >f; {line} -o f && cat f")), "");
    }
    assert_eq!(shell.output("cellflip -o f </dev/null && cellflip -o new </dev/null; cat new"), "");
}

#[test]
fn no_mode_replaces_a_workbook_whatever_its_name() {
    let shell = Shell::new();
    shell.output("cat fixtures/budget.xlsx >zip; gzip <zip >packed");
    shell.write("xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 and so on");
    for old in ["zip", "packed", "xls"] {
        shell.output(&format!("cp {old} out; ln -sf out link"));
        for command in [
            "-e A1 -o out",
            "column -o link </dev/null",
            "formula --to r1c1 -o out </dev/null",
            "formula --to a1 fixtures/budget.xlsx -o out",
        ] {
            shell.fails(&format!("cellflip {command}"), 2, "is never written");
            shell.output(&format!("cmp {old} out"));
        }
    }
    assert!(!shell.has_temporary_file());
    shell.output("echo PK >text.xls; cellflip -e A1 -o text.xls");
    assert_eq!(shell.read("text.xls"), "R1C1\n");
}

#[test]
fn devices_fifos_and_descriptors_are_written_directly() {
    let shell = Shell::new();
    assert_eq!(shell.output("cellflip -e A1 -o /dev/null; cellflip -e B2 -o -"), "R2C2\n");
    assert_eq!(shell.output("mkfifo f; cellflip -e A1 -o f & cat f; test -p f"), "R1C1\n");
    shell.write("log", "before\n");
    shell.output("cellflip -e A1 -o /dev/stdout >>log && cellflip -e B2 -o /dev/fd/3 3>>log");
    assert_eq!(shell.read("log"), "before\nR1C1\nR2C2\n");
}

#[test]
fn a_descriptor_is_written_at_its_own_offset_and_only_if_it_is_for_writing() {
    let shell = Shell::new();
    shell.output("(echo pre >&3; cellflip -e A1 -o /dev/fd/3; echo post >&3) 3>f");
    shell.fails("cellflip -e A1 -o /dev/fd/3 3<f", 2, "/dev/fd/3: ");
    shell.fails("cellflip -e A1 -o /dev/fd/9", 2, "/dev/fd/9: ");
    assert_eq!(shell.read("f"), "pre\nR1C1\npost\n");
    shell.output("(echo pre >&2; cellflip -e A1 -o /dev/stderr; echo post >&2) 2>g; cmp f g");
}

#[cfg(target_os = "linux")]
#[test]
fn a_descriptor_of_another_process_is_written_and_never_replaced() {
    let shell = Shell::new();
    let theirs =
        |number| format!("(exec {number}>&-; exec cellflip -e A1 -o /proc/$$/fd/{number})");
    assert_eq!(shell.output("cellflip -e A1 -o /proc/$$/fd/1; exit"), "R1C1\n");
    assert_eq!(shell.output(&format!("exec 7>&1; {}; exit", theirs(7))), "R1C1\n");
    shell.output(&format!("exec 7>>f; echo pre >&7; {}; echo post >&7", theirs(7)));
    shell.fails(&format!("exec 7<f; {}; exit", theirs(7)), 2, "Bad file descriptor");
    assert_eq!(shell.read("f"), "pre\nR1C1\npost\n");
}

#[test]
fn a_name_that_ends_in_gz_is_written_as_gzip() {
    let shell = Shell::new();
    assert_eq!(
        shell.output("echo A1 | gzip >f.gz; cellflip f.gz -o f.gz && gunzip <f.gz"),
        "R1C1\n"
    );
    assert_eq!(shell.output("cellflip -o empty.GZ </dev/null && gunzip <empty.GZ"), "");
}

#[test]
fn gzip_output_has_the_same_bytes_by_every_route() {
    let shell = Shell::new();
    shell.output("cellflip generate ragged -n 90000 >in; echo A1:Z9000 >>in; gzip <in >in.gz");
    let command = "cellflip --expand --header";
    shell.output(&format!("{command} in in >text; {command} -j1 in in -o one.gz"));
    shell.output("gunzip <one.gz | cmp - text");
    for route in ["-j2 in in", "-j9 --no-mmap in in", "--no-simd in in.gz", "in -"] {
        shell.output(&format!("cat in 2>&- | {command} {route} -o out.gz && cmp one.gz out.gz"));
    }
    shell.output(&format!("mkfifo f.gz; {command} in in -o f.gz & cmp one.gz f.gz"));
}

#[test]
fn a_fifo_gets_compressed_answers_at_once_and_all_those_before_a_failure() {
    let shell = Shell::new();
    let out = shell.output("mkfifo f.gz; cellflip -e A1 -e A0 -o f.gz 2>&- & gunzip <f.gz");
    assert_eq!(out, "R1C1\n");

    let mut child = shell.start("cellflip -o f.gz");
    child.stdin.as_mut().unwrap().write_all(b"BC23\n").unwrap();
    let (mut reader, mut answer) =
        (GzDecoder::new(File::open(shell.path("f.gz")).unwrap()), [0; 7]);
    reader.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"R23C55\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn another_hard_link_keeps_the_old_bytes() {
    assert_eq!(Shell::new().output("echo A1 >f; ln f g; cellflip f -o f; cat f g"), "R1C1\nA1\n");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs setfacl and setfattr, and a file system with ACLs"]
fn a_file_keeps_its_acl_and_attributes_and_inherits_none() {
    let shell = Shell::new();
    shell.output("echo A1 | tee plain >f; chmod 640 plain; setfacl -m u:1234:rw,g::- f; setfattr -n user.note -v x f");
    let rules = || shell.output("getfacl -n f plain; getfattr -d f");
    let before = rules();
    assert!(before.contains("user:1234:rw-") && before.contains("user.note"), "{before}");
    shell.output("setfacl -d -m u:4321:rw .; cellflip f -o f; cellflip plain -o plain");
    assert_eq!((rules(), shell.read("f")), (before, "R1C1\n".into()));
}

#[test]
fn appending_to_an_input_is_refused() {
    let shell = Shell::new();
    shell.write("f", "A1\n");
    shell.fails("cellflip f >>f", 2, "also the output");
    shell.fails("cellflip <f >>f", 2, "also the output");
    assert_eq!(shell.read("f"), "A1\n");
}

#[test]
fn generate_writes_a_file_too() {
    let shell = Shell::new();
    let expected = shell.output("cellflip generate contest -n 99999");
    assert!(shell.output("cellflip generate contest -n 99999 -o a.gz && zcat a.gz") == expected);
    assert!(shell.output("cellflip -o b generate contest -n 99999 && cat b") == expected);
}

#[test]
fn an_output_that_an_unreadable_workbook_keeps_back_is_named() {
    let line = "echo x >bad.xlsx; cellflip workbook bad.xlsx fixtures/budget.xlsx -o list";
    Shell::new().fails(line, 2, "list: this was not written, because bad.xlsx could not be read");
}

//! Where results go.

use std::os::unix::fs::PermissionsExt;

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
    shell.fails("cellflip large -o no/folder", 2, "no/folder: ");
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
fn appending_to_an_input_is_refused() {
    let shell = Shell::new();
    shell.write("f", "A1\n");
    shell.fails("cellflip f >>f", 2, "also the output");
    shell.fails("cellflip <f >>f", 2, "also the output");
    assert_eq!(shell.read("f"), "A1\n");
}

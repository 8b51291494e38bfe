//! What goes wrong around the command.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::shell::{Shell, wait_until};

#[test]
fn a_reader_that_leaves_stops_the_run_quietly() {
    let shell = Shell::new();
    for (command, first) in [("yes A1 | cellflip", "R1C1\n"), ("cellflip generate sheet", "A1\n")] {
        assert_eq!(shell.output(&format!("{{ {command}; echo $? >status; }} | head -n 1")), first);
        assert_eq!(shell.read("status"), "0\n");
    }
}

#[test]
fn streams_that_are_set_not_to_block_are_waited_for() {
    let pairs = [(); 2].map(|()| UnixStream::pair().unwrap());
    pairs.iter().for_each(|(_, theirs)| theirs.set_nonblocking(true).unwrap());
    let [(mut input, stdin), (mut output, stdout)] = pairs;
    let mut child = Command::new(env!("CARGO_BIN_EXE_cellflip"))
        .arg("--expand")
        .stdin(OwnedFd::from(stdin))
        .stdout(OwnedFd::from(stdout))
        .spawn()
        .unwrap();
    // After its first answer it finds no input, and later it finds the output full.
    let pause = || std::thread::sleep(std::time::Duration::from_millis(100));
    input.write_all(b"A1\n").unwrap();
    output.read_exact(&mut [0; 5]).unwrap();
    pause();
    input.write_all(b"A1:A500000\n").unwrap();
    drop(input);
    pause();
    assert_eq!(std::io::read_to_string(output).unwrap().lines().count(), 500_000);
    assert!(child.wait().unwrap().success());
}

#[test]
fn help_waits_for_a_full_stream_that_is_set_not_to_block() {
    let (output, mut stdout) = UnixStream::pair().unwrap();
    stdout.set_nonblocking(true).unwrap();
    while stdout.write(b"\n").is_ok() {}
    let mut child = Command::new(env!("CARGO_BIN_EXE_cellflip"))
        .arg("--help")
        .stdout(OwnedFd::from(stdout))
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(100));
    assert!(std::io::read_to_string(output).unwrap().contains("Usage: cellflip"));
    assert!(child.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_even_at_the_last_flush() {
    let shell = Shell::new();
    for arguments in ["-e A1", "--header=99 fixtures/cells.txt", "generate path -n 1", "man", "-V"]
    {
        shell.fails(&format!("cellflip {arguments} >/dev/full"), 2, "<stdout>: No space left");
    }
    shell.fails("yes A1 | cellflip -o /dev/full", 2, "/dev/full: No space left");
}

/// The linker that Rust needs here is a C compiler, and builds a library that makes one call fail.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_file_system_may_be_unable_to_sync_or_set_a_mode_but_may_not_lose_a_write() {
    const FAILING: &str = "#include <errno.h>\nint CALL(int file) { errno = ERROR; return -1; }";
    let shell = Shell::new();
    shell.write("failing.c", FAILING);
    for (call, error, status, left) in [
        ("fsync", "ENOTSUP", 0, "R1C1\n"),
        ("fsync", "EINVAL", 0, "R1C1\n"),
        ("fsync", "ENOSYS", 0, "R1C1\n"),
        ("fchmod", "ENOTSUP", 0, "R1C1\n"),
        ("fchmod", "EPERM", 0, "R1C1\n"),
        ("fchmod", "EIO", 2, "old"),
        ("fsync", "EIO", 2, "old"),
        ("fsync", "ENOSPC", 2, "old"),
        ("close", "EDQUOT", 2, "old"),
    ] {
        shell.output(&format!("cc -shared -fPIC -DCALL={call} -DERROR={error} failing.c -o f.so"));
        shell.write("out", "old");
        let (found, _, message) = shell.run("LD_PRELOAD=./f.so cellflip -e A1 -o out");
        assert_eq!((found, &*shell.read("out")), (status, left), "{call}, {error}: {message}");
        assert!(!shell.has_temporary_file());
    }
}

#[test]
fn a_signal_leaves_the_old_file_and_no_temporary_one() {
    let shell = Shell::new();
    shell.write("old", "precious\n");
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        // A background job inherits an ignored SIGINT, which the command rightly keeps.
        if shell.output(&format!("trap 'echo caught' {name}; kill -{name} $$")).is_empty() {
            continue;
        }
        let mut child = shell.start("cellflip -o old");
        let mut input = child.stdin.take().unwrap();
        input.write_all(b"A1\n").unwrap();
        wait_until(|| shell.has_temporary_file());
        shell.output(&format!("kill -{name} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(shell.read("old"), "precious\n");
        assert!(!shell.has_temporary_file());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_also_ends_the_first_process_of_a_container() {
    let shell = Shell::new();
    if shell.run("unshare -rpf true").0 != 0 {
        return eprintln!("skipped: this system allows no new namespace of processes");
    }
    let mut child = shell.start("unshare -rpf cellflip -o out");
    let _input = child.stdin.take();
    wait_until(|| shell.has_temporary_file());
    shell.output(&format!("kill -TERM $(cat /proc/{0}/task/{0}/children)", child.id()));
    wait_until(|| child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(128 + 15));
    assert!(!shell.path("out").exists() && !shell.has_temporary_file());
}

#[test]
fn an_input_that_shrinks_is_an_error_and_not_a_signal() {
    let shell = Shell::new();
    for options in ["-j1", "-j4", "--no-mmap"] {
        shell.write("in", "A12\n".repeat(4_000_000));
        let mut child = shell.start(&format!("cellflip {options} in"));
        // The full pipe holds the command back while the file is cut.
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 6]).unwrap();
        shell.write("in", "");
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{options}: {message}");
        assert!(message.starts_with("cellflip: in: the file shrank"), "{options}: {message}");
    }
}

#[test]
fn it_runs_on_one_thread_if_no_more_can_start() {
    let shell = Shell::new();
    shell.write("in", "A1\n".repeat(500_000));
    // No system has room for such a stack.
    let (status, out, stats) =
        shell.run("RUST_MIN_STACK=1000000000000000000 cellflip -j4 --stats in");
    assert!(status == 0 && out == "R1C1\n".repeat(500_000), "{stats}");
    assert!(stats.contains(" 1 thread,"), "{stats}");
}

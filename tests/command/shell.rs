//! A scratch folder with the fixtures in it, and a shell that has the command on its path.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

/// Only a hang takes this long. It is no measure of speed.
const PATIENCE: Duration = Duration::from_secs(120);

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Shell(TempDir);

/// The exit status, standard output and standard error.
pub type Ran = (i32, String, String);

impl Shell {
    pub fn new() -> Self {
        let shell = Self(TempDir::new().unwrap());
        std::os::unix::fs::symlink(Path::new(PROJECT).join("fixtures"), shell.path("fixtures"))
            .unwrap();
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn has_temporary_file(&self) -> bool {
        let mut names = fs::read_dir(self.0.path()).unwrap().map(|file| file.unwrap().file_name());
        names.any(|name| name.as_encoded_bytes().starts_with(b"."))
    }

    fn command(&self, line: &str) -> Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_cellflip")).parent().unwrap().to_owned();
        let others = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([ours].into_iter().chain(env::split_paths(&others))).unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", line]).env("PATH", path).env("LC_ALL", "C").current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        let output =
            assert_cmd::Command::from_std(self.command(line)).timeout(PATIENCE).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let status = output.status.code().unwrap_or_else(|| panic!("{line}: {}", output.status));
        (status, text(&output.stdout), text(&output.stderr))
    }

    /// The output of `line`, which must succeed with no message.
    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let (status, out, message) = self.run(line);
        assert_eq!((status, &*message), (0, ""), "{line}");
        out
    }

    /// `line` must exit with `status` and a message that has `words`. Returns its output.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, words: &str) -> String {
        let (found, out, message) = self.run(line);
        assert!(message.starts_with("cellflip: ") && message.contains(words), "{line}: {message}");
        assert_eq!(found, status, "{line}: {message}");
        out
    }

    /// Starts one command, with pipes for all three streams.
    pub fn start(&self, command: &str) -> Child {
        let mut command = self.command(&format!("exec {command}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    }
}

/// Gives the lines of a child's output one by one, and fails instead of waiting for ever.
pub fn answers(child: &mut Child) -> impl Fn() -> String + use<> {
    let (sender, receiver) = mpsc::channel();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    thread::spawn(move || lines.try_for_each(|line| sender.send(line.unwrap())));
    move || receiver.recv_timeout(PATIENCE).expect("an answer")
}

#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(2));
    }
}

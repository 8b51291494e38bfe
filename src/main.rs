//! The `cellflip` command.

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    match cli::run() {
        Ok(status) => status,
        Err(failure) => cli::report(&failure),
    }
    .into()
}

//! The `cellflip` command.

fn main() -> std::process::ExitCode {
    cellflip::cli::main()
}

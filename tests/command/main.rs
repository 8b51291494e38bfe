//! The command, run from a shell as its users run it.

#![cfg(unix)]

mod docs;
mod faults;
mod generate;
mod hints;
mod inputs;
mod messages;
mod outputs;
mod shell;
mod usage;
mod workbook_mode;
mod workbooks;

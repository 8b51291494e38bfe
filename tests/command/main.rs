//! The command, as its users run it. All but `platform` need a Unix shell.

#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod generate;
#[cfg(unix)]
mod hints;
#[cfg(unix)]
mod inputs;
#[cfg(unix)]
mod messages;
#[cfg(unix)]
mod outputs;
mod platform;
#[cfg(unix)]
mod shell;
#[cfg(unix)]
mod usage;
#[cfg(unix)]
mod workbook_mode;

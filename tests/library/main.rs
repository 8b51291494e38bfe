//! The library, called as a program calls it.

mod fast_paths;
mod fuzz;
mod race;
#[cfg(feature = "xlsx")]
mod workbooks;

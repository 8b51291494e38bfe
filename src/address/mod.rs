//! Addresses on a sheet: rows and columns, cells, ranges and sheet prefixes. The modes share these.

pub mod axis;
pub mod cell;
pub mod fast;
pub mod list;
pub mod parse;
pub mod quoting;
pub mod range;
pub mod reference;
pub mod sheet;
#[cfg(test)]
mod tests;

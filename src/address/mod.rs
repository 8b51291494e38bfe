//! Addresses on a sheet: rows and columns, cells, ranges and sheet prefixes. The modes share these.

mod axis;
mod cell;
pub mod fast;
pub mod list;
pub mod parse;
pub mod quoting;
mod range;
mod reference;
mod sheet;
#[cfg(test)]
mod tests;

pub use self::axis::{Absolute, Grid, Label, push_letters};
pub use self::cell::{Cell, Form, Notation};
pub use self::range::{CellRange, Cells};
pub use self::reference::Reference;
pub use self::sheet::{
    SheetNames, Sheets, is_name_byte, is_name_character, quoted_length, unquoted,
};

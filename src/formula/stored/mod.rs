//! Formulas as a workbook stores them: in A1, with no `=`, and among sheets whose names are known.
//!
//! All of it is built on the tokens of `lexer`, so what is converted and what is searched agree.

mod operands;
mod prefixes;
mod selection;
#[cfg(test)]
mod tests;

pub use self::operands::{Extent, Operand, each_operand, read_extent};
pub use self::prefixes::{Prefix, SheetOrder, is_like_reference};
pub use self::selection::Selection;
pub use super::a1::Part as End;
pub use super::reference::Axis;

//! `BC23` <-> `R23C55`.

mod kernel;
#[cfg(test)]
mod tests;

pub use kernel::Instructions;

use self::kernel::{Kernel, Scope};
use crate::address::axis::Grid;
use crate::address::cell::{Cell, Notation};
use crate::address::parse;
use crate::bytes::push_number;
use crate::invalid::Invalid;
use crate::record::{Convert, Cursor};

/// A way to write a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellForm {
    /// `BC23`.
    A1,
    /// `R23C55`.
    R1C1,
    /// `23,55`: the row, then the column.
    Pair,
}

impl From<Notation> for CellForm {
    fn from(notation: Notation) -> Self {
        match notation {
            Notation::A1 => Self::A1,
            Notation::R1C1 => Self::R1C1,
        }
    }
}

/// Options for converting cells and ranges. By default each goes to the other notation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellOptions {
    /// Accept only this form. Pairs are read only when named here, and go to A1 by default.
    pub from: Option<CellForm>,
    /// Write this form, whatever the record has.
    pub to: Option<CellForm>,
    /// Pairs count from 0.
    pub zero_based: bool,
    /// A cell beyond XFD1048576 is invalid.
    pub excel: bool,
}

pub struct CellMode {
    options: CellOptions,
    kernel: Option<Kernel>,
}

impl CellMode {
    pub fn new(options: CellOptions, widest: Instructions) -> Self {
        let flips = |notation: Notation| {
            options.from.is_none_or(|from| from == notation.into())
                && options.to.is_none_or(|to| to == notation.other().into())
        };
        let scope = Scope {
            a1: flips(Notation::A1),
            r1c1: flips(Notation::R1C1),
            grid: Grid::new(options.excel),
        };
        Self { options, kernel: Kernel::new(scope, widest) }
    }

    fn first_in_pairs(&self) -> u32 {
        u32::from(!self.options.zero_based)
    }

    #[inline]
    fn push(&self, cell: Cell, form: CellForm, out: &mut Vec<u8>) {
        match form {
            CellForm::A1 => cell.push(Notation::A1, out),
            CellForm::R1C1 => cell.push(Notation::R1C1, out),
            CellForm::Pair => {
                push_number(out, cell.row() - 1 + self.first_in_pairs());
                out.push(b',');
                push_number(out, cell.column() - 1 + self.first_in_pairs());
            }
        }
    }
}

impl Convert for CellMode {
    fn record(&self, text: &[u8], _: Option<&[u8]>, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let CellOptions { from, to, excel, .. } = self.options;
        let grid = Grid::new(excel);
        if from == Some(CellForm::Pair) {
            let cell = parse::pair(text, self.first_in_pairs(), grid)?;
            self.push(cell, to.unwrap_or(CellForm::A1), out);
            return Ok(());
        }

        let reference = parse::reference(text, grid)?;
        let to = to.unwrap_or(reference.notation.other().into());
        if from.is_some_and(|from| from != reference.notation.into()) {
            return Err(Invalid::WrongNotation);
        }
        if to == CellForm::Pair && (reference.last.is_some() || !reference.prefix.is_empty()) {
            return Err(Invalid::NoPair);
        }
        out.extend_from_slice(reference.prefix);
        self.push(reference.first, to, out);
        if let Some(last) = reference.last {
            out.push(b':');
            self.push(last, to, out);
        }
        Ok(())
    }

    fn tidy_lines(&self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        if let Some(kernel) = &self.kernel {
            kernel.convert(lines, cursor, out);
        }
    }

    fn kernel(&self) -> &'static str {
        self.kernel.as_ref().map_or("portable", Kernel::name)
    }
}

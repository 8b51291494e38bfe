//! Which cell is odd, and which is excused.

use super::rows::{Held, Neighbourhood, step};
use crate::address::cell::{Cell, Notation};
use crate::address::sheet::SheetNames;
use crate::formula::stored::{Axis, Operand, Prefix, each_operand};
use crate::workbook::entry::{EntryRef, Kind};
use crate::workbook::place::cells_of;
use crate::workbook::query::selection::Selection;

pub struct Judge<'a> {
    pub around: Neighbourhood<'a>,
    pub sheets: &'a SheetNames,
    pub sheet: Option<usize>,
}

impl<'a> Judge<'a> {
    /// If `held` is odd, the formula that its neighbours would give it.
    #[inline]
    pub fn expected(&self, held: Held<'_>) -> Option<EntryRef<'a>> {
        self.expected_along(held, Axis::Row).or_else(|| self.expected_along(held, Axis::Column))
    }

    #[inline]
    fn expected_along(&self, held: Held<'_>, axis: Axis) -> Option<EntryRef<'a>> {
        let cell = held.entry.info.origin;
        let before = self.around.beside(cell, axis, -1)?;
        if before.entry.info.kind == Kind::Number
            || before.is_same(held)
            || !before.is_same(self.around.beside(cell, axis, 1)?)
        {
            return None;
        }
        let expected = before.entry;
        let is_excused = || {
            self.is_in_line_of_its_own(held, axis)
                || (self.sums_up(held.entry, cell, axis) && !self.sums_up(expected, cell, axis))
        };
        (self.has_operand(expected, cell, is_relative) && !is_excused()).then_some(expected)
    }

    /// Whether a neighbour across `axis` breaks its own run in the same way, as in a row of subtotals.
    fn is_in_line_of_its_own(&self, held: Held<'_>, axis: Axis) -> bool {
        let across = if axis == Axis::Row { Axis::Column } else { Axis::Row };
        let breaks_its_run = |twin: Held<'_>| {
            [-1, 1].into_iter().all(|steps| {
                let next = self.around.beside(twin.entry.info.origin, axis, steps);
                next.is_some_and(|next| !next.is_same(twin))
            })
        };
        [-1, 1]
            .into_iter()
            .filter_map(|steps| self.around.beside(held.entry.info.origin, across, steps))
            .any(|twin| twin.is_same(held) && breaks_its_run(twin))
    }

    /// Whether it has a range on its own sheet that ends just before its cell, as a subtotal has.
    fn sums_up(&self, entry: EntryRef<'_>, cell: Cell, axis: Axis) -> bool {
        let end = step(cell, axis, -1);
        self.has_operand(entry, cell, |prefix, operand| ends_at(end, prefix, operand))
    }

    /// A shared formula's operands are those that it has in its own cell.
    fn has_operand(
        &self,
        entry: EntryRef<'_>,
        cell: Cell,
        is_it: impl Fn(Prefix, Operand<'_>) -> bool,
    ) -> bool {
        let (mut text, mut found) = (Vec::new(), false);
        let is_formula = entry.info.kind != Kind::Number
            && entry.convert(self.sheets, Notation::A1, cell, &mut text).is_ok();
        each_operand(
            &String::from_utf8_lossy(&text),
            self.sheets,
            self.sheet,
            |prefix, operand| found |= is_it(prefix, operand),
        );
        is_formula && found
    }
}

fn is_relative(_: Prefix, operand: Operand<'_>) -> bool {
    match operand {
        Operand::Area(extent) => extent.has_relative_part(),
        Operand::Table { brackets, .. } => Selection::read(brackets).this_row,
        Operand::Name(_) | Operand::Function(_) => false,
    }
}

fn ends_at(end: Option<Cell>, prefix: Prefix, operand: Operand<'_>) -> bool {
    matches!((prefix, operand), (Prefix::None, Operand::Area(extent))
        if extent.is_range && Some(cells_of(extent).bottom_right()) == end)
}

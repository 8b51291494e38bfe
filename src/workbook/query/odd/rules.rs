//! Which cell is odd, which is spared, and what an odd one should hold.
//!
//! Each rule is written for a line of cells. Axis 0 steps down a column, and axis 1 along a row.

use std::ops::Range;
use std::rc::Rc;

use super::formula::Formula;
use crate::address::Cell;
use crate::workbook::area::{Block, Position, Span};

/// More numbers in a row than this are data, and not a hole in a run of formulas.
const MOST_TYPED: i32 = 10;
/// How many cells away a rule may look.
pub const REACH: i32 = MOST_TYPED + 1;

/// What a cell holds.
pub enum CellContent {
    /// Where its text is among the row's `numbers`.
    Number(Range<usize>),
    Formula(Rc<Formula>),
    /// Text, an invalid formula or a cell of a large array. It is not empty, but counts as nothing
    /// in a run.
    Other,
}

impl CellContent {
    pub fn formula(&self) -> Option<&Formula> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }
}

#[derive(Default)]
pub struct Row {
    pub number: i32,
    /// They are in order once the row is whole.
    pub cells: Vec<(Cell, CellContent)>,
    pub numbers: String,
    /// What it counts for against the limit on memory.
    pub bytes: usize,
}

/// Where a column or a row last had a number and a formula, however far back. 0 means nowhere.
#[derive(Clone, Copy, Default)]
pub struct LastSeen {
    number: i32,
    formula: i32,
}

impl LastSeen {
    pub fn pass(&mut self, content: &CellContent, index: i32) {
        match content {
            CellContent::Number(_) => self.number = index,
            CellContent::Formula(_) => self.formula = index,
            CellContent::Other => {}
        }
    }
}

/// Looks round one cell.
#[derive(Clone, Copy)]
pub struct Neighbourhood<'a> {
    /// A ring, which has all the rows within [`REACH`].
    pub rows: &'a [Row],
    pub at: Position,
    pub last_seen: [LastSeen; 2],
}

impl<'a> Neighbourhood<'a> {
    /// The neighbours' formula, if the cell should hold that in place of `content`. Its column is
    /// tried before its row.
    #[inline]
    pub fn usual_formula(self, content: &CellContent) -> Option<&'a Formula> {
        let is_fit = |theirs: &&Formula| theirs.is_relative && theirs.fits(self.at);
        let own = match content {
            CellContent::Formula(own) => own,
            CellContent::Number(_) => {
                let (axis, theirs) =
                    (0..2).find_map(|axis| Some((axis, self.typed_over(axis).filter(is_fit)?)))?;
                return (!self.is_typed_on_purpose(theirs, axis)).then_some(theirs);
            }
            CellContent::Other => return None,
        };
        // A total is not told to follow neighbours that would leave out some of its numbers.
        let is_better = |theirs: &&Formula| {
            is_fit(theirs)
                && (own.total().is_none()
                    || (0..2).all(|axis| self.shortfall(theirs, axis).is_none()))
        };
        (0..2).find_map(|axis| {
            let in_run = self.broken_run(own, axis).filter(is_better);
            in_run.or_else(|| self.like_totals(own, axis).filter(is_better))
        })
    }

    /// Whether `suggestion` would read a cell near this one that reads this one in turn.
    pub fn would_be_circular(self, suggestion: &Formula) -> bool {
        let near = || -MOST_TYPED..=MOST_TYPED;
        let mut others = near()
            .flat_map(|rows| near().map(move |columns| self.moved(0, rows).moved(1, columns)))
            .filter(|other| other.at != self.at);
        others.any(|other| {
            other
                .formula(0, 0)
                .is_some_and(|formula| formula.reads(other.at, self.at.map(Span::one)))
                && suggestion.reads(self.at, other.at.map(Span::one))
        })
    }

    /// Whether this number has good cause to stand in a run of `theirs`.
    fn is_typed_on_purpose(self, theirs: &Formula, axis: usize) -> bool {
        // Actual figures cut across the runs of a forecast.
        let before = self.last_seen[axis].formula - self.at[axis];
        let follows_formula =
            |beside: Self| beside.is_number(axis, 0) && beside.formula(axis, before).is_some();
        let ends_run = self.content(axis, 1).is_none();
        [-1, 1].into_iter().any(|side| follows_formula(self.moved(1 - axis, side)))
            || (ends_run && theirs.blocks(self.at).any(|block| self.is_empty(block)))
    }

    /// Whether all of `block` is within reach, and holds nothing at all.
    fn is_empty(self, [rows, columns]: Block) -> bool {
        let holds_nothing = |number| {
            let cells = self.cells_of(number);
            let first = cells.partition_point(|(cell, _)| (cell.column() as i32) < columns.0);
            cells.get(first).is_none_or(|(cell, _)| cell.column() as i32 > columns.1)
        };
        (rows.0..=rows.1)
            .all(|number| (number - self.at[0]).abs() <= REACH && holds_nothing(number))
    }

    /// The formula of a run in which this number, and perhaps a few beside it, took a formula's
    /// place.
    #[inline]
    fn typed_over(self, axis: usize) -> Option<&'a Formula> {
        let before = self.last_seen[axis].formula - self.at[axis];
        if before < -MOST_TYPED || self.last_seen[axis].formula == 0 {
            return None;
        }
        let theirs = self.formula(axis, before)?;
        let after =
            (before + 1..=before + MOST_TYPED + 1).find(|&steps| !self.is_number(axis, steps))?;
        let is_in_run = |steps| self.has(theirs, axis, steps);
        let reads = |user, cells: Span| theirs.reads(self.step(axis, user), self.line(axis, cells));
        let numbers = Span(before + 1, after - 1);
        // Numbers that the run reads are its inputs, unless it reads its own cells, as a balance
        // does.
        let is_chained =
            |user, read| is_in_run(user) && is_in_run(read) && reads(user, Span::one(read));
        let is_odd = if after > 0 && is_in_run(after) {
            !reads(before, numbers) && !reads(after, numbers)
                || is_chained(before, before - 1)
                || is_chained(after + 1, after)
        } else {
            let ends_run = numbers == Span::one(0) && self.content(axis, 1).is_none();
            ends_run && (-3..0).all(|steps| is_in_run(steps) && !reads(steps, numbers))
        };
        is_odd.then_some(theirs)
    }

    /// The formula of both neighbours, if `own` has no good cause to differ from it.
    #[inline]
    fn broken_run(self, own: &Formula, axis: usize) -> Option<&'a Formula> {
        let theirs = self.formula(axis, -1)?;
        if theirs.is_like(own) || !self.has(theirs, axis, 1) {
            return None;
        }
        let takes_turns = self.has(own, axis, -2) || self.has(own, axis, 2);
        let is_subtotal = self.sums_up(own, axis) && !self.sums_up(theirs, axis);
        let is_spared = takes_turns
            || is_subtotal
            || own.is_reordering_of(theirs)
            || [-1, 1].into_iter().any(|side| self.has_line_across(own, theirs, axis, side));
        (!is_spared).then_some(theirs)
    }

    /// Whether `formula` would sum up the cells that are next to this one in its line.
    fn sums_up(self, formula: &Formula, axis: usize) -> bool {
        let reads = |steps| formula.reads(self.at, self.line(axis, Span::one(steps)));
        [-1, 1]
            .into_iter()
            .any(|side| reads(side) && (formula.total().is_some() || reads(2 * side)))
    }

    /// Whether `own` belongs to a line that crosses the run of `theirs`, as a row of subtotals
    /// does. A twin that is part of a run of its own shows only where `own` was copied from. A slip
    /// in a reference could match its neighbour by chance, so there the twin must break a run too.
    fn has_line_across(self, own: &Formula, theirs: &Formula, axis: usize, side: i32) -> bool {
        let steps = self.nearest(1 - axis, 0, side).filter(|&steps| self.has(own, 1 - axis, steps));
        steps.is_some_and(|steps| {
            let twin = self.moved(1 - axis, steps);
            [-1, 1].into_iter().all(|steps| match twin.content(axis, steps) {
                Some(_) => !twin.has(own, axis, steps),
                None => !own.has_shape_of(theirs),
            })
        })
    }

    /// The formula of the two nearest totals, if they agree and `own` has a longer or shorter
    /// range.
    #[inline]
    fn like_totals(self, own: &Formula, axis: usize) -> Option<&'a Formula> {
        let range = own.total().filter(|_| !self.has(own, axis, -1))?.at(self.at);
        let [before, after] = [-1, 1].map(|side| {
            let near = self.nearest(axis, 0, side);
            [near, near.and_then(|near| self.nearest(axis, near, side))]
        });
        let twins = [before[0], after[0], Some(-2), Some(2)];
        let is_alone = !twins.into_iter().flatten().any(|steps| self.has(own, axis, steps));
        let pairs = [[before[0], after[0]], before, after];
        pairs.into_iter().filter(|_| is_alone).find_map(|[one, other]| {
            let theirs = self.formula(axis, one?).filter(|theirs| theirs.has_shape_of(own))?;
            let usual = theirs.total()?.at(self.at);
            let across = 1 - axis;
            let differs =
                (range[across].0 == usual[across].0) != (range[across].1 == usual[across].1);
            (differs && range[axis] == usual[axis] && self.has(theirs, axis, other?))
                .then_some(theirs)
        })
    }

    /// Says from where to where an end of `total` should move, if its range is in this line and a
    /// typed number stands between that and this cell.
    #[inline]
    pub fn shortfall(self, total: &Formula, axis: usize) -> Option<[i32; 2]> {
        let range = total.total().and_then(|_| total.blocks(self.at).next())?;
        let Span(first, last) = range[axis];
        if range[1 - axis] != Span::one(self.at[1 - axis]) {
            return None;
        } else if last < self.last_seen[axis].number {
            return Some([last, self.last_seen[axis].number]);
        }
        let steps =
            (1..(first - self.at[axis]).min(REACH)).find(|&steps| self.is_number(axis, steps))?;
        Some([first, self.at[axis] + steps])
    }

    /// How far off the next cell that holds something is, past at most two that hold nothing.
    fn nearest(self, axis: usize, from: i32, side: i32) -> Option<i32> {
        (1..=3).map(|count| from + side * count).find(|&steps| self.content(axis, steps).is_some())
    }

    fn moved(self, axis: usize, steps: i32) -> Self {
        Self { at: self.step(axis, steps), ..self }
    }

    #[inline]
    fn step(self, axis: usize, steps: i32) -> Position {
        let mut at = self.at;
        at[axis] += steps;
        at
    }

    /// The cells of this line that are so many `steps` away.
    fn line(self, axis: usize, steps: Span) -> Block {
        let first = self.step(axis, steps.0);
        let last = self.step(axis, steps.1);
        [0, 1].map(|axis| Span(first[axis], last[axis]))
    }

    #[inline]
    fn cells_of(self, number: i32) -> &'a [(Cell, CellContent)] {
        let row = &self.rows[number as usize % self.rows.len()];
        if row.number == number { &row.cells } else { &[] }
    }

    #[inline]
    fn content(self, axis: usize, steps: i32) -> Option<&'a CellContent> {
        let [number, column] = self.step(axis, steps);
        let cells = self.cells_of(number);
        let found = cells.binary_search_by_key(&column, |(cell, _)| cell.column() as i32);
        Some(&cells[found.ok()?].1).filter(|content| !matches!(content, CellContent::Other))
    }

    #[inline]
    fn formula(self, axis: usize, steps: i32) -> Option<&'a Formula> {
        self.content(axis, steps)?.formula()
    }

    fn has(self, formula: &Formula, axis: usize, steps: i32) -> bool {
        self.formula(axis, steps).is_some_and(|found| found.is_like(formula))
    }

    fn is_number(self, axis: usize, steps: i32) -> bool {
        matches!(self.content(axis, steps), Some(CellContent::Number(_)))
    }
}

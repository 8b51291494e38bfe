//! Which cell is odd, which is spared, and what an odd one should hold.
//!
//! Each rule is written for a line of cells. Axis 0 steps down a column, and axis 1 along a row.

use std::ops::Range;
use std::rc::Rc;

use crate::address::cell::{Cell, Notation};
use crate::address::sheet::SheetNames;
use crate::formula::Dialect;
use crate::formula::stored::{self, Coordinates, Prefix, Templates, Token, TokenKind};
use crate::workbook::area::{AXES, Area, Block, Position, Span, overlap};
use crate::workbook::entry::{EntryInfo, EntryRef, Shared};
use crate::workbook::refusal::OVERHEAD;

/// More numbers in a row than this are data, and not a hole in a run of formulas.
const MOST_TYPED: i32 = 10;
/// How many cells away a rule may look.
pub const REACH: i32 = MOST_TYPED + 1;

/// The functions that make a total of a range.
const TOTALS: &str = "SUM SUBTOTAL AVERAGE AVERAGEA MEDIAN MIN MAX COUNT COUNTA PRODUCT SUMSQ \
                      STDEV STDEVP _XLFN.STDEV.S _XLFN.STDEV.P VAR VARP _XLFN.VAR.S _XLFN.VAR.P";

/// A formula in the form that the rules compare. All cells with the same R1C1 may share it.
pub struct Formula {
    info: EntryInfo,
    text: String,
    /// Its tokens but for spaces and a leading `+`. A NUL stands for a cell, and with a colon for a range.
    shape: String,
    /// The area of each NUL, and whether that is on the formula's own sheet.
    areas: Vec<(Area, bool)>,
    /// Whether it reads other cells when it is copied.
    is_relative: bool,
    /// Its range, if it is one of the [`TOTALS`] of one range, and nothing else.
    total: Option<Area>,
}

impl Formula {
    pub fn new(EntryRef { info, text, .. }: EntryRef<'_>, sheets: &SheetNames) -> Self {
        let (mut shape, mut areas) = (String::new(), Vec::<(Area, bool)>::new());
        let (home, mut is_local, mut is_relative) = (info.written_for().position(), true, false);
        for Token { kind, start, end, .. } in stored::tokens(text, Dialect::Excel, sheets) {
            let token = text.get(start..end).unwrap_or_default();
            match kind {
                TokenKind::Space => {}
                TokenKind::Sign(b'+') if shape.is_empty() => {}
                TokenKind::Reference(reference) => {
                    let area =
                        Area::new(reference, |axis, index| Some(index - home[axis as usize]));
                    is_relative |= area.0.iter().any(|ends| ends.moving.is_some());
                    match areas.last_mut().filter(|_| shape.ends_with("\0:")) {
                        Some((range, _)) => *range = range.join(area),
                        None => {
                            areas.push((area, std::mem::replace(&mut is_local, true)));
                            shape.push_str(if reference.is_cell() { "\0" } else { "\0:" });
                        }
                    }
                }
                TokenKind::String => shape.push_str(token),
                _ => {
                    let start = shape.len();
                    shape.push_str(token);
                    shape[start..].make_ascii_uppercase();
                    is_relative |= matches!(kind, TokenKind::Table)
                        && ["#THIS ROW", "[@"].iter().any(|word| shape[start..].contains(word));
                    is_local = !matches!(kind, TokenKind::Prefix { .. })
                        || info.sheet.map(|own| Prefix::Span(own, own))
                            == Some(Prefix::read(token, sheets));
                }
            }
        }
        // SUBTOTAL has a number before its range, and any range may have a sheet.
        let call = shape.strip_suffix("\0:)").and_then(|head| head.split_once('('));
        let is_total = call.is_some_and(|(function, rest)| {
            let rest =
                rest.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == ',');
            TOTALS.split(' ').any(|total| total == function)
                && (rest.is_empty() || rest.ends_with('!'))
        });
        let total = areas.first().filter(|_| is_total && areas.len() == 1).map(|(range, _)| *range);
        Self { info: info.clone(), text: text.to_owned(), shape, areas, is_relative, total }
    }

    /// What it counts for against the limit on memory.
    pub fn bytes(&self) -> usize {
        OVERHEAD + 2 * self.text.len() + size_of_val(&self.areas[..])
    }

    pub fn text_at(&self, cell: Cell, sheets: &SheetNames, to: Notation) -> Vec<u8> {
        let mut text = Vec::new();
        // It has been converted before, and references wrap round, so this can't fail.
        let shared = Some(Shared::new(&self.text, self.info.written_for(), sheets).into());
        let info = EntryInfo { shared, ..self.info.clone() };
        _ = EntryRef::new(&info, "").convert(&mut Templates::new(sheets), to, cell, &mut text);
        text
    }

    /// This total as it should be in `cell`. Its `$` signs stay.
    pub fn lengthened(&self, by: Shortfall, cell: Cell, sheets: &SheetNames) -> Option<Self> {
        let shown = String::from_utf8(self.text_at(cell, sheets, Notation::A1)).ok()?;
        let old = shown.trim_matches(['{', '=', '}']);
        let corners = stored::tokens(old, Dialect::Excel, sheets).into_iter().filter_map(|token| {
            let TokenKind::Reference(Coordinates::Cell { row, column }) = token.kind else {
                return None;
            };
            Some((token, [row, column])).filter(|(_, end)| end[by.axis].number == by.from)
        });
        let (token, mut end) = { corners }.next_back()?;
        end[by.axis].number = by.to;
        let [row_sign, column_sign] = end.map(|part| if part.is_absolute { "$" } else { "" });
        let letters = crate::column_letters(end[1].number as u32).ok()?;
        let new = format!(
            "{}{column_sign}{letters}{row_sign}{}{}",
            &old[..token.start],
            end[0].number,
            &old[token.end..]
        );
        let info = EntryInfo::new(self.info.kind, self.info.sheet, cell);
        Some(Self::new(EntryRef::new(&info, &new), sheets))
    }

    fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.info.kind, &self.shape, &self.areas)
                == (other.info.kind, &other.shape, &other.areas)
    }

    /// Whether both only add, or only multiply, the same operands.
    fn is_reordering_of(&self, other: &Self) -> bool {
        let agree = |sign| self.terms(sign).is_some_and(|own| Some(own) == other.terms(sign));
        self.info.kind == other.info.kind && (agree('+') || agree('*'))
    }

    /// Its operands in a fixed order, if `sign` is its only operator.
    fn terms(&self, sign: char) -> Option<Vec<(&str, Option<Area>)>> {
        let mut areas = self.areas.iter().map(|(area, _)| *area);
        let terms = self.shape.split(sign).map(|term| {
            let count = term.matches('\0').count();
            let is_operand = count < 2 && !term.contains(|other| "+-*/^&<>=(\"".contains(other));
            is_operand.then(|| (term, areas.by_ref().take(count).next()))
        });
        let mut terms = terms.collect::<Option<Vec<_>>>()?;
        terms.sort_unstable();
        Some(terms)
    }

    /// The blocks of its own sheet that it reads when it stands at `user`.
    fn blocks(&self, user: Position) -> impl Iterator<Item = Block> {
        self.areas.iter().filter(|(_, is_local)| *is_local).map(move |(area, _)| area.at(user))
    }

    fn reads(&self, user: Position, cells: Block) -> bool {
        self.blocks(user).any(|block| overlap(block, cells))
    }

    /// Whether it could be pasted at `user`: no reference leaves the grid, or newly reads its own cell.
    fn fits(&self, user: Position) -> bool {
        let is_on_grid = |(area, _): &(Area, bool)| {
            AXES.into_iter().zip(area.0).zip(user).all(|((axis, ends), index)| {
                ends.moving
                    .is_none_or(|span| index + span.0 > 0 && index + span.1 <= Span::all(axis).1)
            })
        };
        let is_circular = |user: Position| self.reads(user, user.map(Span::one));
        self.areas.iter().all(is_on_grid)
            && (!is_circular(user) || is_circular(self.info.origin.position()))
    }
}

/// The end of a total's range that should move from one row or column to another.
pub struct Shortfall {
    axis: usize,
    from: i32,
    to: i32,
}

/// What a cell holds. Text, an invalid formula and the cells of a large array count as nothing.
pub enum Content {
    /// Where its text is among the row's `numbers`.
    Number(Range<usize>),
    Formula(Rc<Formula>),
}

#[derive(Default)]
pub struct Row {
    pub number: i32,
    /// They are in order once the row is whole.
    pub cells: Vec<(Cell, Content)>,
    pub numbers: String,
    /// What it counts for against the limit on memory.
    pub bytes: usize,
}

/// Where a column or a row last had a number and a formula, however far back. 0 means nowhere.
#[derive(Clone, Copy, Default)]
pub struct Trail {
    number: i32,
    formula: i32,
}

impl Trail {
    pub fn pass(&mut self, content: &Content, index: i32) {
        match content {
            Content::Number(_) => self.number = index,
            Content::Formula(_) => self.formula = index,
        }
    }
}

/// Looks round one cell.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    /// A ring, which has all the rows within [`REACH`].
    pub rows: &'a [Row],
    pub at: Position,
    pub trails: [Trail; 2],
}

impl<'a> Judge<'a> {
    /// The neighbours' formula, if the cell should hold that in place of `content`. Its column is
    /// tried before its row.
    #[inline]
    pub fn usual_formula(self, content: &Content) -> Option<&'a Formula> {
        let is_fit = |theirs: &&Formula| theirs.is_relative && theirs.fits(self.at);
        let Content::Formula(own) = content else {
            return (0..2).find_map(|axis| self.typed_over(axis).filter(is_fit));
        };
        // A total is not told to follow neighbours that would leave out some of its numbers.
        let is_better = |theirs: &&Formula| {
            is_fit(theirs) && (own.total.is_none() || self.shortfall(theirs).is_none())
        };
        (0..2).find_map(|axis| {
            let in_run = self.broken_run(own, axis).filter(is_better);
            in_run.or_else(|| self.like_totals(own, axis).filter(is_better))
        })
    }

    /// The formula of a run in which this number, and perhaps a few beside it, took a formula's place.
    #[inline]
    fn typed_over(self, axis: usize) -> Option<&'a Formula> {
        let before = self.trails[axis].formula - self.at[axis];
        if before < -MOST_TYPED || self.trails[axis].formula == 0 {
            return None;
        }
        let theirs = self.formula(axis, before)?;
        let after =
            (before + 1..=before + MOST_TYPED + 1).find(|&steps| !self.is_number(axis, steps))?;
        let is_in_run = |steps| self.has(theirs, axis, steps);
        let reads = |user, cells: Span| theirs.reads(self.step(axis, user), self.line(axis, cells));
        let numbers = Span(before + 1, after - 1);
        // Numbers that the run reads are its inputs, unless it reads its own cells, as a balance does.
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
        [-1, 1].into_iter().any(|side| reads(side) && (formula.total.is_some() || reads(2 * side)))
    }

    /// Whether `own` belongs to a line that crosses the run of `theirs`, as a row of subtotals does.
    /// A twin that is part of a run of its own shows only where `own` was copied from. A slip in a
    /// reference could match its neighbour by chance, so there the twin must break a run too.
    fn has_line_across(self, own: &Formula, theirs: &Formula, axis: usize, side: i32) -> bool {
        let steps = self.nearest(1 - axis, 0, side).filter(|&steps| self.has(own, 1 - axis, steps));
        steps.is_some_and(|steps| {
            let twin = Self { at: self.step(1 - axis, steps), ..self };
            [-1, 1].into_iter().all(|steps| match twin.content(axis, steps) {
                Some(_) => !twin.has(own, axis, steps),
                None => own.shape != theirs.shape,
            })
        })
    }

    /// The formula of the two nearest totals, if they agree and `own` has a longer or shorter range.
    #[inline]
    fn like_totals(self, own: &Formula, axis: usize) -> Option<&'a Formula> {
        let range = own.total.filter(|_| !self.has(own, axis, -1))?.at(self.at);
        let [before, after] = [-1, 1].map(|side| {
            let near = self.nearest(axis, 0, side);
            [near, near.and_then(|near| self.nearest(axis, near, side))]
        });
        let twins = [before[0], after[0], Some(-2), Some(2)];
        let is_alone = !twins.into_iter().flatten().any(|steps| self.has(own, axis, steps));
        let pairs = [[before[0], after[0]], before, after];
        pairs.into_iter().filter(|_| is_alone).find_map(|[one, other]| {
            let theirs = self.formula(axis, one?).filter(|theirs| theirs.shape == own.shape)?;
            let (usual, across) = (theirs.total?.at(self.at), 1 - axis);
            let differs =
                (range[across].0 == usual[across].0) != (range[across].1 == usual[across].1);
            (differs && range[axis] == usual[axis] && self.has(theirs, axis, other?))
                .then_some(theirs)
        })
    }

    /// How to lengthen `total`, if there is a typed number between its range and this cell.
    #[inline]
    pub fn shortfall(self, total: &Formula) -> Option<Shortfall> {
        let range = total.total.and_then(|_| total.blocks(self.at).next())?;
        let axis = (0..2).find(|axis| range[1 - axis] == Span::one(self.at[1 - axis]))?;
        let (Span(first, last), index) = (range[axis], self.at[axis]);
        if last < self.trails[axis].number {
            return Some(Shortfall { axis, from: last, to: self.trails[axis].number });
        }
        let steps = (1..(first - index).min(REACH)).find(|&steps| self.is_number(axis, steps))?;
        Some(Shortfall { axis, from: first, to: index + steps })
    }

    /// How far off the next cell that holds something is, past at most two that hold nothing.
    fn nearest(self, axis: usize, from: i32, side: i32) -> Option<i32> {
        (1..=3).map(|count| from + side * count).find(|&steps| self.content(axis, steps).is_some())
    }

    #[inline]
    fn step(self, axis: usize, steps: i32) -> Position {
        let mut at = self.at;
        at[axis] += steps;
        at
    }

    /// The cells of this line that are so many `steps` away.
    fn line(self, axis: usize, steps: Span) -> Block {
        let (first, last) = (self.step(axis, steps.0), self.step(axis, steps.1));
        [0, 1].map(|axis| Span(first[axis], last[axis]))
    }

    #[inline]
    fn content(self, axis: usize, steps: i32) -> Option<&'a Content> {
        let [number, column] = self.step(axis, steps);
        let row = Some(&self.rows[number as usize % self.rows.len()])
            .filter(|row| row.number == number)?;
        let found = row.cells.binary_search_by_key(&column, |(cell, _)| cell.column() as i32);
        Some(&row.cells[found.ok()?].1)
    }

    #[inline]
    fn formula(self, axis: usize, steps: i32) -> Option<&'a Formula> {
        let Content::Formula(formula) = self.content(axis, steps)? else { return None };
        Some(formula)
    }

    fn has(self, formula: &Formula, axis: usize, steps: i32) -> bool {
        self.formula(axis, steps).is_some_and(|found| found.is_like(formula))
    }

    fn is_number(self, axis: usize, steps: i32) -> bool {
        matches!(self.content(axis, steps), Some(Content::Number(_)))
    }
}

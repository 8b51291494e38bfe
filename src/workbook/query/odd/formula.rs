//! A formula in the form that the rules compare.

use crate::address::{Cell, Notation, SheetNames};
use crate::formula::Dialect;
use crate::formula::stored::{self, Coordinates, Prefix, Templates, TokenKind};
use crate::workbook::area::{AXES, Block, Position, RelativeArea, Span, overlap};
use crate::workbook::budget::OVERHEAD;
use crate::workbook::entry::{EntryInfo, EntryKind, EntryRef, Shared};

/// The functions that make a total of a range.
const TOTALS: &str = "SUM SUBTOTAL AVERAGE AVERAGEA MEDIAN MIN MAX COUNT COUNTA PRODUCT SUMSQ \
                      STDEV STDEVP _XLFN.STDEV.S _XLFN.STDEV.P VAR VARP _XLFN.VAR.S _XLFN.VAR.P";

/// All cells with the same R1C1 may share it.
pub struct Formula {
    kind: EntryKind,
    sheet: Option<usize>,
    /// The text is as it is stored, and its references are right for the cell `written_for`.
    text: Box<str>,
    written_for: Cell,
    /// This has all but its references, its spaces and a leading `+`. It is in capitals outside
    /// strings.
    fixed: String,
    holes: Box<[AreaHole]>,
    /// Whether it reads other cells when it is copied.
    pub is_relative: bool,
    /// Whether it is one of the [`TOTALS`] of one range, and nothing else.
    is_total: bool,
}

/// A cell or a range.
#[derive(PartialEq)]
struct AreaHole {
    /// Where it belongs in the fixed text.
    at: usize,
    is_range: bool,
    area: RelativeArea,
    /// Whether it is on the formula's own sheet.
    is_local: bool,
}

impl Formula {
    pub fn new(EntryRef { info, text, .. }: EntryRef<'_>, sheets: &SheetNames) -> Self {
        let mut fixed = String::new();
        let mut holes = Vec::<AreaHole>::new();
        let home = info.written_for().position();
        let mut is_local = true;
        let mut is_relative = false;
        for token in stored::tokens(text, Dialect::Excel, sheets) {
            let start = fixed.len();
            let text = text.get(token.start..token.end).unwrap_or_default();
            match token.kind {
                TokenKind::Space => {}
                TokenKind::Sign(b'+') if start == 0 && holes.is_empty() => {}
                TokenKind::Reference(reference) => {
                    let area = RelativeArea::new(reference, |axis, index| {
                        Some(index - home[axis as usize])
                    });
                    is_relative |= area.moves();
                    if let Some(range) = holes.last_mut().filter(|last| &fixed[last.at..] == ":") {
                        range.area = range.area.join(area);
                        range.is_range = true;
                        fixed.pop();
                    } else {
                        holes.push(AreaHole {
                            at: start,
                            is_range: !reference.is_cell(),
                            area,
                            is_local,
                        });
                    }
                    is_local = true;
                }
                TokenKind::String => fixed.push_str(text),
                kind => {
                    fixed.push_str(&text.to_ascii_uppercase());
                    is_relative |= kind == TokenKind::Table
                        && ["#THIS ROW", "[@"].iter().any(|word| fixed[start..].contains(word));
                    is_local = !matches!(kind, TokenKind::Prefix { .. })
                        || info.sheet.map(|own| Prefix::Span(own, own))
                            == Some(Prefix::read(text, sheets));
                }
            }
        }
        let is_total = matches!(holes[..], [AreaHole { at, is_range: true, .. }] if &fixed[at..] == ")" && opens_total(&fixed[..at]));
        let kind = info.kind;
        let sheet = info.sheet;
        let written_for = info.written_for();
        Self {
            kind,
            sheet,
            text: text.into(),
            written_for,
            fixed,
            holes: holes.into(),
            is_relative,
            is_total,
        }
    }

    /// What it counts for against the limit on memory.
    pub fn bytes(&self) -> usize {
        OVERHEAD + 2 * self.text.len() + size_of_val(&*self.holes)
    }

    /// Gives its range, if it is a total.
    pub fn total(&self) -> Option<RelativeArea> {
        self.is_total.then(|| self.holes[0].area)
    }

    pub fn text_at(&self, cell: Cell, sheets: &SheetNames, to: Notation) -> Vec<u8> {
        let shared = Some(Shared::new(&self.text, self.written_for, sheets).into());
        let info = EntryInfo { shared, ..EntryInfo::new(self.kind, None, cell) };
        let mut text = Vec::new();
        // It has been converted before, and references wrap round, so this can't fail.
        _ = EntryRef::new(&info, "").convert(&mut Templates::new(sheets), to, cell, &mut text);
        text
    }

    /// This total as it should be in `cell`, with the end of its range in one row moved to another.
    pub fn lengthened(
        &self,
        [from, to]: [i32; 2],
        cell: Cell,
        sheets: &SheetNames,
    ) -> Option<Self> {
        let shown = String::from_utf8(self.text_at(cell, sheets, Notation::A1)).ok()?;
        let old = shown.trim_matches(['{', '=', '}']);
        let is_end = |kind| matches!(kind, TokenKind::Reference(Coordinates::Cell { row, .. }) if row.number == from);
        let end = stored::tokens(old, Dialect::Excel, sheets)
            .into_iter()
            .rfind(|token| is_end(token.kind))?
            .end;
        let new = format!("{}{to}{}", old[..end].trim_end_matches(char::is_numeric), &old[end..]);
        Some(Self::new(EntryRef::new(&EntryInfo::new(self.kind, self.sheet, cell), &new), sheets))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.kind, &self.holes, &self.fixed) == (other.kind, &other.holes, &other.fixed)
    }

    /// Whether both differ at most in the cells that they read.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let shape = |hole: &AreaHole| (hole.at, hole.is_range);
        self.fixed == other.fixed && self.holes.iter().map(shape).eq(other.holes.iter().map(shape))
    }

    /// Whether both only add, or only multiply, the same operands.
    pub fn is_reordering_of(&self, other: &Self) -> bool {
        let agree = |sign| self.terms(sign).is_some_and(|own| Some(own) == other.terms(sign));
        self.kind == other.kind && (agree('+') || agree('*'))
    }

    /// Gives its operands in a fixed order, if `sign` is its only operator.
    fn terms(&self, sign: char) -> Option<Vec<(&str, Vec<RelativeArea>)>> {
        let mut holes = self.holes.iter().peekable();
        let mut end = 0;
        let terms = self.fixed.split(sign).map(|term| {
            end += term.len() + 1;
            let areas = std::iter::from_fn(|| holes.next_if(|hole| hole.at < end))
                .map(|hole| hole.area)
                .collect();
            (!term.contains(|other| "+-*/^&<>=(\"".contains(other))).then_some((term, areas))
        });
        let mut terms = terms.collect::<Option<Vec<_>>>()?;
        terms.sort_unstable();
        Some(terms)
    }

    /// The blocks of its own sheet that it reads when it stands at `user`.
    pub fn blocks(&self, user: Position) -> impl Iterator<Item = Block> {
        self.holes.iter().filter(|hole| hole.is_local).map(move |hole| hole.area.at(user))
    }

    pub fn reads(&self, user: Position, cells: Block) -> bool {
        self.blocks(user).any(|block| overlap(block, cells))
    }

    /// Whether it could be pasted at `user`: no reference leaves the grid, or newly reads its own
    /// cell.
    pub fn fits(&self, user: Position) -> bool {
        let is_on_grid = |hole: &AreaHole| {
            AXES.into_iter().zip(hole.area.0).zip(user).all(|((axis, ends), index)| {
                ends.moving
                    .is_none_or(|span| index + span.0 > 0 && index + span.1 <= Span::all(axis).1)
            })
        };
        let is_circular = |user: Position| self.reads(user, user.map(Span::one));
        self.holes.iter().all(is_on_grid)
            && (!is_circular(user) || is_circular(self.written_for.position()))
    }
}

/// Whether `text` is like `SUM(`. SUBTOTAL has a number before its range, and any range may have a
/// sheet.
fn opens_total(text: &str) -> bool {
    text.split_once('(').is_some_and(|(function, rest)| {
        let rest = rest.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == ',');
        TOTALS.split(' ').any(|total| total == function) && (rest.is_empty() || rest.ends_with('!'))
    })
}

//! From which cells an operand reads the target.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::address::cell::Cell;
use crate::address::range::CellRange;
use crate::formula::stored::{Axis, End, Operand, Prefix};
use crate::workbook::place::whole_sheet;
use crate::workbook::query::selection::Selection;
use crate::workbook::read::Table;

/// Cells from which an operand reads the target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Vantage {
    cells: CellRange,
    /// Whether they count only on the target's sheet, as they do for a reference with no prefix.
    needs_target_sheet: bool,
}

impl Vantage {
    /// Whether it makes no difference where the operand is used.
    pub fn is_everywhere(self) -> bool {
        self.cells == whole_sheet() && !self.needs_target_sheet
    }

    pub fn holds_any(self, users: &[CellRange], is_on_target_sheet: bool) -> bool {
        (is_on_target_sheet || !self.needs_target_sheet)
            && users.iter().any(|&cells| overlap(cells, self.cells).is_some())
    }
}

/// Row or column numbers. It may be empty.
type Stretch = RangeInclusive<i64>;

/// The target, as operands see it.
pub struct Sight<'a> {
    sheet: Option<usize>,
    cells: CellRange,
    /// The tables that overlap it, by their names in small letters.
    tables: HashMap<String, &'a Table>,
}

impl<'a> Sight<'a> {
    pub fn new(sheet: Option<usize>, cells: CellRange, tables: &'a [Table]) -> Self {
        let tables = tables
            .iter()
            .filter(|table| Some(table.sheet) == sheet && overlap(table.cells, cells).is_some());
        Self {
            sheet,
            cells,
            tables: tables.map(|table| (table.name.to_lowercase(), table)).collect(),
        }
    }

    pub fn is_on(&self, sheet: Option<usize>) -> bool {
        sheet.is_some() && sheet == self.sheet
    }

    /// `operand` is no defined name, and its relative parts are right for the cell `written_for`.
    pub fn each_vantage(
        &self,
        prefix: Prefix,
        operand: Operand<'_>,
        written_for: Cell,
        visit: &mut impl FnMut(Vantage),
    ) {
        match (prefix, operand) {
            (Prefix::Elsewhere, _) | (_, Operand::Function(_)) => {}
            (Prefix::Span(first, last), Operand::Area(_))
                if self.sheet.is_none_or(|sheet| sheet < first || last < sheet) => {}
            (_, Operand::Area(extent)) => {
                let needs_target_sheet = !matches!(prefix, Prefix::Span(..));
                let along = |axis, ends| {
                    stretches(axis, ends, number(written_for, axis), stretch(self.cells, axis))
                };
                for columns in along(Axis::Column, extent.columns) {
                    for cells in
                        along(Axis::Row, extent.rows).flat_map(|rows| range(&rows, &columns))
                    {
                        visit(Vantage { cells, needs_target_sheet });
                    }
                }
            }
            _ if self.tables.is_empty() => {}
            // With no name, it is the table round the cell.
            (_, Operand::Table { name: "", brackets }) => {
                let selection = Selection::read(brackets);
                for table in self.tables.values() {
                    self.each_user(table, &selection, table.cells, |cells| {
                        visit(Vantage { cells, needs_target_sheet: true });
                    });
                }
            }
            (_, Operand::Table { name, brackets }) => self.each_of_table(name, brackets, visit),
            (_, Operand::Name(name)) => self.each_of_table(name, "[]", visit),
        }
    }

    fn each_of_table(&self, name: &str, brackets: &str, visit: &mut impl FnMut(Vantage)) {
        if let Some(table) = self.tables.get(&name.to_lowercase()) {
            self.each_user(table, &Selection::read(brackets), whole_sheet(), |cells| {
                visit(Vantage { cells, needs_target_sheet: false });
            });
        }
    }

    /// Shows `visit` those of the cells `users` from which `selection` of `table` reads the target.
    fn each_user(
        &self,
        table: &Table,
        selection: &Selection,
        users: CellRange,
        visit: impl FnOnce(CellRange),
    ) {
        let Some(columns) = selected_columns(table, selection) else { return };
        let read = |rows: Stretch| overlap(range(&rows, &columns)?, self.cells);
        let (top, bottom) = stretch(table.cells, Axis::Row).into_inner();
        let data = top + i64::from(table.header_rows)..=bottom - i64::from(table.totals_rows);
        let parts = [
            (selection.headers, top..=data.start() - 1),
            (selection.data, data.clone()),
            (selection.totals, data.end() + 1..=bottom),
        ];
        if parts.into_iter().any(|(is_selected, rows)| is_selected && read(rows).is_some()) {
            visit(users);
        } else if selection.this_row
            && let Some(cells) = read(data)
            && let Some(rows) = range(&stretch(cells, Axis::Row), &stretch(users, Axis::Column))
        {
            visit(rows);
        }
    }
}

/// `None` if the table lacks a column that is named.
fn selected_columns(table: &Table, selection: &Selection) -> Option<Stretch> {
    let all = stretch(table.cells, Axis::Column);
    // Spaces may pad a name, as in `Sales[ Net ]`, but a heading may have its own.
    let offset = |name: &str| table.columns.get(&name.to_lowercase()).copied();
    let column = |name: &String| {
        Some(all.start() + i64::from(offset(name).or_else(|| offset(name.trim()))?))
    };
    Some(match &selection.columns[..] {
        [] => all,
        names => {
            let (one, other) = (column(names.first()?)?, column(names.last()?)?);
            one.min(other)..=one.max(other)
        }
    })
}

/// The rows, or columns, from which a reference with these `ends` overlaps `target`, if it is written
/// for the one numbered `written_for`.
///
/// A relative end moves with its user, and wraps round at the edge of the grid. So each cuts the axis
/// in two. Between the cuts both ends only grow, and then the reference overlaps the target from where
/// either end has reached its start, for as long as either has not passed its end.
fn stretches(
    axis: Axis,
    ends: [End; 2],
    written_for: i64,
    target: Stretch,
) -> impl Iterator<Item = Stretch> {
    let (size, (start, end)) = (i64::from(axis.size()), target.into_inner());
    // For a relative end: how far it is ahead of its user, round the grid.
    let lead = move |part: End| {
        let offset = i64::from(part.index.get()) - written_for;
        (!part.is_absolute).then_some(if offset < 0 { offset + size } else { offset })
    };
    let [one, other] = ends.map(|part| size - lead(part).unwrap_or(0));
    let (low_cut, high_cut) = (one.min(other), one.max(other));
    let parts = [(1, low_cut), (low_cut + 1, high_cut), (high_cut + 1, size)];
    parts.into_iter().filter(|(first, last)| first <= last).filter_map(move |(first, last)| {
        let [(from, until), (other_from, other_until)] = ends.map(|part| match lead(part) {
            Some(lead) => {
                let offset = if first + lead > size { lead - size } else { lead };
                (start - offset, end - offset)
            }
            None => {
                let index = i64::from(part.index.get());
                (if index >= start { 1 } else { size + 1 }, if index <= end { size } else { 0 })
            }
        });
        let users = first.max(from.min(other_from))..=last.min(until.max(other_until));
        (!users.is_empty()).then_some(users)
    })
}

fn number(cell: Cell, axis: Axis) -> i64 {
    i64::from(if axis == Axis::Row { cell.row() } else { cell.column() })
}

fn stretch(cells: CellRange, axis: Axis) -> Stretch {
    number(cells.top_left(), axis)..=number(cells.bottom_right(), axis)
}

/// `None` if either is empty.
fn range(rows: &Stretch, columns: &Stretch) -> Option<CellRange> {
    let cell = |&row: &i64, &column: &i64| Cell::new(row.try_into().ok()?, column.try_into().ok()?);
    let corners = cell(rows.start(), columns.start()).zip(cell(rows.end(), columns.end()));
    let (first, last) = corners.filter(|_| !rows.is_empty() && !columns.is_empty())?;
    Some(CellRange::new(first, last))
}

fn overlap(one: CellRange, other: CellRange) -> Option<CellRange> {
    let common = |axis| {
        let (one, other) = (stretch(one, axis), stretch(other, axis));
        *one.start().max(other.start())..=*one.end().min(other.end())
    };
    range(&common(Axis::Row), &common(Axis::Column))
}

//! The cells that a table reference names.

use std::collections::{BTreeMap, HashMap};

use crate::formula::stored::Axis;
use crate::workbook::area::{Area, Ends, Position, Span, block};
use crate::workbook::read::Table;

#[derive(Default)]
pub struct Tables<'a> {
    /// The names are in small letters.
    by_name: HashMap<String, &'a Table>,
    /// Each table is here once for each of its columns, by its sheet, that column and its last row.
    by_column: BTreeMap<(usize, i32, i32), &'a Table>,
}

impl<'a> Tables<'a> {
    pub fn new(tables: &'a [Table]) -> Self {
        let mut this = Self::default();
        for table in tables {
            let [rows, Span(first, last)] = block(table.cells);
            this.by_name.insert(table.name.to_lowercase(), table);
            // Only the columns that are declared have been counted against the limit on memory.
            let columns =
                (first..=last).take(*table.columns.values().max().unwrap_or(&0) as usize + 1);
            this.by_column.extend(columns.map(|column| ((table.sheet, column, rows.1), table)));
        }
        this
    }

    pub fn named(&self, name: &str) -> Option<&'a Table> {
        self.by_name.get(&name.to_lowercase()).copied()
    }

    /// The table round a cell. No two tables overlap, so it can only be the next one to end.
    pub fn round(&self, sheet: usize, [row, column]: Position) -> Option<&'a Table> {
        let (_, table) =
            self.by_column.range((sheet, column, row)..(sheet, column + 1, 0)).next()?;
        (block(table.cells)[0].0 <= row).then_some(table)
    }
}

/// Reads `[Net]`, `[@Net]`, `[[#Totals],[Net]:[Tax]]` and the like. Returns what they select of
/// `table`, and the rows in which a formula can use them, as `#This Row` is an error outside the data.
pub fn select(table: &Table, brackets: &str) -> Option<(Area, Span)> {
    let [all, all_columns] = block(table.cells);
    let count = |rows: u32| rows.min(Span::all(Axis::Row).1 as u32) as i32;
    let data = Span(all.0 + count(table.header_rows), all.1 - count(table.totals_rows));
    let inner = brackets.strip_prefix('[')?.strip_suffix(']')?;
    let after_at = inner.trim_start().strip_prefix('@');
    let (mut rest, mut is_this_row) = (after_at.unwrap_or(inner), after_at.is_some());
    let (mut rows, mut columns, is_list) = (None, None, rest.trim_start().starts_with('['));
    let next_item = |rest| match is_list {
        true => str::split_once(rest, '[').map(|(_, text)| text),
        false => Some(rest).filter(|rest| !rest.is_empty()),
    };
    while let Some(text) = next_item(rest) {
        let (mut item, mut characters) = (String::new(), text.chars());
        while let Some(character) = characters.next().filter(|&character| character != ']') {
            item.extend(if character == '\'' { characters.next() } else { Some(character) });
        }
        (item, rest) = (item.to_lowercase(), characters.as_str());
        // A column's own `#` is escaped.
        let keyword = if text.trim_start().starts_with('#') { item.trim() } else { "" };
        let (selected, more) = match keyword {
            "#all" => (&mut rows, all),
            "#headers" => (&mut rows, Span(all.0, data.0 - 1)),
            "#data" => (&mut rows, data),
            "#totals" => (&mut rows, Span(data.1 + 1, all.1)),
            "#this row" => {
                is_this_row = true;
                continue;
            }
            _ => {
                // Spaces may pad a name, as in `Sales[ Net ]`, but a heading may have its own.
                let offset = table.columns.get(&item).or_else(|| table.columns.get(item.trim()))?;
                (&mut columns, Span::one(all_columns.0 + *offset as i32))
            }
        };
        *selected = Some(selected.map_or(more, |span: Span| span.join(more)));
    }
    let columns = Ends::fixed(columns.unwrap_or(all_columns));
    if is_this_row {
        return Some((Area([Ends { fixed: None, moving: Some(Span::one(0)) }, columns]), data));
    }
    let rows = Some(rows.unwrap_or(data)).filter(|rows| !rows.is_empty())?;
    Some((Area([Ends::fixed(rows), columns]), Span::all(Axis::Row)))
}

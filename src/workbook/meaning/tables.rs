//! The cells that a table reference names.

use std::collections::{BTreeMap, HashMap};

use super::reading::{Fault, Read};
use crate::bytes::fold_case;
use crate::formula::stored::Axis;
use crate::workbook::area::{Ends, Position, Span, Zone, block};
use crate::workbook::read::SheetTable;

#[derive(Default)]
pub struct Tables<'a> {
    /// The names are in small letters.
    pub by_name: HashMap<String, &'a SheetTable>,
    /// Each table is here once for each of its columns, by its sheet, that column and its last row.
    by_column: BTreeMap<(usize, i32, i32), &'a SheetTable>,
}

impl<'a> Tables<'a> {
    pub fn new(tables: &'a [SheetTable]) -> Self {
        let mut this = Self::default();
        for table in tables {
            let [rows, Span(first, last)] = block(table.cells);
            this.by_name.insert(fold_case(&table.name), table);
            // Only the columns that are declared have been counted against the limit on memory.
            let columns =
                (first..=last).take(*table.columns.values().max().unwrap_or(&0) as usize + 1);
            this.by_column.extend(columns.map(|column| ((table.sheet, column, rows.1), table)));
        }
        this
    }

    pub fn named(&self, name: &str) -> Option<&'a SheetTable> {
        self.by_name.get(&fold_case(name)).copied()
    }

    /// The headers of the table whose data `source` is, if there is one.
    pub fn headers_above(&self, source: &Read) -> Option<Read> {
        let table =
            self.containing(source.sheets?.0 as usize, source.area.at([1, 1]).map(|span| span.0))?;
        select(table, "[#Headers]").ok()?.filter(|_| select(table, "") == Ok(Some(*source)))
    }

    /// The table round a cell. No two tables overlap, so it can only be the next one to end.
    pub fn containing(&self, sheet: usize, [row, column]: Position) -> Option<&'a SheetTable> {
        let (_, table) =
            self.by_column.range((sheet, column, row)..(sheet, column + 1, 0)).next()?;
        (block(table.cells)[0].0 <= row).then_some(table)
    }
}

/// Reads `[Net]`, `[@Net]`, `[[#Totals],[Net]:[Tax]]` and the like, and returns what they select of
/// `table`. That is nothing if it lacks those rows.
pub fn select(table: &SheetTable, brackets: &str) -> Result<Option<Read>, Fault> {
    let [all, all_columns] = block(table.cells);
    let count = |rows: u32| rows.min(Span::all(Axis::Row).1 as u32) as i32;
    let data = Span(all.0 + count(table.header_rows), all.1 - count(table.totals_rows));
    let inner =
        brackets.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or_default();
    // A column's own name may start with `@`.
    let after_at = inner
        .trim_start()
        .strip_prefix('@')
        .filter(|_| !table.columns.contains_key(&fold_case(inner)));
    let mut is_this_row = after_at.is_some();
    let mut rows = None;
    let mut columns = None;
    for (item, is_keyword) in items(after_at.unwrap_or(inner)) {
        let key = fold_case(&item);
        let (selected, more) = match if is_keyword { key.trim() } else { "" } {
            "#all" => (&mut rows, all),
            "#headers" => (&mut rows, Span(all.0, data.0 - 1)),
            "#data" => (&mut rows, data),
            "#totals" => (&mut rows, Span(data.1 + 1, all.1)),
            "#ref!" => return Err(Fault::Deleted),
            "#this row" => {
                is_this_row = true;
                continue;
            }
            _ => {
                // Spaces may pad a name, as in `Sales[ Net ]`, but a heading may have its own.
                let offset = table.columns.get(&key).or_else(|| table.columns.get(key.trim()));
                (
                    &mut columns,
                    Span::one(all_columns.0 + *offset.ok_or(Fault::NoColumn(item))? as i32),
                )
            }
        };
        *selected = Some(selected.map_or(more, |span: Span| span.join(more)));
    }
    let rows = rows.unwrap_or(data);
    let mut read = Read::of_zone(Zone::on(table.sheet, [rows, columns.unwrap_or(all_columns)]));
    if is_this_row {
        // It is an error outside the rows of data.
        read.area.0[0] = Ends { fixed: None, moving: Some(Span::one(0)) };
        read.user_rows = data;
    }
    Ok((!rows.is_empty()).then_some(read))
}

/// Each item of `Net` or of `[#Totals],[Net]`, without its escapes, and whether it starts with a
/// bare `#`.
fn items(mut rest: &str) -> impl Iterator<Item = (String, bool)> {
    let is_list = rest.trim_start().starts_with('[');
    std::iter::from_fn(move || {
        let text = if is_list {
            rest.split_once('[')?.1
        } else {
            Some(rest).filter(|rest| !rest.is_empty())?
        };
        let mut item = String::new();
        let mut characters = text.chars();
        while let Some(character) = characters.next().filter(|&character| character != ']') {
            item.extend(if character == '\'' { characters.next() } else { Some(character) });
        }
        rest = characters.as_str();
        Some((item, text.trim_start().starts_with('#')))
    })
}

//! A sheet's tables, each of which is a part of its own.

use std::collections::HashMap;
use std::io;

use super::package::Package;
use crate::address::range::CellRange;
use crate::formula::stored::read_extent;
use crate::workbook::budget::{Budget, cost};
use crate::workbook::place::cells_of;
use crate::workbook::refusal::damaged;

pub struct SheetTable {
    /// The one that formulas use.
    pub name: String,
    /// As it is stored, and as cells.
    pub area: String,
    pub cells: CellRange,
    pub header_rows: u32,
    pub totals_rows: u32,
    /// How far each column is from the first, by its name in small letters.
    pub columns: HashMap<String, u32>,
}

impl SheetTable {
    pub fn read(package: &mut Package<'_>, path: &str, budget: &mut Budget) -> io::Result<Self> {
        let (mut table, mut columns, mut offsets) = (None, HashMap::new(), 0..=u32::MAX);
        package.each_element(path, |depth, element| {
            match (depth, element.name()) {
                (1, "table") => {
                    let count = |name| element.parsed(name, |number| number.parse().ok());
                    let name = match element.text("displayName")? {
                        name if name.is_empty() => element.text("name")?,
                        name => name,
                    };
                    let area = element.text("ref")?.trim_ascii().to_owned();
                    budget.spend(cost::<Self>(name.len() + area.len()))?;
                    let header_rows = count("headerRowCount")?.unwrap_or(1);
                    let totals_rows = count("totalsRowCount")?.unwrap_or(0);
                    table = read_extent(&area).map(cells_of).map(|cells| Self {
                        name,
                        area,
                        cells,
                        header_rows,
                        totals_rows,
                        columns: HashMap::new(),
                    });
                }
                (_, "tableColumn") => {
                    let name = element.text("name")?.to_lowercase();
                    budget.spend(cost::<(String, u32)>(name.len()))?;
                    columns.entry(name).or_insert(offsets.next().unwrap_or(u32::MAX));
                }
                _ => {}
            }
            Ok(())
        })?;
        let table = table.ok_or_else(|| damaged(format_args!("the table {path} has no range")))?;
        Ok(Self { columns, ..table })
    }
}

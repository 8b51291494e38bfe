//! The PLACE that a question is about.

use std::str::FromStr;

use crate::address::unquoted;
use crate::error::{NameList, excerpt};
use crate::workbook::area::{Zone, block, grid, read_area};
use crate::workbook::meaning::{Book, Read, Site, select};

/// How many near names a message offers.
const MOST_OFFERED: usize = 10;

/// It parses from `Inputs!C4`, `'My Data'!C:C`, `My Data!`, `Sales[Net]`, `Rate` and the like.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    sheet: Option<String>,
    /// Cells, a name or a table reference. It is empty for the whole sheet.
    body: String,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A sheet's name may have a `!` of its own, and so may a table's column.
        let columns = text.find('[').filter(|_| text.ends_with(']')).unwrap_or(text.len());
        let (sheet, body) = match text[..columns].rfind('!') {
            Some(at @ 1..) => (Some(unquoted(&text[..at]).into_owned()), text[at + 1..].trim()),
            _ => (None, text.trim()),
        };
        if sheet.is_none() && (body.is_empty() || read_area(body.trim_start_matches('!')).is_some())
        {
            return Err(
                "cells need a sheet's name first, as in Inputs!C4, or Inputs! for the whole sheet",
            );
        }
        Ok(Self { sheet, body: body.to_owned() })
    }
}

/// What a target is in one workbook.
pub enum Resolved {
    Cells(Zone),
    /// This defined name stands for itself.
    Name(usize),
}

impl Resolved {
    pub fn cells(&self) -> Option<Zone> {
        if let Self::Cells(zone) = *self { Some(zone) } else { None }
    }
}

impl Target {
    /// What it is in `book`, or else the nearest names that are there.
    pub(super) fn find(&self, book: &Book<'_>) -> Result<Vec<Resolved>, Vec<String>> {
        let sheets = book.sheets.all().iter();
        let sheet = match &self.sheet {
            Some(name) => Some(
                book.sheets.position(name).ok_or_else(|| self.nearest(sheets.clone().cloned()))?,
            ),
            None => None,
        };
        let cells =
            if self.body.is_empty() { Some(grid()) } else { read_area(&self.body).map(block) };
        if let Some((sheet, cells)) = sheet.zip(cells) {
            return Ok(vec![Resolved::Cells(Zone::on(sheet, cells))]);
        }
        // With no sheet, and no such name of the workbook, it is the name of each sheet that has
        // one.
        let mut names = Vec::from_iter(book.number_of(sheet, &self.body));
        if names.is_empty() && sheet.is_none() {
            names.extend(
                (0..sheets.len()).filter_map(|sheet| book.number_of(Some(sheet), &self.body)),
            );
        }
        if !names.is_empty() {
            return Ok(names.into_iter().map(|name| what_it_stands_for(name, book)).collect());
        }
        let (table, brackets) = self.body.split_at(self.body.find('[').unwrap_or(self.body.len()));
        match book.tables.named(table).map(|table| (table, select(table, brackets))) {
            Some((_, Ok(read))) => {
                Ok(read.into_iter().map(|read| Resolved::Cells(fixed_zone(read))).collect())
            }
            Some((table, Err(_))) => Err(self
                .nearest(table.columns.keys().map(|column| format!("{}[{column}]", table.name)))),
            None => {
                let names = book.names.iter().map(|name| name.spelling.to_owned());
                let tables = book.tables.by_name.values().map(|table| table.name.clone());
                Err(self
                    .nearest(names.chain(tables).chain(sheets.map(|sheet| format!("{sheet}!")))))
            }
        }
    }

    /// The few of `names` that are most like it.
    pub(super) fn nearest(&self, names: impl Iterator<Item = String>) -> Vec<String> {
        let short = |name: &str| excerpt(name.as_bytes()).to_lowercase();
        let wanted = short(&self.to_string());
        let mut names = Vec::from_iter(names);
        names.sort_by_cached_key(|name| {
            ((1e6 * (1.0 - strsim::jaro_winkler(&short(name), &wanted))) as u32, name.clone())
        });
        names.dedup();
        names.truncate(MOST_OFFERED);
        names
    }

    /// Says that no workbook has it, but that some have these `others`.
    pub(super) fn complaint(&self, others: &[String]) -> String {
        format!(
            "no workbook has the place {:?}; the nearest names that there are: {}",
            self.to_string(),
            NameList(others)
        )
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.sheet.iter().try_for_each(|sheet| write!(f, "{sheet}!"))?;
        f.write_str(&self.body)
    }
}

/// A name that holds one absolute reference stands for those cells, and any other for itself.
fn what_it_stands_for(name: usize, book: &Book<'_>) -> Resolved {
    let entry = book.names[name].entry;
    match book.walk(entry.text, Site::of(entry.info)) {
        (found, value)
            if found.names.is_empty()
                && matches!(value[..], [read @ Read { doubt: None, .. }] if !read.moves()) =>
        {
            Resolved::Cells(fixed_zone(value[0]))
        }
        _ => Resolved::Name(name),
    }
}

/// What `read` covers from any row in which it is no error. It names its sheets.
fn fixed_zone(read: Read) -> Zone {
    read.zone(Zone::on(0, [read.user_rows, grid()[1]]))
}

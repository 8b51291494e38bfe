//! What a sheet's relationships lead to: its tables, charts, shapes and pivot tables.

use std::collections::{HashMap, HashSet};
use std::io;

use super::parts::Parts;
use super::xml::{Element, push_formula};
use crate::address::{Absolute, CellRange, Notation};
use crate::bytes::fold_case;
use crate::formula::stored;
use crate::formula::{FormulaOptions, convert_formula};
use crate::workbook::area::read_area;
use crate::workbook::entry::{EntryBatch, EntryInfo, EntryKind};
use crate::workbook::place::{A1, Place};
use crate::workbook::refusal::damaged;

pub struct SheetTable {
    /// The name that formulas use.
    pub name: String,
    pub sheet: usize,
    pub cells: CellRange,
    pub header_rows: u32,
    pub totals_rows: u32,
    /// How far each column is from the first, by its name in small letters.
    pub columns: HashMap<String, u32>,
}

pub struct Attachments<'a> {
    parts: &'a Parts<'a>,
    /// These are the tables of all the sheets so far.
    pub tables: Vec<SheetTable>,
    /// The sources of each pivot cache, by its path. Many pivot tables may share one large cache.
    sources: HashMap<String, Vec<String>>,
}

/// Takes a place and its formula, as the XML holds that.
type Add<'a> = &'a mut dyn FnMut(Place, &str) -> io::Result<()>;

impl<'a> Attachments<'a> {
    pub fn new(parts: &'a Parts<'a>) -> Self {
        Self { parts, tables: Vec::new(), sources: HashMap::new() }
    }

    /// Adds the entries of all that is attached to `sheet`, whose part is at `path`.
    pub fn read(&mut self, sheet: usize, path: &str, entries: &mut EntryBatch) -> io::Result<()> {
        let parts = self.parts;
        let relationships = self.parts.any_relationships(path)?;
        // Writers that drop such a part often leave the way to it.
        let present = |kind| {
            let mut seen = HashSet::new();
            relationships.paths(kind).filter(move |&path| parts.has(path) && seen.insert(path))
        };
        let add = &mut |place: Place, stored: &str| {
            parts.remember(place.exact().len() + stored.len())?;
            push_formula(
                EntryInfo::new(EntryKind::Formula, Some(sheet), A1).at(place),
                stored,
                entries,
            );
            Ok(())
        };
        present("table").try_for_each(|path| self.read_table(sheet, path, add))?;
        let mut charts = Vec::new();
        let mut shown = Vec::new();
        let mut seen = HashSet::new();
        present("drawing").try_for_each(|path| self.read_drawing(path, &mut charts, &mut shown))?;
        for (number, path) in (1..).zip(charts) {
            read_chart(parts, &path, number, add)?;
            // A text box that was drawn on a chart is kept in a drawing of the chart's own.
            let relationships = parts.any_relationships(&path)?;
            for path in relationships.paths("chartUserShapes").filter(|path| parts.has(path)) {
                self.read_drawing(path, &mut Vec::new(), &mut shown)?;
            }
        }
        for cells in shown.iter().filter(|cells| seen.insert(cells.trim_start_matches('='))) {
            add(Place::Shape, cells)?;
        }
        present("pivotTable").try_for_each(|path| self.read_pivot_table(path, add))
    }

    fn read_table(&mut self, sheet: usize, path: &str, add: Add<'_>) -> io::Result<()> {
        let mut table = None;
        let mut offsets = 0..=u32::MAX;
        self.parts.each_element(path, &mut |element, xml| {
            if (xml.depth(), element.name()) == (1, "table") {
                let count = |name| element.parsed(name, |number| number.parse().ok());
                let name = match element.text("displayName")? {
                    name if name.is_empty() => element.text("name")?,
                    name => name,
                };
                let area = element.text("ref")?;
                let Some(cells) = read_area(area.trim_ascii()) else { return Ok(()) };
                add(Place::Table(name.clone()), &absolute(area.trim_ascii()))?;
                let header_rows = count("headerRowCount")?.unwrap_or(1);
                let totals_rows = count("totalsRowCount")?.unwrap_or(0);
                let columns = HashMap::new();
                table = Some(SheetTable { name, sheet, cells, header_rows, totals_rows, columns });
            } else if let ("tableColumn", Some(table)) = (element.name(), &mut table) {
                let name = fold_case(&element.text("name")?);
                self.parts.remember(name.len())?;
                table.columns.entry(name).or_insert(offsets.next().unwrap_or(u32::MAX));
            }
            Ok(())
        })?;
        let table = table.ok_or_else(|| damaged(format_args!("the table {path} has no range")))?;
        self.tables.push(table);
        Ok(())
    }

    /// Adds the paths of the drawing's charts, and the cells that its shapes show, in its order.
    fn read_drawing(
        &self,
        path: &str,
        charts: &mut Vec<String>,
        shown: &mut Vec<String>,
    ) -> io::Result<()> {
        let relationships = self.parts.any_relationships(path)?;
        let mut seen = HashSet::new();
        self.parts.each_element(path, &mut |element, _| {
            if element.name() == "chart"
                && let Some(id) = element.relationship_id()?.filter(|id| !id.is_empty())
            {
                let path = &relationships.require(&id, "chart")?.path;
                charts.extend(seen.insert(path).then(|| path.clone()));
            }
            let link = if element.name() == "cameraTool" { "cellRange" } else { "textlink" };
            if let Some(cells) = element.attribute(link)?.filter(|cells| !cells.is_empty()) {
                self.parts.remember(cells.len())?;
                shown.push(cells.into_owned());
            }
            Ok(())
        })
    }

    fn read_pivot_table(&mut self, path: &str, add: Add<'_>) -> io::Result<()> {
        let mut name = String::new();
        self.parts.each_element(path, &mut |element, xml| {
            if xml.depth() == 1 {
                name = element.text("name")?;
            }
            Ok(())
        })?;
        let relationships = self.parts.relationships(path)?;
        let cache = relationships.paths("pivotCacheDefinition").next();
        let cache = cache.ok_or_else(|| damaged(format_args!("the cache of {path} is lost")))?;
        if !self.sources.contains_key(cache) {
            self.sources.insert(cache.to_owned(), sources_in(self.parts, cache)?);
        }
        self.sources[cache].iter().try_for_each(|source| add(Place::Pivot(name.clone()), source))
    }
}

fn read_chart(parts: &Parts<'_>, path: &str, number: usize, add: Add<'_>) -> io::Result<()> {
    let mut text = String::new();
    let mut seen = HashSet::new();
    parts.each_element(path, &mut |element, xml| {
        if matches!(element.name(), "f" | "nf" | "sqref") {
            xml.read_text(&mut text)?;
            // Libraries store the same text with and without its `=`.
            if seen.insert(text.strip_prefix('=').unwrap_or(&text).to_owned()) {
                add(Place::Chart(number), &text)?;
            }
        }
        Ok(())
    })
}

/// The sources that the pivot cache at `path` has in this workbook. One that consolidates ranges
/// has several.
fn sources_in(parts: &Parts<'_>, path: &str) -> io::Result<Vec<String>> {
    let mut sources = Vec::new();
    parts.each_element(path, &mut |element, _| {
        if matches!(element.name(), "worksheetSource" | "rangeSet")
            && element.relationship_id()?.is_none_or(|id| id.is_empty())
        {
            let source = source_text(element)?;
            parts.remember(source.len())?;
            sources.push(source);
        }
        Ok(())
    })?;
    Ok(sources)
}

/// A source as a formula that the workbook might store, so with the workbook's escapes still in it.
fn source_text(element: &Element<'_>) -> io::Result<String> {
    let [sheet, name, area] = ["sheet", "name", "ref"].map(|name| element.attribute(name));
    let source = match name?.filter(|name| !name.is_empty()) {
        Some(name) => name.into_owned(),
        None => absolute(area?.unwrap_or_default().trim_ascii()),
    };
    Ok(match sheet?.filter(|sheet| !sheet.is_empty() && !source.is_empty()) {
        Some(sheet) => format!("'{}'!{source}", sheet.replace('\'', "''")),
        None => source,
    })
}

/// `A1:D9` as `$A$1:$D$9`. A malformed text stays as it is, and is reported when it is listed.
fn absolute(area: &str) -> String {
    let options = FormulaOptions { absolute: Some(Absolute::All), ..stored::options(Notation::A1) };
    convert_formula(area, &options).unwrap_or_else(|_| area.to_owned())
}

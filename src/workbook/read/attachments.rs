//! What a sheet's relationships lead to: its tables, its charts and its pivot tables.

use std::collections::{HashMap, HashSet};
use std::io;

use super::package::{Package, Relationships};
use super::queue::EntryQueue;
use super::tables::SheetTable;
use super::xml::{Element, Node, Xml};
use crate::address::axis::Absolute;
use crate::address::cell::Notation;
use crate::formula::{Dialect, FormulaOptions, convert_formula};
use crate::workbook::budget::{Budget, cost};
use crate::workbook::entry::{Facts, Holding};
use crate::workbook::place::{A1, Place};
use crate::workbook::refusal::damaged;

/// The tables of the sheet at `path`.
pub fn read_tables(
    package: &mut Package<'_>,
    path: &str,
    budget: &mut Budget,
) -> io::Result<Vec<SheetTable>> {
    let relationships = package.any_relationships(path, budget)?;
    let paths = present(package, &relationships, "table");
    paths.into_iter().map(|path| SheetTable::read(package, path, budget)).collect()
}

/// The parts of one `kind`, each once. Writers that drop such a part often leave the way to it.
fn present<'a>(package: &Package<'_>, all: &'a Relationships, kind: &'a str) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    all.paths(kind).filter(|&path| package.has(path) && seen.insert(path)).collect()
}

#[derive(Default)]
pub struct Attachments {
    /// The entries of the last sheet.
    pub queue: EntryQueue,
    /// The sources of each pivot cache, by its path. Many pivot tables may share one large cache.
    sources: HashMap<String, Vec<String>>,
}

impl Attachments {
    /// Adds the entries of all that is attached to the sheet at `path`.
    pub fn read(
        &mut self,
        package: &mut Package<'_>,
        path: &str,
        budget: &mut Budget,
    ) -> io::Result<()> {
        let mut meanwhile = *budget;
        let relationships = package.any_relationships(path, &mut meanwhile)?;
        for path in present(package, &relationships, "table") {
            let table = SheetTable::read(package, path, &mut meanwhile.clone())?;
            self.push(Place::Table(table.name), &absolute(&table.area), meanwhile)?;
        }
        let mut number = 0;
        for path in present(package, &relationships, "drawing") {
            for path in charts_in(package, path, &mut meanwhile)? {
                number += 1;
                package.parse(&path, |xml| self.read_chart(xml, number, meanwhile))?;
            }
        }
        for path in present(package, &relationships, "pivotTable") {
            self.read_pivot_table(package, path, budget)?;
        }
        Ok(())
    }

    fn push(&mut self, place: Place, stored: &str, budget: Budget) -> io::Result<()> {
        self.queue.push(place, Facts::new(Holding::Formula, A1), stored, budget)
    }

    fn read_chart(
        &mut self,
        mut xml: Xml<'_>,
        number: usize,
        mut budget: Budget,
    ) -> io::Result<()> {
        let (mut text, mut seen) = (String::new(), HashSet::new());
        loop {
            match xml.next()? {
                Node::Open { element, .. } if matches!(element.name(), "f" | "nf" | "sqref") => {
                    xml.read_text(&mut text)?;
                    // Libraries store the same text with and without its `=`.
                    if seen.insert(text.strip_prefix('=').unwrap_or(&text).to_owned()) {
                        budget.spend(cost::<String>(text.len()))?;
                        self.push(Place::Chart(number), &text, budget)?;
                    }
                }
                Node::End => return Ok(()),
                _ => {}
            }
        }
    }

    fn read_pivot_table(
        &mut self,
        package: &mut Package<'_>,
        path: &str,
        budget: &mut Budget,
    ) -> io::Result<()> {
        let mut name = String::new();
        package.each_element(path, |depth, element| {
            if depth == 1 {
                name = element.text("name")?;
            }
            Ok(())
        })?;
        let relationships = package.relationships(path, &mut budget.clone())?;
        let cache = relationships.paths("pivotCacheDefinition").next();
        let cache = cache.ok_or_else(|| damaged(format_args!("the cache of {path} is lost")))?;
        if !self.sources.contains_key(cache) {
            budget.spend(cost::<(String, Vec<String>)>(cache.len()))?;
            self.sources.insert(cache.to_owned(), sources_in(package, cache, budget)?);
        }
        self.sources[cache].iter().try_for_each(|source| {
            let facts = Facts::new(Holding::Formula, A1);
            self.queue.push(Place::Pivot(name.clone()), facts, source, *budget)
        })
    }
}

/// The paths of the charts of the drawing at `path`, in its order.
fn charts_in(
    package: &mut Package<'_>,
    path: &str,
    budget: &mut Budget,
) -> io::Result<Vec<String>> {
    let relationships = package.any_relationships(path, budget)?;
    let (mut charts, mut seen) = (Vec::new(), HashSet::new());
    package.each_element(path, |_, element| {
        if element.name() == "chart"
            && let Some(id) = element.relationship_id()?.filter(|id| !id.is_empty())
        {
            let path = &relationships.require(&id, "chart")?.path;
            // A newer chart may stand twice, as a choice and as its fallback.
            if seen.insert(path) {
                budget.spend(cost::<String>(path.len()))?;
                charts.push(path.clone());
            }
        }
        Ok(())
    })?;
    Ok(charts)
}

/// The sources that the pivot cache at `path` has in this workbook. One that consolidates ranges
/// has several.
fn sources_in(
    package: &mut Package<'_>,
    path: &str,
    budget: &mut Budget,
) -> io::Result<Vec<String>> {
    let mut sources = Vec::new();
    package.each_element(path, |_, element| {
        if matches!(element.name(), "worksheetSource" | "rangeSet")
            && element.relationship_id()?.is_none_or(|id| id.is_empty())
        {
            let source = source_text(element)?;
            budget.spend(cost::<String>(source.len()))?;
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
    let options = FormulaOptions {
        from: Some(Notation::A1),
        bare: true,
        absolute: Some(Absolute::All),
        dialect: Some(Dialect::Excel),
        ..FormulaOptions::new(Notation::A1)
    };
    convert_formula(area, &options).unwrap_or_else(|_| area.to_owned())
}

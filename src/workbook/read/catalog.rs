//! The workbook's main part, which lists its sheets, its names and its links.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use super::Detail;
use super::package::{Package, Relationships};
use super::paths::resolve;
use super::text::formula_text;
use super::xml::{Node, Xml};
use crate::invalid::Invalid;
use crate::workbook::budget::{Budget, cost};
use crate::workbook::refusal::{damaged, out_of_place, refused};
use crate::workbook::sheet_names::SheetNames;

const ODS: &str = "this is an OpenDocument file, such as ods; save it as xlsx";
const XLSB: &str = "this is a binary workbook, xlsb; save it as xlsx";
const OTHER_ZIP: &str = "this is a zip file, but not an xlsx workbook";

pub struct DefinedName {
    pub name: String,
    /// The position of its sheet, as it is stored: there may be no such sheet.
    pub scope: Option<usize>,
    pub formula: String,
    pub fault: Option<Invalid>,
}

#[derive(Default)]
pub struct Catalog {
    pub sheets: Arc<SheetNames>,
    /// For each sheet, the path of its part if it has one.
    pub sheet_paths: Vec<Option<String>>,
    /// Those that have a formula.
    pub names: Vec<DefinedName>,
    /// The `r:id` of each link, from `[1]` on.
    pub link_ids: Vec<String>,
    pub relationships: Relationships,
}

impl Catalog {
    pub fn read(
        package: &mut Package<'_>,
        detail: Detail,
        budget: &mut Budget,
    ) -> io::Result<Self> {
        let path = main_part(package, *budget)?;
        let mut catalog = Self::default();
        let sheet_ids = package.parse(&path, |xml| catalog.read_lists(xml, detail, budget))?;
        catalog.relationships = package.relationships(&path, budget)?;

        let mut may_be_lost = false;
        for id in sheet_ids {
            let path = id.as_ref().and_then(|id| catalog.relationships.get(id));
            let path = path.map(|found| &found.path).filter(|path| package.has(path));
            // An empty id says that there is no part, as for an old macro module.
            may_be_lost |= path.is_none() && id.as_deref() != Some("");
            budget.spend(cost::<Option<String>>(path.map_or(0, String::len)))?;
            catalog.sheet_paths.push(path.cloned());
        }
        if may_be_lost {
            catalog.check_no_sheet_is_lost(package)?;
        }
        Ok(catalog)
    }

    /// Returns the `r:id` of each sheet.
    fn read_lists(
        &mut self,
        mut xml: Xml<'_>,
        detail: Detail,
        budget: &mut Budget,
    ) -> io::Result<Vec<Option<String>>> {
        let (mut sheets, mut sheet_ids) = (SheetNames::default(), Vec::new());
        let (mut section, mut text) = (String::new(), String::new());
        loop {
            let (depth, element) = match xml.next()? {
                Node::Open { depth, element } => (depth, element),
                Node::End => break,
                _ => continue,
            };
            // An extension has a `definedName` of its own, which only describes a name.
            let wants_more = detail == Detail::All && section != "extLst";
            match (depth, element.name()) {
                (1, root) if root != "workbook" => return Err(refused(OTHER_ZIP)),
                (3, "sheet") if section == "sheets" => {
                    let id = element.relationship_id()?.map(String::from);
                    budget.spend(cost::<Option<String>>(id.as_ref().map_or(0, String::len)))?;
                    sheets.push(element.text("name")?, budget)?;
                    sheet_ids.push(id);
                }
                (_, "sheet") => return Err(out_of_place("sheet")),
                (2, name) => name.clone_into(&mut section),
                (3, "definedName") if wants_more => {
                    let name = element.text("name")?;
                    let scope = element.parsed("localSheetId", |number| number.parse().ok())?;
                    xml.read_text(&mut text)?;
                    let (formula, fault) = formula_text(&text);
                    if !formula.is_empty() {
                        budget.spend(cost::<DefinedName>(name.len() + formula.len()))?;
                        let formula = formula.into_owned();
                        self.names.push(DefinedName { name, scope, formula, fault });
                    }
                }
                (3, "externalReference") if wants_more => {
                    let id = element.relationship_id()?.unwrap_or_default();
                    budget.spend(cost::<String>(id.len()))?;
                    self.link_ids.push(id.into_owned());
                }
                (_, name @ ("definedName" | "externalReference")) if wants_more => {
                    return Err(out_of_place(name));
                }
                _ => {}
            }
        }
        self.sheets = Arc::new(sheets);
        Ok(sheet_ids)
    }

    /// A sheet may have no part. But a part can also be lost, and then the list would be short: the
    /// zip file's directory has no checksum. So each part that is known to be a sheet must have been
    /// found.
    fn check_no_sheet_is_lost(&self, package: &mut Package<'_>) -> io::Result<()> {
        package.check_headers()?;
        let found =
            HashSet::<&str>::from_iter(self.sheet_paths.iter().flatten().map(|path| &**path));
        let check = |path: &str| match found.contains(path) {
            true => Ok(()),
            false => Err(damaged(format_args!("the sheet {path} is lost"))),
        };
        self.relationships
            .paths("worksheet")
            .filter(|path| package.has(path))
            .try_for_each(check)?;
        package.each_element("[content_types].xml", |_, element| {
            let kind = element.attribute("ContentType")?.unwrap_or_default();
            match element.attribute("PartName")? {
                Some(name)
                    if kind.ends_with(".worksheet+xml") || kind.ends_with("macrosheet+xml") =>
                {
                    check(&resolve("", &name))
                }
                _ => Ok(()),
            }
        })
    }
}

fn main_part(package: &mut Package<'_>, mut budget: Budget) -> io::Result<String> {
    if !package.has("_rels/.rels") {
        package.check_headers()?;
        return Err(refused(if package.has("mimetype") { ODS } else { OTHER_ZIP }));
    }
    match package.relationships("", &mut budget)?.paths("officeDocument").next() {
        Some(path) if path.ends_with(".bin") => Err(refused(XLSB)),
        Some(path) => Ok(path.to_owned()),
        None => Err(refused(OTHER_ZIP)),
    }
}

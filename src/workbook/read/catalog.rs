//! All of a workbook but the insides of its sheets: their list, what is attached to them, and the
//! workbook's names and links.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use super::attachments::{Attachments, SheetTable};
use super::parts::{Parts, Relationships};
use super::xml::push_formula;
use super::zip::{Archive, resolve};
use crate::address::SheetNames;
use crate::workbook::budget::Budget;
use crate::workbook::entry::{EntryBatch, EntryInfo, EntryKind};
use crate::workbook::place::{A1, Place};
use crate::workbook::refusal::{damaged, out_of_place, refused, within};

const ODS: &str = "this is an OpenDocument file, such as ods; save it as xlsx";
const XLSB: &str = "this is a binary workbook, xlsb; save it as xlsx";
const OTHER_ZIP: &str = "this is a zip file, but not an xlsx workbook";

/// How much of a workbook is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// All that holds a reference is read.
    References,
    /// The formulas of cells are read, and the values of the cells that have none.
    Cells,
    /// References and values are both read.
    All,
}

/// A stretch of the listing. Each sheet has one, and a last one has the names and links.
pub struct Section {
    /// The path of the sheet's part, if there is one.
    pub path: Option<String>,
    /// How much XML that has.
    pub size: u64,
    /// The entries that follow those in that part.
    pub entries: EntryBatch,
}

pub struct Catalog {
    pub sheets: Arc<SheetNames>,
    pub sections: Vec<Section>,
    pub tables: Vec<SheetTable>,
    /// The first section whose `entries` could not be read, and why. The listing fails only when it
    /// gets there, so that a damaged chart costs no earlier line.
    damage: Option<(usize, String)>,
    /// The path of the part that has the texts of cells.
    pub shared_strings: Option<String>,
    /// All this is kept within it.
    pub budget: Budget<'static>,
}

/// What the workbook's main part lists.
#[derive(Default)]
struct Lists {
    sheets: SheetNames,
    /// The `r:id` of each sheet, and of each link from `[1]` on.
    sheet_ids: Vec<Option<String>>,
    link_ids: Vec<String>,
    names: EntryBatch,
}

impl Catalog {
    pub fn read(zip: &dyn Archive, detail: Detail, budget: Budget<'_>) -> io::Result<Self> {
        let parts = &Parts::new(zip, budget);
        let path = main_part(parts)?;
        let Lists { sheets, sheet_ids, link_ids, mut names } = Lists::read(parts, &path, detail)?;
        let relationships = parts.relationships(&path)?;
        let mut sections = find_sheets(parts, &sheet_ids, &relationships)?;

        let mut attachments = Attachments::new(parts);
        let mut damage = None;
        for (sheet, Section { path, entries, .. }) in sections.iter_mut().enumerate() {
            if let (Some(path), Detail::References | Detail::All, None) = (path, detail, &damage) {
                damage = attachments.read(sheet, path, entries).err().map(|error| (sheet, error));
            }
        }
        if let Err(error) = read_links(parts, &link_ids, &relationships, &mut names) {
            damage.get_or_insert((sections.len(), error));
        }
        sections.push(Section { path: None, size: 0, entries: names });
        let damage = damage.map(|(section, error)| (section, error.to_string()));
        let shared_strings = relationships.paths("sharedStrings").next().map(String::from);
        let budget = parts.budget.borrow().for_task(None, 1);
        Ok(Self {
            sheets: Arc::new(sheets),
            sections,
            tables: attachments.tables,
            damage,
            shared_strings,
            budget,
        })
    }

    /// Gives the entries that it has for a section, unless they could not be read.
    pub fn entries(&self, section: usize) -> io::Result<&EntryBatch> {
        match &self.damage {
            Some((first, cause)) if *first == section => Err(refused(cause)),
            _ => Ok(&self.sections[section].entries),
        }
    }

    /// Most small workbooks have no names or links, and a reader for those would cost them dearly.
    pub fn has_nothing_in(&self, section: usize) -> bool {
        self.sections[section].path.is_none()
            && self.entries(section).is_ok_and(|entries| entries.bytes() == 0)
    }

    /// Says that `error` was met in `sheet`.
    pub fn within(&self, sheet: usize, error: io::Error) -> io::Error {
        within(format_args!("the sheet {}", self.sheets.all()[sheet]), error)
    }
}

fn main_part(parts: &Parts<'_>) -> io::Result<String> {
    if !parts.has("_rels/.rels") {
        return Err(refused(if parts.has("mimetype") { ODS } else { OTHER_ZIP }));
    }
    match parts.relationships("")?.paths("officeDocument").next() {
        Some(path) if path.ends_with(".bin") => Err(refused(XLSB)),
        Some(path) => Ok(path.to_owned()),
        None => Err(refused(OTHER_ZIP)),
    }
}

impl Lists {
    fn read(parts: &Parts<'_>, path: &str, detail: Detail) -> io::Result<Self> {
        let mut lists = Self::default();
        let mut list = String::new();
        let mut text = String::new();
        parts.all_elements(path, &mut |element, xml| {
            // An extension has a `definedName` of its own, which only describes a name.
            let wants_more = detail != Detail::Cells && list != "extLst";
            match (xml.depth(), element.name()) {
                (1, root) if root != "workbook" => return Err(refused(OTHER_ZIP)),
                (3, "sheet") if list == "sheets" => {
                    let name = element.text("name")?;
                    let id = element.relationship_id()?;
                    if name.chars().count() > 255 {
                        return Err(refused("a sheet's name is over the limit of 255 characters"));
                    }
                    parts.remember(2 * name.len() + id.as_deref().map_or(0, str::len))?;
                    lists.sheets.push(name);
                    lists.sheet_ids.push(id.map(String::from));
                }
                (_, "sheet") => return Err(out_of_place("sheet")),
                (2, name) => name.clone_into(&mut list),
                (3, "definedName") if wants_more => {
                    let name = element.text("name")?;
                    let scope = element.parsed("localSheetId", |number| number.parse().ok())?;
                    xml.read_text(&mut text)?;
                    parts.remember(name.len() + text.len())?;
                    let info = EntryInfo::new(EntryKind::Formula, scope, A1).at(Place::Name(name));
                    push_formula(info, &text, &mut lists.names);
                }
                (3, "externalReference") if wants_more => {
                    let id = element.relationship_id()?.unwrap_or_default();
                    parts.remember(id.len())?;
                    lists.link_ids.push(id.into_owned());
                }
                (_, name @ ("definedName" | "externalReference")) if wants_more => {
                    return Err(out_of_place(name));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(lists)
    }
}

/// Finds the part of each sheet.
///
/// A sheet may have none. But a part can also be lost, and then the list would be short. So each
/// part that is known to be a sheet must have been found.
fn find_sheets(
    parts: &Parts<'_>,
    ids: &[Option<String>],
    relationships: &Relationships,
) -> io::Result<Vec<Section>> {
    let mut sections = Vec::new();
    let mut found = HashSet::new();
    let mut may_be_lost = false;
    for id in ids {
        let path = id.as_ref().and_then(|id| relationships.get(id));
        let path = path.map(|found| &*found.path).filter(|path| parts.has(path));
        if let Some(path) = path.filter(|&path| !found.insert(path)) {
            return Err(damaged(format_args!("two sheets have the part {path}")));
        }
        // An empty id says that there is no part, as for an old macro module.
        may_be_lost |= path.is_none() && id.as_deref() != Some("");
        let size = path.and_then(|path| parts.zip.size(path)).unwrap_or(0);
        sections.push(Section {
            path: path.map(String::from),
            size,
            entries: EntryBatch::default(),
        });
    }
    let check = |path: &str| match found.contains(path) {
        true => Ok(()),
        false => Err(damaged(format_args!("the sheet {path} is lost"))),
    };
    if may_be_lost {
        relationships.paths("worksheet").filter(|path| parts.has(path)).try_for_each(check)?;
        parts.each_element("[content_types].xml", &mut |element, _| {
            let kind = element.attribute("ContentType")?.unwrap_or_default();
            let is_sheet = kind.ends_with(".worksheet+xml") || kind.ends_with("macrosheet+xml");
            let name = element.attribute("PartName")?.filter(|_| is_sheet);
            name.map_or(Ok(()), |name| check(&resolve("", &name)))
        })?;
    }
    Ok(sections)
}

/// Adds what each `[1]` in a formula stands for: a file as it is stored, or `service|topic`.
fn read_links(
    parts: &Parts<'_>,
    ids: &[String],
    of_workbook: &Relationships,
    entries: &mut EntryBatch,
) -> io::Result<()> {
    for (number, id) in (1..).zip(ids).filter(|(_, id)| !id.is_empty()) {
        let path = &of_workbook.require(id, "link")?.path;
        let relationships = parts.any_relationships(path)?;
        let mut target = String::new();
        parts.each_element(path, &mut |element, _| {
            if element.name() == "ddeLink" {
                target = format!("{}|{}", element.text("ddeService")?, element.text("ddeTopic")?);
            } else if matches!(element.name(), "externalBook" | "oleLink")
                && let Some(id) = element.relationship_id()?.filter(|id| !id.is_empty())
            {
                target.clone_from(&relationships.require(&id, "target of the link")?.target);
            }
            Ok(())
        })?;
        if !target.is_empty() {
            parts.remember(target.len())?;
            entries
                .push(EntryInfo::new(EntryKind::Path, None, A1).at(Place::Link(number)), &target);
        }
    }
    Ok(())
}

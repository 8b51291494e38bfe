//! Reads the parts that the catalog is made from, and the relationships that lead from one to
//! another. It counts all that is remembered of them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io;

use super::xml::{Element, Visit, Xml};
use super::zip::{Archive, resolve};
use crate::workbook::budget::Budget;
use crate::workbook::refusal::{damaged, within};

pub struct Parts<'a> {
    pub zip: &'a dyn Archive,
    pub budget: RefCell<Budget<'a>>,
    read_before: RefCell<HashSet<String>>,
}

impl<'a> Parts<'a> {
    pub fn new(zip: &'a dyn Archive, budget: Budget<'a>) -> Self {
        Self { zip, budget: budget.into(), read_before: RefCell::default() }
    }

    pub fn has(&self, path: &str) -> bool {
        self.zip.size(path).is_some()
    }

    /// Counts one more thing that is kept, with `text_bytes` of text.
    pub fn remember(&self, text_bytes: usize) -> io::Result<()> {
        self.budget.borrow_mut().keep(text_bytes)
    }

    /// Shows `visit` all the elements of the part at `path`, and names that in an error.
    pub fn all_elements(&self, path: &str, visit: Visit<'_>) -> io::Result<()> {
        let size = self.zip.size(path).unwrap_or(0);
        if !self.read_before.borrow_mut().insert(path.to_owned()) {
            // Many ways may lead to one large part, so this bounds the time that they can take.
            self.remember(size.try_into().unwrap_or(usize::MAX))?;
        }
        let xml = Xml::new(self.zip.inflate(path)?, size);
        xml.and_then(|xml| xml.each_element(visit)).map_err(|error| within(path, error))
    }

    /// Shows `visit` the elements of a part, but only those in the first of any [`Branches`].
    pub fn each_element(&self, path: &str, visit: Visit<'_>) -> io::Result<()> {
        let mut branches = Branches::default();
        self.all_elements(path, &mut |element, xml| {
            if branches.is_spare(xml.depth(), element) { Ok(()) } else { visit(element, xml) }
        })
    }

    /// Reads the relationships of the part at `source`, which must have some.
    pub fn relationships(&self, source: &str) -> io::Result<Relationships> {
        let (folder, path) = relationships_path(source);
        let mut found = Relationships::default();
        self.each_element(&path, &mut |element, _| {
            let kind = element.attribute("Type")?.unwrap_or_default();
            let kind = kind.rsplit('/').next().unwrap_or_default();
            // A sheet may have thousands of hyperlinks.
            if kind != "hyperlink"
                && let Some(id) = element.attribute("Id")?
                && let Some(target) = element.attribute("Target")?
            {
                let kind = kind.to_owned();
                let path = resolve(folder, &target);
                self.remember(id.len() + kind.len() + path.len() + target.len())?;
                found.push(id.into_owned(), Relationship { kind, path, target: target.into() });
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// Reads the relationships of a part that may have none.
    pub fn any_relationships(&self, source: &str) -> io::Result<Relationships> {
        let has_some = self.has(&relationships_path(source).1);
        if has_some { self.relationships(source) } else { Ok(Relationships::default()) }
    }
}

/// Follows the branches of each `mc:AlternateContent`. They say the same thing for different
/// programs, so only the first counts.
#[derive(Default)]
pub struct Branches {
    is_first_due: bool,
    /// The depth of the later branch that is open.
    spare: Option<usize>,
}

impl Branches {
    /// Takes each element as it opens, and says whether it belongs to a later branch.
    pub fn is_spare(&mut self, depth: usize, element: &Element<'_>) -> bool {
        let is_later = matches!(element.name(), "Choice" | "Fallback") && !self.is_first_due;
        self.is_first_due = element.name() == "AlternateContent";
        self.spare = self.spare.filter(|&spare| spare < depth).or(is_later.then_some(depth));
        self.spare.is_some()
    }
}

/// The folder of `source`, and the path of its relationships.
fn relationships_path(source: &str) -> (&str, String) {
    match source.rsplit_once('/') {
        Some((folder, name)) => (folder, format!("{folder}/_rels/{name}.rels")),
        None => ("", format!("_rels/{source}.rels")),
    }
}

pub struct Relationship {
    /// The last word of its type, such as `worksheet`.
    kind: String,
    /// The `target` is as it is stored, and `path` is the part that it means.
    pub target: String,
    pub path: String,
}

#[derive(Default)]
pub struct Relationships {
    all: Vec<Relationship>,
    /// An id that has two targets leads nowhere.
    by_id: HashMap<String, Option<usize>>,
}

impl Relationships {
    fn push(&mut self, id: String, relationship: Relationship) {
        let index = self.by_id.entry(id).or_insert(Some(self.all.len()));
        self.all.push(relationship);
        *index = index.filter(|&first| self.all[first].path == self.all[self.all.len() - 1].path);
    }

    pub fn get(&self, id: &str) -> Option<&Relationship> {
        Some(&self.all[(*self.by_id.get(id)?)?])
    }

    /// The one that the `r:id` of a `what` names.
    pub fn require(&self, id: &str, what: &str) -> io::Result<&Relationship> {
        self.get(id).ok_or_else(|| damaged(format_args!("the {what} {id} is lost")))
    }

    /// The paths that those of one kind lead to, in their order.
    pub fn paths<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a str> {
        self.all.iter().filter(move |found| found.kind == kind).map(|found| &*found.path)
    }
}

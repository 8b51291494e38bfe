//! The parts of a workbook, and the relationships that lead from one to another. Parts may have any
//! names.

use std::collections::HashMap;
use std::io::{self, Read, Seek};

use zip::ZipArchive;

use super::directory::{Directory, PartNumber, zip_error};
use super::paths::resolve;
use super::xml::{Element, Node, Xml};
use crate::input::decode::Reader;
use crate::workbook::budget::{Budget, cost};
use crate::workbook::refusal::{damaged, within};

/// A zip file over any reader, so that nothing else here is generic.
pub trait Archive: Send {
    fn inflate(&mut self, part: PartNumber) -> io::Result<Reader<'_>>;

    /// Holds the directory against the headers before the parts.
    fn check_headers(&mut self) -> io::Result<()>;
}

impl<R: Read + Seek + Send> Archive for ZipArchive<R> {
    fn inflate(&mut self, part: PartNumber) -> io::Result<Reader<'_>> {
        Ok(Box::new(self.by_index(part).map_err(zip_error)?))
    }

    fn check_headers(&mut self) -> io::Result<()> {
        self.validate_header_consistency().map_err(zip_error)
    }
}

pub struct Package<'a> {
    archive: &'a mut dyn Archive,
    directory: &'a Directory,
}

impl<'a> Package<'a> {
    pub fn new(archive: &'a mut dyn Archive, directory: &'a Directory) -> Self {
        Self { archive, directory }
    }

    pub fn has(&self, path: &str) -> bool {
        self.directory.has(path)
    }

    pub fn read(&mut self, path: &str) -> io::Result<Xml<'_>> {
        Xml::new(self.archive.inflate(self.directory.find(path)?)?)
    }

    /// Lets `parse` read the part at `path`, and names that in its error.
    pub fn parse<T>(
        &mut self,
        path: &str,
        parse: impl FnOnce(Xml<'_>) -> io::Result<T>,
    ) -> io::Result<T> {
        let part = self.archive.inflate(self.directory.find(path)?)?;
        Xml::new(part).and_then(parse).map_err(|error| within(path, error))
    }

    /// Shows `visit` each element of the part at `path`, with its depth.
    pub fn each_element(
        &mut self,
        path: &str,
        mut visit: impl FnMut(usize, &Element<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.parse(path, |mut xml| {
            loop {
                match xml.next()? {
                    Node::Open { depth, element } => visit(depth, &element)?,
                    Node::End => return Ok(()),
                    _ => {}
                }
            }
        })
    }

    pub fn check_headers(&mut self) -> io::Result<()> {
        self.archive.check_headers()
    }

    /// Those of the part at `source`, which must have some.
    pub fn relationships(
        &mut self,
        source: &str,
        budget: &mut Budget,
    ) -> io::Result<Relationships> {
        let (folder, path) = relationships_path(source);
        let mut found = Relationships::default();
        self.each_element(&path, |_, element| {
            let kind = element.attribute("Type")?.unwrap_or_default();
            let kind = kind.rsplit('/').next().unwrap_or_default();
            // A sheet may have thousands of hyperlinks.
            if kind != "hyperlink"
                && let Some(id) = element.attribute("Id")?
                && let Some(target) = element.attribute("Target")?
            {
                let (kind, path) = (kind.to_owned(), resolve(folder, &target));
                budget.spend(cost::<Relationship>(kind.len() + path.len() + target.len()))?;
                budget.spend(cost::<(String, Option<usize>)>(id.len()))?;
                found.push(id.into_owned(), Relationship { kind, path, target: target.into() });
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// The same for a part that may have none.
    pub fn any_relationships(
        &mut self,
        source: &str,
        budget: &mut Budget,
    ) -> io::Result<Relationships> {
        if self.has(&relationships_path(source).1) {
            self.relationships(source, budget)
        } else {
            Ok(Relationships::default())
        }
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
    /// As it is stored, and as the path of a part.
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

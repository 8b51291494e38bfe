//! Goes through a workbook's parts in the order of the listing, a parcel at a time.

use std::io;

use self_cell::{MutBorrow, self_cell};

use super::Detail;
use super::attachments::Attachments;
use super::catalog::{Catalog, DefinedName};
use super::links::read_link;
use super::package::Package;
use super::parcel::Parcel;
use super::sheet::SheetReader;
use crate::workbook::budget::Budget;
use crate::workbook::entry::{Facts, Holding};
use crate::workbook::place::{A1, Place};
use crate::workbook::refusal::within;

self_cell!(
    /// A part borrows its zip file while it is read, and that lasts over many parcels.
    struct OpenSheet<'a> {
        owner: MutBorrow<Package<'a>>,
        #[not_covariant]
        dependent: SheetReader,
    }
);

/// What is read next. Each but the last has a position in its list.
enum Stage<'a> {
    Sheet(usize, Package<'a>),
    RestOfSheet(usize, OpenSheet<'a>),
    Attachments(usize, Package<'a>),
    RestOfAttachments(usize, Package<'a>),
    Name(usize, Package<'a>),
    Link(usize, Package<'a>),
    Done,
}

pub struct EntryReader<'a> {
    catalog: &'a Catalog,
    detail: Detail,
    budget: Budget,
    stage: Stage<'a>,
    attachments: Attachments,
}

impl<'a> EntryReader<'a> {
    pub fn new(package: Package<'a>, catalog: &'a Catalog, detail: Detail, budget: Budget) -> Self {
        let (stage, attachments) = (Stage::Sheet(0, package), Attachments::default());
        Self { catalog, detail, budget, stage, attachments }
    }

    pub fn catalog(&self) -> &'a Catalog {
        self.catalog
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done)
    }

    /// Whether the last parcel's sheet goes on. If not, its checksum was right.
    pub fn is_in_sheet(&self) -> bool {
        matches!(self.stage, Stage::RestOfSheet(..))
    }

    /// Reads on to the checksum of the sheet that it is in.
    pub fn skip_rest_of_sheet(&mut self) -> io::Result<()> {
        match &mut self.stage {
            Stage::RestOfSheet(sheet, open) => open
                .with_dependent_mut(|_, reader| reader.skip_rest())
                .map_err(|error| in_sheet(self.catalog, *sheet, error)),
            _ => Ok(()),
        }
    }

    /// Replaces what `parcel` holds with the next entries, which may be none. They come from one part
    /// or from one sheet's attachments, so that damage costs nothing that came before it.
    pub fn fill(&mut self, parcel: &mut Parcel) -> io::Result<()> {
        parcel.clear();
        parcel.budget = self.budget;
        let (catalog, detail) = (self.catalog, self.detail);
        self.stage = match std::mem::replace(&mut self.stage, Stage::Done) {
            Stage::Sheet(sheet, package) => match catalog.sheet_paths.get(sheet) {
                Some(Some(path)) => {
                    let open = OpenSheet::try_new(MutBorrow::new(package), |package| {
                        let xml = package.borrow_mut().read(path)?;
                        io::Result::Ok(SheetReader::new(xml, sheet, detail, self.budget))
                    });
                    let open = open.map_err(|error| in_sheet(catalog, sheet, error))?;
                    self.read_sheet(sheet, open, parcel)?
                }
                Some(None) => Stage::Sheet(sheet + 1, package),
                None => Stage::Name(0, package),
            },
            Stage::RestOfSheet(sheet, open) => self.read_sheet(sheet, open, parcel)?,
            Stage::Attachments(sheet, mut package) => {
                if let Some(path) = &catalog.sheet_paths[sheet] {
                    self.attachments.read(&mut package, path, &mut self.budget)?;
                }
                Stage::RestOfAttachments(sheet, package)
            }
            Stage::RestOfAttachments(sheet, package) if self.attachments.queue.is_empty() => {
                Stage::Sheet(sheet + 1, package)
            }
            Stage::RestOfAttachments(sheet, package) => {
                self.attachments.queue.pour(sheet, parcel);
                Stage::RestOfAttachments(sheet, package)
            }
            Stage::Name(index, package) => match catalog.names.get(index) {
                Some(name) => {
                    self.pack_name(name, parcel);
                    Stage::Name(index + 1, package)
                }
                None => Stage::Link(0, package),
            },
            Stage::Link(index, mut package) if index < catalog.link_ids.len() => {
                self.pack_link(index, &mut package, parcel)?;
                Stage::Link(index + 1, package)
            }
            Stage::Link(..) | Stage::Done => Stage::Done,
        };
        Ok(())
    }

    fn read_sheet(
        &self,
        sheet: usize,
        mut open: OpenSheet<'a>,
        parcel: &mut Parcel,
    ) -> io::Result<Stage<'a>> {
        let goes_on = open.with_dependent_mut(|_, reader| reader.fill(parcel));
        if goes_on.map_err(|error| in_sheet(self.catalog, sheet, error))? {
            return Ok(Stage::RestOfSheet(sheet, open));
        }
        let package = open.into_owner().into_inner();
        Ok(match self.detail {
            Detail::All => Stage::Attachments(sheet, package),
            Detail::Cells | Detail::Numbers => Stage::Sheet(sheet + 1, package),
        })
    }

    fn pack_name(&self, defined: &DefinedName, parcel: &mut Parcel) {
        let DefinedName { name, scope, formula, fault } = defined;
        // A library that deletes a sheet may leave its names. They can still hold a `#REF!` or a link.
        let scope = scope.filter(|&sheet| sheet < self.catalog.sheet_paths.len());
        let facts = Facts { fault: *fault, ..Facts::new(Holding::Formula, A1) };
        parcel.push(scope, Place::Name(name.clone()), facts, formula);
    }

    fn pack_link(
        &self,
        index: usize,
        package: &mut Package<'_>,
        parcel: &mut Parcel,
    ) -> io::Result<()> {
        let id = &self.catalog.link_ids[index];
        if !id.is_empty() {
            let path = &self.catalog.relationships.require(id, "link")?.path;
            let target = read_link(package, path, self.budget)?;
            if !target.is_empty() {
                parcel.push(None, Place::Link(index + 1), Facts::new(Holding::Path, A1), &target);
            }
        }
        Ok(())
    }
}

fn in_sheet(catalog: &Catalog, sheet: usize, error: io::Error) -> io::Error {
    within(format_args!("the sheet {}", catalog.sheets.all()[sheet]), error)
}

//! From a zip file to entries.
//!
//! `directory` and `package` find the parts, and `xml` reads one. `catalog` has the workbook's own
//! lists, `sheet` walks each sheet, and `attachments` follows a sheet to the parts that it leads to.

mod attachments;
mod catalog;
mod cells;
mod directory;
mod fast;
mod headers;
mod links;
mod overlays;
mod package;
mod parcel;
mod paths;
mod queue;
mod reader;
mod shared;
mod sheet;
mod tables;
mod text;
mod xml;

pub use self::attachments::read_tables;
pub use self::catalog::{Catalog, DefinedName};
pub use self::directory::{Directory, zip_bytes};
pub use self::package::Package;
pub use self::parcel::Parcel;
pub use self::reader::EntryReader;
pub use self::tables::SheetTable;

/// How much of a workbook is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// The formulas of cells.
    Cells,
    /// Those, and the numbers in the cells that have none.
    Numbers,
    /// All that holds a reference.
    All,
}

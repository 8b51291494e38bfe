//! Where in a workbook a formula stands.

use std::fmt;
use std::num::NonZeroU32;

use crate::address::{Cell, CellRange};
use crate::bytes::is_unprintable;
use crate::workbook::area::read_area;

/// What holds an [`Entry`](crate::Entry).
///
/// It displays as the second field of `cellflip workbook`: in A1, with a space for each control
/// character. Areas are as they are stored, such as `D2:D9 G2`, and may be whole rows, whole
/// columns or `#REF!`.
///
/// ```
/// use cellflip::Place;
///
/// assert_eq!(Place::Cell("D2".parse()?).to_string(), "D2");
/// assert_eq!(Place::Array("F2:F9".parse()?).to_string(), "array F2:F9");
/// assert_eq!(Place::Name("Rate".into()).to_string(), "name Rate");
/// assert_eq!(Place::Link(1).to_string(), "link [1]");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// One cell. Its formula may be an array formula.
    Cell(Cell),
    /// An array formula or a data table of several cells.
    Array(CellRange),
    /// A conditional format on these areas.
    Format(String),
    /// A data validation on these areas.
    Validation(String),
    /// A sparkline in this area.
    Sparkline(String),
    /// A table, by its display name. Its formula is its range.
    Table(String),
    /// A chart, by its number on its sheet, from 1.
    Chart(usize),
    /// A text box, a shape or a linked picture. Its formula is the cells that it shows.
    Shape,
    /// A pivot table, by its name. Its formula is its source.
    Pivot(String),
    /// A defined name.
    Name(String),
    /// Another workbook, or a DDE source, by the number that formulas have for it.
    Link(usize),
}

impl Place {
    /// Gives its text, with any control characters as they are.
    pub(super) fn exact(&self) -> String {
        match self {
            Self::Cell(cell) => cell.to_string(),
            Self::Array(cells) => format!("array {cells}"),
            Self::Format(areas) => format!("format {areas}"),
            Self::Validation(areas) => format!("validation {areas}"),
            Self::Sparkline(areas) => format!("sparkline {areas}"),
            Self::Table(name) => format!("table {name}"),
            Self::Chart(number) => format!("chart {number}"),
            Self::Shape => "shape".into(),
            Self::Pivot(name) => format!("pivot {name}"),
            Self::Name(name) => format!("name {name}"),
            Self::Link(number) => format!("link [{number}]"),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.exact().replace(is_unprintable, " "))
    }
}

/// The origin of all that stands in no cell.
pub const A1: Cell = Cell { row: NonZeroU32::MIN, column: NonZeroU32::MIN };

/// Gives each of a format's areas that is not `#REF!`. One that can't be read is `None`.
pub fn each_area(areas: &str) -> impl Iterator<Item = Option<CellRange>> {
    let texts = areas.split(|sign: char| sign.is_ascii_whitespace() || sign == ',');
    texts.filter(|text| !text.is_empty() && !text.contains("#REF!")).map(read_area)
}

/// The top left of the box round all `areas`, or `None` if one can't be read.
pub fn origin_of(areas: &str) -> Option<Cell> {
    let mut origin = None::<Cell>;
    for area in each_area(areas) {
        let corner = area?.top_left();
        let Cell { row, column } = origin.unwrap_or(corner);
        origin = Some(Cell { row: row.min(corner.row), column: column.min(corner.column) });
    }
    Some(origin.unwrap_or(A1))
}

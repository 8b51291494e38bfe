//! What lies over a sheet's cells: conditional formats, validations and sparklines.
//!
//! The standard has the areas of each in an attribute, and its formulas in `formula`, `formula1`
//! and `formula2`. The extensions in `extLst` have the same elements, but with formulas in `f` and
//! the areas last, in `sqref`. So formulas wait for the end of their overlay.

use std::io;
use std::mem::take;

use super::parts::Branches;
use super::xml::{Characters, Element, formula_text, push_formula};
use crate::bytes::is_float;
use crate::invalid::Invalid;
use crate::record::RECORD_LIMIT;
use crate::workbook::budget::OVERHEAD;
use crate::workbook::entry::{EntryBatch, EntryInfo, EntryKind};
use crate::workbook::place::{A1, Place, origin_of};

struct Overlay {
    depth: usize,
    place: fn(String) -> Place,
    areas: String,
    formulas: Vec<String>,
    /// The depth of the `cfvo` that is open. A number there is no formula.
    threshold: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Gathering {
    Formula,
    Areas,
}

#[derive(Default)]
pub struct Overlays {
    /// They wait here for the end of the sheet, since some writers put the cells after them.
    pub entries: EntryBatch,
    /// What all that has been gathered counts for against the limit on memory.
    bytes: usize,
    open: Option<Overlay>,
    branches: Branches,
    /// The depth of the group of sparklines that is open, and the date axis that they share.
    group: Option<(usize, String)>,
    /// What the innermost element's text is, if it is wanted.
    gathering: Option<Gathering>,
    text: String,
}

impl Overlays {
    pub fn bytes(&self) -> usize {
        self.bytes + self.text.len()
    }

    pub fn open(&mut self, element: &Element<'_>, depth: usize) -> io::Result<()> {
        self.text.clear();
        self.gathering = None;
        if self.branches.is_spare(depth, element) {
            return Ok(());
        }
        let Some(overlay) = &mut self.open else {
            match element.name() {
                "sparklineGroup" => self.group = Some((depth, String::new())),
                "f" if self.group.is_some() => self.gathering = Some(Gathering::Formula),
                _ => {}
            }
            let place = match element.name() {
                "conditionalFormatting" => Place::Format,
                "dataValidation" => Place::Validation,
                "sparkline" => Place::Sparkline,
                _ => return Ok(()),
            };
            let areas = element.attribute("sqref")?.unwrap_or_default().into_owned();
            self.bytes += areas.len();
            self.open =
                Some(Overlay { depth, place, areas, formulas: Vec::new(), threshold: None });
            return Ok(());
        };
        match element.name() {
            "formula" | "formula1" | "formula2" | "f" => self.gathering = Some(Gathering::Formula),
            "sqref" => self.gathering = Some(Gathering::Areas),
            "cfvo" => {
                overlay.threshold = Some(depth);
                self.bytes += overlay.add(element.attribute("val")?.unwrap_or_default().into());
            }
            _ => {}
        }
        Ok(())
    }

    pub fn add_text(&mut self, content: &Characters<'_>) -> io::Result<()> {
        match self.gathering {
            // It is refused as too long, whatever else it has.
            Some(Gathering::Formula) if self.text.len() > RECORD_LIMIT => Ok(()),
            Some(_) => content.push_to(&mut self.text),
            None => Ok(()),
        }
    }

    /// Adds the entries of an overlay of `sheet`, if one ends here.
    pub fn close(&mut self, depth: usize, sheet: usize) {
        self.group.take_if(|(open, _)| *open == depth);
        let Some(overlay) = &mut self.open else {
            if let (Some(_), Some((_, axis))) = (self.gathering.take(), &mut self.group) {
                *axis = take(&mut self.text);
            }
            return;
        };
        if let Some((_, axis)) = &self.group
            && overlay.depth == depth
            && !axis.is_empty()
        {
            self.bytes += overlay.add(axis.clone());
        }
        match self.gathering.take() {
            Some(Gathering::Formula) => self.bytes += overlay.add(take(&mut self.text)),
            Some(Gathering::Areas) => {
                self.bytes += self.text.len();
                overlay.areas = take(&mut self.text);
            }
            None => overlay.threshold = overlay.threshold.filter(|&open| open != depth),
        }
        if let Some(Overlay { place, areas, formulas, .. }) =
            self.open.take_if(|overlay| overlay.depth == depth)
        {
            let origin = origin_of(&areas);
            let mut info = EntryInfo::new(EntryKind::Formula, Some(sheet), origin.unwrap_or(A1));
            info.fault = origin.is_none().then_some(Invalid::BadOrigin);
            let info = info.at(place(areas.trim_ascii().to_owned()));
            formulas.iter().for_each(|text| push_formula(info.clone(), text, &mut self.entries));
        }
    }
}

impl Overlay {
    /// Returns what the formula counts for.
    fn add(&mut self, stored: String) -> usize {
        if self.threshold.is_some() && is_float(&formula_text(&stored).0) {
            return 0;
        }
        let bytes = OVERHEAD + stored.len();
        self.formulas.push(stored);
        bytes
    }
}

//! What lies over a sheet's cells: conditional formats, validations and sparklines.
//!
//! The standard has the areas of each in an attribute, and its formulas in `formula`, `formula1` and
//! `formula2`. The extensions in `extLst` have the same elements, but with formulas in `f` and the
//! areas last, in `sqref`. So formulas wait for the end of their overlay.

use std::io;
use std::mem::take;

use super::queue::EntryQueue;
use super::text::formula_text;
use super::xml::{Characters, Element};
use crate::invalid::Invalid;
use crate::record::RECORD_LIMIT;
use crate::workbook::budget::{Budget, cost};
use crate::workbook::entry::{Facts, Holding};
use crate::workbook::place::{A1, Place, origin_of};

struct Overlay {
    depth: usize,
    place: fn(String) -> Place,
    areas: String,
    formulas: Vec<String>,
    /// What the formulas take.
    bytes: usize,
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
    open: Option<Overlay>,
    /// What the innermost element's text is, if it is wanted.
    gathering: Option<Gathering>,
    text: String,
}

impl Overlays {
    /// `budget` has all that is remembered elsewhere.
    pub fn open(&mut self, element: &Element<'_>, depth: usize, budget: Budget) -> io::Result<()> {
        self.text.clear();
        self.gathering = None;
        let Some(overlay) = &mut self.open else {
            let place = match element.name() {
                "conditionalFormatting" => Place::Format,
                "dataValidation" => Place::Validation,
                "sparkline" => Place::Sparkline,
                _ => return Ok(()),
            };
            let areas = element.attribute("sqref")?.unwrap_or_default().into_owned();
            let (formulas, bytes, threshold) = Default::default();
            self.open = Some(Overlay { depth, place, areas, formulas, bytes, threshold });
            return Ok(());
        };
        match element.name() {
            "formula" | "formula1" | "formula2" | "f" => self.gathering = Some(Gathering::Formula),
            "sqref" => self.gathering = Some(Gathering::Areas),
            "cfvo" => {
                overlay.threshold = Some(depth);
                overlay.add(element.attribute("val")?.unwrap_or_default().into_owned());
            }
            _ => {}
        }
        budget.plus(overlay.bytes).map(drop)
    }

    pub fn add_text(&mut self, content: &Characters<'_>, budget: Budget) -> io::Result<()> {
        match self.gathering {
            // It is refused as too long, whatever else it has.
            Some(Gathering::Formula) if self.text.len() > RECORD_LIMIT => Ok(()),
            Some(_) => content.push_to(&mut self.text).and(budget.plus(self.text.len()).map(drop)),
            None => Ok(()),
        }
    }

    /// Adds the entries of an overlay that ends here to `queue`.
    pub fn close(
        &mut self,
        depth: usize,
        queue: &mut EntryQueue,
        budget: Budget,
    ) -> io::Result<()> {
        let Some(overlay) = &mut self.open else { return Ok(()) };
        match self.gathering.take() {
            Some(Gathering::Formula) => overlay.add(take(&mut self.text)),
            Some(Gathering::Areas) => overlay.areas = take(&mut self.text),
            None => overlay.threshold = overlay.threshold.filter(|&open| open != depth),
        }
        let Some(overlay) = self.open.take_if(|overlay| overlay.depth == depth) else {
            return Ok(());
        };
        let areas = overlay.areas.trim_ascii();
        let facts = match origin_of(areas) {
            Some(origin) => Facts::new(Holding::Formula, origin),
            None => Facts { fault: Some(Invalid::BadOrigin), ..Facts::new(Holding::Formula, A1) },
        };
        let place = || (overlay.place)(areas.to_owned());
        overlay.formulas.into_iter().try_for_each(|text| queue.push(place(), facts, &text, budget))
    }
}

impl Overlay {
    fn add(&mut self, stored: String) {
        if self.threshold.is_none() || !is_number(&formula_text(&stored).0) {
            self.bytes += cost::<String>(stored.capacity());
            self.formulas.push(stored);
        }
    }
}

/// `inf` and `nan` would parse too, but in a formula they are names.
fn is_number(text: &str) -> bool {
    text.contains(|digit: char| digit.is_ascii_digit()) && text.trim().parse::<f64>().is_ok()
}

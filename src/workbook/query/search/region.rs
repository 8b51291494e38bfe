//! Sets of cells, as an index of rectangles.

use rstar::{AABB, RTree, RTreeObject};

use crate::workbook::area::{Span, Zone};
use crate::workbook::meaning::Doubt;

/// Something that an index finds by a zone.
pub struct Indexed<T>(pub Zone, pub T);

impl<T> RTreeObject for Indexed<T> {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.0)
    }
}

/// Two of these overlap just if their zones do.
#[inline]
pub fn envelope(Zone { sheets, cells: [rows, columns] }: Zone) -> AABB<[f64; 3]> {
    // The index is built by sorting on each axis in turn, and most zones share their sheet or their
    // column. This fraction breaks those ties by place, so that neighbours stay together.
    let tie = f64::from(rows.0 + columns.0) / f64::from(1 << 25);
    let spans = [rows, columns, sheets];
    AABB::from_corners(
        spans.map(|span: Span| f64::from(span.0) + tie),
        spans.map(|span| f64::from(span.1) + 0.5),
    )
}

/// Zones, of which some are in it surely and some only may be.
pub struct Region([RTree<Indexed<Option<Doubt>>>; 2]);

impl Region {
    pub fn new(zones: Vec<Indexed<Option<Doubt>>>) -> Self {
        let (sure, unsure) = zones.into_iter().partition(|zone| zone.1.is_none());
        Self([sure, unsure].map(RTree::bulk_load))
    }

    /// Makes a region that surely has all the `zones`.
    pub fn of(zones: impl IntoIterator<Item = Zone>) -> Self {
        Self::new(zones.into_iter().map(|zone| Indexed(zone, None)).collect())
    }

    /// It gives `None` if `zone` is outside it, and otherwise why it is not sure to overlap it, if
    /// it is not.
    #[inline]
    pub fn meets(&self, zone: Zone) -> Option<Option<Doubt>> {
        let envelope = envelope(zone);
        self.0
            .iter()
            .find_map(|zones| zones.locate_in_envelope_intersecting(envelope).next())
            .map(|zone| zone.1)
    }
}

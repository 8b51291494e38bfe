//! Follows references from some zones, in either direction and to any depth.
//!
//! A *fill* is a block of like formulas, which are its *users*. A *link* is one of its references,
//! and an index finds it by the cells that it covers.
//!
//! ```text
//! B2:B9 is one fill, as each cell holds =RC[-1]*2.    Its one link is indexed by A2:A9.
//! A5 is reached, and meets that link.                 B5 is reached in turn.
//! The link is put back without its user B5,           as B2:B4 and B6:B9.
//! ```
//!
//! So each user passes through a link once, however the ranges overlap.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::rc::Rc;

use rstar::RTree;

use super::region::{Indexed, Region, envelope};
use crate::formula::stored::Axis;
use crate::workbook::area::{Block, Ends, RelativeArea, Span, Zone};
use crate::workbook::budget::Budget;
use crate::workbook::meaning::Read;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// The trail goes from a cell to those that read it.
    ToReaders,
    /// The trail goes from a cell to those that it surely reads.
    ToSources,
}

/// A block of formulas that all read alike, or an array, or a defined name.
struct Fill {
    /// Where its formulas stand.
    users: Zone,
    /// This locates their results: it is `RC` for cells, and a fixed zone for an array or a name.
    results: Read,
    reads: Rc<[Read]>,
}

#[derive(Default)]
pub struct Fills {
    all: Vec<Fill>,
    /// The latest fill that starts in each column.
    by_column: HashMap<i32, usize>,
}

impl Fills {
    /// Adds the formula in the cell `user`, whose results are there unless they are `elsewhere`. It
    /// returns whether that takes one more fill, which the caller counts against its budget.
    ///
    /// Formulas must come row by row to be joined. Cells are first joined along a row, and such a
    /// run then joins the fill just above it.
    pub fn add(&mut self, user: Zone, elsewhere: Option<Zone>, reads: &Rc<[Read]>) -> bool {
        let itself = Read::new(
            Some(user.sheets),
            RelativeArea([Ends { fixed: None, moving: Some(Span::one(0)) }; 2]),
        );
        let new = Fill {
            users: user,
            results: elsewhere.map_or(itself, Read::of_zone),
            reads: Rc::clone(reads),
        };
        // A run grows along its row, so it is the column that changes.
        if self.all.last_mut().is_some_and(|run| run.take_in(&new, Axis::Column)) {
            return false;
        }
        // If the last run joins the fill above, the new one takes its place and the count stays.
        let is_joined = self.end_run();
        self.all.push(new);
        !is_joined
    }

    /// The last run can't grow along its row, so it may now join the fill above it. Returns whether
    /// it did.
    fn end_run(&mut self) -> bool {
        let Some(run) = self.all.pop() else { return false };
        let column = run.users.cells[1].0;
        if let Some(&above) = self.by_column.get(&column)
            && self.all[above].take_in(&run, Axis::Row)
        {
            return true;
        }
        self.by_column.insert(column, self.all.len());
        self.all.push(run);
        false
    }

    /// All that is reached from the `starts`, and they themselves.
    pub fn follow(
        &self,
        starts: Vec<Zone>,
        direction: Direction,
        budget: &mut Budget<'_>,
    ) -> io::Result<Region> {
        let mut links = Vec::new();
        for fill in &self.all {
            let chains = fill.chains(direction);
            let [entrances, _] = fill.entrances_and_exits(direction);
            for from in entrances {
                budget.keep(size_of::<Link<'_>>())?;
                // A reference may wrap round the grid, so its users are split into pieces there.
                links.extend(
                    from.pieces(fill.users)
                        .map(|users| Link { fill, from, users, chains }.indexed()),
                );
            }
        }
        let mut links = RTree::bulk_load(links);
        // A link is used only once, so sure zones go first. Otherwise a sure reader could be marked
        // as doubtful.
        let mut queue = VecDeque::from_iter(starts.into_iter().map(|zone| Indexed(zone, None)));
        let mut reached = Vec::new();
        while let Some(Indexed(zone, doubt)) = queue.pop_front() {
            reached.push(Indexed(zone, doubt));
            for Indexed(_, link) in
                Vec::from_iter(links.drain_in_envelope_intersecting(envelope(zone)))
            {
                let users = link.users_of(zone);
                for cells in around(users.cells, link.users.cells) {
                    links.insert(Link { users: Zone { cells, ..users }, ..link }.indexed());
                }
                let doubt = link.from.doubt.or(doubt);
                let [_, exits] = link.fill.entrances_and_exits(direction);
                // `--feeds` follows only what a formula surely reads.
                for to in exits.iter().filter(|to| to.doubt.is_none()) {
                    budget.keep(size_of::<Zone>())?;
                    for piece in to.pieces(users) {
                        let next = Indexed(to.zone(piece), doubt);
                        if doubt.is_none() { queue.push_front(next) } else { queue.push_back(next) }
                    }
                }
            }
        }
        Ok(Region::new(reached))
    }
}

impl Fill {
    /// Grows by `next` along `axis`, if that is like it and lies just after it.
    fn take_in(&mut self, next: &Self, axis: Axis) -> bool {
        let axis = axis as usize;
        let cells = self.users.cells;
        let more = next.users.cells;
        // `results` holds the sheet, so fills on different sheets never join.
        let fits = cells[axis].1 + 1 == more[axis].0
            && cells[1 - axis] == more[1 - axis]
            && self.results == next.results
            && self.reads == next.reads;
        if fits {
            self.users.cells[axis].1 = more[axis].1;
        }
        fits
    }

    /// A trail comes in by the first of these, and goes on by the second.
    fn entrances_and_exits(&self, direction: Direction) -> [&[Read]; 2] {
        let results = std::slice::from_ref(&self.results);
        if direction == Direction::ToReaders {
            [&self.reads, results]
        } else {
            [results, &self.reads]
        }
    }

    /// Says for each axis whether a trail surely goes on from each cell to the one before, and to
    /// the one after.
    fn chains(&self, direction: Direction) -> [[bool; 2]; 2] {
        let reads_neighbour = |axis: usize, step: i32| {
            let has = |read: &Read, axis: usize, offset| {
                read.area.0[axis].moving.is_some_and(|span| span.contains(offset))
            };
            // The read must differ from `results` only in its area, so it is sure, on this sheet
            // and not resized.
            let is_plain = |read: &Read| *read == Read { area: read.area, ..self.results };
            self.reads
                .iter()
                .any(|read| is_plain(read) && has(read, axis, step) && has(read, 1 - axis, 0))
        };
        // A cell that reads the one before it passes a trail to readers onwards, so there the steps
        // swap.
        let steps = if direction == Direction::ToSources { [-1, 1] } else { [1, -1] };
        [0, 1].map(|axis| steps.map(|step| reads_neighbour(axis, step)))
    }
}

/// The `users` of a fill that a trail has yet to come to by way of `from`.
#[derive(Clone, Copy)]
struct Link<'a> {
    fill: &'a Fill,
    from: &'a Read,
    users: Zone,
    chains: [[bool; 2]; 2],
}

impl Link<'_> {
    fn indexed(self) -> Indexed<Self> {
        Indexed(self.from.zone(self.users), self)
    }

    /// Finds the users that `zone` leads to. A chain such as `B5=B4+A5` is crossed in one step.
    fn users_of(&self, zone: Zone) -> Zone {
        let mut cells = self.from.users_of(self.users, zone.cells);
        for ((span, all), [goes_back, goes_on]) in
            cells.iter_mut().zip(self.users.cells).zip(self.chains)
        {
            *span =
                Span(if goes_back { all.0 } else { span.0 }, if goes_on { all.1 } else { span.1 });
        }
        Zone { cells, ..self.users }
    }
}

/// The blocks that are left of `whole` without its `part`.
fn around(part: Block, [rows, columns]: Block) -> impl Iterator<Item = Block> {
    let sides = |whole: Span, part: Span| [Span(whole.0, part.0 - 1), Span(part.1 + 1, whole.1)];
    let above_and_below = sides(rows, part[0]).map(|rows| [rows, columns]);
    let beside = sides(columns, part[1]).map(|columns| [part[0], columns]);
    above_and_below
        .into_iter()
        .chain(beside)
        .filter(|block| !block.iter().any(|span| span.is_empty()))
}

//! Finds the lines that read a place.
//!
//! Whether a formula reads the target can depend on where it is used: a format's references sweep
//! over its areas, a name's move to the cell that uses it, and `#This Row` is the user's row. So the
//! question is turned round. `walk` gives a formula's zones, the cells from which it would read the
//! target, and a line is a reader if it stands in one. Thus each name is resolved only once, and so is
//! a formula that fills a column.

mod tables;
mod walk;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::mem::replace;

use self::tables::Tables;
use self::walk::{Anchor, COMPUTED, Context, Doubt, Reading, Sheet, Site, Value, Zone};
use super::answer::Memo;
use super::request::Target;
use crate::workbook::area::{AXES, Block, Span, block, overlap};
use crate::workbook::entry::{EntryKind, EntryRef};
use crate::workbook::place::{Place, each_area};
use crate::workbook::read::Catalog;
use crate::workbook::refusal::{OVERHEAD, check_memory, refused};

/// Each use of a name goes through its zones, so this bounds the time.
const MOST_ZONES: usize = 256;
const TOO_MANY_ZONES: &str =
    "a defined name reaches the place by more relative references than the limit of 256";

/// What is known of the target before any sheet is read.
pub struct Search<'a> {
    context: Context<'a>,
    /// Those of each defined name, through other names to any depth.
    zones: Vec<Vec<Zone>>,
}

impl<'a> Search<'a> {
    pub fn new(target: &Target, catalog: &'a Catalog) -> io::Result<Self> {
        let (sheets, mut numbers, mut names) = (&*catalog.sheets, HashMap::new(), Vec::new());
        for EntryRef { info, text, .. } in catalog.sections[sheets.all().len()].entries.iter() {
            if let Some(Place::Name(name)) = info.place.as_deref() {
                numbers.entry((info.sheet, name.to_lowercase())).or_insert(names.len());
                let (own_sheet, anchor) = (Sheet::OfUser, Anchor::Name);
                names.push((text, Site { sheet: info.sheet, own_sheet, anchor, user: None }));
            }
        }
        let context = Context {
            sheets,
            target_sheet: target.sheet_among(sheets),
            target: block(target.cells),
            tables: Tables::new(&catalog.tables),
            names: numbers,
            values: Vec::new(),
            lambdas: HashSet::new(),
        };
        let mut this = Self { context, zones: vec![Vec::new(); names.len()] };
        let holds_lambda = |&name: &usize| names[name].0.to_ascii_uppercase().contains("LAMBDA(");
        let lambdas = Vec::from_iter((0..names.len()).filter(holds_lambda));
        if !lambdas.is_empty() {
            // No name counts as a function yet, so these users name a LAMBDA without calling it.
            let users = this.resolve(&names, &mut { catalog.remembered })?.users;
            spread(lambdas, &users, |name| this.context.lambdas.insert(name));
        }
        let mut bytes = catalog.remembered;
        let Links { users, holders } = this.resolve(&names, &mut bytes)?;
        let mut last_given = vec![0; names.len()];
        for (number, (zone, holders)) in (1..).zip(holders) {
            let mut most = 0;
            spread(holders, &users, |name| {
                let is_new = replace(&mut last_given[name], number) != number;
                if is_new {
                    this.zones[name].push(zone);
                    (most, bytes) = (most.max(this.zones[name].len()), bytes + size_of::<Zone>());
                }
                is_new
            });
            check_memory(bytes)?;
            if most > MOST_ZONES {
                return Err(refused(TOO_MANY_ZONES));
            }
        }
        Ok(this)
    }

    /// Walks each name after those that it uses. The stack is not the thread's, as a chain may be long.
    fn resolve(&mut self, names: &[(&str, Site)], bytes: &mut usize) -> io::Result<Links> {
        let mut links = Links { users: vec![Vec::new(); names.len()], holders: Default::default() };
        // A name that is met within its own formula has no value yet.
        self.context.values = vec![Some(Value::anywhere_on(Sheet::Target, COMPUTED)); names.len()];
        let mut is_seen = vec![false; names.len()];
        let mut stack = Vec::from_iter((0..names.len()).map(|name| (name, false)));
        while let Some((name, is_ready)) = stack.pop() {
            if !is_ready && replace(&mut is_seen[name], true) {
                continue;
            }
            let reading = self.context.walk(names[name].0, names[name].1);
            *bytes += 16 * reading.names.len() + OVERHEAD * reading.zones.len();
            check_memory(*bytes)?;
            if !is_ready && !reading.names.is_empty() {
                stack.push((name, true));
                stack.extend(reading.names.iter().map(|&used| (used, false)));
                continue;
            }
            self.context.values[name] = reading.value;
            reading.names.iter().for_each(|&used| links.users[used].push(name));
            for zone in reading.zones {
                links.holders.entry(zone).or_default().push(name);
            }
        }
        Ok(links)
    }
}

struct Links {
    /// The names that use each name.
    users: Vec<Vec<usize>>,
    /// The names whose own formulas have each zone.
    holders: BTreeMap<Zone, Vec<usize>>,
}

/// Offers `take` the `names` and all that use them. It returns `false` for one that it has had before.
fn spread(mut names: Vec<usize>, users: &[Vec<usize>], mut take: impl FnMut(usize) -> bool) {
    names.retain(|&name| take(name));
    while let Some(name) = names.pop() {
        names.extend(users[name].iter().filter(|&&user| take(user)));
    }
}

/// Judges the entries of one section.
pub struct Readers<'a> {
    search: &'a Search<'a>,
    formulas: Memo<Reading>,
    /// The areas of the last format or validation, which all its rules share, and their text.
    areas: (Vec<Block>, String),
}

impl<'a> Readers<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self { search, formulas: Memo::default(), areas: Default::default() }
    }

    /// `None` if `entry` does not read the target, and otherwise why that is in doubt, if it is.
    /// Entries with the same `r1c1` must have the same formula in that notation.
    pub fn judge(
        &mut self,
        EntryRef { info, text, .. }: EntryRef<'_>,
        r1c1: &[u8],
    ) -> Option<Doubt> {
        let (Search { context, zones }, cell) = (self.search, info.origin.position());
        let is_on_target_sheet = info.sheet.is_some() && info.sheet == context.target_sheet;
        let own_sheet = if is_on_target_sheet { Sheet::Target } else { Sheet::Other };
        let anchor = Anchor::Cell(info.written_for().position());
        let mut site = Site { sheet: info.sheet, own_sheet, anchor, user: None };
        let (own_cell, grid) = ([cell.map(Span::one)], [AXES.map(Span::all)]);
        let users = match info.place.as_deref() {
            Some(Place::Table(_) | Place::Link(_)) => return None,
            Some(Place::Format(areas) | Place::Validation(areas)) => {
                if self.areas.1 != *areas {
                    self.areas = (each_area(areas).flatten().map(block).collect(), areas.clone());
                }
                if self.areas.0.is_empty() { &own_cell } else { &self.areas.0[..] }
            }
            Some(Place::Name(_)) => {
                site.anchor = Anchor::Name;
                &grid
            }
            _ => &own_cell,
        };
        // A data table takes its formulas and inputs from the row above it and the column left of it.
        if info.kind == EntryKind::DataTable && is_on_target_sheet {
            let [rows, columns] = block(info.cells()?).map(|span| Span(span.0 - 1, span.1));
            let edges = [[Span::one(rows.0), columns], [rows, Span::one(columns.0)]];
            if edges.into_iter().any(|edge| overlap(edge, context.target)) {
                return Some(None);
            }
        }
        let verdict = |reading: &Reading| {
            let of_names = reading.names.iter().flat_map(|&name| &zones[name]);
            let held = reading.zones.iter().chain(of_names).filter(|zone| {
                (is_on_target_sheet || !zone.is_local)
                    && users.iter().any(|&cells| overlap(cells, zone.cells))
            });
            held.map(|zone| zone.doubt).min_by_key(Option::is_some)
        };
        let found = match info.place {
            None => verdict(&self.formulas.get(r1c1, || context.walk(text, site))),
            Some(_) => verdict(&context.walk(text, site)),
        };
        // What is in doubt for the formula wherever it stands may be clear for this one cell.
        if found?.is_some() && *users == own_cell {
            return verdict(&context.walk(text, Site { user: Some(cell), ..site }));
        }
        found
    }
}

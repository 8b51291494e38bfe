//! Works out what each defined name stands for and reads.

use std::collections::BTreeMap;
use std::io;
use std::mem::replace;

use super::book::{Book, Name, key};
use super::reading::{Doubt, Read};
use super::site::Site;
use super::tables::Tables;
use crate::address::SheetNames;
use crate::formula::Dialect;
use crate::formula::stored::{self, Token, TokenKind};
use crate::workbook::budget::Budget;
use crate::workbook::place::Place;
use crate::workbook::read::Catalog;
use crate::workbook::refusal::refused;

/// Each use of a name takes in those of its references that move, so this bounds the time.
const MOST_MOVING: usize = 256;
const TOO_MANY: &str = "a defined name leads to more relative references than the limit of 256";

/// What the names' own formulas hold.
#[derive(Default)]
struct Links {
    /// The names that use each name.
    users: Vec<Vec<usize>>,
    /// These users have the name outside a string.
    judged_users: Vec<Vec<usize>>,
    moving: BTreeMap<Read, Vec<usize>>,
    doubts: BTreeMap<Doubt, Vec<usize>>,
    broken: Vec<usize>,
}

impl Links {
    /// A name is broken, or in doubt, if one that it uses is.
    fn hand_on_faults_and_doubts(&self, names: &mut [Name<'_>]) {
        spread(&self.judged_users, &self.broken, |name| !replace(&mut names[name].is_broken, true));
        for (&doubt, holders) in &self.doubts {
            spread(&self.users, holders, |name| {
                let is_new = names[name].doubt.is_none();
                names[name].doubt.get_or_insert(doubt);
                is_new
            });
        }
    }

    /// A name takes each read that moves, from all the names that it uses.
    fn hand_on_moving_reads(
        &self,
        names: &mut [Name<'_>],
        budget: &mut Budget<'_>,
    ) -> io::Result<()> {
        // Names may use each other densely, so the test for each use looks only at this small
        // array.
        let mut last_given = vec![usize::MAX; names.len()];
        for (number, (&read, holders)) in self.moving.iter().enumerate() {
            let is_new = |name: usize| replace(&mut last_given[name], number) != number;
            let takers = spread(&self.users, holders, is_new);
            budget.keep(takers.len() * size_of::<Read>())?;
            for name in takers {
                if names[name].moving.len() == MOST_MOVING {
                    return Err(refused(TOO_MANY));
                }
                names[name].moving.push(read);
            }
        }
        Ok(())
    }
}

impl<'a> Book<'a> {
    pub fn new(catalog: &'a Catalog, budget: &mut Budget<'_>) -> io::Result<Self> {
        let sheets = &*catalog.sheets;
        let tables = Tables::new(&catalog.tables);
        let mut book = Self { sheets, tables, names: Vec::new(), numbers: Default::default() };

        for entry in catalog.sections[sheets.all().len()].entries.iter() {
            let Some(Place::Name(spelling)) = entry.info.place.as_deref() else { continue };
            book.numbers.entry((entry.info.sheet, key(spelling))).or_insert(book.names.len());
            // A name that is met within its own formula has no value yet.
            let value = vec![book.anything(Doubt::Computed)];
            book.names.push(Name {
                spelling,
                entry,
                value,
                moving: Vec::new(),
                doubt: None,
                is_broken: false,
                is_lambda: false,
                uses_lambda: false,
            });
        }
        book.find_lambdas(*budget)?;
        let links = book.link(budget)?;
        links.hand_on_faults_and_doubts(&mut book.names);
        links.hand_on_moving_reads(&mut book.names, budget)?;
        Ok(book)
    }

    /// Marks the names that may be called as functions.
    fn find_lambdas(&mut self, mut budget: Budget<'_>) -> io::Result<()> {
        let holders = Vec::from_iter(
            (0..self.names.len())
                .filter(|&name| holds_lambda(self.names[name].entry.text, self.sheets)),
        );
        if holders.is_empty() {
            return Ok(());
        }
        // No name counts as a function yet, so these links do not depend on what is a LAMBDA.
        let links = self.link(&mut budget)?;
        let names = &mut self.names;
        let mut may_be_lambda =
            Vec::from_iter(names.iter().map(|name| is_one_name(name.entry.text, self.sheets)));
        holders.iter().for_each(|&name| may_be_lambda[name] = true);
        spread(&links.users, &holders, |name| {
            may_be_lambda[name] && !replace(&mut names[name].is_lambda, true)
        });
        spread(&links.users, &holders, |name| !replace(&mut names[name].uses_lambda, true));
        Ok(())
    }

    /// Walks each name after those that it uses. The stack is not the thread's, as a chain may be
    /// long.
    fn link(&mut self, budget: &mut Budget<'_>) -> io::Result<Links> {
        let users = vec![Vec::new(); self.names.len()];
        let mut links = Links { judged_users: users.clone(), users, ..Links::default() };
        let mut is_seen = vec![false; self.names.len()];
        let mut stack = Vec::from_iter((0..self.names.len()).map(|name| (name, false)));
        while let Some((name, is_ready)) = stack.pop() {
            if !is_ready && replace(&mut is_seen[name], true) {
                continue;
            }
            let entry = self.names[name].entry;
            let (found, value) = self.walk(entry.text, Site::of(entry.info));
            if !is_ready && found.names.iter().any(|&used| !is_seen[used]) {
                stack.push((name, true));
                stack.extend(found.names.iter().map(|&used| (used, false)));
                continue;
            }
            budget.keep(
                16 * (found.names.len() + found.judged_names.len())
                    + size_of::<Read>() * (value.len() + found.reads.len()),
            )?;
            self.names[name].value = value;
            found.names.iter().for_each(|&used| links.users[used].push(name));
            found.judged_names.iter().for_each(|&used| links.judged_users[used].push(name));
            links.broken.extend(found.fault.and(Some(name)));
            for read in found.reads {
                read.doubt.inspect(|&doubt| links.doubts.entry(doubt).or_default().push(name));
                if read.moves() {
                    links.moving.entry(read).or_default().push(name);
                }
            }
        }
        Ok(links)
    }
}

/// Offers `take` the `names` and all their `users`, at any depth, and returns those that it took.
/// It must refuse one that it has had before.
fn spread(
    users: &[Vec<usize>],
    names: &[usize],
    mut take: impl FnMut(usize) -> bool,
) -> Vec<usize> {
    let mut taken = Vec::from_iter(names.iter().copied().filter(|&name| take(name)));
    let mut next = 0;
    while let Some(&name) = taken.get(next) {
        taken.extend(users[name].iter().filter(|&&user| take(user)));
        next += 1;
    }
    taken
}

fn holds_lambda(formula: &str, sheets: &SheetNames) -> bool {
    let capitals = formula.to_ascii_uppercase();
    let is_lambda = |token: &Token| {
        token.kind == TokenKind::Function
            && matches!(token.text(capitals.as_bytes()), b"LAMBDA" | b"_XLFN.LAMBDA")
    };
    capitals.contains("LAMBDA")
        && stored::tokens(formula, Dialect::Excel, sheets).iter().any(is_lambda)
}

/// Whether `formula` is only another name, perhaps after a prefix.
fn is_one_name(formula: &str, sheets: &SheetNames) -> bool {
    let tokens = stored::tokens(formula, Dialect::Excel, sheets);
    tokens.iter().all(|token| {
        matches!(token.kind, TokenKind::Name | TokenKind::Prefix { .. } | TokenKind::Space)
    })
}

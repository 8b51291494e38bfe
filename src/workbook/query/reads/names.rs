//! The vantages of each defined name, through other names to any depth.

use std::collections::HashMap;
use std::io;

use super::vantages::{Sight, Vantage};
use crate::formula::stored::{Operand, Prefix, each_operand};
use crate::workbook::place::{A1, Place};
use crate::workbook::read::Catalog;
use crate::workbook::refusal::{OVERHEAD, check_memory};

/// A name's position among the workbook's.
type NameNumber = usize;
/// A vantage's position in `NameVantages::all`.
type VantageNumber = u32;

#[derive(Default)]
pub struct NameVantages {
    /// By their scopes, and their spellings in small letters.
    numbers: HashMap<(Option<usize>, String), NameNumber>,
    is_lambda: Vec<bool>,
    /// Without one, the many functions of a workbook need not be looked up.
    has_lambda: bool,
    /// Each different vantage that a name has, and those of each name.
    all: Vec<Vantage>,
    of_name: Vec<Vec<VantageNumber>>,
}

impl NameVantages {
    pub fn new(catalog: &Catalog, sight: &Sight<'_>) -> io::Result<Self> {
        let (sheets, spent_bytes) = (&*catalog.sheets, &mut { catalog.remembered });
        let entries = catalog.sections[sheets.all().len()].entries.iter();
        let names = Vec::from_iter(entries.filter_map(|entry| match entry.info.place.as_deref() {
            Some(Place::Name(name)) => Some((name, entry.info.sheet, entry.text)),
            _ => None,
        }));
        let mut this = Self { of_name: vec![Vec::new(); names.len()], ..Self::default() };
        for (number, (name, scope, formula)) in names.iter().enumerate() {
            this.numbers.entry((*scope, name.to_lowercase())).or_insert(number);
            let called = formula.split_once('(').map(|(function, _)| function.trim());
            this.is_lambda.push(called.is_some_and(|function| is_function(function, "LAMBDA")));
        }
        this.has_lambda = this.is_lambda.contains(&true);

        // The names whose own formulas have each vantage, and those that use each name.
        let mut holders = HashMap::<Vantage, Vec<NameNumber>>::new();
        let mut users = vec![Vec::new(); names.len()];
        for (number, (_, scope, formula)) in names.iter().enumerate() {
            let mut spent = Ok(());
            let mut note = |list: &mut Vec<NameNumber>, bytes| {
                if spent.is_ok() && list.last() != Some(&number) {
                    *spent_bytes += bytes;
                    spent = check_memory(*spent_bytes);
                    list.push(number);
                }
                spent.is_ok()
            };
            // An invalid name is reported when its own line comes.
            each_operand(formula, sheets, *scope, |prefix, operand| {
                match this.number(*scope, prefix, operand) {
                    Some(used) => _ = note(&mut users[used], 16),
                    None => sight.each_vantage(prefix, operand, A1, &mut |vantage| {
                        note(holders.entry(vantage).or_default(), OVERHEAD);
                    }),
                }
            });
            spent?;
        }

        // Most names that read the target do so from everywhere, and then need no other vantage.
        let mut holders = Vec::from_iter(holders);
        holders.sort_by_key(|(vantage, _)| !vantage.is_everywhere());
        for (vantage, names) in holders {
            this.spread(vantage, names, &users, spent_bytes)?;
        }
        Ok(this)
    }

    /// Gives `vantage` to `names`, and to all that use them. Each gets it once, so neither a loop nor a
    /// name that is reached in many ways costs more.
    fn spread(
        &mut self,
        vantage: Vantage,
        mut names: Vec<NameNumber>,
        users: &[Vec<NameNumber>],
        spent_bytes: &mut usize,
    ) -> io::Result<()> {
        // The budget allows far fewer than would overflow.
        let number = self.all.len() as VantageNumber;
        self.all.push(vantage);
        while let Some(name) = names.pop() {
            let own = &mut self.of_name[name];
            let has_it = |&last: &u32| last == number || self.all[last as usize].is_everywhere();
            if !own.last().is_some_and(has_it) {
                *spent_bytes += 2 * size_of::<VantageNumber>();
                check_memory(*spent_bytes)?;
                own.push(number);
                names.extend(&users[name]);
            }
        }
        Ok(())
    }

    /// The vantages of `operand`, if it is a defined name in a formula on `sheet`.
    #[inline]
    pub fn find(
        &self,
        sheet: Option<usize>,
        prefix: Prefix,
        operand: Operand<'_>,
    ) -> Option<impl Iterator<Item = Vantage>> {
        let numbers = &self.of_name[self.number(sheet, prefix, operand)?];
        Some(numbers.iter().map(|&number| self.all[number as usize]))
    }

    #[inline]
    fn number(
        &self,
        sheet: Option<usize>,
        prefix: Prefix,
        operand: Operand<'_>,
    ) -> Option<NameNumber> {
        let (name, is_called) = match operand {
            _ if self.numbers.is_empty() => return None,
            Operand::Name(name) => (name, false),
            Operand::Function(name) if self.has_lambda => (name, true),
            Operand::Function(_) | Operand::Area(_) | Operand::Table { .. } => return None,
        };
        let scope = match prefix {
            Prefix::None => sheet,
            Prefix::Span(first, _) => Some(first),
            Prefix::Workbook => None,
            Prefix::Elsewhere => return None,
        };
        // A sheet's own name hides the workbook's.
        let mut key = (scope, name.to_lowercase());
        let &number = self.numbers.get(&key).or_else(|| {
            key.0 = None;
            self.numbers.get(&key)
        })?;
        // `RATE(` is not the name `Rate`.
        (!is_called || self.is_lambda[number]).then_some(number)
    }
}

/// Whether `stored` is the function `name`. A workbook stores newer ones with `_xlfn.` before them.
pub fn is_function(stored: &str, name: &str) -> bool {
    stored.strip_prefix("_xlfn.").unwrap_or(stored).eq_ignore_ascii_case(name)
}

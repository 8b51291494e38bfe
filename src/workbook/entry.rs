//! Entries as they go from the reader to a query: in batches, whose texts share one buffer.

use std::ops::Range;
use std::sync::Arc;

use super::place::Place;
use super::refusal::OVERHEAD;
use crate::address::cell::{Cell, Notation};
use crate::address::range::CellRange;
use crate::address::sheet::SheetNames;
use crate::formula::stored::{self, Template};
use crate::formula::{is_canonical, push_cell};
use crate::invalid::Invalid;
use crate::record::{BATCH, Convert, FastPath, LONGEST_LINE, Offsets, Results, RowMask, Values};
use crate::simd::Instructions;

/// What an entry's text is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Formula,
    /// Excel shows these two in braces.
    Array,
    DataTable,
    /// A cell's value. These are read only for the search for odd cells.
    Number,
    /// What a link stands for.
    Path,
}

/// A formula that several cells share.
pub struct Shared {
    pub text: String,
    /// The cell that holds the text, which need not be the first of those that share it.
    pub cell: Cell,
    template: Option<Template>,
}

impl Shared {
    pub fn new(text: &str, cell: Cell, sheets: &SheetNames) -> Self {
        Self { text: text.to_owned(), cell, template: Template::read(text, sheets, cell) }
    }

    /// What it counts for against the limit on memory.
    pub fn bytes(&self) -> usize {
        OVERHEAD + self.text.len() + self.template.as_ref().map_or(0, Template::bytes)
    }
}

/// All that is known of an entry but its own text.
#[derive(Clone)]
pub struct EntryInfo {
    pub kind: Kind,
    /// Its position among the sheets.
    pub sheet: Option<usize>,
    /// The cell that its relative references count from.
    pub origin: Cell,
    /// `None` if it stands in that cell. The rules of a format share one list of areas.
    pub place: Option<Arc<Place>>,
    pub shared: Option<Arc<Shared>>,
    /// Why it can't be converted, whatever its text is.
    pub fault: Option<Invalid>,
}

impl EntryInfo {
    #[inline]
    pub fn new(kind: Kind, sheet: Option<usize>, origin: Cell) -> Self {
        Self { kind, sheet, origin, place: None, shared: None, fault: None }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place.into()), ..self }
    }

    /// The cells that hold the formula, if cells do.
    pub fn cells(&self) -> Option<CellRange> {
        match self.place.as_deref() {
            None => Some(self.origin.into()),
            Some(&Place::Array(cells)) => Some(cells),
            Some(_) => None,
        }
    }

    /// The cell that the text's relative references are right for.
    pub fn written_for(&self) -> Cell {
        self.shared.as_ref().map_or(self.origin, |shared| shared.cell)
    }
}

/// A borrowed entry.
#[derive(Clone, Copy)]
pub struct EntryRef<'a> {
    pub info: &'a EntryInfo,
    /// As it is stored: in A1, with no `=`.
    pub text: &'a str,
}

impl<'a> EntryRef<'a> {
    /// `own_text` counts unless the entry shares a formula.
    #[inline]
    pub fn new(info: &'a EntryInfo, own_text: &'a str) -> Self {
        Self { info, text: info.shared.as_ref().map_or(own_text, |shared| &shared.text) }
    }

    /// Fills `out` with the text as Excel shows it in the notation `to`, once it is copied to `cell`.
    #[inline]
    pub fn convert(
        self,
        sheets: &SheetNames,
        to: Notation,
        cell: Cell,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        if let Some(cause) = self.info.fault {
            return Err(cause);
        } else if matches!(self.info.kind, Kind::Number | Kind::Path) {
            self.copy(out);
            return Ok(());
        }
        let template = self.info.shared.as_ref().and_then(|shared| shared.template.as_ref());
        if template.and_then(|it| self.wrap(out, |out| it.push(to, cell, out))).is_some() {
            return Ok(());
        }
        self.wrap(out, |out| {
            stored::convert(self.text, sheets, to, [self.info.written_for(), cell], out)
        })
    }

    /// Fills `out` with the text, neither converted nor moved.
    pub fn copy(self, out: &mut Vec<u8>) {
        self.wrap(out, |out| out.extend_from_slice(self.text.as_bytes()));
    }

    /// Fills `out` with what `write` appends, in the signs of its kind: `=A1`, or `{=A1}`.
    #[inline]
    fn wrap<T>(self, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let is_array = matches!(self.info.kind, Kind::Array | Kind::DataTable);
        out.clear();
        out.extend(is_array.then_some(b'{'));
        out.extend((is_array || self.info.kind == Kind::Formula).then_some(b'='));
        let written = write(out);
        out.extend(is_array.then_some(b'}'));
        written
    }
}

#[derive(Clone, Default)]
pub struct EntryBatch {
    entries: Vec<(EntryInfo, Range<usize>)>,
    /// Each has a `=` before it, so that a formula can be listed from here.
    texts: String,
}

impl EntryBatch {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.texts.clear();
    }

    /// What it counts for against the limit on memory.
    pub fn bytes(&self) -> usize {
        self.entries.len() * OVERHEAD + self.texts.len()
    }

    #[inline(always)]
    pub fn push(&mut self, info: EntryInfo, text: &str) {
        let start = self.texts.len() + 1;
        self.entries.push((info, start..start + text.len()));
        self.texts.push('=');
        self.texts.push_str(text);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<EntryRef<'_>> {
        let (info, text) = self.entries.get(index)?;
        Some(EntryRef::new(info, &self.texts[text.clone()]))
    }

    /// Where an entry is in `texts`, with its `=`, if it is a cell's own formula.
    #[inline]
    fn plain_formula(&self, index: usize) -> Option<Range<usize>> {
        let (EntryInfo { kind, place, shared, fault, .. }, text) = &self.entries[index];
        let is_plain = matches!((kind, place, shared, fault), (Kind::Formula, None, None, None));
        (is_plain && text.len() < LONGEST_LINE).then(|| text.start - 1..text.end)
    }

    pub fn iter(&self) -> impl Iterator<Item = EntryRef<'_>> {
        (0..).map_while(|index| self.get(index))
    }
}

/// The fast twin of [`EntryRef::convert`], for formulas that a cell has to itself. It copies those that
/// need no change, and gives the rest to the fast path of `formula`, many at a time.
pub struct PlainFormulas {
    to: Notation,
    fast_path: Box<dyn FastPath>,
    /// A table of cells and their formulas, as the fast path takes it.
    table: Vec<u8>,
    /// The entries that can't simply be copied, and the results of each [`BATCH`] of them.
    indexes: Vec<usize>,
    results: Vec<Results>,
}

impl PlainFormulas {
    pub fn new(to: Notation, simd: bool) -> Self {
        let fast_path = stored::options(to).fast_path(Instructions::detect(simd));
        Self { to, fast_path, table: Vec::new(), indexes: Vec::new(), results: Vec::new() }
    }

    /// Each entry of `batch`, with its converted formula unless that is declined.
    #[inline]
    pub fn convert<'a>(
        &'a mut self,
        batch: &'a EntryBatch,
    ) -> impl Iterator<Item = (EntryRef<'a>, Option<&'a [u8]>)> {
        self.run_fast_path(batch);
        let (Self { indexes, results, .. }, mut taken) = (&*self, 0);
        batch.iter().enumerate().map(move |(index, entry)| {
            if indexes.get(taken) != Some(&index) {
                return (entry, batch.plain_formula(index).map(|at| &batch.texts.as_bytes()[at]));
            }
            let (results, row) = (&results[taken / BATCH], taken % BATCH);
            taken += 1;
            (entry, Some(results.get(row)).filter(|formula| !formula.is_empty()))
        })
    }

    #[inline(never)]
    fn run_fast_path(&mut self, batch: &EntryBatch) {
        let Self { to, fast_path, table, indexes, results } = self;
        let (texts, [origins, formulas]) = (batch.texts.as_bytes(), &mut <[Offsets; 2]>::default());
        let may_change =
            |at: Range<usize>| *to != Notation::A1 || !is_canonical(&texts[at.start..], at.len());
        let is_wanted = |&index: &usize| batch.plain_formula(index).is_some_and(may_change);
        indexes.clear();
        indexes.extend((0..batch.entries.len()).filter(is_wanted));
        results.resize_with(results.len().max(indexes.len().div_ceil(BATCH)), Results::default);
        for (indexes, results) in indexes.chunks(BATCH).zip(results) {
            table.clear();
            for (row, &index) in indexes.iter().enumerate() {
                let (info, text) = &batch.entries[index];
                // The fast path reads a cell backwards, so something must end it.
                table.push(b'\n');
                let start = table.len();
                push_cell(info.origin, table);
                origins.set(row, start..table.len());
                formulas.set(row, table.len()..table.len() + 1 + text.len());
                table.extend_from_slice(&texts[text.start - 1..text.end]);
            }
            origins.set_count(indexes.len());
            formulas.set_count(indexes.len());
            let (second, escaped) = (Some(&*origins), RowMask::default());
            results.clear();
            fast_path.values(Values { bytes: table, first: formulas, second, escaped }, results);
        }
    }
}

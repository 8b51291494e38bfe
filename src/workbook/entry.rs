//! Entries as they go from the reader to a query: in batches, whose texts share one buffer.

use std::ops::Range;
use std::sync::Arc;

use super::budget::OVERHEAD;
use super::place::Place;
use crate::address::{Cell, CellRange, Notation, SheetNames};
use crate::formula::stored::{self, Template, Templates};
use crate::invalid::Invalid;

/// What an entry's text is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    Formula,
    /// Excel shows these two in braces.
    Array,
    DataTable,
    /// What a cell with no formula holds. Only some questions need these.
    Value(ValueType),
    /// What a link stands for.
    Path,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueType {
    /// A date is one, though strict workbooks spell it out.
    Number,
    Boolean,
    Error,
    Text,
    /// The entry has the number of one of the workbook's shared strings.
    SharedText,
}

/// A formula that several cells share.
pub struct Shared {
    pub text: String,
    /// The cell that holds the text, which need not be the first of those that share it.
    pub cell: Cell,
    template: Result<Template, Invalid>,
}

impl Shared {
    pub fn new(text: &str, cell: Cell, sheets: &SheetNames) -> Self {
        let mut template = Template::default();
        let template = stored::read(text, cell, sheets, &mut template).and(Ok(template));
        Self { text: text.to_owned(), cell, template }
    }

    /// What it counts for against the limit on memory.
    pub fn bytes(&self) -> usize {
        OVERHEAD + self.text.len() + self.template.as_ref().map_or(0, Template::bytes)
    }
}

/// All that is known of an entry but its own text.
#[derive(Clone)]
pub struct EntryInfo {
    pub kind: EntryKind,
    /// This is the position of its sheet, if it has one.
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
    pub fn new(kind: EntryKind, sheet: Option<usize>, origin: Cell) -> Self {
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
    /// The text is as it is stored, in A1 and with no `=`.
    pub text: &'a str,
    /// This starts with the entry's own text. What follows lets that be read in whole blocks.
    padded: &'a str,
}

impl<'a> EntryRef<'a> {
    /// `own_text` counts unless the entry shares a formula.
    #[inline]
    pub fn new(info: &'a EntryInfo, own_text: &'a str) -> Self {
        Self {
            info,
            text: info.shared.as_ref().map_or(own_text, |shared| &shared.text),
            padded: own_text,
        }
    }

    /// Fills `out` with the text as Excel shows it in the notation `to`, once it is copied to
    /// `cell`.
    #[inline]
    pub fn convert(
        self,
        templates: &mut Templates<'_>,
        to: Notation,
        cell: Cell,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        if let Some(cause) = self.info.fault {
            return Err(cause);
        } else if matches!(self.info.kind, EntryKind::Value(_) | EntryKind::Path) {
            self.copy(out);
            return Ok(());
        }
        self.wrap(
            out,
            #[inline(always)]
            |out| match self.info.shared.as_ref().map(|shared| &shared.template) {
                Some(Ok(template)) => stored::spell(template, to, cell, out),
                Some(&Err(cause)) => Err(cause),
                None => templates.convert((self.padded, self.text.len()), to, cell, out),
            },
        )
    }

    /// Fills `out` with the text, neither converted nor moved.
    pub fn copy(self, out: &mut Vec<u8>) {
        self.wrap(out, |out| out.extend_from_slice(self.text.as_bytes()));
    }

    /// Fills `out` with what `write` appends, in the signs of its kind: `=A1`, or `{=A1}`.
    #[inline(always)]
    fn wrap<T>(self, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let is_array = matches!(self.info.kind, EntryKind::Array | EntryKind::DataTable);
        out.clear();
        out.extend(is_array.then_some(b'{'));
        out.extend((is_array || self.info.kind == EntryKind::Formula).then_some(b'='));
        let written = write(out);
        out.extend(is_array.then_some(b'}'));
        written
    }
}

#[derive(Clone, Default)]
pub struct EntryBatch {
    entries: Vec<(EntryInfo, Range<usize>)>,
    /// Each has a `=` before it, which ends a cell that the text before it ends in.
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
        Some(EntryRef {
            padded: &self.texts[text.start..],
            ..EntryRef::new(info, &self.texts[text.clone()])
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = EntryRef<'_>> {
        (0..).map_while(|index| self.get(index))
    }
}

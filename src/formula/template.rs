//! A formula that has been understood: its fixed text, and its references as holes. Formulas of one
//! shape share a template, so only the first is tokenized.
//!
//! ```text
//! formula in C5    =IF(B5>0,SUM(C:C),$A$1)
//! template         =IF(__>0,SUM(___),____)    the holes hold RC[-1], C and R1C1
//! this fits too    =IF(D77>0,SUM(C:C),A9)     the first and the last hole take any cell
//! ```

use std::ops::Range;

use memchr::memchr_iter;

use super::placement::{Care, LONGEST_REFERENCE, Placement};
use super::reference::{AxisPart, Coordinates};
use super::{a1, r1c1};
use crate::address::Notation;
use crate::bytes::{append, equal_start, seldom};
use crate::invalid::Invalid;

/// Fixed text is copied in blocks of this size.
const COPY_BLOCK: usize = 32;

#[derive(Default)]
pub struct Template {
    /// Zeros follow the formula that it was made from, so that a whole block can be read at its
    /// end.
    text: Vec<u8>,
    holes: Vec<Hole>,
    /// What the relative references of `text` count from.
    base: [i32; 2],
    /// This is the formula in R1C1, or is empty if that is unknown. With A1 input it saves
    /// spelling, and with R1C1 input it saves refilling. It is cleared when a hole changes, which
    /// filling a formula down or across never does.
    r1c1: Vec<u8>,
    /// Whether a pinned reference may be spelled otherwise than Excel would, as `a:a` and `01:02`
    /// are.
    may_be_untidy: bool,
}

struct Hole {
    /// Where it is in the text.
    place: Range<usize>,
    filling: Filling,
}

#[repr(u8)]
enum Filling {
    /// Any cell fits here, since none would change how its neighbours are read.
    AnyCell([AxisPart; 2]),
    /// Another cell here could change how the text is read, as in `Q1:Q4!B2`. Whole rows and
    /// columns are pinned too.
    ///
    /// A formula fits only if it has the same text here, which was read as `written`. The
    /// `reference` is that, counted from the current origin.
    Pinned { written: Coordinates, reference: Coordinates, care: Care },
    /// A1 needs quotes round a sheet such as `Top10`, so a `'` is added here.
    Quote,
}

impl Template {
    /// Starts again, as `formula` with no holes. They must be added from left to right.
    pub fn reset(&mut self, formula: &[u8], placement: &Placement) {
        self.set_text(formula);
        self.holes.clear();
        self.r1c1.clear();
        if placement.from == Notation::R1C1 {
            self.r1c1.extend_from_slice(formula);
        }
        self.base = placement.base();
        self.may_be_untidy = false;
    }

    fn set_text(&mut self, formula: &[u8]) {
        self.text.clear();
        self.text.extend_from_slice(formula);
        self.text.extend([0; COPY_BLOCK]);
    }

    #[inline(always)]
    pub fn add_any_cell(&mut self, place: Range<usize>, cell: [AxisPart; 2]) {
        self.holes.push(Hole { place, filling: Filling::AnyCell(offsets(cell, self.base)) });
    }

    pub fn add_pinned(&mut self, place: Range<usize>, written: Coordinates, care: Care) {
        let reference = written.counted_from(self.base);
        // Any zero or small letter counts, since a false alarm only costs time.
        self.may_be_untidy |=
            self.text[place.clone()].iter().any(|byte| matches!(byte, b'0' | b'a'..));
        self.holes.push(Hole { place, filling: Filling::Pinned { written, reference, care } });
    }

    pub fn add_quote(&mut self, at: usize) {
        self.holes.push(Hole { place: at..at, filling: Filling::Quote });
    }

    /// Makes it the template of the same formula as a CSV `field` has it, with each `"` doubled.
    pub fn double_quotes(&mut self, field: &[u8]) {
        let mut quotes = memchr_iter(b'"', &self.text).peekable();
        let mut shift = 0;
        for Hole { place, .. } in &mut self.holes {
            while quotes.next_if(|&quote| quote < place.start).is_some() {
                shift += 1;
            }
            *place = place.start + shift..place.end + shift;
        }
        self.set_text(field);
        self.r1c1.clear();
    }

    /// About how much memory it takes, once it has its R1C1.
    pub fn bytes(&self) -> usize {
        2 * self.text.capacity() + self.holes.capacity() * size_of::<Hole>()
    }

    /// Whether the first `length` of `bytes` are this formula, but for the holes that take any
    /// cell. The holes get the references that are found there, even if the answer is no. `bytes`
    /// may run past the formula, so that whole blocks can be compared.
    #[inline(always)]
    #[expect(
        clippy::redundant_closure,
        reason = "a function that is passed by its name is not inlined"
    )]
    pub fn refit(&mut self, bytes: &[u8], length: usize, placement: &Placement) -> bool {
        if placement.from == Notation::A1 {
            let grid = placement.grid;
            let rest = self.refill(
                bytes,
                placement.base(),
                #[inline(always)]
                |text| a1::read_cell(text, grid),
            );
            return rest == Some(bytes.len() - length);
        }
        // A filled formula repeats its R1C1 exactly. An empty `r1c1` is unknown, and must not
        // match.
        if self.r1c1 == bytes[..length] && length > 0 {
            return true;
        }
        // R1C1 already holds offsets, so its base is zero.
        let rest = self.refill(
            bytes,
            [0; 2],
            #[inline(always)]
            |text| r1c1::read_cell(text),
        );
        let fits = rest == Some(bytes.len() - length);
        if fits {
            bytes[..length].clone_into(&mut self.r1c1);
        }
        fits
    }

    /// Returns how many bytes are left after the formula, if `bytes` start with one that fits.
    #[inline(always)]
    fn refill(
        &mut self,
        mut bytes: &[u8],
        base: [i32; 2],
        read_cell: impl Fn(&[u8]) -> Option<([AxisPart; 2], &[u8])>,
    ) -> Option<usize> {
        let mut compared = 0;
        for Hole { place, filling } in &mut self.holes {
            let has_changed = match filling {
                Filling::AnyCell(cell) => {
                    let (found, rest) =
                        read_cell(strip_fixed(bytes, &self.text, compared..place.start)?)?;
                    bytes = rest;
                    compared = place.end;
                    update(cell, offsets(found, base))
                }
                // `compared` stays, so the pinned text is compared along with the next fixed text.
                Filling::Pinned { written, reference, .. } => {
                    seldom();
                    update(reference, written.counted_from(base))
                }
                Filling::Quote => false,
            };
            if has_changed {
                self.r1c1.clear();
            }
        }
        strip_fixed(bytes, &self.text, compared..self.text.len() - COPY_BLOCK).map(<[u8]>::len)
    }

    /// Whether a formula in A1 that fits it is sure to be spelled as Excel would. A hole for any
    /// cell takes only one that is.
    pub fn is_tidy(&self) -> bool {
        !self.may_be_untidy
    }

    /// This does what [`Self::spell`] does, for the `placement` that it was last read or refitted
    /// at.
    #[inline(always)]
    pub fn convert(&mut self, placement: &Placement, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let start = out.len();
        let keeps_result = placement.only_spells_offsets();
        if keeps_result && !self.r1c1.is_empty() {
            out.extend_from_slice(&self.r1c1);
            return Ok(());
        }
        self.spell(placement, out)?;
        if keeps_result {
            self.r1c1.extend_from_slice(&out[start..]);
        }
        Ok(())
    }

    /// Appends the formula, with its references as `placement` writes them.
    #[inline(always)]
    pub fn spell(&self, placement: &Placement, out: &mut Vec<u8>) -> Result<(), Invalid> {
        let Self { text, holes, .. } = self;
        let text = &text[..];
        append(
            out,
            text.len() + holes.len() * LONGEST_REFERENCE,
            #[inline(always)]
            |out| {
                let mut copied = 0;
                for Hole { place, filling } in holes {
                    out.push_range::<COPY_BLOCK>(text, copied..place.start);
                    copied = place.end;
                    match *filling {
                        Filling::AnyCell(cell) => placement.push_cell(cell, out)?,
                        Filling::Pinned { reference, care, .. } => {
                            seldom();
                            placement.push(reference, care, out)?
                        }
                        Filling::Quote => out.push_byte(b'\''),
                    }
                }
                out.push_range::<COPY_BLOCK>(text, copied..text.len() - COPY_BLOCK);
                Ok(())
            },
        )
    }
}

#[inline(always)]
fn offsets([row, column]: [AxisPart; 2], base: [i32; 2]) -> [AxisPart; 2] {
    [row.counted_from(base[0]), column.counted_from(base[1])]
}

/// Stores `new`, and says whether that is a change.
#[inline(always)]
fn update<T: PartialEq>(old: &mut T, new: T) -> bool {
    let is_change = *old != new;
    if is_change {
        *old = new;
    }
    is_change
}

/// What follows in `bytes`, if they start with `text[fixed]`.
#[inline(always)]
fn strip_fixed<'a>(mut bytes: &'a [u8], text: &[u8], fixed: Range<usize>) -> Option<&'a [u8]> {
    const COMPARE_BLOCK: usize = 16;
    let mut text = &text[fixed.start..];
    let mut length = fixed.end - fixed.start;
    while let (Some(&one), Some(&other)) = (bytes.first_chunk(), text.first_chunk()) {
        match equal_start(one, other) {
            equal if equal >= length => return bytes.get(length..),
            ..COMPARE_BLOCK => return None,
            _ => length -= COMPARE_BLOCK,
        }
        bytes = &bytes[COMPARE_BLOCK..];
        text = &text[COMPARE_BLOCK..];
    }
    bytes.strip_prefix(&text[..length])
}

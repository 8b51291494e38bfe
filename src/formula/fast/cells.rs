//! Converts cells in 64-bit lanes, with no branch on their `$` signs or the signs of their offsets.
//!
//! A word is read backwards from its end, and its result is laid out with one shuffle. Sizes are in bits, as
//! shifts want them. A word that is no cell, or that does not fit in 16 bytes, gets a fault.

use std::array::from_fn;
use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::must_cast;

use crate::address::axis::Grid;
use crate::address::cell::Notation;
use crate::bytes::word::splat;
use crate::formula::options::FormulaOptions;
use crate::simd::lanes::{lanes, reverse_bytes};
use crate::simd::{HALVES, Vector};

pub const LANES: usize = 2 * HALVES;

/// The bytes up to the end of a word, or a result and then junk.
pub type Block = [u8; 16];

/// Two numbers for each lane.
type Pairs = [[u32; 2]; LANES];

/// The result of each word, and then the length of the word and the number of the result's layout. An LF
/// has no length and no result, and any other word with a fault is longer than any.
type Spelled = ([Block; LANES], Pairs);

/// A row or a column.
#[derive(Clone, Copy)]
struct Part {
    index: Vector,
    /// All ones or all zeros.
    is_absolute: Vector,
}

pub struct Cells {
    /// The row and the column.
    parts: [Part; 2],
    /// How long the word is.
    size: Vector,
    /// Not zero for a word that is no cell of the grid.
    faults: Vector,
    is_line_feed: Vector,
}

/// The bytes before the end of a word that have not been read. The last of them is the lowest.
struct Reader {
    near: Vector,
    far: Vector,
    size: Vector,
}

/// The `first` of each pair is below 2^32.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn join(first: Vector, second: Vector) -> Pairs {
    must_cast(*first.or(second.shl64::<32>()).lanes32())
}

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn split(pairs: Pairs) -> [Vector; 2] {
    let both = Vector::from_lanes32(must_cast(pairs));
    [both.and(lanes(u32::MAX.into())), both.shr64_by(lanes(32))]
}

/// All ones for each byte that is from `low` to `high`.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn is_between(bytes: Vector, low: u8, high: u8) -> Vector {
    // Comparisons are signed, so `low` is moved to the least that a byte can be.
    Vector::splat8(0x81 + (high - low)).gt8(bytes.add8(Vector::splat8(0x80 - low)))
}

/// Those of the `flagged` bytes that come before any other, and their size.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn first_run(flagged: Vector) -> (Vector, Vector) {
    let run = flagged.and_not(flagged.sub64(lanes(u64::MAX)));
    (run, run.and(Vector::splat8(8)).sum_bytes64())
}

impl Reader {
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn pass(&mut self, size: Vector) {
        self.near = self.near.shr64_by(size).or(self.far.shl64_by(lanes(64).sub32(size)));
        (self.far, self.size) = (self.far.shr64_by(size), self.size.add32(size));
    }

    /// Passes over the next byte where it is `byte`, in either letter case, and says where that is.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn take(&mut self, byte: u8) -> Vector {
        let compared = if byte.is_ascii_uppercase() { 0xdf } else { 0xff };
        let is_found = self.near.and(lanes(compared)).eq64(lanes(byte.into()));
        self.pass(is_found.and(lanes(8)));
        is_found
    }

    /// Passes over the `flagged` bytes, which are places in `base`. Returns where there are none, and
    /// the value of each four.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn take_places(&mut self, flagged: Vector, base: u32) -> (Vector, Vector) {
        let (run, size) = first_run(flagged);
        let places = self.near.and(run).and(Vector::splat8(if base == 10 { 0x0f } else { 0x1f }));
        self.pass(size);
        let pairs = places.dot8(Vector::splat32(0x1_0001 * (base << 8 | 1)));
        (size.eq64(Vector::ZERO), pairs.dot16(Vector::splat32((base * base) << 16 | 1)))
    }

    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn take_number(&mut self) -> (Vector, Vector) {
        let (is_missing, fours) = self.take_places(is_between(self.near, b'0', b'9'), 10);
        (is_missing, fours.or(fours.shr64_by(lanes(16))).dot16(lanes(10_000 << 16 | 1)))
    }

    /// Reads `R`, `R5`, `R[5]` or `R[-5]`, with `letter` for the R. Returns its faults too.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn take_r1c1(&mut self, letter: u8, origin: Vector) -> (Part, Vector) {
        let is_offset = self.take(b']');
        let (is_bare, value) = self.take_number();
        let (is_negative, is_opened, has_letter) =
            (self.take(b'-'), self.take(b'['), self.take(letter));
        let is_relative = is_offset.or(is_bare);
        let moved =
            origin.and(is_relative).sub64(is_negative.select(value, Vector::ZERO.sub64(value)));
        let faults = is_offset.xor(is_opened).or(is_offset.select(is_bare, is_negative));
        let part = Part { index: moved, is_absolute: is_relative.eq64(Vector::ZERO) };
        (part, faults.or(has_letter.eq64(Vector::ZERO)))
    }
}

impl Cells {
    /// Reads the word that each of `blocks` ends with. `origins` has their rows and their columns.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    pub fn read<const R1C1: bool>(blocks: [Block; LANES], origins: Pairs) -> Self {
        let [evens, odds] =
            [0, 1].map(|odd| Vector::from_halves(from_fn(|half| blocks[2 * half + odd])));
        let (near, far) =
            (reverse_bytes(evens.zip_high64(odds)), reverse_bytes(evens.zip_low64(odds)));
        let (mut reader, origins) = (Reader { near, far, size: Vector::ZERO }, split(origins));
        let ([row, column], faults) = if R1C1 {
            let (column, faults) = reader.take_r1c1(b'C', origins[1]);
            let (row, more_faults) = reader.take_r1c1(b'R', origins[0]);
            ([row, column], faults.or(more_faults))
        } else {
            let row = Part { index: reader.take_number().1, is_absolute: reader.take(b'$') };
            let (_, index) =
                reader.take_places(is_between(reader.near.and(lanes(splat(0xdf))), b'A', b'Z'), 26);
            ([row, Part { index, is_absolute: reader.take(b'$') }], Vector::ZERO)
        };
        // The word must start here. Past the block's start there are zeros, which are no sign.
        let before = reader.near.and(lanes(0xff));
        let is_sign = is_between(before, b'%', b'-').or(is_between(before, b':', b'>'));
        let is_sign =
            is_sign.or(is_between(before, b'\t', b'#')).or(before.eq8(lanes(b'/'.into())));
        let off_grid =
            |part: Part, size: u32| part.index.sub64(lanes(1)).and_not(lanes((size - 1).into()));
        let faults =
            faults.or(off_grid(row, Grid::EXCEL.rows)).or(off_grid(column, Grid::EXCEL.columns));
        let faults = faults.or(lanes(1).and_not(is_sign));
        let is_line_feed = near.and(lanes(0xff)).eq64(lanes(b'\n'.into()));
        Self { parts: [row, column], size: reader.size, faults, is_line_feed }
    }

    /// The row and the column of each cell, and then its size and all ones, or zeros for a fault.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    pub fn numbers(&self) -> (Pairs, Pairs) {
        let [row, column] = self.parts;
        (join(row.index, column.index), join(self.size, self.faults.eq64(Vector::ZERO)))
    }

    /// Writes each cell as the `options` say. An origin of 0 is none, and makes a relative cell a fault.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    pub fn spell(&self, layouts: &Layouts, options: &FormulaOptions, origins: Pairs) -> Spelled {
        let (to, origins) = (options.to, split(origins));
        let [mut row, mut column] = self.parts;
        let was_absolute = row.is_absolute.and(column.is_absolute);
        if let Some(parts) = options.absolute {
            [row.is_absolute, column.is_absolute] = [parts.fixes_row(), parts.fixes_column()]
                .map(|is_so| lanes(u64::from(is_so).wrapping_neg()));
        }
        let needs_none = was_absolute.and(row.is_absolute).and(column.is_absolute);
        let mut faults = self.faults.or(origins[0].eq64(Vector::ZERO).and_not(needs_none));
        // Returns the number to write, and the bits of the layout that say what goes round it.
        let signed = |Part { index, is_absolute }: Part, origin: Vector| {
            let value =
                if to == Notation::A1 { index } else { index.sub64(origin.and_not(is_absolute)) };
            let is_negative = Vector::ZERO.gt64(value);
            let form =
                is_absolute.and(lanes(ABSOLUTE as u64)).or(is_negative.and(lanes(NEGATIVE as u64)));
            (value.xor(is_negative).sub64(is_negative), form)
        };
        let ((row, row_form), (column, column_form)) =
            (signed(row, origins[0]), signed(column, origins[1]));
        let (rows, columns, signs) = if to == Notation::A1 {
            (decimal_places(row), letter_places(column), *b"$0000000@@@@\0\0\0\0")
        } else {
            faults = faults.or(column.gt64(lanes(9999)));
            (decimal_places(row), split_fours(column), *b"R00000000000C[-]")
        };
        // The leading zeros are a multiple of 8 bits, so the forms fit below them.
        let zeros = |places: Vector| first_run(places.eq8(Vector::ZERO)).1;
        let (row_zeros, column_zeros) = (zeros(rows), zeros(columns.or(lanes(1 << 32))));
        let row_layout = row_zeros.sub32(lanes(8)).or(row_form.shl64::<1>()).shr16::<1>();
        let column_layout = column_zeros.or(column_form.shl64::<1>()).shl64::<4>();
        // With eight signs, a result of more than eight digits may not fit in a block.
        let is_long = lanes(32)
            .gt64(row_zeros.add32(column_zeros))
            .and_not(row_form.eq64(lanes(ABSOLUTE as u64)));
        let is_good =
            faults.or(if to == Notation::A1 { Vector::ZERO } else { is_long }).eq64(Vector::ZERO);
        let no_word = lanes(u32::MAX.into()).and_not(self.is_line_feed);
        let layout = is_good.select(row_layout.or(column_layout), lanes(LAYOUTS as u64 - 1));
        let lengths = join(is_good.select(self.size.shr16::<3>(), no_word), layout);

        let [row_signs, column_signs] = must_cast::<_, [u64; 2]>(signs);
        let (rows, columns) = (rows.or(lanes(row_signs)), columns.or(lanes(column_signs)));
        let shuffle = |lane: usize| layouts.shuffles[lengths[lane][1] as usize % LAYOUTS];
        let shuffles = |odd: usize| Vector::from_halves(from_fn(|half| shuffle(2 * half + odd)));
        let evens = rows.zip_low64(columns).shuffle(shuffles(0)).to_halves();
        let odds = rows.zip_high64(columns).shuffle(shuffles(1)).to_halves();
        (from_fn(|lane| [evens, odds][lane % 2][lane / 2]), lengths)
    }
}

/// The eight digits of a `value` below 2^21, with the first in the lowest byte.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn decimal_places(value: Vector) -> Vector {
    // Each step splits a lane into its quotient, and then its remainder.
    let high = value.scale32(lanes(0.5f32.to_bits().into()), lanes(1e-4f32.to_bits().into()));
    split_fours(high.or(value.sub32(high.dot16(lanes(10_000))).shl64::<32>()))
}

/// The four digits of each 32-bit lane.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn split_fours(fours: Vector) -> Vector {
    let high = fours.mul_high16(Vector::splat32(5243)).shr16::<3>();
    let pairs = high.or(fours.sub16(high.mul16(Vector::splat32(100))).shl32::<16>());
    let high = pairs.mul_high16(Vector::splat32(0x1_0001 * 6554));
    high.or(pairs.sub16(high.mul16(Vector::splat32(0x1_0001 * 10))).shl16::<8>())
}

/// The letters of a column in the same way, with 1 for A.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn letter_places(column: Vector) -> Vector {
    let head =
        |value: Vector| value.saturating_sub16(lanes(1)).mul_high16(lanes(20_165)).shr16::<3>();
    let last = |value: Vector| value.sub16(head(value).mul16(lanes(26)));
    head(head(column))
        .shl64::<8>()
        .or(last(head(column)).shl64::<16>())
        .or(last(column).shl64::<24>())
}

/// For each layout, where the bytes of a result come from among a cell's characters. The row's seven
/// places come after `R` or `$`, and the column's four before `C[-]`.
///
/// A layout's number has five bits for the row and five for the column. Each five are a form, and above
/// that a count of leading zeros.
pub struct Layouts {
    shuffles: [Block; LAYOUTS],
    pub lengths: [u8; LAYOUTS],
}

pub const LAYOUTS: usize = 1 << 10;
const ABSOLUTE: usize = 1;
const NEGATIVE: usize = 2;

impl Layouts {
    /// They are made only once, as that takes longer than to list a small workbook.
    pub fn of(to: Notation) -> &'static Self {
        static MADE: [OnceLock<Box<Layouts>>; 2] = [const { OnceLock::new() }; 2];
        MADE[to as usize].get_or_init(|| Self::new(to))
    }

    fn new(to: Notation) -> Box<Self> {
        let mut layouts = Box::new(Self { shuffles: [[0; _]; _], lengths: [0; _] });
        let part = |bits: usize, letter: u8, places: Range<u8>| {
            let (is_absolute, places) = (bits & ABSOLUTE != 0, places.skip(bits >> 2));
            let is_offset = to == Notation::R1C1 && !is_absolute && places.len() > 0;
            let first = if to == Notation::A1 { is_absolute.then_some(0) } else { Some(letter) };
            let signs = [first, is_offset.then_some(13), (bits & NEGATIVE != 0).then_some(14)];
            signs.into_iter().flatten().chain(places).chain(is_offset.then_some(15))
        };
        // A column has no more than four zeros.
        for layout in 0..LAYOUTS * 5 / 8 {
            let (row, column) = (part(layout % 32, 0, 1..8), part(layout / 32, 12, 8..12));
            let sources = if to == Notation::A1 { column.chain(row) } else { row.chain(column) };
            for (slot, from) in layouts.shuffles[layout].iter_mut().zip(sources) {
                *slot = from;
                layouts.lengths[layout] += 1;
            }
        }
        layouts
    }
}

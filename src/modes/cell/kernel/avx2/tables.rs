//! The tables that tell the vector code how to read and write each shape of line.
//!
//! Between reading and writing, a line is a *slot* of 16 bytes:
//!
//! ```text
//! 0..7   the row's digit values, from the left
//! 7      the tag: the notation that was read and the row's length, or 0 for a declined line
//! 8..16  the column's digit values, to the right; A is 1, and unused places are 0
//! ```

use crate::modes::cell::kernel::Scope;

pub type Bytes = [u8; 16];

/// Where a slot has its tag.
pub const TAG: usize = 7;
/// Where a slot's column starts.
pub const COLUMN: usize = 8;
/// The length that stands for every line too long to have a shape.
pub const OVERLONG: usize = 17;

/// The tag's sign bit, which vector blends can read, says that the line was A1.
const WAS_A1: usize = 0x80;
/// Seven digits: `R9999999C9999999` fills a vector.
const LARGEST: u32 = 9_999_999;
/// A shuffle index that yields zero.
const NOTHING: u8 = 0x80;

/// How to check a line of one shape, and turn it into a slot.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Shape {
    /// Byte `i` is allowed from `low[i]` to `low[i] + span[i]`.
    pub low: Bytes,
    pub span: Bytes,
    /// The slot is `line - low`, shuffled by `gather`, plus `add`.
    pub gather: Bytes,
    pub add: Bytes,
}

/// How to turn a converted slot into a line: shuffle by `gather`, plus `add`.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Layout {
    pub gather: Bytes,
    pub add: Bytes,
}

/// Tables of 256 entries take a byte as their index with no bounds check.
pub struct Tables {
    /// By a line's length, and the mask of the letters among its first eight bytes.
    pub shape_ids: [[u8; 256]; OVERLONG + 1],
    /// Shape 0 gives a slot of zeros, whatever the line holds.
    pub shapes: [Shape; 256],
    /// By the tag plus the number of unused places before the converted column.
    pub layouts: [Layout; 256],
    /// The length of each layout's line, without its LF: at most 16.
    pub lengths: [u8; 256],
}

/// A way to spell a number, and where its digits stand in a slot.
#[derive(Clone, Copy)]
struct Digits {
    /// The character whose value is 0.
    zero: u8,
    least: u8,
    most: u8,
    places: &'static [u8],
}

const ROW: Digits = Digits { zero: b'0', least: 0, most: 9, places: &[0, 1, 2, 3, 4, 5, 6] };
const DECIMAL: Digits = Digits { places: &[9, 10, 11, 12, 13, 14, 15], ..ROW };
/// Three letters to each half of the column, because three letters fit a 16-bit lane.
const LETTERS: Digits =
    Digits { zero: b'A' - 1, least: 1, most: 26, places: &[10, 11, 13, 14, 15] };

impl Digits {
    fn last_places(self, count: usize) -> &'static [u8] {
        &self.places[self.places.len() - count..]
    }

    /// The highest first digit with which every number of `count` digits is within `limit`.
    fn highest_lead(self, count: usize, limit: u32) -> Option<u8> {
        let base = u32::from(self.most - self.least) + 1;
        let largest =
            |lead| (1..count).fold(u32::from(lead), |n, _| n * base + u32::from(self.most));
        (1..=self.most).rev().find(|&lead| largest(lead) <= limit.min(LARGEST))
    }
}

struct ShapeBuilder {
    shape: Shape,
    length: usize,
}

impl ShapeBuilder {
    const BLANK: Shape =
        Shape { low: [0; 16], span: [0xff; 16], gather: [NOTHING; 16], add: [0; 16] };

    fn new(tag: usize) -> Self {
        let mut shape = Self::BLANK;
        shape.add[TAG] = tag as u8;
        Self { shape, length: 0 }
    }

    fn range(mut self, low: u8, high: u8) -> Self {
        self.shape.low[self.length] = low;
        self.shape.span[self.length] = high - low;
        self.length += 1;
        self
    }

    /// `None` if no number of this length is sure to be within `limit`.
    fn number(mut self, digits: Digits, places: &[u8], limit: u32) -> Option<Self> {
        let mut values = (1, digits.highest_lead(places.len(), limit)?);
        for &place in places {
            self.shape.gather[usize::from(place)] = self.length as u8;
            self.shape.add[usize::from(place)] = values.0;
            self = self.range(digits.zero + values.0, digits.zero + values.1);
            values = (digits.least, digits.most);
        }
        Some(self)
    }
}

impl Tables {
    pub fn new(scope: Scope) -> Box<Self> {
        let mut tables = Box::new(Self {
            shape_ids: [[0; 256]; OVERLONG + 1],
            shapes: [ShapeBuilder::BLANK; 256],
            layouts: [Layout { gather: [NOTHING; 16], add: [0; 16] }; 256],
            lengths: [0; 256],
        });
        let mut shapes = Vec::new();
        for length in 1..=ROW.places.len() {
            let row = &ROW.places[..length];
            let (was_r1c1, was_a1) = (8 * length, WAS_A1 + 8 * length);
            for count in 1..=LETTERS.places.len() {
                let column = LETTERS.last_places(count);
                shapes.extend(a1_shape(was_a1, row, column, scope));
                tables.add_layout(was_r1c1, column, &[(LETTERS.zero, column), (ROW.zero, row)]);
            }
            for count in 1..=DECIMAL.places.len() {
                let column = DECIMAL.last_places(count);
                shapes.extend(r1c1_shape(was_r1c1, row, column, scope));
                let (r, c) = ((b'R', &[NOTHING][..]), (b'C', &[NOTHING][..]));
                tables.add_layout(was_a1, column, &[r, (ROW.zero, row), c, (DECIMAL.zero, column)]);
            }
        }
        for (id, built) in (1..=u8::MAX).zip(shapes) {
            tables.add_shape(id, &built);
        }
        tables
    }

    fn add_shape(&mut self, id: u8, &ShapeBuilder { shape, length }: &ShapeBuilder) {
        self.shapes[usize::from(id)] = shape;
        let known = length.min(8);
        let letters = (0..known).filter(|&i| shape.low[i] > b'9').fold(0, |mask, i| mask | 1 << i);
        // The bits past a short line's end belong to the next line, and may be anything.
        for mask in (letters..256).step_by(1 << known) {
            self.shape_ids[length][mask] = id;
        }
    }

    /// Each of `parts` is a character to add, and the places of the slot to add it to.
    fn add_layout(&mut self, tag: usize, column: &[u8], parts: &[(u8, &[u8])]) {
        let id = tag + usize::from(column[0]) - COLUMN;
        let bytes = parts.iter().flat_map(|&(add, places)| places.iter().map(move |&p| (add, p)));
        for (at, (add, place)) in bytes.enumerate() {
            self.layouts[id].gather[at] = place;
            self.layouts[id].add[at] = add;
            self.lengths[id] += 1;
        }
    }
}

fn a1_shape(tag: usize, row: &[u8], column: &[u8], scope: Scope) -> Option<ShapeBuilder> {
    let builder = scope.a1.then(|| ShapeBuilder::new(tag))?;
    builder.number(LETTERS, column, scope.grid.columns)?.number(ROW, row, scope.grid.rows)
}

fn r1c1_shape(tag: usize, row: &[u8], column: &[u8], scope: Scope) -> Option<ShapeBuilder> {
    let builder = scope.r1c1.then(|| ShapeBuilder::new(tag))?;
    let builder = builder.range(b'R', b'R').number(ROW, row, scope.grid.rows)?;
    builder.range(b'C', b'C').number(DECIMAL, column, scope.grid.columns)
}

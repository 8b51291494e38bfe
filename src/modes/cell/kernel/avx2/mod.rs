//! The AVX2 kernel. It takes a batch of lines through four short loops, none of which branches on
//! tidy data: find the lines, read each into a slot, flip the columns, write the lines.

#![expect(unsafe_code, reason = "vector loads and stores")]

mod columns;
mod tables;

use std::arch::x86_64::*;
use std::mem::transmute;

use self::tables::{Bytes, COLUMN, OVERLONG, TAG, Tables};
use super::Scope;
use crate::record::Cursor;

/// A batch ends at the first block that reaches either limit, so that it stays in the L1 cache.
const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 4096;
const BLOCK: usize = 64;
/// The last block can add a line for each of its bytes.
const MOST_LINES: usize = BATCH_LINES + BLOCK;
/// How far ahead input is asked for: past the next batch.
const PREFETCH: usize = BATCH_BYTES;
const VECTOR: usize = size_of::<Bytes>();

/// Exists only on a CPU that has the features, so holding one makes the calls safe.
pub struct Avx2(Box<Tables>);

impl Avx2 {
    pub fn new(scope: Scope) -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt");
        is_supported.then(|| Self(Tables::new(scope)))
    }

    pub fn convert(&self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        // SAFETY: `new` found the features that this function enables.
        unsafe { convert(&self.0, lines, cursor, out) };
    }
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn convert(
    tables: &Tables,
    lines: &[u8],
    cursor: &mut dyn Cursor,
    out: &mut Vec<u8>,
) -> Option<()> {
    let mut starts = [0; MOST_LINES + 1];
    let mut slots = Slots([[0; VECTOR]; MOST_LINES]);
    let mut at = 0;
    loop {
        let batch = Batch::find(&lines[at..], &mut starts);
        let count = batch.starts.len() - 1;
        if count == 0 {
            // A very long line, or one too near the end to load a vector from.
            at = cursor.decline(out)?;
            continue;
        }
        if batch.has_cr {
            batch.read::<true>(tables, &mut slots);
        } else {
            batch.read::<false>(tables, &mut slots);
        }
        slots.flip_columns(count);

        let mut line = 0;
        while line < count {
            let written = write(tables, &slots.0[line..count], out);
            line += written;
            cursor.accept(written, at + batch.starts[line] as usize);
            if line < count {
                cursor.decline(out)?;
                line += 1;
            }
        }
        at += batch.starts[count] as usize;
    }
}

/// Whole lines at the start of `bytes`.
struct Batch<'a> {
    bytes: &'a [u8],
    /// Where each line starts, and then where the last one ends. They rise, and `bytes` has
    /// `VECTOR` bytes from each.
    starts: &'a [u32],
    has_cr: bool,
}

impl<'a> Batch<'a> {
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn find(bytes: &'a [u8], starts: &'a mut [u32; MOST_LINES + 1]) -> Self {
        let searched = bytes.len().saturating_sub(VECTOR).min(BATCH_BYTES);
        let mut count = 0;
        let mut crs = _mm256_setzero_si256();
        let mut after = 1;
        for block in bytes[..searched].as_chunks::<BLOCK>().0 {
            if count >= BATCH_LINES {
                break;
            }
            // SAFETY: the sizes are equal, and every bit pattern is a vector.
            let halves = unsafe { transmute::<[u8; BLOCK], [__m256i; 2]>(*block) };
            let find = |half, byte: u8| _mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8));
            let lfs = |half| u64::from(_mm256_movemask_epi8(find(half, b'\n')) as u32);
            let mut mask = lfs(halves[0]) | lfs(halves[1]) << 32;
            crs = _mm256_or_si256(
                crs,
                _mm256_or_si256(find(halves[0], b'\r'), find(halves[1], b'\r')),
            );

            // Writing a fixed number of starts costs less than a mispredicted end of loop.
            // The next block overwrites the excess.
            let found = mask.count_ones() as usize;
            let mut extract = |starts: &mut [u32]| {
                for start in starts {
                    *start = after + mask.trailing_zeros();
                    mask &= mask.wrapping_sub(1);
                }
            };
            let new = &mut starts[count + 1..][..BLOCK];
            extract(&mut new[..6]);
            if found > 6 {
                extract(&mut new[6..11]);
                if found > 11 {
                    extract(&mut new[11..found]);
                }
            }
            count += found;
            after += BLOCK as u32;
        }
        Self { bytes, starts: &starts[..=count], has_cr: _mm256_testz_si256(crs, crs) == 0 }
    }

    /// Checks each line against its shape, and fills its slot.
    #[target_feature(enable = "avx2")]
    fn read<const CRLF: bool>(&self, tables: &Tables, slots: &mut Slots) {
        let mut start = 0;
        for (&next, slot) in self.starts[1..].iter().zip(&mut slots.0) {
            let next = next as usize;
            let mut length = next - 1 - start;
            if CRLF && length > 0 {
                // SAFETY: this is the byte before the line's LF, which `find` saw in `bytes`.
                length -= usize::from(unsafe { *self.bytes.get_unchecked(next - 2) } == b'\r');
            }
            // SAFETY: `find` left `VECTOR` bytes after the last that it searched.
            let line = unsafe { _mm_loadu_si128(self.bytes.as_ptr().add(start).cast()) };
            // A mapped file comes from main memory. Asking from this loop spreads the requests out.
            _mm_prefetch::<_MM_HINT_T0>(self.bytes.as_ptr().wrapping_add(start + PREFETCH).cast());
            let letters = _mm_movemask_epi8(_mm_cmpgt_epi8(line, _mm_set1_epi8(b'9' as i8))) as u8;
            let id = tables.shape_ids[length.min(OVERLONG)][usize::from(letters)];
            let shape = &tables.shapes[usize::from(id)];

            let values = _mm_sub_epi8(line, vector(shape.low));
            let excess = _mm_subs_epu8(values, vector(shape.span));
            *slot = bytes(rearrange(values, shape.gather, shape.add));
            if _mm_testz_si128(excess, excess) == 0 {
                slot[TAG] = 0;
            }
            start = next;
        }
    }
}

#[repr(align(64))]
struct Slots([Bytes; MOST_LINES]);

impl Slots {
    /// The last group may take in slots of an earlier batch, which are not read again.
    #[target_feature(enable = "avx2")]
    fn flip_columns(&mut self, count: usize) {
        for group in &mut self.0.as_chunks_mut::<8>().0[..count.div_ceil(8)] {
            // SAFETY: the sizes are equal, and every bit pattern is valid in both types.
            unsafe {
                let flipped = columns::flip(transmute::<[Bytes; 8], columns::Group>(*group));
                *group = transmute::<columns::Group, [Bytes; 8]>(flipped);
            }
        }
    }
}

/// Appends the lines of `slots` up to the first declined one, and returns how many those are.
#[target_feature(enable = "avx2,bmi1")]
fn write(tables: &Tables, slots: &[Bytes], out: &mut Vec<u8>) -> usize {
    out.reserve(slots.len() * (VECTOR + 1));
    let mut end = out.len();
    let buffer = out.as_mut_ptr();
    let mut written = 0;
    for slot in slots {
        if slot[TAG] == 0 {
            break;
        }
        let column = (u128::from_le_bytes(*slot) >> (8 * COLUMN)) as u64;
        let id = usize::from(slot[TAG].wrapping_add((column.trailing_zeros() / 8) as u8));
        let layout = &tables.layouts[id];
        let length = usize::from(tables.lengths[id]);
        // SAFETY: no length is over `VECTOR`, so each line stays within what was reserved for it.
        unsafe {
            let line = rearrange(vector(*slot), layout.gather, layout.add);
            _mm_storeu_si128(buffer.add(end).cast(), line);
            buffer.add(end + length).write(b'\n');
        }
        end += length + 1;
        written += 1;
    }
    // SAFETY: the loop wrote every byte up to `end`.
    unsafe { out.set_len(end) };
    written
}

#[inline]
#[target_feature(enable = "avx2")]
fn rearrange(values: __m128i, gather: Bytes, add: Bytes) -> __m128i {
    _mm_add_epi8(_mm_shuffle_epi8(values, vector(gather)), vector(add))
}

#[inline(always)]
fn vector(bytes: Bytes) -> __m128i {
    // SAFETY: the sizes are equal, and every bit pattern is a vector.
    unsafe { transmute(bytes) }
}

#[inline(always)]
fn bytes(vector: __m128i) -> Bytes {
    // SAFETY: the sizes are equal, and every bit pattern is bytes.
    unsafe { transmute(vector) }
}

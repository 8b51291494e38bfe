//! The AVX-512 kernel. It converts eight lines at once, each in a 64-bit lane, and needs no
//! tables: byte permutes gather the fields, and byte compresses find and pack the lines.

#![expect(unsafe_code, reason = "vector loads and stores")]

mod columns;
mod group;
mod patterns;

use std::arch::x86_64::*;
use std::mem::transmute;

use self::group::{Group, LINES, Mask, WINDOW};
use self::patterns::{counting, vector};
use super::Scope;
use crate::modes::swar::splat;
use crate::record::Cursor;

/// A batch ends at the first block that reaches either limit, so that it stays in the L1 cache.
const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 4096;
const BLOCK: usize = 64;
/// As many as one vector holds. Only blank lines can make more, and then the batch ends.
const BLOCK_LINES: usize = 32;
const MOST_LINES: usize = BATCH_LINES + BLOCK_LINES;

/// Exists only on a CPU that has the features, so holding one makes the calls safe.
pub struct Avx512 {
    /// The bytes of a row that must stay empty, in a line of each notation. For a notation that
    /// is out of scope, that is all of them.
    a1_overflow: Mask,
    r1c1_overflow: Mask,
    last_column: u32,
}

impl Avx512 {
    pub fn new(scope: Scope) -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("popcnt");
        let row_digits = scope.grid.rows.ilog10().min(7);
        let overflow = |in_scope| splat(if in_scope { 0xff << row_digits } else { 0xff });
        is_supported.then(|| Self {
            a1_overflow: overflow(scope.a1),
            r1c1_overflow: overflow(scope.r1c1),
            last_column: scope.grid.columns.min(columns::LARGEST),
        })
    }

    pub fn convert(&self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        // SAFETY: `new` found the features that this function enables.
        unsafe { self.run(lines, cursor, out) };
    }

    /// A batch goes through four loops. As one, they would be a chain of steps too long for the
    /// CPU to overlap with the next group's.
    #[target_feature(enable = "avx512bw,avx512cd,avx512vbmi,avx512vbmi2,popcnt")]
    fn run(&self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) -> Option<()> {
        let mut starts = [0; MOST_LINES + 1];
        let mut groups = [Group::BLANK; MOST_LINES / LINES];
        let mut at = 0;
        loop {
            let rest = &lines[at..];
            // Lines that do not fill a group wait for the next batch.
            let groups = &mut groups[..find_starts(rest, &mut starts) / LINES];
            if groups.is_empty() {
                // Very long lines, or ones too near the end to load a window from.
                at = cursor.decline(out)?;
                continue;
            }
            for (group, line) in groups.iter_mut().zip((0..).step_by(LINES)) {
                let window = &rest[usize::from(starts[line])..];
                // A mapped file comes from main memory, so ask for the next batch now.
                _mm_prefetch::<_MM_HINT_T0>(window.as_ptr().wrapping_add(BATCH_BYTES).cast());
                _mm_prefetch::<_MM_HINT_T0>(
                    window.as_ptr().wrapping_add(BATCH_BYTES + BLOCK).cast(),
                );
                *group = Group::read(window.first_chunk()?, starts[line..].first_chunk()?);
            }
            for group in &mut *groups {
                self.flip(group);
            }

            let mut accepted = 0;
            let mut accept_up_to = |line: usize, cursor: &mut dyn Cursor| {
                cursor.accept(line - accepted, at + usize::from(starts[line]));
                accepted = line + 1;
            };
            for (group, line) in groups.iter().zip((0..).step_by(LINES)) {
                if group.untidy == 0 {
                    group.write(0..LINES, out);
                    continue;
                }
                let mut lane = 0;
                while let Some(untidy) = group.first_untidy(lane) {
                    group.write(lane..untidy, out);
                    accept_up_to(line + untidy, cursor);
                    cursor.decline(out)?;
                    lane = untidy + 1;
                }
                group.write(lane..LINES, out);
            }
            accept_up_to(groups.len() * LINES, cursor);
            at += usize::from(starts[groups.len() * LINES]);
        }
    }

    /// Flips the columns, and declines the lines that are out of scope.
    #[inline]
    #[target_feature(enable = "avx512bw,avx512cd")]
    fn flip(&self, group: &mut Group) {
        let off_grid;
        (group.column, off_grid) = columns::flip(group.column, group.is_r1c1, self.last_column);
        let overflow = self.r1c1_overflow & group.is_r1c1 | self.a1_overflow & !group.is_r1c1;
        group.untidy |= off_grid | _mm512_mask_test_epi8_mask(overflow, group.row, group.row);
    }
}

/// Finds where the lines of a batch start, and then where the last one ends. Returns how many
/// lines there are. `bytes` has a window from each start.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi2,popcnt")]
fn find_starts(bytes: &[u8], starts: &mut [u16; MOST_LINES + 1]) -> usize {
    let searched = bytes.len().saturating_sub(WINDOW).min(BATCH_BYTES);
    let mut count = 0;
    let mut block_start = _mm512_setzero_si512();
    for block in bytes[..searched].as_chunks::<BLOCK>().0 {
        let lfs = _mm512_cmpeq_epi8_mask(vector(*block), _mm512_set1_epi8(b'\n' as i8));
        let found = lfs.count_ones() as usize;
        if count >= BATCH_LINES || found > BLOCK_LINES {
            break;
        }
        let offsets = _mm512_maskz_compress_epi8(lfs, const { counting() });
        let new =
            _mm512_add_epi16(_mm512_cvtepu8_epi16(_mm512_castsi512_si256(offsets)), block_start);
        // SAFETY: the sizes are equal, and every bit pattern is valid in both types.
        let new = unsafe { transmute::<__m512i, [u16; BLOCK_LINES]>(new) };
        starts[count + 1..][..BLOCK_LINES].copy_from_slice(&new);
        count += found;
        block_start = _mm512_add_epi16(block_start, _mm512_set1_epi16(BLOCK as i16));
    }
    count
}

//! The templates of recent formulas. Most formulas are an earlier one, filled down or across, and
//! then they cost only their references.

use wide::i8x16;

use super::placement::Placement;
use super::template::Template;

use crate::bytes::window;
use crate::invalid::Invalid;

/// So many templates are kept for each [`fingerprint`], with the latest first.
const WAYS: usize = 2;
/// After so many misses in a row, only one formula in every few is tried against the templates.
const PATIENCE: usize = 64;
const RETRY: usize = 7;
/// All are forgotten once they take this much memory.
const MOST_BYTES: usize = 2 << 20;

/// One thread's templates, of formulas that are all read by the same rules.
pub struct Memory {
    recent: Box<[[Option<Box<Template>>; WAYS]; 256]>,
    /// The fingerprint of the last formula, whose template is tried first.
    latest: u8,
    /// How many formulas in a row have fitted none.
    misses: usize,
    bytes: usize,
}

impl Default for Memory {
    fn default() -> Self {
        let recent = Box::new([const { [const { None }; WAYS] }; _]);
        Self { recent, latest: 0, misses: 0, bytes: 0 }
    }
}

impl Memory {
    /// Converts the formula that is the first `length` of `bytes`. If no template fits, `read`
    /// makes one. The bytes after the formula only make this faster.
    #[inline(always)]
    pub fn convert(
        &mut self,
        (bytes, length): (&[u8], usize),
        placement: &Placement,
        read: impl FnOnce(&mut Template) -> Result<(), Invalid>,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        let is_worth_trying = self.misses < PATIENCE || self.misses.is_multiple_of(RETRY);
        let latest = self.recent[usize::from(self.latest)][0].as_mut();
        if is_worth_trying
            && latest.is_some_and(
                #[inline(always)]
                |latest| latest.refit(bytes, length, placement),
            )
        {
            self.misses = 0;
        } else {
            self.search((bytes, length), placement, is_worth_trying, read)?;
        }
        let template = self.recent[usize::from(self.latest)][0].get_or_insert_default();
        if placement.only_tidies() && self.misses == 0 && template.is_tidy() {
            out.extend_from_slice(&bytes[..length]);
            return Ok(());
        }
        template.convert(placement, out)
    }

    /// Makes the formula's template the latest, when it was not.
    #[inline(never)]
    fn search(
        &mut self,
        (bytes, length): (&[u8], usize),
        placement: &Placement,
        is_worth_trying: bool,
        read: impl FnOnce(&mut Template) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        let tried = self.latest;
        // While nothing fits, most formulas take the place of the last, which is still in the
        // cache.
        if is_worth_trying {
            self.latest = fingerprint(bytes, length);
        }
        let ways = &mut self.recent[usize::from(self.latest)];
        let first_way = if is_worth_trying { usize::from(tried == self.latest) } else { WAYS };
        for way in first_way..WAYS {
            if let Some(template) = &mut ways[way]
                && template.refit(bytes, length, placement)
            {
                ways.swap(0, way);
                self.misses = 0;
                return Ok(());
            }
        }
        // The oldest lends its buffers. If the formula is invalid, its place stays empty.
        let mut template = ways[WAYS - 1].take().unwrap_or_default();
        self.bytes -= template.bytes();
        read(&mut template)?;
        ways.swap(0, WAYS - 1);
        self.bytes += ways[0].insert(template).bytes();
        self.misses += 1;
        Ok(())
    }
}

/// Adds up a formula's signs and small letters, so it is the same wherever the formula is filled.
#[inline(always)]
fn fingerprint(bytes: &[u8], length: usize) -> u8 {
    const INDEXES: i8x16 = i8x16::new([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    let counted = |block: [u8; 16]| {
        let block: i8x16 = bytemuck::must_cast(block);
        // This moves the digits and the capitals, and the signs between them, to the bottom.
        let moved = block + i8x16::splat((0x80 - b'0') as i8);
        block & moved.simd_gt(i8x16::splat(i8::MIN + (b']' - b'0') as i8))
    };
    let (blocks, tail) = bytes[..length].as_chunks();
    let last = counted(window(bytes, length - tail.len()))
        & INDEXES.simd_lt(i8x16::splat(tail.len() as i8));
    let sums = blocks.iter().fold(last, |sums, &block| sums + counted(block));
    sums.to_array().into_iter().map(|sum| u32::from(sum as u8)).sum::<u32>() as u8
}

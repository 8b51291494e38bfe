//! Lists of areas. Each item goes through the converter as a value of its own, and the LF after its
//! result then becomes the byte that followed the item. A longer gap makes items that are blank.
//!
//! ```text
//! list     A1:B2, D4
//! items    A1:B2       (blank)   D4
//! after    comma       space     LF
//! result   R1C1:R2C2, R4C4
//! ```

use std::ops::Range;

use memchr::memchr3;

use super::converter::Converter;
use super::parts::Parts;
use super::task::{Kernel, Spelling, WINDOW};
use crate::bytes::mask::{BLOCK, for_each_bit};
use crate::record::{BATCH, Offsets, Results, RowMask};
use crate::simd::Cpu;

/// If not, each value in `bytes` is one item.
pub fn may_be_in(bytes: &[u8]) -> bool {
    memchr3(b',', b';', b' ', bytes).is_some()
}

/// Adds a result for each of `lists`.
pub fn convert(
    converter: &mut Converter<impl Kernel>,
    bytes: &[u8],
    lists: &Offsets,
    results: &mut Results,
) {
    let (cpu, mut done) = (converter.cpu(), 0);
    cpu.run(
        #[inline(always)]
        || {
            while done < lists.count {
                let mut items = Items::split(cpu, bytes, lists, done);
                converter.convert(bytes, items.places.spans(), Spelling::Plain, None);
                items.decline_faulty_lists(cpu, converter.parts_mut());
                results.fill(
                    items.lists,
                    #[inline(always)]
                    |text, ends| items.write(cpu, bytes, converter.parts(), text, ends),
                );
                done += items.lists;
            }
        },
    );
}

/// The items of as many lists as fit in a batch.
struct Items {
    places: Offsets,
    /// The byte after each, or an LF after the last of a list.
    after: [u8; BATCH],
    lists: usize,
    /// Which item is the first of each list, and of the list after the last.
    firsts: [u8; BATCH + 1],
}

impl Items {
    /// Takes `lists` from the index `from` on, and at least one.
    #[inline(always)]
    fn split(cpu: impl Cpu, bytes: &[u8], lists: &Offsets, from: usize) -> Self {
        let mut items =
            Self { places: Offsets::default(), after: [0; _], lists: 0, firsts: [0; _] };
        let (mut ends, mut count) = ([0; BATCH + BLOCK], 0);
        for index in from..lists.count {
            let last = match find_gaps(cpu, bytes, lists.get(index), &mut ends, count) {
                last @ ..BATCH => last,
                // No batch holds it, so it stays one item, which is declined.
                _ if count == 0 => 0,
                _ => break,
            };
            (ends[last], count) = (lists.ends[index], last + 1);
            items.lists += 1;
            items.firsts[items.lists] = count as u8;
        }

        items.places.ends = ends.as_chunks().0[0];
        for (start, end) in items.places.starts[1..].iter_mut().zip(&ends) {
            *start = end.wrapping_add(1);
        }
        for (after, &end) in items.after.iter_mut().zip(&ends[..count]) {
            *after = bytes[end as usize];
        }
        for list in 0..items.lists {
            let Range { start, end } = items.of(list);
            (items.places.starts[start], items.after[end - 1]) = (lists.starts[from + list], b'\n');
        }
        items.places.set_count(count);
        items
    }

    #[inline(always)]
    fn of(&self, list: usize) -> Range<usize> {
        self.firsts[list].into()..self.firsts[list + 1].into()
    }

    /// A list is converted whole or not at all. Of its gaps, only a sign and then spaces are taken.
    #[inline(always)]
    fn decline_faulty_lists(&mut self, cpu: impl Cpu, parts: &mut Parts) {
        let before = |byte| RowMask::of(cpu, &self.after, byte, self.places.count);
        let (last, before_space) = (before(b'\n'), before(b' '));
        let (first, blank) = (!(!last).successors(), parts.blank(cpu));
        let is_blank_rightly = (first & last) | (!first & before_space);
        // As in `Q1 Data!A1`, where the space may be part of a sheet's name.
        let (prefixed, after_sign) = (parts.prefixed(cpu), (!before_space).successors());
        let unclear = prefixed & (before_space & !prefixed & !(blank & after_sign)).successors();

        let faulty = parts.declined(cpu) | (blank & !is_blank_rightly) | unclear;
        if faulty.is_empty() {
            return;
        }
        for list in 0..self.lists {
            let items = self.of(list);
            if faulty.within(items.clone()) > 0 {
                parts.decline(items.clone());
                // A declined item has no text, so its byte lands on the LF of the list before it.
                // That must stay an LF.
                self.after[items].fill(b'\n');
            }
        }
    }

    /// Appends the lists to `text`, and notes where each ends.
    #[inline(always)]
    fn write(
        &self,
        cpu: impl Cpu,
        bytes: &[u8],
        parts: &Parts,
        text: &mut Vec<u8>,
        list_ends: &mut [u32],
    ) {
        let ends = &mut [0; BATCH][..self.places.count];
        parts.find_ends(text.len(), ends);
        parts.write(cpu, bytes, 0..ends.len(), text);
        let text = text.as_mut_slice();
        for (&end, &after) in ends.iter().zip(&self.after) {
            if let Some(line_feed) = text.get_mut((end as usize).wrapping_sub(1)) {
                *line_feed = after;
            }
        }
        for (list, end) in list_ends.iter_mut().enumerate() {
            *end = ends[self.of(list).end - 1];
        }
    }
}

/// Adds the offset of each byte of a gap in `list` to the `count` in `ends`, until those are a batch.
/// Returns the new count. A gap in a workbook's `[name]` cuts its item into two that are declined.
#[inline(always)]
fn find_gaps(
    cpu: impl Cpu,
    bytes: &[u8],
    list: Range<usize>,
    ends: &mut [u32; BATCH + BLOCK],
    mut count: usize,
) -> usize {
    let (mut at, mut quoted) = (list.start, 0);
    while at < list.end
        && count < BATCH
        && let Some(window) = bytes[at..].first_chunk::<WINDOW>()
    {
        quoted = cpu.between_pairs(cpu.byte_mask(window, b'\'') ^ quoted >> 63);
        let gaps = cpu.mask(window, |byte| (byte == b',') | (byte == b';') | (byte == b' '));
        let gaps = gaps & !quoted & !(u64::MAX << WINDOW.min(list.end - at));
        count +=
            for_each_bit::<3>(gaps, &mut ends[count..], |gaps| at as u32 + gaps.trailing_zeros());
        at += WINDOW;
    }
    count
}

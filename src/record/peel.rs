//! The fast twin of `trim`: takes the ends and the quotes off a batch of lines or fields.
//!
//! The first and the last four bytes of each are copied into arrays. The loop over those has no
//! load that depends on an offset and no branch, so the compiler turns it into vector code.

use super::batch::{BATCH, MARGIN, Offsets, RowMask, Spans};
use crate::bytes::for_each_window;
use crate::simd::Cpu;

/// Masks trim a value about this many times as cheaply as the caller does.
const PADDED_SHARE_WORTH_MASKS: usize = 8;

pub struct Peeled {
    pub quoted: RowMask,
    /// These values may have spaces or more quotes at an end. The caller must trim them anew.
    pub doubtful: RowMask,
}

/// Fills `values` with what is left of `spans`, each of which ends in a delimiter, an LF or a CRLF.
#[inline(always)]
pub fn peel(
    cpu: impl Cpu,
    bytes: &[u8],
    spans: Spans<'_>,
    unquotes: bool,
    values: &mut Offsets,
) -> Peeled {
    const CRLF: u32 = u16::from_le_bytes(*b"\r\n") as u32;
    const QUOTE: u32 = b'"' as u32;
    // How a no-break space and an ideographic one start.
    const WIDE_SPACES: [u32; 2] = [0xa0c2, 0x80e3];

    let count = spans.count.min(BATCH);
    let mut fronts = [0; BATCH];
    let mut backs = *spans.ends;
    for_each_window(bytes, spans.starts, count, |index, &word| {
        fronts[index] = u32::from_le_bytes(word);
    });
    backs.iter_mut().for_each(|end| *end = end.wrapping_sub(4));
    for_each_window(bytes, &{ backs }, count, |index, &word| {
        backs[index] = u32::from_le_bytes(word);
    });

    let mut quoted = [0; BATCH];
    let mut doubtful = [0; BATCH];
    for index in 0..count {
        let start = spans.starts[index];
        let front = fronts[index];
        // A span at the very start has no four bytes before its end. Zeros make it doubtful.
        let back = if spans.ends[index] < 4 { 0 } else { backs[index] };
        let terminator = 1 + u32::from(back >> 16 == CRLF);
        let end = spans.ends[index] - terminator;
        let back = back << (8 * terminator);
        let quotes = u32::from(
            unquotes & (end - start >= 2) & (front & 0xff == QUOTE) & (back >> 24 == QUOTE),
        );
        let start = start + quotes;
        let front = front >> (8 * quotes);
        let end = end - quotes;
        let back = back << (8 * quotes);
        // The space, the tab and the CR are below the quote. The signed byte is also ASCII.
        let is_solid = (front & 0xff > QUOTE)
            & (front & 0xffff != WIDE_SPACES[0])
            & (front & 0xffff != WIDE_SPACES[1])
            & (back as i32 >> 24 > QUOTE as i32);
        values.starts[index] = start;
        values.ends[index] = end;
        quoted[index] = quotes as u8;
        doubtful[index] = u8::from(!is_solid & (start < end));
    }
    values.set_count(count);
    let mut doubtful = RowMask::of(cpu, &doubtful, 1, count);
    if let Some(index) = { doubtful }.next()
        && doubtful.count() > count / PADDED_SHARE_WORTH_MASKS
        && matches!(bytes[values.get(index)], [b' ', ..] | [.., b' '])
    {
        doubtful = doubtful & !trim_spaces(cpu, bytes, values);
    }
    Peeled { quoted: RowMask::of(cpu, &quoted, 1, count), doubtful }
}

/// Takes the plain spaces off values of a fixed width. Returns those that need no more trimming.
#[inline(always)]
fn trim_spaces(cpu: impl Cpu, bytes: &[u8], values: &mut Offsets) -> RowMask {
    let count = values.count.min(BATCH);
    let mut spaces = [0; BATCH];
    let mut solids = [0; BATCH];
    let mut trimmed = [0; BATCH];
    for_each_window(
        bytes,
        &values.starts,
        count,
        #[inline(always)]
        |index, window: &[u8; MARGIN]| {
            spaces[index] = cpu.byte_mask(window, b' ') as u32;
            solids[index] = cpu.mask(window, |byte| byte as i8 > b'"' as i8) as u32;
        },
    );
    let last_window = bytes.len().saturating_sub(MARGIN).min(u32::MAX as usize) as u32;
    for index in 0..count {
        let start = values.starts[index];
        let end = values.ends[index];
        let text = !spaces[index] & !u32::MAX.unbounded_shl(end - start);
        let solid = text & solids[index];
        // Of two masks with no bit in common, the greater has the highest bit.
        let has_solid_ends = (solid & text.wrapping_neg() & text != 0) & (solid > text ^ solid);
        let is_trimmed = has_solid_ends & (end - start <= u32::BITS) & (start <= last_window);
        values.starts[index] = if is_trimmed { start + text.trailing_zeros() } else { start };
        values.ends[index] =
            if is_trimmed { start + u32::BITS - text.leading_zeros() } else { end };
        trimmed[index] = is_trimmed.into();
    }
    RowMask::of(cpu, &trimmed, 1, count)
}

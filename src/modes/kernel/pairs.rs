//! Brings pairs into the one shape that the kernels read: a row, a separator and a column.

use crate::bytes::appender::append;
use crate::record::{MARGIN, Offsets};

/// A longer number is cut short here, which still leaves it too long for a kernel.
const KEPT_DIGITS: usize = 8;

/// `(23, 55)` becomes `23, 55`.
#[inline(always)]
pub fn drop_parentheses(bytes: &[u8], pairs: &mut Offsets) {
    for index in 0..pairs.count {
        let pair = pairs.get(index);
        if let [b'(', _, .., b')'] = bytes[pair.clone()] {
            pairs.set(index, pair.start + 1..pair.end - 1);
        }
    }
}

/// Writes each row and its column to `joined` as one pair, and notes in `pairs` where that is.
#[inline(always)]
pub fn join(
    bytes: &[u8],
    rows: &Offsets,
    columns: &Offsets,
    joined: &mut Vec<u8>,
    pairs: &mut Offsets,
) {
    joined.clear();
    append(
        joined,
        rows.count * (2 * KEPT_DIGITS + 2) + MARGIN,
        #[inline(always)]
        |out| {
            for index in 0..rows.count {
                let (start, row, column) = (out.length(), rows.get(index), columns.get(index));
                let is_blank = row.is_empty() & column.is_empty();
                out.push_range::<KEPT_DIGITS>(
                    bytes,
                    row.start..row.end.min(row.start + KEPT_DIGITS),
                );
                out.push_block(b",", usize::from(!is_blank));
                out.push_range::<KEPT_DIGITS>(
                    bytes,
                    column.start..column.end.min(column.start + KEPT_DIGITS),
                );
                pairs.set(index, start..out.length());
                // The portable kernel would read on into the next row's digits.
                out.push_byte(b'\n');
            }
            out.push_block(&[0; MARGIN], MARGIN);
        },
    );
    pairs.set_count(rows.count);
}

//! Loads each cell, and splits it into its head, its mark and its tail. This is the only code of
//! the kernel that reads the input.

use super::group::{Group, LANES, SplitCell, low_halves};
use crate::bytes::splat;
use crate::record::Spans;
use crate::simd::Vector;
use crate::simd::lanes::{lane_pairs, lanes, reverse_bytes};

/// How many bytes are loaded from the start of a cell, however short it is.
const LOADED: usize = 16;

/// Returns `false` if a cell starts too near the end of `bytes`. With `are_lines`, each cell's
/// offsets take in an LF or CRLF.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn split(bytes: &[u8], cells: Spans<'_>, are_lines: bool, groups: &mut [Group]) -> bool {
    let starts = &cells.starts[..groups.len() * LANES];
    if starts.iter().fold(0, |last, &start| start.max(last)) as usize + LOADED > bytes.len() {
        return false;
    }
    let load = |start: u32| {
        debug_assert!(start as usize + LOADED <= bytes.len());
        // SAFETY: the test above found these bytes for the last of the starts.
        unsafe { bytes.as_ptr().add(start as usize).cast::<[u8; LOADED]>().read() }
    };

    let line_feeds = Vector::splat32(are_lines.into());
    let all_room = Vector::splat32(64 + 64);
    let cr_bits = lanes(if are_lines { 8 } else { 0 });
    let offsets = starts.as_chunks::<LANES>().0.iter().zip(cells.ends.as_chunks().0);
    for ((starts, ends), group) in offsets.zip(groups) {
        let windows = |cell: usize| {
            Vector::from_halves(std::array::from_fn(|half| load(starts[4 * half + cell])))
        };
        let lengths =
            Vector::from_lanes32(*ends).sub32(Vector::from_lanes32(*starts)).sub32(line_feeds);
        // If the tail and the mark filled a lane, and there were no CR, this much would follow the
        // head.
        let room = all_room.sub32(lengths.shl32::<3>());
        // Every byte of a lane gets the low byte of its cell's length.
        let spread = |cell: u8| lengths.shuffle(lane_pairs(splat(4 * cell), splat(4 * cell + 4)));
        let (a, a_room) =
            split_half([windows(0), windows(1)], spread(0), room.zip_low32(Vector::ZERO), cr_bits);
        let (b, b_room) =
            split_half([windows(2), windows(3)], spread(2), room.zip_high32(Vector::ZERO), cr_bits);
        group.splits = [a, b];
        group.is_blank = low_halves([a_room, b_room]).eq32(all_room);
    }
    true
}

/// Splits half of a group's cells. It also returns their `room`, which grows by any CR.
///
/// A cell that overflows its window gets a wrong tail, but also a head too long to be accepted.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
fn split_half(
    [even, odd]: [Vector; 2],
    lengths: Vector,
    room: Vector,
    cr_bits: Vector,
) -> (SplitCell, Vector) {
    // The last bytes, backwards. Before the cell's start the indexes give zeros.
    let indexes = lengths.sub8(lanes(u64::from_le_bytes([1, 2, 3, 4, 5, 6, 7, 8])));
    let last = even.shuffle(indexes).low_and_high64(odd.shuffle(indexes));
    let cr = last.eq8(Vector::splat8(b'\r')).and(cr_bits);
    let last = last.shr64_by(cr);

    // Comparisons are signed, so the digits are first moved to the ten least values.
    let is_no_digit = last.add8(Vector::splat8(0x80 - b'0')).gt8(Vector::splat8(0x80 + 9));
    let from_mark_on = is_no_digit.or(Vector::ZERO.sub64(is_no_digit));
    // The lane's last byte is not counted, so an eighth digit is taken as the mark.
    let after_tail = from_mark_on.and(lanes(splat(8) >> 8)).sum_bytes64();
    let room = room.add32(cr);
    let back = reverse_bytes(last).shr64_by(after_tail);
    (
        SplitCell {
            front: even.zip_low64(odd),
            after_head: room.sub32(after_tail),
            back,
            after_tail,
        },
        room,
    )
}

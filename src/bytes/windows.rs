//! Loads from many places of one slice, with the bounds checks done all at once.

#![expect(unsafe_code, reason = "loads whose offsets were bounded beforehand")]

/// How many windows one turn of the loop visits.
const UNROLLED: usize = 8;

/// Calls `visit` with each index below `count`, and the `N` items from its offset in `starts` on.
///
/// It may go on to some further indexes. A window that does not fit is moved back until it does,
/// and where none can fit, none is visited.
#[inline(always)]
pub fn for_each_window<T, const N: usize, const COUNT: usize>(
    items: &[T],
    starts: &[u32; COUNT],
    count: usize,
    mut visit: impl FnMut(usize, &[T; N]),
) {
    const { assert!(COUNT.is_multiple_of(UNROLLED)) };
    let Some(last) = items.len().checked_sub(N) else { return };
    let last = last.min(u32::MAX as usize) as u32;
    let mut starts = *starts;
    starts.iter_mut().for_each(|start| *start = last.min(*start));
    for turn in 0..count.min(COUNT).div_ceil(UNROLLED) {
        // With AVX-512 the compiler would turn these loads into gathers, which many CPUs run far
        // slower.
        std::hint::black_box(());
        for offset in 0..UNROLLED {
            let index = turn * UNROLLED + offset;
            let start = starts[index] as usize;
            debug_assert!(start + N <= items.len());
            // SAFETY: no start is past `last`, which has `N` items from it on.
            visit(index, unsafe { &*items.as_ptr().add(start).cast::<[T; N]>() });
        }
    }
}

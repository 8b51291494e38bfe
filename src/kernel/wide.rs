//! The kernel for AVX-512 VBMI2. It takes eight cells at a time, each in a lane of 64 bits.
//!
//! ```text
//! for each eight cells:                          $bc$23         R23C55
//!     front  = the first 8 bytes                 $bc$23..       R23C55..
//!     back   = the last 8 bytes                  ..$bc$23       ..R23C55
//!     tail   = the digits that back ends in      ......23       ......55
//!     mark   = the byte before those             $              C
//!     body   = front up to the mark, less R, $   ......BC       ......23
//!     check every byte of these
//!     row    = the tail, or else the body        ......23       ......23
//!     column = the value of the other            55             55
//! for each eight:
//!     places = the column in its new base        .....55.       .....BC.
//!     fill in R, C and LF round row and places   R.....23       .....BC.
//!                                                C....55␤       .....23␤
//! for each four:
//!     drop every zero byte with one `vpcompressb`, and append the rest
//! ```
//!
//! A dot is a zero byte, and text runs from a lane's low byte to its high one. A cell with a fault
//! goes through every step too, and ends as all zeros. Sizes are in bits, as shifts want them; a
//! shift by a negative size or by 64 gives 0.

#![expect(unsafe_code, reason = "unchecked loads, and instructions that were detected at run time")]

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::brief::{Brief, CellBatch, Input, Kernel, LAST_COLUMN, LONGEST, Lengths, Spelling};
use crate::address::Form;
use crate::bytes::{append, splat};
use crate::record::{BATCH, RowMask};
use crate::simd::{Avx512, Cpu};

const LANES: usize = 8;
type Lanes = __m512i;

/// What the cells of a batch have in common: the mask of those that are R1C1, or that it varies.
/// With one notation, every column also changes its base, and the compiler drops the work for the
/// other.
type Notations = u16;
const ALL_A1: Notations = 0;
const ALL_R1C1: Notations = 0xff;
const MIXED: Notations = 0x100;

/// What one step hands on to the next. As one loop, the steps would be a chain too long for the CPU
/// to overlap with the next group's.
#[derive(Clone, Copy)]
struct Group {
    /// First the front and the back, then the row and the column, and last the results.
    halves: [Lanes; 2],
    /// The first is the size of the head, which is all before the tail. The second is the tail's.
    sizes: [Lanes; 2],
    is_r1c1: u8,
    is_good: u8,
    is_blank: u8,
}

pub struct WideKernel {
    cpu: Avx512,
    rules: Rules,
    groups: [Group; BATCH / LANES],
}

#[derive(Clone, Copy)]
struct Rules {
    /// Each of these has a value for a cell that is read as A1, and one for R1C1. A mask is all
    /// ones or all zeros.
    is_allowed: [u8; 2],
    writes_letters: [u8; 2],
    /// What goes round the first and the second half of a result.
    frames: [[u64; 2]; 2],
    last_column: u64,
    /// The bytes of a lane that a row may not reach.
    before_row: u64,
}

impl WideKernel {
    /// `None` unless the brief reads cells and counts from 1.
    pub fn new(cpu: Avx512, Brief { input, forms, grid, .. }: Brief) -> Option<Self> {
        let Input::Cells { a1, r1c1 } = input else { return None };
        let line_feed = u64::from(b'\n') << 56;
        let dollar = |is_wanted| if is_wanted { u64::from(b'$') } else { 0 };
        let frame = |form| match form {
            Form::A1(fixed) => {
                Some([dollar(fixed.fixes_column()) | dollar(fixed.fixes_row()) << 56, line_feed])
            }
            Form::R1C1 => Some([b'R'.into(), line_feed | u64::from(b'C')]),
            Form::Pair { first: 1 } => Some([0, line_feed | u64::from(b',')]),
            _ => None,
        };
        let mask = |holds: bool| u8::from(holds).wrapping_neg();
        let rules = Rules {
            is_allowed: [a1, r1c1].map(mask),
            writes_letters: forms.map(|form| mask(form.has_letters())),
            frames: [frame(forms[0])?, frame(forms[1])?],
            last_column: grid.columns.min(LAST_COLUMN).into(),
            // The row is never parsed, so it may have only as many digits as always fit the grid.
            before_row: u64::MAX >> (8 * grid.rows.ilog10().min(7)),
        };
        let zeros = [lanes(0); 2];
        let group = Group { halves: zeros, sizes: zeros, is_r1c1: 0, is_good: 0, is_blank: 0 };
        Some(Self { cpu, rules, groups: [group; _] })
    }

    #[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512bitalg,avx512vbmi2,popcnt")]
    fn run_steps(&mut self, cells: CellBatch<'_>, lengths: &mut Lengths, out: &mut Vec<u8>) {
        let (rules, count) = (self.rules, cells.spans.count);
        let groups = &mut self.groups[..count.div_ceil(LANES)];
        let Some(notations) = load(cells, groups) else {
            return lengths.0.fill(0);
        };
        // The output is seldom in the L1 cache. This fetches it while the lanes are busy.
        (0..groups.len() + 2).for_each(|line| self.cpu.prefetch(out, out.len() + 64 * line));
        let flips = rules.writes_letters == [0, u8::MAX];
        match (if flips { notations } else { MIXED }, cells.spelling == Spelling::Any) {
            (ALL_A1, false) => rules.convert::<ALL_A1, false>(groups, count),
            (ALL_A1, true) => rules.convert::<ALL_A1, true>(groups, count),
            (ALL_R1C1, false) => rules.convert::<ALL_R1C1, false>(groups, count),
            (_, false) => rules.convert::<MIXED, false>(groups, count),
            (_, true) => rules.convert::<MIXED, true>(groups, count),
        }

        // The lengths come before the text. Loads of many of these at once would wait for its
        // stores.
        let mut kept = [[0; 2]; BATCH / LANES];
        for (group, kept) in groups.iter().zip(&mut kept) {
            let [first, second] = group.halves;
            *kept = [_mm512_test_epi8_mask(first, first), _mm512_test_epi8_mask(second, second)];
        }
        lengths.0 = must_cast::<_, [u16; BATCH]>(kept).map(u16::count_ones);
        append(out, groups.len() * LANES * LONGEST, |out| {
            for (group, kept) in groups.iter().zip(&kept) {
                for (results, &kept) in group.halves.into_iter().zip(kept) {
                    let text: [u8; 64] = must_cast(_mm512_maskz_compress_epi8(kept, results));
                    out.push_block(&text, kept.count_ones() as usize);
                }
            }
        });
    }
}

impl Rules {
    /// Turns the first `count` cells of `groups` into their results, and the rest into zeros.
    #[inline]
    #[target_feature(enable = "avx512dq,avx512vl,avx512vbmi2")]
    fn convert<const N: Notations, const ANY: bool>(self, groups: &mut [Group], count: usize) {
        groups.iter_mut().for_each(|group| self.read::<N, ANY>(group));
        if let Some(last) = groups.get_mut(count / LANES) {
            let used = (1 << (count % LANES)) - 1;
            (last.is_good, last.is_blank) = (last.is_good & used, last.is_blank & used);
        }
        groups.iter_mut().for_each(|group| self.spell::<N>(group));
    }

    /// Checks each cell, and finds its row's digits and its column's value. With `ANY`, it also
    /// takes `$` and small letters.
    #[inline]
    #[target_feature(enable = "avx512dq,avx512vl,avx512vbmi2")]
    fn read<const N: Notations, const ANY: bool>(self, group: &mut Group) {
        let Group { halves: [front, back], sizes: [head_size, tail_size], .. } = *group;
        let is_r1c1 = known::<N>(group.is_r1c1);
        let tail = _mm512_andnot_si512(_mm512_srlv_epi64(lanes(u64::MAX), tail_size), back);
        let from_mark = _mm512_srlv_epi64(back, _mm512_sub_epi64(lanes(56), tail_size));
        let pick = |a1, r1c1| _mm512_mask_blend_epi64(is_r1c1, lanes(a1), lanes(r1c1));

        // The bytes at the seams are checked side by side: the mark, the tail's first, and the
        // front's first two.
        let seams = _mm512_mask_blend_epi16(0x2222_2222, from_mark, _mm512_slli_epi64::<16>(front));
        let is_dollar = |byte: usize| match ANY {
            true => {
                let (wanted, dollars) = (lanes(0xff << (8 * byte)), bytes(b'$'));
                _mm512_testn_epi64_mask(_mm512_xor_si512(seams, dollars), wanted)
            }
            false => 0,
        };
        let (skips_first, skips_mark) = (is_r1c1 | is_dollar(2), is_r1c1 | is_dollar(0));
        let capitals = if ANY { _mm512_andnot_si512(lanes(0x0020_0020), seams) } else { seams };
        // How far each may be past its least. In A1, the letters are checked with the body.
        let span = |spans: [u8; 4]| u64::MAX << 32 | u64::from(u32::from_le_bytes(spans));
        let from_least = _mm512_sub_epi8(capitals, lanes(u32::from_le_bytes(*b"C1R1").into()));
        let bad_seams =
            _mm512_subs_epu8(from_least, pick(span([255, 8, 255, 255]), span([0, 8, 0, 8])));

        let mut room = _mm512_sub_epi64(lanes(64), head_size);
        room = _mm512_mask_add_epi64(room, skips_first, room, lanes(8));
        room = _mm512_mask_add_epi64(room, skips_mark, room, lanes(8));
        let mut head = _mm512_mask_srli_epi64::<8>(front, skips_first, front);
        if ANY {
            // More than three letters with a small one among them are a word.
            let may_be_small = _mm512_mask_cmpge_epi64_mask(!is_r1c1, room, lanes(40));
            head = _mm512_mask_andnot_epi64(head, may_be_small, bytes(0x20), head);
        }
        let body = _mm512_sllv_epi64(head, room);
        let from_least = _mm512_sub_epi8(head, pick(splat(b'A'), splat(b'0')));
        let bad_body =
            _mm512_subs_epu8(_mm512_sllv_epi64(from_least, room), pick(splat(25), splat(9)));

        // Multiply and add neighbours, in ever wider lanes.
        let letters = _mm512_and_si512(body, bytes(0x1f));
        let places = _mm512_mask_and_epi64(letters, is_r1c1, tail, bytes(0x0f));
        let twos = _mm512_maddubs_epi16(places, pick(words(1 << 8 | 26), words(1 << 8 | 10)));
        let weights = |base: u64| (1 << 16 | base.pow(2)) * (1 << 32 | 1);
        let fours = _mm512_madd_epi16(twos, pick(weights(26), weights(10)));
        let high = _mm512_mul_epu32(fours, pick(26u64.pow(4), 10u64.pow(4)));
        let column = _mm512_add_epi64(high, _mm512_srli_epi64::<32>(fours));
        let row = _mm512_mask_blend_epi64(is_r1c1, tail, body);

        // A body that is missing or overflows its lane gives a row or a column of 0.
        let too_long = _mm512_and_si512(row, lanes(self.before_row));
        let faults = _mm512_or_si512(_mm512_or_si512(bad_seams, bad_body), too_long);
        let mut is_good = is_r1c1 & self.is_allowed[1] | !is_r1c1 & self.is_allowed[0];
        is_good = _mm512_mask_testn_epi64_mask(is_good, faults, faults);
        is_good = _mm512_mask_test_epi64_mask(is_good, row, row);
        let before_column = _mm512_sub_epi64(column, lanes(1));
        is_good = _mm512_mask_cmplt_epu64_mask(is_good, before_column, lanes(self.last_column));
        (group.halves, group.is_good) = ([row, column], is_good);
    }

    /// Lays the results out in 16 bytes each, with zeros for the bytes to drop.
    #[inline]
    #[target_feature(enable = "avx512dq,avx512vbmi2")]
    fn spell<const N: Notations>(self, group: &mut Group) {
        let Group { halves: [row, column], is_good, is_blank, .. } = *group;
        let is_r1c1 = known::<N>(group.is_r1c1);
        let to_letters =
            known::<N>(is_r1c1 & self.writes_letters[1] | !is_r1c1 & self.writes_letters[0]);
        // Letters count from 1, so a number gives up the value of A, or of AA, before it is
        // divided.
        let pick =
            |digits, letters| _mm512_mask_blend_epi64(to_letters, lanes(digits), lanes(letters));
        let by_base = |of: fn(u64) -> u64| pick(of(10), of(26));
        let double_a = _mm512_maskz_mov_epi64(to_letters, lanes(27));

        // Split the column into three numbers of two places each, in 16-bit words. A reciprocal
        // that is rounded up divides exactly, as far as `LAST_COLUMN`.
        let dividend = _mm512_sub_epi64(_mm512_max_epu32(column, double_a), double_a);
        let scaled = _mm512_mul_epu32(dividend, by_base(|base| (1 << 32) / base.pow(2) + 1));
        let upper = _mm512_srli_epi64::<32>(scaled);
        let scaled = _mm512_mulhi_epu16(
            _mm512_subs_epu16(upper, double_a),
            by_base(|base| (1 << 19) / base.pow(2) + 1),
        );
        let uppers =
            _mm512_or_si512(_mm512_srli_epi16::<3>(scaled), _mm512_slli_epi64::<16>(upper));
        let taken =
            _mm512_mullo_epi16(_mm512_slli_epi64::<16>(uppers), by_base(|base| words(base.pow(2))));
        let twos =
            _mm512_sub_epi16(_mm512_or_si512(uppers, _mm512_slli_epi64::<32>(column)), taken);

        // Split each word into its two places, and leave the lane's first and last byte to the
        // frame.
        let dividends =
            _mm512_subs_epu16(twos, _mm512_maskz_mov_epi64(to_letters, lanes(words(1))));
        let firsts = _mm512_mulhi_epu16(dividends, by_base(|base| words((1 << 16) / base + 1)));
        let taken = _mm512_mullo_epi16(firsts, by_base(|base| words(256 * base - 1)));
        let places = _mm512_slli_epi64::<8>(_mm512_sub_epi16(_mm512_slli_epi16::<8>(twos), taken));
        // Negating a number flips every bit above its lowest one, so this marks all but the leading
        // zeros.
        let from_first = _mm512_or_si512(places, _mm512_sub_epi64(lanes(0), places));
        let is_written = _mm512_test_epi8_mask(from_first, lanes(u64::MAX >> 16 << 8));
        let text = _mm512_maskz_add_epi8(is_written, places, pick(splat(b'0'), splat(b'@')));

        let halves = [
            _mm512_mask_blend_epi64(to_letters, row, text),
            _mm512_mask_srli_epi64::<8>(text, to_letters, row),
        ];
        let framed = |half: usize| {
            let [a1, r1c1] = [lanes(self.frames[0][half]), lanes(self.frames[1][half])];
            _mm512_maskz_or_epi64(is_good, halves[half], _mm512_mask_blend_epi64(is_r1c1, a1, r1c1))
        };
        let (first, second) =
            (framed(0), _mm512_mask_mov_epi64(framed(1), is_blank, lanes(b'\n'.into())));
        group.halves = [
            _mm512_permutex2var_epi64(first, must_cast([0u64, 8, 1, 9, 2, 10, 3, 11]), second),
            _mm512_permutex2var_epi64(first, must_cast([4u64, 12, 5, 13, 6, 14, 7, 15]), second),
        ];
    }
}

/// Gives each group its cells, split before their tails. `None` if there are none, or one starts
/// too near the end of `text`. This is the only code of the kernel that reads the input.
#[inline]
#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi2")]
fn load(cells: CellBatch<'_>, groups: &mut [Group]) -> Option<Notations> {
    let CellBatch { bytes: text, spans: cells, spelling } = cells;
    let starts = &cells.starts[..groups.len() * LANES];
    if starts.iter().copied().reduce(u32::max)? as usize + LONGEST > text.len() {
        return None;
    }
    let window = |start: u32| {
        debug_assert!(start as usize + LONGEST <= text.len());
        // SAFETY: the test above found these bytes for the last of the starts.
        unsafe { text.as_ptr().add(start as usize).cast::<[u8; LONGEST]>().read() }
    };
    let are_lines = spelling == Spelling::PlainLine;
    // If the first line has no CR, one that has is declined.
    let has_crs = are_lines && text[cells.get(0)].ends_with(b"\r\n");
    let (mut any, mut all) = (0, u8::MAX);
    let offsets = starts.as_chunks::<LANES>().0.iter().zip(cells.ends.as_chunks::<LANES>().0);
    for ((&starts, &ends), group) in offsets.zip(groups) {
        let windows = |first: usize| {
            let [a, b, c, d] = [0, 2, 4, 6].map(|cell| must_cast(window(starts[first + cell])));
            let two = _mm512_inserti32x4::<1>(_mm512_castsi128_si512(a), b);
            _mm512_inserti32x4::<3>(_mm512_inserti32x4::<2>(two, c), d)
        };
        let (even, odd) = (windows(0), windows(1));
        let (front, rest) = (_mm512_unpacklo_epi64(even, odd), _mm512_unpackhi_epi64(even, odd));
        // A cell that overflows its window gets a wrong back, but also a head too long to be
        // accepted.
        let back_of = |sizes: __m256i| {
            let size = _mm512_cvtepu32_epi64(sizes);
            let short = _mm512_sllv_epi64(front, _mm512_sub_epi64(lanes(64), size));
            let is_long = _mm512_cmpgt_epi64_mask(size, lanes(64));
            _mm512_mask_blend_epi64(is_long, short, _mm512_shrdv_epi64(front, rest, size))
        };
        let lengths = _mm256_sub_epi32(must_cast(ends), must_cast(starts));
        let mut sizes =
            _mm256_slli_epi32::<3>(_mm256_sub_epi32(lengths, _mm256_set1_epi32(are_lines.into())));
        if has_crs {
            let last = _mm512_srli_epi64::<56>(back_of(sizes));
            let has_cr = _mm512_cmpeq_epi64_mask(last, lanes(b'\r'.into()));
            sizes = _mm256_mask_sub_epi32(sizes, has_cr, sizes, _mm256_set1_epi32(8));
        }
        let back = back_of(sizes);
        let no_digits = _mm512_subs_epu8(_mm512_xor_si512(back, bytes(b'0')), bytes(9));
        let tail_size = _mm512_and_si512(_mm512_lzcnt_epi64(no_digits), lanes(0x78));
        let head_size = _mm512_sub_epi64(_mm512_cvtepu32_epi64(sizes), tail_size);
        // Only in R1C1 does a head of three bytes or more have no letter for its second.
        let no_letter = _mm512_testn_epi64_mask(front, lanes(0x40 << 8));
        group.is_r1c1 = _mm512_mask_cmpgt_epi64_mask(no_letter, head_size, lanes(16));
        (group.halves, group.sizes) = ([front, back], [head_size, tail_size]);
        group.is_blank = _mm256_testn_epi32_mask(sizes, sizes);
        (any, all) = (any | group.is_r1c1, all & group.is_r1c1);
    }
    Some(if any == 0 || all == u8::MAX { any.into() } else { MIXED })
}

/// `mask` holds for the R1C1 cells of a batch. With one notation, that makes it a constant.
#[inline(always)]
fn known<const N: Notations>(mask: u8) -> u8 {
    if N == MIXED { mask } else { N as u8 }
}

/// `value` in every lane.
#[inline(always)]
const fn lanes(value: u64) -> Lanes {
    must_cast([value; LANES])
}

#[inline(always)]
const fn bytes(value: u8) -> Lanes {
    lanes(splat(value))
}

/// A lane with `value` in each of its 16-bit words.
const fn words(value: u64) -> u64 {
    value * 0x0001_0001_0001_0001
}

impl Kernel for WideKernel {
    type Cpu = Avx512;

    fn cpu(&self) -> Avx512 {
        self.cpu
    }

    #[inline(always)]
    fn read_as_r1c1(&self) -> RowMask {
        RowMask::from_bytes(self.groups.each_ref().map(|group| group.is_r1c1))
    }

    fn convert(&mut self, cells: CellBatch<'_>, lengths: &mut Lengths, out: &mut Vec<u8>) {
        // SAFETY: `self.cpu` shows that the CPU has the features that this function enables.
        unsafe { self.run_steps(cells, lengths, out) }
    }
}

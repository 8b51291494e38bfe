//! The layer on an x86-64 CPU with AVX-512 VBMI2: Ice Lake, Zen 4 and later.

#![expect(unsafe_code, reason = "switching on instructions that were detected at run time")]

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::{Cpu, Simd};
use crate::bytes::{BLOCK, seldom};

/// Exists only on a CPU that has the features, so holding one makes the calls safe.
#[derive(Clone, Copy)]
pub struct Avx512(Simd);

impl Avx512 {
    pub fn detect(narrow: Simd) -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bitalg")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2");
        is_supported.then_some(Self(narrow))
    }

    pub fn narrow(self) -> Simd {
        self.0
    }
}

/// Each byte is its own place.
const PLACES: __m512i = {
    let (mut places, mut at) = ([0; BLOCK], 0);
    while at < BLOCK {
        places[at] = at as u8;
        at += 1;
    }
    must_cast(places)
};

impl Cpu for Avx512 {
    const NAME: &str = "avx512";

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,pclmulqdq,popcnt")]
        #[target_feature(enable = "avx512bw,avx512cd,avx512dq,avx512vl")]
        #[target_feature(enable = "avx512bitalg,avx512vbmi,avx512vbmi2")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: this `detect` and that of `Simd` found these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn byte_mask<const N: usize>(self, block: &[u8; N], byte: u8) -> u64 {
        let Some(&block) = block.first_chunk::<BLOCK>() else {
            return self.0.byte_mask(block, byte);
        };
        // SAFETY: `detect` found AVX-512 BW.
        unsafe { _mm512_cmpeq_epi8_mask(must_cast(block), _mm512_set1_epi8(byte as i8)) }
    }

    #[inline(always)]
    fn between_pairs(self, quotes: u64) -> u64 {
        self.0.between_pairs(quotes)
    }

    /// One instruction packs the places of all the bits, and another widens sixteen of them.
    #[inline(always)]
    fn offsets<const USUAL: usize>(self, mask: u64, base: u32, slots: &mut [u32]) -> usize {
        let (count, slots) = (mask.count_ones() as usize, slots[..BLOCK].as_chunks_mut::<16>().0);
        // SAFETY: `detect` found VBMI2.
        unsafe {
            let mut places = _mm512_maskz_compress_epi8(mask, PLACES);
            let widen = |places| {
                let offsets = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
                must_cast(_mm512_add_epi32(offsets, _mm512_set1_epi32(base as i32)))
            };
            slots[0] = widen(places);
            if count > 16 {
                seldom();
                for slots in &mut slots[1..] {
                    places = _mm512_alignr_epi32::<4>(places, places);
                    *slots = widen(places);
                }
            }
        }
        count
    }

    #[inline(always)]
    fn ranks(self, mask: u64, among: u64, base: u32, slots: &mut [u32]) -> usize {
        // SAFETY: `Simd::detect` found BMI2.
        self.offsets::<0>(unsafe { _pext_u64(mask, among) }, base + 1, slots)
    }

    #[inline(always)]
    fn prefetch(self, bytes: &[u8], at: usize) {
        self.0.prefetch(bytes, at);
    }
}

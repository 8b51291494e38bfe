//! The layer on x86-64. What each operation means is written here; `neon.rs` has the same names.
//!
//! A number in a name is the width of a lane in bits. No operation moves anything from one 128-bit
//! half to the other, so code that is written for this also runs on a vector of one half.

#![expect(unsafe_code, reason = "switching on instructions that were detected at run time")]

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::cpu::Cpu;

/// Exists only on a CPU that has the features, so holding one makes the calls safe.
#[derive(Clone, Copy)]
pub struct Simd(());

impl Simd {
    pub fn detect() -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("pclmulqdq")
            && is_x86_feature_detected!("popcnt");
        is_supported.then_some(Self(()))
    }
}

impl Cpu for Simd {
    const NAME: &str = "avx2";

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        // Inlined into each other, the loops of a fast path run out of registers.
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,pclmulqdq,popcnt")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` found these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn byte_mask<const N: usize>(self, block: &[u8; N], byte: u8) -> u64 {
        const { assert!(N == 32 || N == 64) };
        let mut mask = 0;
        for &part in block.as_chunks::<32>().0.iter().rev() {
            // SAFETY: `detect` found AVX2.
            let found = unsafe {
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(must_cast(part), Vector::splat8(byte).0))
            };
            mask = mask << 32 | u64::from(found as u32);
        }
        mask
    }

    /// A multiply by all ones, with no carries, does all the flips at once.
    #[inline(always)]
    fn between_pairs(self, quotes: u64) -> u64 {
        // SAFETY: `detect` found this instruction.
        let product =
            unsafe { _mm_clmulepi64_si128::<0>(must_cast([quotes, 0]), must_cast([u64::MAX; 2])) };
        must_cast::<_, [u64; 2]>(product)[0]
    }

    #[inline(always)]
    fn prefetch(self, bytes: &[u8], at: usize) {
        // SAFETY: a prefetch is only a hint, and faults on no address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().wrapping_add(at).cast()) };
    }
}

/// How many 128-bit halves a vector has.
pub const HALVES: usize = 2;

#[derive(Clone, Copy)]
pub struct Vector(__m256i);

macro_rules! operations {
    ($($(#[$doc:meta])* fn $name:ident$(<$n:ident>)?($($arguments:tt)*) = $body:expr;)*) => {
        impl Vector {$(
            $(#[$doc])*
            #[inline]
            #[target_feature(enable = "avx2")]
            pub fn $name$(<const $n: i32>)?($($arguments)*) -> Self {
                Self($body)
            }
        )*}
    };
}

/// Each of these is one instruction on `self` and one other vector.
macro_rules! binary_operations {
    ($($(#[$doc:meta])* $name:ident = $instruction:expr;)*) => {
        operations! {$(
            $(#[$doc])*
            fn $name(self, other: Self) = $instruction(self.0, other.0);
        )*}
    };
}

binary_operations! {
    and = _mm256_and_si256;
    or = _mm256_or_si256;
    xor = _mm256_xor_si256;
    add8 = _mm256_add_epi8;
    add16 = _mm256_add_epi16;
    add32 = _mm256_add_epi32;
    sub8 = _mm256_sub_epi8;
    sub16 = _mm256_sub_epi16;
    sub32 = _mm256_sub_epi32;
    sub64 = _mm256_sub_epi64;
    /// These are unsigned, and stop at 0.
    saturating_sub8 = _mm256_subs_epu8;
    saturating_sub16 = _mm256_subs_epu16;
    mul16 = _mm256_mullo_epi16;
    mul32 = _mm256_mullo_epi32;
    /// The high 16 bits of each unsigned product.
    mul_high16 = _mm256_mulhi_epu16;
    /// Multiplies bytes, and adds each two neighbours. The weights are below 128.
    dot8 = _mm256_maddubs_epi16;
    /// Multiplies signed lanes, and adds each two neighbours.
    dot16 = _mm256_madd_epi16;
    /// A comparison is signed, and gives a lane of all ones where it holds.
    gt8 = _mm256_cmpgt_epi8;
    gt16 = _mm256_cmpgt_epi16;
    gt64 = _mm256_cmpgt_epi64;
    eq8 = _mm256_cmpeq_epi8;
    eq32 = _mm256_cmpeq_epi32;
    eq64 = _mm256_cmpeq_epi64;
    /// Each lane has its own count, below 2^32. One of 64 or more gives 0.
    shl64_by = _mm256_sllv_epi64;
    shr64_by = _mm256_srlv_epi64;
    /// Picks bytes. An index from 128 on gives 0, and one from 16 to 127 gives any byte or 0.
    shuffle = _mm256_shuffle_epi8;
    /// The first lanes of both, by turns; or the last lanes.
    zip_low16 = _mm256_unpacklo_epi16;
    zip_high16 = _mm256_unpackhi_epi16;
    zip_low32 = _mm256_unpacklo_epi32;
    zip_high32 = _mm256_unpackhi_epi32;
    zip_low64 = _mm256_unpacklo_epi64;
    zip_high64 = _mm256_unpackhi_epi64;
    /// The first lane of `self`, and the second of `other`.
    low_and_high64 = _mm256_blend_epi32::<0b1100_1100>;
    /// The lanes of `self` and then of `other` in 16 bits each. Only 0 becomes 0.
    saturate32 = _mm256_packs_epi32;
}

operations! {
    fn from_halves(halves: [[u8; 16]; HALVES]) =
        _mm256_set_m128i(must_cast(halves[1]), must_cast(halves[0]));
    fn from_lanes32(lanes: [u32; 4 * HALVES]) = must_cast(lanes);
    fn splat8(value: u8) = _mm256_set1_epi8(value as i8);
    fn splat32(value: u32) = _mm256_set1_epi32(value as i32);
    fn splat64(value: u64) = _mm256_set1_epi64x(value as i64);
    fn and_not(self, other: Self) = _mm256_andnot_si256(other.0, self.0);
    /// Each byte of `self` is all ones, for `yes`, or all zeros.
    fn select(self, yes: Self, no: Self) = _mm256_blendv_epi8(no.0, yes.0, self.0);
    /// The sum of the bytes of each lane.
    fn sum_bytes64(self) = _mm256_sad_epu8(self.0, _mm256_setzero_si256());
    /// `(self + addend) * factor`, rounded towards 0. Those two hold the bits of floats.
    fn scale32(self, addend: Self, factor: Self) = _mm256_cvttps_epi32(_mm256_mul_ps(
        _mm256_add_ps(_mm256_cvtepi32_ps(self.0), must_cast(addend.0)),
        must_cast(factor.0),
    ));
    /// The lanes are unsigned.
    fn clamp32(self, least: Self, most: Self) =
        _mm256_min_epu32(_mm256_max_epu32(self.0, least.0), most.0);
    fn shl16<N>(self) = _mm256_slli_epi16::<N>(self.0);
    fn shr16<N>(self) = _mm256_srli_epi16::<N>(self.0);
    fn shl32<N>(self) = _mm256_slli_epi32::<N>(self.0);
    fn shl64<N>(self) = _mm256_slli_epi64::<N>(self.0);
    /// The even lanes of `self` and then those of `other`; or the odd lanes.
    fn evens32(self, other: Self) =
        must_cast(_mm256_shuffle_ps::<0b10_00_10_00>(must_cast(self.0), must_cast(other.0)));
    fn odds32(self, other: Self) =
        must_cast(_mm256_shuffle_ps::<0b11_01_11_01>(must_cast(self.0), must_cast(other.0)));
}

impl Vector {
    pub const ZERO: Self = Self(must_cast([0u8; 32]));

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn to_halves(self) -> [[u8; 16]; HALVES] {
        must_cast([_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0)])
    }

    #[inline(always)]
    pub fn lanes32(&self) -> &[u32; 4 * HALVES] {
        bytemuck::must_cast_ref(&self.0)
    }
}

//! The layer on 64-bit Arm. `avx2.rs` says what each operation means.

#![expect(unsafe_code, reason = "NEON intrinsics")]

use std::arch::aarch64::*;

use bytemuck::must_cast as cast;

use super::cpu::Cpu;

#[cfg(not(target_feature = "neon"))]
compile_error!("NEON is part of 64-bit Arm, and may not be switched off");

#[derive(Clone, Copy)]
pub struct Simd(());

impl Simd {
    pub fn detect() -> Option<Self> {
        Some(Self(()))
    }
}

impl Cpu for Simd {
    const NAME: &str = "neon";

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    /// NEON has no instruction for this. Each byte keeps its own bit, and neighbours are added.
    #[inline(always)]
    fn byte_mask<const N: usize>(self, block: &[u8; N], byte: u8) -> u64 {
        const { assert!(N == 32 || N == 64) };
        let bits = Vector::splat64(0x8040_2010_0804_0201);
        let parts = block.as_chunks().0;
        let found = |part| Vector::from_halves([part]).eq8(Vector::splat8(byte)).and(bits);
        let of_two = |first: usize| found(parts[first]).add_pairs8(found(parts[first + 1]));
        let fours = of_two(0).add_pairs8(if N > 32 { of_two(2) } else { Vector::ZERO });
        cast::<_, [u64; 2]>(fours.add_pairs8(fours).0)[0]
    }
}

pub const HALVES: usize = 1;

#[derive(Clone, Copy)]
pub struct Vector(uint8x16_t);

macro_rules! operations {
    ($(fn $name:ident$(<$n:ident>)?($($arguments:tt)*) = $body:expr;)*) => {
        impl Vector {$(
            #[inline(always)]
            #[allow(unused_unsafe, reason = "some operations are only casts")]
            pub fn $name$(<const $n: i32>)?($($arguments)*) -> Self {
                // SAFETY: these intrinsics touch no memory, and need only NEON, which is built in.
                Self(cast(unsafe { $body }))
            }
        )*}
    };
}

/// Each of these is one instruction on `self` and one other vector.
macro_rules! binary_operations {
    ($($name:ident = $instruction:expr;)*) => {
        operations! {$(
            fn $name(self, other: Self) = $instruction(cast(self.0), cast(other.0));
        )*}
    };
}

binary_operations! {
    and = vandq_u8;
    and_not = vbicq_u8;
    or = vorrq_u8;
    xor = veorq_u8;
    add8 = vaddq_u8;
    add16 = vaddq_u16;
    add32 = vaddq_u32;
    add_pairs8 = vpaddq_u8;
    sub8 = vsubq_u8;
    sub16 = vsubq_u16;
    sub32 = vsubq_u32;
    sub64 = vsubq_u64;
    saturating_sub8 = vqsubq_u8;
    saturating_sub16 = vqsubq_u16;
    mul16 = vmulq_u16;
    mul32 = vmulq_u32;
    gt8 = vcgtq_s8;
    gt16 = vcgtq_s16;
    gt64 = vcgtq_s64;
    eq8 = vceqq_u8;
    eq32 = vceqq_u32;
    eq64 = vceqq_u64;
    shuffle = vqtbl1q_u8;
    zip_low16 = vzip1q_u16;
    zip_high16 = vzip2q_u16;
    zip_low32 = vzip1q_u32;
    zip_high32 = vzip2q_u32;
    zip_low64 = vzip1q_u64;
    zip_high64 = vzip2q_u64;
    low_and_high64 = vcopyq_laneq_u64::<1, 1>;
    evens32 = vuzp1q_u32;
    odds32 = vuzp2q_u32;
}

operations! {
    fn from_halves(halves: [[u8; 16]; HALVES]) = halves;
    fn from_lanes32(lanes: [u32; 4 * HALVES]) = lanes;
    fn splat8(value: u8) = vdupq_n_u8(value);
    fn splat32(value: u32) = vdupq_n_u32(value);
    fn splat64(value: u64) = vdupq_n_u64(value);
    fn select(self, yes: Self, no: Self) = vbslq_u8(self.0, yes.0, no.0);
    fn mul_high16(self, other: Self) = {
let a = cast(self.0);
let b = cast(other.0);
        vuzp2q_u16(cast(vmull_u16(vget_low_u16(a), vget_low_u16(b))), cast(vmull_high_u16(a, b)))
    };
    fn dot8(self, weights: Self) = {
let a = self.0;
let b = weights.0;
        vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b))
    };
    fn dot16(self, weights: Self) = {
let a = cast(self.0);
let b = cast(weights.0);
        vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
    };
    fn sum_bytes64(self) = vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(self.0)));
    fn scale32(self, addend: Self, factor: Self) = vcvtq_s32_f32(vmulq_f32(
        vaddq_f32(vcvtq_f32_s32(cast(self.0)), cast(addend.0)),
        cast(factor.0),
    ));
    fn clamp32(self, least: Self, most: Self) =
        vminq_u32(vmaxq_u32(cast(self.0), cast(least.0)), cast(most.0));
    fn shl16<N>(self) = vshlq_n_u16::<N>(cast(self.0));
    fn shr16<N>(self) = vshrq_n_u16::<N>(cast(self.0));
    fn shl32<N>(self) = vshlq_n_u32::<N>(cast(self.0));
    fn shl64<N>(self) = vshlq_n_u64::<N>(cast(self.0));
    // NEON reads only the low byte of a count, and shifts right if that is negative.
    fn shl64_by(self, counts: Self) =
        vshlq_u64(cast(self.0), cast(vminq_u32(cast(counts.0), vdupq_n_u32(64))));
    fn shr64_by(self, counts: Self) =
        vshlq_u64(cast(self.0), vnegq_s64(cast(vminq_u32(cast(counts.0), vdupq_n_u32(64)))));
    fn saturate32(self, other: Self) = vqmovn_high_u32(vqmovn_u32(cast(self.0)), cast(other.0));
}

impl Vector {
    pub const ZERO: Self = Self(cast([0u8; 16]));

    #[inline(always)]
    pub fn to_halves(self) -> [[u8; 16]; HALVES] {
        cast(self.0)
    }

    #[inline(always)]
    pub fn lanes32(&self) -> &[u32; 4 * HALVES] {
        bytemuck::must_cast_ref(&self.0)
    }
}

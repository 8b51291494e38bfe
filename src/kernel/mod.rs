//! The fast path of `cell` and `column`. It converts cells wherever they stand, a batch at a time.
//!
//! A kernel takes up to a batch of cells from given offsets: `wide` with AVX-512, `vector` with
//! AVX2 or NEON, and `portable` on any CPU. `areas` finds the cells among prefixes, ranges and
//! lists. `converter` takes one batch through these, and `batches` cuts the input into batches.

mod areas;
mod batches;
mod brief;
mod converter;
mod pairs;
mod portable;
mod prefixes;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod vector;
#[cfg(target_arch = "x86_64")]
mod wide;

use self::batches::Batches;
pub use self::brief::{Brief, Input};
use crate::record::FastPath;
use crate::simd::Instructions;

/// The best kernel for `brief` that needs no more than the `instructions`.
pub fn fast_path(brief: Brief, instructions: Instructions) -> Box<dyn FastPath> {
    #[cfg(target_arch = "x86_64")]
    if let Instructions::Wide(cpu) = instructions
        && let Some(kernel) = wide::WideKernel::new(cpu, brief)
    {
        return Box::new(Batches::new(brief, kernel));
    }
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
    if let Some(cpu) = instructions.vector() {
        return Box::new(Batches::new(brief, vector::VectorKernel::new(cpu, brief)));
    }
    _ = instructions;
    Box::new(Batches::new(brief, portable::Portable::new(brief)))
}

//! The fast path of `cell` and `column`. It converts cells wherever they stand, a batch at a time.
//!
//! A kernel takes up to a batch of cells from given offsets: `wide` with AVX-512, `vector` with AVX2
//! or NEON, and `portable` on any CPU. `areas` finds the cells among prefixes, ranges and lists.
//! `converter` takes one batch through these, and `batches` cuts the input into batches.

mod areas;
mod batches;
mod converter;
mod pairs;
mod portable;
mod prefixes;
mod task;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod vector;
#[cfg(target_arch = "x86_64")]
mod wide;

use self::batches::Batches;
pub use self::task::{Input, Task};
use crate::record::FastPath;
use crate::simd::Instructions;

/// The best kernel for `task` that needs no more than the `instructions`.
pub fn fast_path(task: Task, instructions: Instructions) -> Box<dyn FastPath> {
    #[cfg(target_arch = "x86_64")]
    if let Instructions::Wide(cpu) = instructions
        && let Some(kernel) = wide::WideKernel::new(cpu, task)
    {
        return Box::new(Batches::new(task, kernel));
    }
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
    if let Some(cpu) = instructions.vector() {
        return Box::new(Batches::new(task, vector::VectorKernel::new(cpu, task)));
    }
    _ = instructions;
    Box::new(Batches::new(task, portable::Portable::new(task)))
}

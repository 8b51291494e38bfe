//! The fast path of `cell` and `column`. It converts cells wherever they stand.
//!
//! ```text
//! lines, or a table's fields  'Q1 Data'!$B$2:C3
//! finder                      prefix 'Q1 Data'!   corners $B$2 and C3
//! kernel                                                  R2C2     R3C3
//! writer                      'Q1 Data'!R2C2:R3C3
//! ```
//!
//! `vector` and `portable` are the two kernels, and `batches` drives either.

mod batches;
mod finder;
mod portable;
mod prefixes;
mod task;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod vector;

use self::batches::Batches;
pub use self::task::{Input, Task};
use crate::record::FastPath;

/// The best kernel that the CPU has for `task`. Without `simd`, that is the portable one.
pub fn fast_path(task: Task, simd: bool) -> Box<dyn FastPath> {
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
    if simd && let Some(kernel) = vector::VectorKernel::new(task) {
        return Box::new(Batches::new(task, kernel));
    }
    _ = simd;
    Box::new(Batches::new(task, portable::Portable(task)))
}

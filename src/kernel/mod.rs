//! The fast path of `cell` and `column`. It converts cells wherever they stand, a batch at a time.
//!
//! ```text
//! lines, or a table's fields  "'Q1 Data'!$B$2:C3"
//! value                        'Q1 Data'!$B$2:C3
//! finder                       prefix 'Q1 Data'!   corners $B$2 and C3
//! kernel                                                   R2C2     R3C3
//! parts                        'Q1 Data'!R2C2:R3C3
//! ```
//!
//! `vector` and `portable` are the two kernels. `converter` takes one batch through either, and
//! `batches` cuts the input into batches. No batch leaves a trace on how the next is treated.

mod batches;
mod converter;
mod finder;
mod lists;
mod pairs;
mod parts;
mod portable;
#[cfg_attr(
    not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little"))),
    expect(dead_code, reason = "only the vector kernel uses all of it")
)]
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

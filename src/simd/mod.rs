//! A thin layer over the CPU's vector instructions, so that one source serves AVX2 and NEON.

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_endian = "little"), path = "neon.rs")]
#[cfg_attr(
    not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little"))),
    path = "no_kernel.rs"
)]
mod arch;
mod cpu;

pub use self::arch::*;
pub use self::cpu::{Baseline, Cpu};

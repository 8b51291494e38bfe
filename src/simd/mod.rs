//! A thin layer over the CPU's vector instructions, so that one source serves AVX2 and NEON.

mod cpu;
#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_endian = "little"), path = "neon.rs")]
mod native;

pub use self::cpu::{Baseline, Cpu};
pub use self::native::*;

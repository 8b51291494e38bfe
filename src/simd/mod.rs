//! A thin layer over the CPU's vector instructions, so that one source serves AVX2 and NEON.

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_endian = "little"), path = "neon.rs")]
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod arch;
mod cpu;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
pub mod lanes;

pub use self::arch::*;
pub use self::cpu::{Baseline, Cpu};

/// The layer on a CPU that has no vector kernel.
#[cfg(not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little"))))]
mod arch {
    /// No such value exists here.
    #[derive(Clone, Copy)]
    pub enum Simd {}

    impl Simd {
        pub fn detect() -> Option<Self> {
            None
        }
    }

    impl super::cpu::Cpu for Simd {
        const NAME: &str = "none";

        fn run<R>(self, _: impl FnOnce() -> R) -> R {
            match self {}
        }

        fn byte_mask<const N: usize>(self, _: &[u8; N], _: u8) -> u64 {
            match self {}
        }
    }
}

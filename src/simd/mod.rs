//! A thin layer over the CPU's vector instructions, so that one source serves many CPUs.

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_endian = "little"), path = "neon.rs")]
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod arch;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod cpu;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
pub mod lanes;

pub use self::arch::*;
#[cfg(target_arch = "x86_64")]
pub use self::avx512::Avx512;
pub use self::cpu::{Baseline, Cpu};

/// The instructions that a run may use, with the proof that the CPU has them.
#[derive(Clone, Copy)]
pub enum Instructions {
    Portable,
    /// AVX2 or NEON.
    Vector(Simd),
    #[cfg(target_arch = "x86_64")]
    Wide(Avx512),
}

impl Instructions {
    /// The best that the CPU has. Without `simd`, only what every CPU has.
    pub fn detect(simd: bool) -> Self {
        let Some(cpu) = Simd::detect().filter(|_| simd) else { return Self::Portable };
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = Avx512::detect(cpu) {
            return Self::Wide(cpu);
        }
        Self::Vector(cpu)
    }

    /// Code that has no wide form uses these instructions.
    pub fn vector(self) -> Option<Simd> {
        match self {
            Self::Portable => None,
            Self::Vector(cpu) => Some(cpu),
            #[cfg(target_arch = "x86_64")]
            Self::Wide(cpu) => Some(cpu.narrow()),
        }
    }
}

/// Evaluates `work` with the [`Cpu`] of some [`Instructions`]. A closure can't be generic, so this
/// is a macro.
macro_rules! with_cpu {
    ($instructions:expr, |$cpu:ident| $work:expr) => {
        match $instructions {
            $crate::simd::Instructions::Portable => {
                let $cpu = $crate::simd::Baseline;
                $work
            }
            $crate::simd::Instructions::Vector($cpu) => $work,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Instructions::Wide($cpu) => $work,
        }
    };
}

/// Evaluates `work` in [`Cpu::run`]. It is inlined there, or it would be built without the
/// instructions.
macro_rules! run_on {
    ($cpu:expr, $work:expr) => {
        $cpu.run(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use {run_on, with_cpu};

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

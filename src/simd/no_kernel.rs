//! The layer on a CPU that has no vector kernel.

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

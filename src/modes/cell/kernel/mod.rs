//! The fast paths for tidy lines: capitals and digits, with no `$`, space or leading zero.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;
mod swar;
#[cfg(test)]
mod tests;

use crate::address::axis::Grid;
use crate::record::{Cursor, line_by_line};

/// The widest instructions that a kernel may use, if the CPU has them.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Instructions {
    /// Only those of every CPU.
    Portable,
    /// 256-bit vectors on x86-64.
    Avx2,
}

impl Instructions {
    /// From the narrowest to the widest.
    pub const ALL: [Self; 2] = [Self::Portable, Self::Avx2];
}

/// The lines that the options let a kernel flip. It declines all others.
#[derive(Clone, Copy)]
pub struct Scope {
    pub a1: bool,
    pub r1c1: bool,
    pub grid: Grid,
}

pub enum Kernel {
    Portable(Scope),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
}

impl Kernel {
    /// The best kernel for this CPU, or `None` if no line is in `scope`.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn new(scope: Scope, widest: Instructions) -> Option<Self> {
        if !scope.a1 && !scope.r1c1 {
            return None;
        }
        #[cfg(target_arch = "x86_64")]
        if widest >= Instructions::Avx2
            && let Some(kernel) = avx2::Avx2::new(scope)
        {
            return Some(Self::Avx2(kernel));
        }
        Some(Self::Portable(scope))
    }

    pub fn convert(&self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        match self {
            Self::Portable(scope) => {
                line_by_line(lines, cursor, out, |rest, out| portable::take_line(scope, rest, out));
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel) => kernel.convert(lines, cursor, out),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
        }
    }
}

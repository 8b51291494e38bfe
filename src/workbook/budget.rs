//! One limit on all that is remembered of a workbook. XML packs a thousandfold, so without it a
//! small file could take all memory.

use std::io;

use super::refusal::refused;

const LIMIT: usize = 256 << 20;

/// How much is remembered so far.
///
/// It is a value, not a shared counter. What is remembered only for a while is added to a copy, so
/// nothing has to be given back, and a refusal comes at the same place on any number of threads.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    /// The budget with `bytes` more spent.
    #[inline]
    pub fn plus(self, bytes: usize) -> io::Result<Self> {
        match self.spent.saturating_add(bytes) {
            spent @ ..=LIMIT => Ok(Self { spent }),
            _ => Err(over_limit()),
        }
    }

    pub fn spend(&mut self, bytes: usize) -> io::Result<()> {
        *self = self.plus(bytes)?;
        Ok(())
    }
}

#[cold]
fn over_limit() -> io::Error {
    refused(
        "the workbook's sheets, links, names, tables, shared formulas and waiting cells take more than the limit of 256 MiB",
    )
}

/// What it takes to keep a `T` that owns `text_bytes`, in a collection that may be half empty.
pub const fn cost<T>(text_bytes: usize) -> usize {
    const ALLOCATOR_BYTES: usize = 32;
    2 * size_of::<T>() + ALLOCATOR_BYTES + text_bytes
}

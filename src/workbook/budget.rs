//! The limit on what is remembered of one workbook. XML packs a thousandfold, so without one a
//! small file could take all memory.

use std::io;

use super::refusal::refused;
use crate::pipeline::Turn;

/// What each thing that is remembered counts for, beside its text.
pub const OVERHEAD: usize = 256;
const MIB: usize = 1 << 20;

/// Each sheet is held to the limit as if it were read alone, so the verdict is the same on any
/// number of threads. A task that needs much waits for its turn, so only one at a time takes that
/// much.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    limit: usize,
    /// What the workbook keeps for as long as it is open.
    kept: usize,
    /// A task's turn, and how much it may take before that has come.
    turn: Option<(&'a dyn Turn, usize)>,
}

impl Budget<'_> {
    pub const USUAL: Self = Self { limit: 256 * MIB, kept: 0, turn: None };
    /// To follow references to any depth, every formula is remembered.
    pub const DEEP: Self = Self { limit: 2048 * MIB, ..Self::USUAL };

    /// Gives the same budget to a task with this `turn` among so many `threads`, or for none.
    pub fn for_task(self, turn: Option<&dyn Turn>, threads: usize) -> Budget<'_> {
        Budget {
            limit: self.limit,
            kept: self.kept,
            turn: turn.map(|turn| (turn, 32 * MIB / threads)),
        }
    }

    /// Fails if `bytes` more than what is kept are over the limit.
    #[inline]
    pub fn check(&self, bytes: usize) -> io::Result<()> {
        if bytes > self.limit - self.kept {
            return Err(refused(format!(
                "the workbook's sheets, links, names, tables, formulas and waiting cells take more than the limit of {} MiB",
                self.limit / MIB
            )));
        }
        // If the run has ended meanwhile, nobody hears of this error.
        let has_ended =
            self.turn.is_some_and(|(turn, share)| bytes > share && turn.wait().is_break());
        if has_ended { Err(io::ErrorKind::Interrupted.into()) } else { Ok(()) }
    }

    /// Counts one more thing that is kept, which has `bytes` of its own.
    pub fn keep(&mut self, bytes: usize) -> io::Result<()> {
        let bytes = bytes.saturating_add(OVERHEAD);
        // What is kept counts against a task's share too.
        Self { kept: 0, ..*self }.check(self.kept.saturating_add(bytes))?;
        self.kept += bytes;
        Ok(())
    }
}

/// Each thread has a heap of its own in glibc, which keeps what is freed. Without this call, tasks
/// that take turns to be large would still add up.
#[cfg_attr(target_env = "gnu", allow(unsafe_code))]
pub fn give_back_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` takes no pointer, locks each heap, and touches only pages that are
    // free.
    unsafe {
        libc::malloc_trim(0);
    }
}

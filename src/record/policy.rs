//! What becomes of an invalid record. This is the one place that reads the error policy.

use crate::invalid::Invalid;

/// How many of the invalid records that do not end the run are described. The rest are counted.
pub const REPORTED: usize = 10;

/// What to do with an invalid record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnError {
    /// Write all that came before it, and fail.
    #[default]
    Stop,
    /// Drop it.
    Skip,
    /// Copy it.
    Keep,
    /// Leave its place empty.
    Blank,
}

/// What takes the place of an invalid value's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filler {
    Original,
    Nothing,
}

impl OnError {
    /// What an invalid record is written with, or `None` if it is not written.
    pub(crate) fn filler(self) -> Option<Filler> {
        match self {
            Self::Stop | Self::Skip => None,
            Self::Keep => Some(Filler::Original),
            Self::Blank => Some(Filler::Nothing),
        }
    }

    /// Whether `cause` ends the run. Two causes always do, as they have taken in an unknown number
    /// of good records.
    pub(crate) fn stops_at(self, cause: Invalid) -> bool {
        self == Self::Stop || matches!(cause, Invalid::TooLong | Invalid::StrayQuote { lines: 2.. })
    }
}

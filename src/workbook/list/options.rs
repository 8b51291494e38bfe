//! What the user says of a workbook's listing.

use std::num::NonZeroUsize;

use crate::address::axis::Absolute;
use crate::address::cell::Notation;
use crate::error::BadOptions;
use crate::record::OnError;

/// Options for [`list_formulas`](crate::list_formulas).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkbookOptions {
    /// The notation of the formulas.
    pub to: Notation,
    /// Make just these parts of every reference absolute. It excludes `group`.
    pub absolute: Option<Absolute>,
    /// List neighbours whose formulas are equal in R1C1 as one range.
    pub group: bool,
    /// What to do with a formula that can't be converted.
    pub on_error: OnError,
    /// The most threads to use. By default two, and never more: one reads while the other converts.
    pub threads: Option<NonZeroUsize>,
}

impl WorkbookOptions {
    /// The default options for listing in the notation `to`.
    pub fn new(to: Notation) -> Self {
        Self { to, absolute: None, group: false, on_error: OnError::Stop, threads: None }
    }

    pub(crate) fn validate(&self) -> Result<(), BadOptions> {
        if self.group && self.absolute.is_some() {
            Err(BadOptions::GroupAndAbsolute)
        } else {
            Ok(())
        }
    }
}

//! What the user says of a workbook's listing.

use std::num::NonZeroUsize;

use super::printer::Style;
use super::reads::Target;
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

    pub(super) fn request(&self) -> Result<Request, BadOptions> {
        let Self { to, absolute, group, on_error, threads } = *self;
        if group && absolute.is_some() {
            return Err(BadOptions::GroupAndAbsolute);
        }
        let query = if group { Query::Groups } else { Query::Everything };
        Ok(Request { absolute, style: Style::Exact, ..Request::new(query, to, on_error, threads) })
    }
}

/// Which lines are wanted.
#[derive(Clone)]
pub enum Query {
    /// One for each entry.
    Everything,
    /// The same, but one for neighbours whose formulas are equal in R1C1.
    Groups,
    /// Those of the cells that break a filled row or column.
    Odd,
    /// Those that read the target.
    Reads(Target),
}

/// All that decides a listing.
pub struct Request {
    pub(super) query: Query,
    pub(super) to: Notation,
    pub(super) absolute: Option<Absolute>,
    pub(super) style: Style,
    pub(super) on_error: OnError,
    pub(super) threads: Option<NonZeroUsize>,
}

impl Request {
    /// For the `workbook` mode.
    pub fn new(
        query: Query,
        to: Notation,
        on_error: OnError,
        threads: Option<NonZeroUsize>,
    ) -> Self {
        Self { query, to, absolute: None, style: Style::Harmless, on_error, threads }
    }
}

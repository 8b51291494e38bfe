//! What the user asks, and of which workbooks.

use std::fs::File;
use std::io;
use std::num::NonZeroUsize;

use super::target::Target;
use crate::address::Notation;

use crate::record::OnError;
use crate::simd::{Baseline, Cpu, Simd};
use crate::workbook::read::Detail;

/// Which lines are wanted.
#[derive(Clone)]
pub enum Question {
    /// Every entry is listed.
    All,
    /// The cells that are worth a look are listed.
    Odd,
    /// A line is listed if it has a reference that surely leads nowhere.
    Broken,
    /// A line is listed if it reads any of these.
    Reads(Vec<Target>),
    /// A line is listed if any of these is made of it.
    Feeds(Vec<Target>),
}

/// All that decides a listing.
pub struct Request {
    /// Which lines are wanted.
    pub question: Question,
    /// Whether references are followed to any depth.
    pub deep: bool,
    /// Whether neighbours whose formulas are equal in R1C1 get one line.
    pub group: bool,
    /// The notation of the formulas.
    pub to: Notation,
    /// What to do with a formula that can't be converted.
    pub on_error: OnError,
    /// The most threads to use.
    pub threads: Option<NonZeroUsize>,
    /// Whether to use vector instructions.
    pub simd: bool,
    pub(crate) style: Style,
}

impl Request {
    /// The default options for `question`.
    pub fn new(question: Question, to: Notation) -> Self {
        let on_error = OnError::Stop;
        let style = Style::Lines;
        Self { question, deep: false, group: false, to, on_error, threads: None, simd: true, style }
    }

    /// The name of the fast path.
    pub(crate) fn kernel(&self) -> &'static str {
        if self.simd && Simd::detect().is_some() { Simd::NAME } else { Baseline::NAME }
    }

    pub(super) fn targets(&self) -> &[Target] {
        if let Question::Reads(targets) | Question::Feeds(targets) = &self.question {
            targets
        } else {
            &[]
        }
    }

    pub(super) fn detail(&self) -> Detail {
        if let Question::Odd = self.question { Detail::Cells } else { Detail::References }
    }

    /// The heading of a table's last column, where the lines have notes.
    pub(super) fn note_heading(&self) -> Option<&'static str> {
        match self.question {
            Question::All => None,
            Question::Odd => Some("expected"),
            Question::Broken => Some("cause"),
            Question::Reads(_) | Question::Feeds(_) => Some("unsure"),
        }
    }
}

/// A file that should be a workbook.
pub struct WorkbookFile {
    pub name: FileName,
    /// Whether opening it might wait for another process. Then it is opened only in its turn.
    pub may_block: bool,
    pub open: Box<dyn FnOnce() -> io::Result<File> + Send>,
}

#[derive(Default)]
pub struct FileName {
    pub in_messages: String,
    /// What each of its lines starts with, if anything.
    pub label: Option<Vec<u8>>,
}

/// How lines are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// This suits `grep` and terminals. Tabs part the fields, and each control character becomes a
    /// space.
    Lines,
    /// This suits spreadsheets. The text is exact, and this delimiter parts the fields.
    Table(u8),
}

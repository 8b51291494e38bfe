//! The AVX2 kernel. It converts eight lines at a time, with no branch that depends on tidy data.
//!
//! A batch of lines goes through one short loop for each stage. As one loop, the stages would be
//! a chain of steps too long for the CPU to overlap with the next group's.

#![expect(unsafe_code, reason = "vector loads and stores")]

mod batch;
mod columns;
mod group;
mod rules;
mod split;
mod write;

use self::batch::{Batch, MOST_LINES};
use self::group::{Group, LINES};
use self::rules::Rules;
use super::Scope;
use crate::record::Cursor;

/// Exists only on a CPU that has the features, so holding one makes the calls safe.
pub struct Avx2 {
    rules: Rules,
    last_column: u32,
}

impl Avx2 {
    pub fn new(scope: Scope) -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt");
        let last_column = scope.grid.columns.min(columns::LARGEST);
        is_supported.then(|| Self { rules: Rules::new(scope), last_column })
    }

    pub fn convert(&self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        // SAFETY: `new` found the features that this function enables.
        unsafe { self.run(lines, cursor, out) };
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn run(&self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) -> Option<()> {
        let mut starts = [0; MOST_LINES + 1];
        let mut groups = [Group::BLANK; MOST_LINES / LINES];
        let mut at = 0;
        loop {
            let batch = Batch::find(&lines[at..], &mut starts);
            let count = batch.lines();
            if count == 0 {
                // Very long lines, or ones too near the end to load a window from.
                at = cursor.decline(out)?;
                continue;
            }
            let groups = &mut groups[..count / LINES];
            batch.load(groups, |text, group| split::split(text, group));
            groups.iter_mut().for_each(|group| self.rules.read(group));
            groups.iter_mut().for_each(|group| columns::evaluate(group, self.last_column));
            groups.iter_mut().for_each(|group| columns::spell(group));

            let mut line = 0;
            while line < count {
                let tidy_end = write::tidy_run(groups, line, out);
                cursor.accept(tidy_end - line, at + batch.start_of(tidy_end));
                if tidy_end < count {
                    cursor.decline(out)?;
                }
                line = tidy_end + 1;
            }
            at += batch.start_of(count);
        }
    }
}

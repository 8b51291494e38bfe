//! The vector kernel: one source for AVX2, eight cells at a time, and NEON, four at a time.
//! No branch depends on a single cell, so the notations may be mixed at random.
//!
//! Only the column changes its base. The row's digits are checked and copied, never parsed.
//!
//! ```text
//! stage     gives                     BC23                R23C55
//! split     head, mark, tail          B, C, 23            R23, C, 55
//! respell   the same for `$bc$23`, for the pair `23,55`, and for the columns `BC` and `55`
//! rules     the notation              A1                  R1C1
//!           the row, after an R       R23                 R23
//!           the column's places       2, 3                5, 5
//! columns   its value                 2 * 26 + 3 = 55     5 * 10 + 5 = 55
//!           six places of the         000055              @@@@BC, where @ is no letter
//!           other base
//! write     one shuffle of the row    R23C55              BC23
//!           and the column
//! ```
//!
//! Any stage may find a fault. The cell still goes through the others, and ends with length 0.
//!
//! A batch goes through one short loop for each stage. As one loop, the stages would be a chain of
//! steps too long for the CPU to overlap with the next group's.

#![expect(unsafe_code, reason = "unchecked loads, and instructions that were detected at run time")]

mod columns;
mod group;
mod respell;
mod rules;
mod split;
#[cfg(test)]
mod tests;
mod write;
mod zero_based;

use bytemuck::must_cast;

use self::columns::Columns;
use self::group::{Group, LANES};
use self::rules::{ALL_A1, ALL_R1C1, Limits, MIXED, Notations};
use self::write::Layouts;
use super::brief::{Brief, CellBatch, Input, Kernel, Lengths, Spelling};
use crate::address::Form;
use crate::record::{BATCH, RowMask};
use crate::simd::Simd;

pub struct VectorKernel {
    cpu: Simd,
    brief: Brief,
    rules: Limits,
    columns: Columns,
    layouts: Layouts,
    groups: [Group; BATCH / LANES],
}

impl VectorKernel {
    pub fn new(cpu: Simd, brief: Brief) -> Self {
        Self {
            cpu,
            brief,
            rules: Limits::new(&brief),
            columns: Columns::new(&brief),
            layouts: Layouts::new(brief.forms),
            groups: [Group::BLANK; BATCH / LANES],
        }
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    #[allow(clippy::redundant_closure, reason = "a function that enables features is no `Fn`")]
    fn run_stages(&mut self, cells: CellBatch<'_>, lengths: &mut Lengths, out: &mut Vec<u8>) {
        let CellBatch { bytes, spans: cells, spelling } = cells;
        let groups = &mut self.groups[..cells.count.div_ceil(LANES)];
        if !split::split(bytes, cells, spelling == Spelling::PlainLine, groups) {
            return lengths.0.fill(0);
        }
        match self.brief.input {
            Input::Cells { .. } => {}
            Input::Pairs { .. } => respell::each(groups, |parts| respell::pair_as_cell(parts)),
            Input::Columns { .. } => respell::each(groups, |parts| respell::column_as_cell(parts)),
        }
        if spelling == Spelling::Any {
            respell::each(groups, |parts| respell::capitalize(respell::drop_dollars(parts)));
        }
        match rules::common_notation(groups, self.columns.flips()) {
            ALL_A1 => change_base::<ALL_A1>(&self.brief, &self.rules, &self.columns, groups),
            ALL_R1C1 => change_base::<ALL_R1C1>(&self.brief, &self.rules, &self.columns, groups),
            _ => change_base::<MIXED>(&self.brief, &self.rules, &self.columns, groups),
        }
        self.layouts.write(groups, lengths, out);
        // The spare lanes of the last group were written too.
        let spare: u32 = lengths.0[cells.count..groups.len() * LANES].iter().sum();
        out.truncate(out.len() - spare as usize);
    }
}

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
#[allow(clippy::redundant_closure, reason = "a function that enables features is no `Fn`")]
fn change_base<const N: Notations>(
    brief: &Brief,
    rules: &Limits,
    columns: &Columns,
    groups: &mut [Group],
) {
    groups.iter_mut().for_each(|group| rules.read::<N>(group));
    if brief.input.first() == 0 {
        groups.iter_mut().for_each(|group| zero_based::raise_columns(group));
    }
    if brief.input == (Input::Pairs { first: 0 }) {
        groups.iter_mut().for_each(|group| zero_based::raise_rows(group));
    }
    groups.iter_mut().for_each(|group| columns.evaluate::<N>(group));
    if brief.forms.iter().any(|form| form.first() == 0) {
        groups.iter_mut().for_each(|group| zero_based::lower_columns(group));
    }
    if brief.forms[0] == (Form::Pair { first: 0 }) {
        groups.iter_mut().for_each(|group| zero_based::lower_rows(group));
    }
    groups.iter_mut().for_each(|group| columns.spell::<N>(group));
}

impl Kernel for VectorKernel {
    type Cpu = Simd;

    fn cpu(&self) -> Simd {
        self.cpu
    }

    #[inline(always)]
    fn read_as_r1c1(&self) -> RowMask {
        let flags: [u32; BATCH] =
            must_cast(self.groups.each_ref().map(|group| *group.is_r1c1.lanes32()));
        RowMask::those(self.cpu, BATCH, |index| flags[index] != 0)
    }

    #[allow(unused_unsafe, reason = "NEON needs no detection")]
    fn convert(&mut self, cells: CellBatch<'_>, lengths: &mut Lengths, out: &mut Vec<u8>) {
        // SAFETY: `self.cpu` shows that the CPU has the features that this function enables.
        unsafe { self.run_stages(cells, lengths, out) }
    }
}

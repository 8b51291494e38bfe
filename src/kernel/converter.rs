//! Takes one batch through the finder, if it needs that, and through a kernel.

use memchr::memchr;

use super::finder::Finder;
use super::pairs::{self, Joined};
use super::parts::Parts;
use super::task::{Input, Kernel, Spelling, Task, WINDOW, Written};
use crate::bytes::unwrapped_range;
use crate::record::{Offsets, Spans, peel, without_end};
use crate::simd::Cpu;

/// How many values at the start of a batch are looked at, to guess whether it is plain.
const SAMPLED: usize = 2;
/// The finder about doubles the cost of a line, and the readable parser costs over ten times that.
const DECLINED_SHARE_WORTH_FINDER: usize = 16;

pub struct Converter<K> {
    pub task: Task,
    kernel: K,
    /// The values, without what is ignored around them.
    values: Offsets,
    finder: Finder,
    joined: Joined,
    parts: Parts,
}

impl<K: Kernel> Converter<K> {
    pub fn new(task: Task, kernel: K) -> Self {
        Self {
            task,
            kernel,
            values: Offsets::default(),
            finder: Finder::default(),
            joined: Joined::default(),
            parts: Parts::default(),
        }
    }

    pub fn cpu(&self) -> K::Cpu {
        self.kernel.cpu()
    }

    /// The results of the last batch, unless they went to the output.
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    pub fn parts_mut(&mut self) -> &mut Parts {
        &mut self.parts
    }

    /// Converts `records`, which are whole lines or are trimmed, as `plain` says. The results may go
    /// straight to `out`, if there is one and none is declined.
    ///
    /// A wrong guess costs one pass through the kernel, so no mix of lines is much slower than another.
    #[inline(always)]
    pub fn convert(
        &mut self,
        bytes: &[u8],
        records: Spans<'_>,
        plain: Spelling,
        mut out: Option<&mut Vec<u8>>,
    ) -> Written {
        let cpu = self.cpu();
        if self.looks_plain(bytes, records) {
            let texts = self.parts.for_cells(records.count);
            let written = self.kernel.convert(bytes, records, plain, texts, out.as_deref_mut());
            if written != Written::ToTexts || !self.is_worth_second_pass(records.count) {
                return written;
            }
        }
        if plain == Spelling::PlainLine {
            trim_lines(cpu, bytes, records, &mut self.values);
        } else {
            self.values =
                Offsets { starts: *records.starts, ends: *records.ends, count: records.count };
        }
        cpu.run(
            #[inline(always)]
            || match self.task.input {
                Input::Cells { .. } => self.convert_areas(bytes, out),
                _ => self.convert_numbers(bytes, out),
            },
        )
    }

    /// Converts pairs whose rows and columns stand apart.
    #[inline(always)]
    pub fn convert_apart(&mut self, bytes: &[u8], [rows, columns]: [&Offsets; 2]) {
        self.join_and_convert(bytes, [rows, columns], None);
        if self.is_worth_second_pass(rows.count) {
            self.convert_without_point_zeros(bytes, [rows.clone(), columns.clone()], None);
        }
    }

    #[inline(always)]
    fn is_worth_second_pass(&self, count: usize) -> bool {
        self.parts.declined(self.cpu()).count() > count / DECLINED_SHARE_WORTH_FINDER
    }

    #[inline(always)]
    fn looks_plain(&self, bytes: &[u8], records: Spans<'_>) -> bool {
        // A pair may have a space in it.
        let space = if let Input::Pairs { .. } = self.task.input { b' ' } else { b',' };
        let is_plain = |byte: u8| {
            byte.is_ascii_uppercase()
                | byte.is_ascii_digit()
                | (byte <= b'\r')
                | (byte == b',')
                | (byte == space)
                | (K::TAKES_ANY_SPELLING & ((byte == b'$') | byte.is_ascii_lowercase()))
        };
        for record in (0..SAMPLED.min(records.count)).map(|index| records.get(index)) {
            let Some(window) = bytes[record.start..].first_chunk::<WINDOW>() else { return false };
            if (self.cpu().mask(window, is_plain).trailing_ones() as usize) < record.len() {
                return false;
            }
        }
        true
    }

    /// Converts values that are pairs or columns.
    #[inline(always)]
    fn convert_numbers(&mut self, bytes: &[u8], out: Option<&mut Vec<u8>>) -> Written {
        let has_points = memchr(b'.', &bytes[self.values.spans().extent()]).is_some();
        if let Input::Pairs { .. } = self.task.input {
            pairs::drop_parentheses(bytes, &mut self.values);
            if has_points {
                let numbers = pairs::split(self.cpu(), bytes, &self.values);
                return self.convert_without_point_zeros(bytes, numbers, out);
            }
        } else if has_points {
            pairs::drop_point_zeros(bytes, &mut self.values);
        }
        let texts = self.parts.for_cells(self.values.count);
        self.kernel.convert(bytes, self.values.spans(), Spelling::Any, texts, out)
    }

    #[inline(always)]
    fn convert_without_point_zeros(
        &mut self,
        bytes: &[u8],
        mut numbers: [Offsets; 2],
        out: Option<&mut Vec<u8>>,
    ) -> Written {
        numbers.iter_mut().for_each(|numbers| pairs::drop_point_zeros(bytes, numbers));
        self.join_and_convert(bytes, numbers.each_ref(), out)
    }

    #[inline(always)]
    fn join_and_convert(
        &mut self,
        bytes: &[u8],
        numbers: [&Offsets; 2],
        out: Option<&mut Vec<u8>>,
    ) -> Written {
        let (bytes, pairs) = self.joined.join(bytes, numbers);
        self.kernel.convert(bytes, pairs, Spelling::Plain, self.parts.for_cells(pairs.count), out)
    }

    /// Converts values that are cells or ranges.
    #[inline(always)]
    fn convert_areas(&mut self, bytes: &[u8], out: Option<&mut Vec<u8>>) -> Written {
        let (cpu, Self { task, kernel, values, finder, parts, .. }) = (self.cpu(), self);
        let texts = parts.for_cells(values.count);
        if !finder.find(cpu, task, bytes, values) {
            return kernel.convert(bytes, values.spans(), Spelling::Any, texts, out);
        }
        kernel.convert(bytes, finder.last_corners.spans(), Spelling::Any, texts, None);
        if finder.has_ranges {
            kernel.convert(
                bytes,
                finder.first_corners.spans(),
                Spelling::Any,
                &mut parts.first_corners,
                None,
            );
        }
        cpu.run(
            #[inline(always)]
            || parts.assemble(values, finder),
        );
        Written::ToTexts
    }
}

/// Fills `values` with what is left of `lines` without their ends, and spaces and quotes round them.
#[inline(always)]
pub fn trim_lines(cpu: impl Cpu, bytes: &[u8], lines: Spans<'_>, values: &mut Offsets) {
    cpu.run(
        #[inline(always)]
        || {
            for index in peel(cpu, bytes, lines, true, values).doubtful {
                let line = lines.get(index);
                let value = unwrapped_range(without_end(&bytes[line.clone()]));
                values.set(index, line.start + value.start..line.start + value.end);
            }
        },
    );
}

#[test]
fn the_portable_kernel_needs_the_finder_only_for_more_than_a_cell() {
    use super::portable::Portable;
    use crate::address::{axis::Grid, cell::Form};

    let task = Task {
        input: Input::Cells { a1: true, r1c1: true },
        forms: [Form::R1C1; 2],
        grid: Grid::EXCEL,
        takes_prefixes: true,
        takes_ranges: true,
        takes_lists: false,
    };
    for (value, is_plain) in [("BC23", true), ("$b$2", true), ("s!b2", false), ("A1:B2", false)] {
        let mut values = Offsets { count: 1, ..Offsets::default() };
        values.set(0, 0..value.len());
        let (converter, bytes) = (Converter::new(task, Portable(task)), format!("{value:WINDOW$}"));
        assert_eq!(converter.looks_plain(bytes.as_bytes(), values.spans()), is_plain, "{value}");
    }
}

//! Takes one batch through the finder, if it needs that, and through a kernel.

use super::finder::Finder;
use super::pairs;
use super::parts::Parts;
use super::task::{Input, Kernel, Spelling, Task, WINDOW, Written};
use crate::bytes::trim::unwrapped_range;
use crate::record::{Offsets, Spans, peel, without_end};
use crate::simd::Cpu;

/// How many values at the start of a batch are looked at, to guess whether it is plain.
const SAMPLED: usize = 4;
/// The finder about doubles the cost of a line, and the readable parser costs over ten times that.
const DECLINED_SHARE_WORTH_FINDER: usize = 16;

pub struct Converter<K> {
    pub task: Task,
    kernel: K,
    /// The values, without what is ignored around them.
    values: Offsets,
    finder: Finder,
    parts: Parts,
}

impl<K: Kernel> Converter<K> {
    pub fn new(task: Task, kernel: K) -> Self {
        Self {
            task,
            kernel,
            values: Offsets::default(),
            finder: Finder::default(),
            parts: Parts::default(),
        }
    }

    pub fn cpu(&self) -> impl Cpu + use<K> {
        self.kernel.cpu()
    }

    /// The results of the last batch, unless they went to the output.
    pub fn parts(&self) -> &Parts {
        &self.parts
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
            let written = self.convert_cells(bytes, records, plain, out.as_deref_mut());
            let most_declined = records.count / DECLINED_SHARE_WORTH_FINDER;
            if written != Written::ToTexts || self.parts.declined(cpu).count() <= most_declined {
                return written;
            }
        }
        cpu.run(
            #[inline(always)]
            || self.find_values(bytes, records, plain),
        );
        self.convert_values(bytes, out)
    }

    /// Converts values that are each one cell.
    #[inline(always)]
    pub fn convert_cells(
        &mut self,
        bytes: &[u8],
        cells: Spans<'_>,
        spelling: Spelling,
        out: Option<&mut Vec<u8>>,
    ) -> Written {
        self.kernel.convert(bytes, cells, spelling, self.parts.for_cells(cells.count), out)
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
        };
        for record in (0..SAMPLED.min(records.count)).map(|index| records.get(index)) {
            let Some(window) = bytes[record.start..].first_chunk::<WINDOW>() else { return false };
            if (self.cpu().mask(window, is_plain).trailing_ones() as usize) < record.len() {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn find_values(&mut self, bytes: &[u8], records: Spans<'_>, plain: Spelling) {
        if plain == Spelling::PlainLine {
            for index in peel(self.cpu(), bytes, records, true, &mut self.values).doubtful {
                let line = records.get(index);
                let value = unwrapped_range(without_end(&bytes[line.clone()]));
                self.values.set(index, line.start + value.start..line.start + value.end);
            }
        } else {
            self.values =
                Offsets { starts: *records.starts, ends: *records.ends, count: records.count };
        }
        if let Input::Pairs { .. } = self.task.input {
            pairs::drop_parentheses(bytes, &mut self.values);
        }
    }

    #[inline(always)]
    fn convert_values(&mut self, bytes: &[u8], out: Option<&mut Vec<u8>>) -> Written {
        let (cpu, Self { task, kernel, values, finder, parts }) = (self.cpu(), self);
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

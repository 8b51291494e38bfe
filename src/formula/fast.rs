//! The fast path for lines and fields. It is the readable code with a [`Memory`].

use std::ops::Range;

use memchr::memchr;

use super::memory::Memory;
use super::options::FormulaOptions;
use super::placement::Placement;
use super::template::Template;

use super::{a1, read};
use crate::address::{Cell, parse};
use crate::bytes::trimmed_range;
use crate::invalid::Invalid;
use crate::record::{
    BATCH, Cursor, FastPath, Results, Values, line_by_line, unescape_quotes, without_end,
};

pub struct Remembering {
    options: FormulaOptions,
    placement: Placement,
    /// Templates of fields whose quotes are doubled stay apart, in the second.
    memories: [Memory; 2],

    unescaped: Vec<u8>,
}

impl Remembering {
    pub fn new(options: FormulaOptions) -> Self {
        let placement = Placement::new(&options);
        Self { options, placement, memories: Default::default(), unescaped: Vec::new() }
    }

    /// Converts the first `length` of `bytes`. A blank gives nothing.
    #[inline(always)]
    fn convert(
        &mut self,
        (bytes, length): (&[u8], usize),
        is_escaped: bool,
        origin: Option<Cell>,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        let Self { options, placement, memories, unescaped } = self;
        placement.set_origin(origin)?;
        let options = &*options;
        let placement = &*placement;
        let read = move |template: &mut Template| {
            let value = &bytes[..length];
            if !is_escaped {
                return read::read(value, options, None, placement, template);
            }
            unescaped.clear();
            unescape_quotes(value, unescaped);
            read::read(unescaped, options, None, placement, template)
                .map(|()| template.double_quotes(value))
        };
        if length == 0 {
            return Ok(());
        }
        memories[usize::from(is_escaped)].convert((bytes, length), placement, read, out)
    }

    #[inline(always)]
    fn origin(&self, bytes: &[u8], place: Range<usize>) -> Result<Option<Cell>, Invalid> {
        match a1::read_cell(&bytes[place.start..], self.placement.grid) {
            Some(([row, column], rest)) if rest.len() == bytes.len() - place.end => {
                Ok(Cell::new(row.number as u32, column.number as u32))
            }
            _ => parse::origin_field(&bytes[place]),
        }
    }
}

impl FastPath for Remembering {
    fn lines(&mut self, lines: &[u8], cursor: &mut dyn Cursor, out: &mut Vec<u8>) {
        _ = line_by_line(lines, cursor, out, |text, out| {
            let line = without_end(&text[..memchr(b'\n', text)? + 1]);
            let value = trimmed_range(line);
            // A line of spaces is no record, which only the readable code can say.
            let formula = (&text[value.start..], Some(value.len()).filter(|&length| length > 0)?);
            self.convert(formula, false, self.options.origin, out).ok().and(Some(line.len()))
        });
    }

    fn takes_doubled_quotes(&self) -> bool {
        true
    }

    fn values(&mut self, values: Values<'_>, results: &mut Results) {
        let Values { bytes, fields, escaped } = values;
        let first = &fields[0];
        let second = fields.get(1);
        let has_escaped = !escaped.is_empty();
        for row in 0..first.count.min(BATCH) {
            let origin = match second {
                Some(origins) => self.origin(bytes, origins.get(row)),
                None => Ok(self.options.origin),
            };
            let place = first.get(row);
            let formula = (&bytes[place.start..], place.len());
            results.push(
                #[inline(always)]
                |out| match origin {
                    Ok(origin) => {
                        self.convert(formula, has_escaped && escaped.has(row), origin, out).is_ok()
                    }
                    Err(_) => false,
                },
            );
        }
    }
}

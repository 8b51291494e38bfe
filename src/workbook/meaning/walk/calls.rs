//! The functions that read more than their arguments name.

use super::{Value, Walk};
use crate::formula::stored::{Token, TokenKind};
use crate::workbook::area::{Ends, RelativeArea, Span, grid};
use crate::workbook::meaning::reading::{Doubt, Read};
use crate::workbook::meaning::site::{Anchor, Site};

/// The functions that are named as the cause of a doubt.
pub const FUNCTIONS: [&str; 8] =
    ["INDIRECT", "EVALUATE", "OFFSET", "ANCHORARRAY", "SUMIF", "AVERAGEIF", "LOOKUP", "INDEX"];

impl Walk<'_> {
    /// Takes the arguments of a function, whose `name` is empty for plain brackets. `result` starts
    /// as what the callee may return, if that is a LAMBDA with a name.
    pub(super) fn call(&mut self, name: &str, mut result: Value) -> Value {
        let name = name.strip_prefix("_xlfn.").unwrap_or(name);
        let function = FUNCTIONS.into_iter().find(|known| known.eq_ignore_ascii_case(name));
        let doubt = function.map_or(Doubt::Computed, Doubt::Function);
        // Each argument has its tokens and its value.
        let mut arguments = Vec::<(&[Token], Value)>::new();
        self.depth += 1;
        loop {
            let tokens = self.tokens;
            let value = self.argument();
            self.merge(&mut result, &value, doubt);
            // In LET, an argument of one token may be the name of the value after it.
            if let Some(([declared], _)) =
                arguments.last().filter(|_| name.eq_ignore_ascii_case("LET"))
            {
                self.variables.insert(declared.start, value.clone());
            }
            arguments.push((&tokens[..tokens.len() - self.tokens.len()], value));
            if self.tokens.split_off_first().is_none_or(|token| token.kind != TokenKind::Separator)
            {
                break;
            }
        }
        self.depth -= 1;
        match (function, &arguments[..]) {
            (None, [(_, only)]) if name.is_empty() => return only.clone(),
            // Google Sheets exports a formula that Excel lacks as a string in this function.
            (None, [(formula, _), ..]) if name.eq_ignore_ascii_case("__xludf.DUMMYFUNCTION") => {
                return self
                    .formula_in(formula)
                    .unwrap_or_else(|| self.may_read_anything(Doubt::Unreadable));
            }
            (Some("INDIRECT"), [(text, _), style @ ..]) => {
                return self.indirect(text, style.first().map(|(style, _)| *style), doubt);
            }
            (Some("EVALUATE"), _) => return self.may_read_anything(doubt),
            (Some("OFFSET"), [(_, start), ..]) => {
                return self.read(
                    start.iter().map(|read| Read::anywhere_on(read.sheets, doubt)).collect(),
                );
            }
            (Some("ANCHORARRAY"), [(_, cell), ..]) => return self.spill(cell.clone()),
            (Some("SUMIF" | "AVERAGEIF"), [(_, tested), _, (_, summed), ..]) => {
                self.resize(summed, tested, doubt)
            }
            (Some("LOOKUP"), [_, (_, searched), (_, results), ..]) => {
                self.lengthen(results, searched, doubt)
            }
            _ => {}
        }
        result
    }

    /// One string in A1 is that reference, and any other may be anything.
    fn indirect(&mut self, text: &[Token], style: Option<&[Token]>, doubt: Doubt) -> Value {
        let is_true =
            |token| ["1", "TRUE"].iter().any(|word| word.eq_ignore_ascii_case(self.text_of(token)));
        let is_a1 =
            text.len() == 1 && style.is_none_or(|style| matches!(style, [token] if is_true(token)));
        let named = if is_a1 { self.formula_in(text) } else { None };
        named
            .filter(|value| matches!(value[..], [Read { doubt: None, .. }]))
            .unwrap_or_else(|| self.may_read_anything(doubt))
    }

    /// Walks the formula that `tokens` come to, if they are only strings with `&` between them.
    fn formula_in(&mut self, tokens: &[Token]) -> Option<Value> {
        let piece = |token: &Token| match token.kind {
            TokenKind::String => {
                Some(self.text.get(token.start + 1..token.end - 1)?.replace("\"\"", "\""))
            }
            TokenKind::Sign(b'&') => Some(String::new()),
            _ => None,
        };
        let text = tokens.iter().map(piece).collect::<Option<String>>()?;
        Some(self.book.walk_into(
            self.found,
            &text,
            Site { anchor: Anchor::Text, ..self.site },
            self.depth + 1,
        ))
    }

    /// A spill's size is unknown, so it may reach from `cells` to the grid's last cell.
    pub(super) fn spill(&mut self, mut cells: Value) -> Value {
        let last_cell = RelativeArea::fixed(grid().map(|span| Span::one(span.1)));
        for read in &mut cells {
            read.area = read.area.join(last_cell);
            read.doubt = Some(Doubt::Function("ANCHORARRAY"));
        }
        self.read(cells)
    }

    /// Reads the block that starts where `summed` does and is as large as `tested`, as SUMIF does.
    fn resize(&mut self, summed: &[Read], tested: &[Read], doubt: Doubt) {
        for &(mut read) in summed {
            let is_sure = read.doubt.is_none();
            for axis in 0..2 {
                let wanted = sure_ends(tested, axis);
                if is_sure && wanted == Some(read.area.0[axis]) {
                    // Both have the same ends, so in a running sum they grow alike.
                    continue;
                }
                // A range with one fixed end and one that moves has no single length or start.
                let length = wanted.and_then(Ends::length);
                let start = read.area.0[axis].start();
                // `extra` counts the rows or columns that are read past the area.
                read.extra[axis] = length.map_or(REST_OF_GRID, |length| length - 1);
                if is_sure
                    && length.is_some()
                    && let Some(start) = start
                {
                    read.area.0[axis] = start;
                } else {
                    self.found.depends_on_cell |= is_sure && wanted.is_some();
                    read.doubt = Some(doubt);
                }
            }
            self.read(vec![read]);
        }
    }

    /// If LOOKUP's `results` are fewer than what is `searched`, it may read that many down and
    /// right.
    fn lengthen(&mut self, results: &[Read], searched: &[Read], doubt: Doubt) {
        let longest =
            |value| Some(sure_ends(value, 0)?.length()?.max(sure_ends(value, 1)?.length()?));
        let had = longest(results);
        let wanted = longest(searched);
        if had.is_none() || wanted.is_none() || had < wanted {
            self.found.depends_on_cell |= had.is_none() || wanted.is_none();
            let extra = [wanted.map_or(REST_OF_GRID, |length| length - 1); 2];
            // Results of a known size shrink to their first cell, from which `extra` counts.
            let from_start = |read: &Read| Read {
                area: RelativeArea(
                    read.area.0.map(|ends| ends.start().filter(|_| had.is_some()).unwrap_or(ends)),
                ),
                extra,
                doubt: Some(doubt),
                ..*read
            };
            self.read(results.iter().map(from_start).collect());
        }
    }
}

/// So many more rows or columns reach the edge from anywhere.
const REST_OF_GRID: i32 = 1 << 20;

/// The ends of `value` along an axis, if it is one sure reference.
fn sure_ends(value: &[Read], axis: usize) -> Option<Ends> {
    if let [Read { area, doubt: None, .. }] = value { Some(area.0[axis]) } else { None }
}

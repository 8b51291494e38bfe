//! These steps of the walk find the cells of one operand: a reference, a name or a table reference.

use super::calls::FUNCTIONS;
use super::{Value, Walk};
use crate::formula::stored::{Coordinates, Prefix, Token, TokenKind};
use crate::workbook::area::{RelativeArea, Span, read_area};
use crate::workbook::meaning::reading::{Doubt, Fault, Read};
use crate::workbook::meaning::site::Anchor;
use crate::workbook::meaning::tables::select;

impl Walk<'_> {
    /// Reads a prefix such as `Data!`, and notes if its sheet is not there.
    pub(super) fn prefix(&mut self, text: &str) -> Prefix {
        self.note_deleted(text);
        let prefix = Prefix::read(text, self.book.sheets);
        match &prefix {
            // A name such as `book.xlsx` is that of a workbook, which may be this one.
            Prefix::Missing(sheet) if !is_named_like_workbook(sheet) => {
                _ = self.unresolved(Fault::NoSheet(sheet.clone()))
            }
            Prefix::Missing(_) => _ = self.may_read_anything(Doubt::Unresolved),
            // A string may name this very workbook by its path.
            Prefix::Elsewhere if self.site.anchor == Anchor::Text => {
                _ = self.may_read_anything(Doubt::Function("INDIRECT"))
            }
            _ => {}
        }
        prefix
    }

    /// Takes a cell, or whole rows or columns. Its relative parts become offsets from the formula's
    /// cell.
    pub(super) fn reference(&mut self, prefix: &Prefix, reference: Coordinates) -> Value {
        let sheets = match *prefix {
            Prefix::None | Prefix::Workbook => None,
            Prefix::Span(first, last) => Some(Span(first as i32, last as i32)),
            Prefix::Missing(_) | Prefix::Elsewhere => return Value::new(),
        };
        let area = RelativeArea::new(reference, |axis, index| {
            let size = Span::all(axis).1;
            match self.site.anchor {
                Anchor::Cell(cell) => Some(index - cell[axis as usize]),
                // A name is stored as if it were used in A1, so an index in the far half is a
                // negative offset.
                Anchor::Name => Some(index - 1 - if index > size / 2 { size } else { 0 }),
                Anchor::Text => None,
            }
        });
        self.read(vec![Read::new(sheets, area)])
    }

    /// Takes a name, which LET or LAMBDA may have declared, or which is a defined name or a whole
    /// table.
    pub(super) fn name(&mut self, prefix: &Prefix, token: &Token) -> Value {
        let name = self.text_of(token);
        if let Some(value) = self.variable(prefix, token) {
            return value;
        } else if let Some(number) = self.number_of(prefix, name) {
            return self.use_name(number);
        } else if let Prefix::Missing(_) | Prefix::Elsewhere = prefix {
            return Value::new();
        } else if self.book.tables.named(name).is_some() {
            return self.table_reference(name);
        }
        // `_xleta.` marks a function that is passed as a value, so it may be given any text or
        // cell.
        let handed_on = name
            .strip_prefix("_xleta.")
            .and_then(|name| FUNCTIONS.iter().find(|known| known.eq_ignore_ascii_case(name)));
        if let Some(function) = handed_on {
            return self.may_read_anything(Doubt::Function(function));
        }
        let is_excels_own = name.starts_with("_xl")
            || ["TRUE", "FALSE"].iter().any(|word| word.eq_ignore_ascii_case(name));
        let is_dde_link = name.contains('|');
        let may_be_title = self.site.is_chart && *prefix == Prefix::None;
        if !(is_excels_own || is_dde_link || may_be_title || self.is_before_parenthesis()) {
            self.note(Fault::NoName(name.to_owned()));
        }
        Value::new()
    }

    /// Gives the value of `token`, if LET or LAMBDA has declared it. A workbook stores such a name
    /// with `_xlpm.`.
    fn variable(&self, prefix: &Prefix, token: &Token) -> Option<Value> {
        let name = self.text_of(token);
        let declared = self
            .scopes
            .declaration(name.as_bytes(), token.start)
            .filter(|_| *prefix == Prefix::None);
        if declared.is_none() && !name.starts_with("_xlpm.") {
            return None;
        } else if declared == Some(token.start) {
            // This is the declaration itself, which refers to nothing.
            return Some(Value::new());
        }
        // A parameter of LAMBDA may be anything, but it is read where it is given.
        let value = declared.and_then(|at| self.variables.get(&at));
        Some(value.cloned().unwrap_or_else(|| vec![self.book.anything(Doubt::Computed)]))
    }

    /// Takes the name before a `(`, and gives what a LAMBDA of that name may return. Excel's own
    /// functions give nothing here.
    pub(super) fn callee(&mut self, prefix: &Prefix, token: &Token) -> Value {
        if let Some(value) = self.variable(prefix, token) {
            return value;
        } else if token.kind == TokenKind::Name {
            // A space follows it, so it may also be intersected with what the brackets hold.
            return self.name(prefix, token);
        }
        let text = self.text_of(token);
        // `RATE(` is not the name `Rate`. Excel stores its own functions in capitals.
        let may_be_excels = !text.contains(char::is_lowercase);
        let is_called = |&number: &usize| {
            let name = &self.book.names[number];
            name.is_lambda || (name.uses_lambda && !may_be_excels)
        };
        self.number_of(prefix, text)
            .filter(is_called)
            .map(|name| self.use_name(name))
            .unwrap_or_default()
    }

    /// LAMBDA declares an optional parameter as `[x]`, which looks like a table reference.
    pub(super) fn is_optional_parameter(&self, token: &Token) -> bool {
        let name = self.text_of(token).trim_matches(['[', ']', ' ']);
        self.scopes.declaration(name.as_bytes(), token.start) == Some(token.start)
    }

    /// Whether `reference` stands in a string, and is none that Excel has.
    pub(super) fn is_only_of_sheets(&self, reference: &str) -> bool {
        self.site.anchor == Anchor::Text && read_area(reference).is_none()
    }

    /// Whether `name` is that of a defined name or of a table.
    pub(super) fn is_defined(&self, prefix: &Prefix, name: &str) -> bool {
        self.number_of(prefix, name).is_some() || self.book.tables.named(name).is_some()
    }

    /// Finds the defined name that `name` means after `prefix`.
    fn number_of(&self, prefix: &Prefix, name: &str) -> Option<usize> {
        match *prefix {
            Prefix::None => self.book.number_of(self.site.sheet, name),
            Prefix::Span(first, _) => self.book.number_of(Some(first), name),
            Prefix::Workbook => self.book.number_of(None, name),
            Prefix::Missing(_) | Prefix::Elsewhere => None,
        }
    }

    /// Notes that the formula uses a defined name, and returns what that stands for.
    fn use_name(&mut self, number: usize) -> Value {
        let name = &self.book.names[number];
        self.found.names.push(number);
        if self.site.anchor != Anchor::Text {
            self.found.judged_names.push(number);
        }
        if name.is_broken && self.found.fault.is_none() {
            self.note(Fault::BrokenName(name.spelling.to_owned()));
        }
        name.value.iter().map(|&read| self.placed(read)).collect()
    }

    /// Takes `Sales[Net]` and the like. With no name, the table is the one round the user.
    pub(super) fn table_reference(&mut self, text: &str) -> Value {
        let (name, brackets) = text.split_at(text.find('[').unwrap_or(text.len()));
        let table = match (name, self.site.sheet.zip(self.site.user)) {
            ("", Some((sheet, user))) => self.book.tables.containing(sheet, user),
            _ => self.book.tables.named(name),
        };
        match table.map(|table| select(table, brackets)) {
            Some(Ok(read)) => self.read(Vec::from_iter(read)),
            Some(Err(fault)) => self.unresolved(fault),
            None if !name.is_empty() => self.unresolved(Fault::NoTable(name.to_owned())),
            None => {
                // No user is known yet, or it is in no table. The caller walks again for each user.
                self.found.depends_on_cell = true;
                self.may_read_anything(Doubt::Unresolved)
            }
        }
    }
}

fn is_named_like_workbook(name: &str) -> bool {
    name.to_lowercase().rsplit_once(".xl").is_some_and(|(_, end)| end.len() <= "sx".len())
}

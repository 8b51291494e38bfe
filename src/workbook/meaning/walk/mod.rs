//! The walk goes through a formula's tokens once, and finds what the formula reads.
//!
//! Each step does two things. It notes the cells that it is sure or likely to read, each as a
//! [`Read`]. And it returns the cells that its expression may refer to, as a [`Value`], since a
//! colon, SUMIF, OFFSET and a spill read more than their operands do. A read has a *doubt* if
//! values decide what is read.
//!
//! ```text
//! =SUM(B2:INDEX(D2:D9,n))
//! step                          notes                     returns
//! operand  B2                   B2                        B2
//! range    D2:D9                D2:D9                     D2:D9
//! operand  n                    the use of that name      what the name stands for
//! call     INDEX(D2:D9,n)                                 some of those, with a doubt
//! range    B2:INDEX(...)        B2:D9, with that doubt    the same
//! ```
//!
//! The steps call each other in this order: `argument`, `range`, `operand`, and for a bracket
//! `call`, which takes arguments again. Whatever the walk does not understand may read anything.
//!
//! A *user* is a cell that the formula is evaluated for. Relative references stay relative, so one
//! walk serves all the users that the formula is filled to.

mod calls;
mod operands;

use std::collections::HashMap;

use super::book::Book;
use super::reading::{Doubt, Fault, Read, Reading};
use super::site::{Anchor, Site};
use crate::formula::Dialect;
use crate::formula::stored::{self, Coordinates, Prefix, Scopes, Token, TokenKind};
use crate::workbook::area::{Position, RelativeArea, Span, Zone, block};
use crate::workbook::entry::{EntryKind, EntryRef};
use crate::workbook::place::Place;

/// Excel nests functions 64 deep. This bounds the stack.
const MOST_DEPTH: usize = 128;
/// The cells that an expression may refer to, as one box for each span of sheets.
type Value = Vec<Read>;

/// These come from the formula's own text. [`Book::reading`] adds what its names read.
#[derive(Default)]
pub struct Findings {
    pub reads: Vec<Read>,
    pub names: Vec<usize>,
    /// These are the names that are used outside strings. Only they can make the formula broken.
    pub judged_names: Vec<usize>,
    pub fault: Option<Fault>,
    /// A walk for one user would know more, so the caller may walk again.
    depends_on_cell: bool,
}

impl Book<'_> {
    /// Finds what `entry` and its names read. With a `user`, the result is true of that cell only.
    pub fn reading(
        &self,
        EntryRef { info, text, .. }: EntryRef<'_>,
        user: Option<Position>,
    ) -> Reading {
        let (Findings { mut reads, names, fault, depends_on_cell, .. }, value) =
            self.walk(text, Site { user, ..Site::of(info) });
        if let (EntryKind::DataTable, Some(sheet), Some(cells)) =
            (info.kind, info.sheet, info.cells())
        {
            // A data table also reads the row above it, the column left of it, and their corner.
            let [rows, columns] = block(cells).map(|span| Span(span.0 - 1, span.1));
            let edges = [[Span::one(rows.0), columns], [rows, Span::one(columns.0)]];
            reads.extend(edges.map(|edge| Read::of_zone(Zone::on(sheet, edge))));
        } else if let Some(Place::Pivot(_)) = info.place.as_deref() {
            reads.extend(value.iter().filter_map(|source| self.tables.headers_above(source)));
        }
        let own_doubt = reads.iter().find_map(|read| read.doubt);
        let doubt = own_doubt.or_else(|| names.iter().find_map(|&name| self.names[name].doubt));
        // Each name is a cell on an extra sheet, and its fixed reads are reached through that zone.
        // Those that move depend on the user, so they are copied.
        for name in names {
            reads.push(Read::of_zone(self.zone_of(name)));
            reads.extend(&self.names[name].moving);
        }
        reads.sort_unstable();
        reads.dedup();
        Reading { reads: reads.into(), fault, doubt, depends_on_cell }
    }

    pub fn walk(&self, formula: &str, site: Site) -> (Findings, Value) {
        let mut found = Findings::default();
        let value = self.walk_into(&mut found, formula, site, 0);
        found.names.sort_unstable();
        found.names.dedup();
        (found, value)
    }

    fn walk_into(&self, found: &mut Findings, text: &str, site: Site, depth: usize) -> Value {
        // `Anchor::Text` marks a formula in a string. Only Google Sheets gives the `A2:A` in a
        // string a meaning.
        let dialect = if site.anchor == Anchor::Text { Dialect::Sheets } else { Dialect::Excel };
        let mut tokens = stored::tokens(text, dialect, self.sheets);
        tokens.retain(|token| token.kind != TokenKind::Space);
        let scopes = Scopes::of(text.as_bytes(), &tokens);
        let mut walk = Walk {
            book: self,
            site,
            text,
            tokens: &tokens,
            scopes,
            variables: HashMap::new(),
            found,
            depth,
        };
        let mut value = walk.argument();
        // A stored formula may be malformed, so the walk goes on past a stray separator or bracket.
        while walk.tokens.split_off_first().is_some() {
            let more = walk.argument();
            walk.merge(&mut value, &more, Doubt::Computed);
        }
        value
    }
}

struct Walk<'a> {
    book: &'a Book<'a>,
    site: Site,
    text: &'a str,
    /// These are still to come. Spaces are left out.
    tokens: &'a [Token],
    scopes: Scopes<'a>,
    /// The value of each name of LET, by where it is declared.
    variables: HashMap<usize, Value>,
    found: &'a mut Findings,
    depth: usize,
}

impl<'a> Walk<'a> {
    fn take_if(&mut self, is_wanted: impl Fn(TokenKind) -> bool) -> Option<&'a Token> {
        self.tokens
            .first()
            .filter(|token| is_wanted(token.kind))
            .and_then(|_| self.tokens.split_off_first())
    }

    fn next_in_argument(&mut self) -> Option<&'a Token> {
        self.take_if(|kind| !matches!(kind, TokenKind::Separator | TokenKind::Sign(b')' | b'}')))
    }

    fn is_before_parenthesis(&self) -> bool {
        self.tokens.first().is_some_and(|next| next.kind == TokenKind::Sign(b'('))
    }

    /// Whether a `(` comes next, right after a `)`. A space between them would be an intersection.
    fn is_called_again(&self) -> bool {
        self.is_before_parenthesis() && self.text[..self.tokens[0].start].ends_with(')')
    }

    fn text_of(&self, token: &Token) -> &'a str {
        self.text.get(token.start..token.end).unwrap_or_default()
    }

    /// Takes all up to a separator or a closing bracket. Operators are ignored, as only the
    /// operands' cells matter.
    fn argument(&mut self) -> Value {
        let mut value = self.next_in_argument().map(|token| self.range(token)).unwrap_or_default();
        while let Some(token) = self.next_in_argument() {
            let more = self.range(token);
            self.merge(&mut value, &more, Doubt::Computed);
        }
        value
    }

    /// An expression may refer to `value` or to `other`, so this joins their boxes and marks them
    /// with `doubt`.
    fn merge(&self, value: &mut Value, other: &[Read], doubt: Doubt) {
        /// A box for each of more spans of sheets would make a long formula slow.
        const MOST_BOXES: usize = 16;
        for read in other {
            match value.iter_mut().find(|own| own.sheets == read.sheets) {
                Some(own) => *own = own.or(*read),
                None => value.push(*read),
            }
        }
        if value.len() > MOST_BOXES {
            *value = vec![self.book.anything(doubt)];
        }
        value.iter_mut().for_each(|read| read.doubt = Some(doubt));
    }

    /// Takes an operand, and all that colons join to it.
    fn range(&mut self, first: &'a Token) -> Value {
        let mut corner = Prefix::None;
        let mut range = self.operand(first, &mut corner);
        while let Some(token) =
            self.take_if(|kind| kind == TokenKind::Colon).and_then(|_| self.next_in_argument())
        {
            let end = self.operand(token, &mut corner);
            let joined =
                |start: &Read| end.iter().filter_map(|end| start.up_to(end)).reduce(Read::or);
            let both = Vec::from_iter(range.iter().filter_map(joined));
            // If the ends share no sheet, or one has no cells, the colon adds no read.
            range = if !both.is_empty() {
                self.read(both)
            } else if range.is_empty() {
                end
            } else {
                range
            };
        }
        range
    }

    /// Takes the operand that starts with `token`, with its prefixes and any `#` after it.
    ///
    /// `corner` carries a prefix across a colon, so that the `B2` of `Data!A1:B2` is on Data.
    fn operand(&mut self, mut token: &'a Token, corner: &mut Prefix) -> Value {
        let inherited = std::mem::take(corner);
        let mut prefix = Prefix::None;
        while let TokenKind::Prefix { .. } | TokenKind::Sign(b'@') = token.kind {
            if token.kind != TokenKind::Sign(b'@') {
                prefix = self.prefix(self.text_of(token));
            }
            let Some(next) = self.next_in_argument() else { return Value::new() };
            token = next;
        }
        let text = self.text_of(token);

        let mut value = match token.kind {
            // A string is read on Sheets' grid, which takes in names such as `YTD2024` and the
            // `End` of `A2:End`.
            TokenKind::Reference(_)
                if self.is_only_of_sheets(text) && self.is_defined(&prefix, text) =>
            {
                self.name(&prefix, token)
            }
            TokenKind::Reference(Coordinates::Lines { .. }) if self.is_only_of_sheets(text) => {
                self.may_read_anything(Doubt::Unreadable)
            }
            TokenKind::Reference(reference) => {
                *corner = if prefix == Prefix::None { inherited } else { prefix };
                self.reference(corner, reference)
            }
            TokenKind::Name if !self.is_before_parenthesis() => self.name(&prefix, token),
            TokenKind::Table if self.is_optional_parameter(token) => Value::new(),
            TokenKind::Table if prefix != Prefix::Elsewhere => self.table_reference(text),
            TokenKind::Name | TokenKind::Function | TokenKind::Sign(b'(' | b'{')
                if self.depth >= MOST_DEPTH =>
            {
                self.may_read_anything(Doubt::Unreadable)
            }
            TokenKind::Name | TokenKind::Function => {
                let callee = self.callee(&prefix, token);
                let _parenthesis = self.tokens.split_off_first();
                self.call(text, callee)
            }
            TokenKind::Sign(b'(' | b'{') => self.call("", Value::new()),
            TokenKind::Fault(_) => self.may_read_anything(Doubt::Unreadable),
            TokenKind::Error => {
                self.note_deleted(text);
                Value::new()
            }
            _ => Value::new(),
        };
        // `LAMBDA(x,D9)(1)` calls what the first brackets give, and the result may be that D9.
        while self.depth < MOST_DEPTH && self.is_called_again() {
            let _parenthesis = self.tokens.split_off_first();
            let arguments = self.call("", Value::new());
            self.merge(&mut value, &arguments, Doubt::Computed);
        }
        match self.take_if(|kind| kind == TokenKind::Sign(b'#')) {
            Some(_) => self.spill(value),
            None => value,
        }
    }

    /// Strings are not judged, since they may be meant for another workbook or another day.
    fn note(&mut self, fault: Fault) {
        if self.site.anchor != Anchor::Text {
            self.found.fault.get_or_insert(fault);
        }
    }

    fn note_deleted(&mut self, token: &str) {
        if token.eq_ignore_ascii_case("#REF!") {
            self.note(Fault::Deleted);
        }
    }

    /// Notes `fault`. What is lost may have been anywhere, but `#REF!` reads nothing.
    fn unresolved(&mut self, fault: Fault) -> Value {
        let is_deleted = fault == Fault::Deleted;
        self.note(fault);
        if is_deleted { Value::new() } else { self.may_read_anything(Doubt::Unresolved) }
    }

    fn may_read_anything(&mut self, doubt: Doubt) -> Value {
        self.read(vec![self.book.anything(doubt)])
    }

    /// The site supplies a sheet that `read` lacks, and a known user fixes its offsets.
    fn placed(&self, read: Read) -> Read {
        let area = self.site.user.map_or(read.area, |user| RelativeArea::fixed(read.area.at(user)));
        Read { sheets: read.sheets.or(self.site.own_sheet), area, ..read }
    }

    /// Notes that the formula reads `value`, and returns it.
    fn read(&mut self, mut value: Value) -> Value {
        for read in &mut value {
            *read = self.placed(*read);
            // A range takes the place of its corners.
            while self.found.reads.pop_if(|last| read.covers(last)).is_some() {}
            self.found.reads.push(*read);
        }
        value
    }
}

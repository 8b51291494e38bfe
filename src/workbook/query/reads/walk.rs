//! Walks a formula to find from where it reads the target.
//!
//! Each reference is read for itself. But a colon, SUMIF, OFFSET and a spill read more than their
//! operands do, so each expression also gives the [`Value`] that it may refer to.

use std::collections::{HashMap, HashSet};
use std::iter::{Filter, Peekable};

use super::tables::{Tables, select};
use crate::address::sheet::{SheetNames, quoted_length};
use crate::formula::Dialect;
use crate::formula::stored::{self, Axis, Coordinates, Prefix, Token, TokenKind};
use crate::workbook::area::{AXES, Area, Block, Ends, Position, Span};
use crate::workbook::read::Table;

/// Why a line only may read the target, as its fourth field says it. `None` means that it is sure to.
pub type Doubt = Option<&'static str>;

/// The functions that are named as a cause. Any other that ends a range gives [`COMPUTED`].
const CAUSES: [&str; 6] = [INDIRECT, OFFSET, SPILL, SUMIF, AVERAGEIF, "may: INDEX"];
const INDIRECT: &str = "may: INDIRECT";
const OFFSET: &str = "may: OFFSET";
const SPILL: &str = "may: ANCHORARRAY";
const SUMIF: &str = "may: SUMIF";
const AVERAGEIF: &str = "may: AVERAGEIF";
const NAMELESS: &str = "may: a table with no name";
pub const COMPUTED: &str = "may: a computed range";

/// Excel nests functions 64 deep, and a LET has up to 126 names. These bound the stack and the time.
const MOST_DEPTH: usize = 128;
const MOST_VARIABLES: usize = 256;

/// The target, and all that a formula can name.
pub struct Context<'a> {
    pub sheets: &'a SheetNames,
    pub target_sheet: Option<usize>,
    pub target: Block,
    pub tables: Tables<'a>,
    /// The number of each defined name, by its scope and its spelling in small letters.
    pub names: HashMap<(Option<usize>, String), usize>,
    /// What each name refers to.
    pub values: Vec<Option<Value>>,
    /// The names that count before `(`, since `RATE(` is not the name `Rate`.
    pub lambdas: HashSet<usize>,
}

/// Where a formula stands.
#[derive(Clone, Copy)]
pub struct Site {
    /// Its sheet, which is also the scope of its names.
    pub sheet: Option<usize>,
    /// The sheet of a reference with no prefix.
    pub own_sheet: Sheet,
    pub anchor: Anchor,
    /// With a cell, the walk is for that user alone, and needs no guess at what differs among users.
    pub user: Option<Position>,
}

/// What the relative references of a text count from.
#[derive(Clone, Copy)]
pub enum Anchor {
    Cell(Position),
    /// A name is stored as if it were used in A1, so `A1048576` is the cell above.
    Name,
    /// The references in a string stay as they are when their formula is copied.
    Text,
}

/// They are in the order of how likely each is to be the target's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sheet {
    Other,
    /// That of whichever formula uses the name.
    OfUser,
    Target,
}

/// The cells that an expression refers to. With a doubt, it refers to some of them at most.
#[derive(Clone, Copy)]
pub struct Value {
    sheet: Sheet,
    area: Area,
    /// The rows in which it is no error.
    user_rows: Span,
    doubt: Doubt,
}

impl Value {
    fn new(sheet: Sheet, area: Area) -> Self {
        Self { sheet, area, user_rows: Span::all(Axis::Row), doubt: None }
    }

    pub fn anywhere_on(sheet: Sheet, cause: &'static str) -> Self {
        Self { doubt: Some(cause), ..Self::new(sheet, Area::fixed(AXES.map(Span::all))) }
    }

    /// What a colon between the two gives. Both ends must be on one sheet.
    fn up_to(self, other: Self) -> Self {
        Self {
            sheet: self.sheet.min(other.sheet),
            area: self.area.join(other.area),
            user_rows: self.user_rows.common(other.user_rows),
            doubt: self.doubt.or(other.doubt),
        }
    }

    /// What may be made of either. Only what can be on the target's sheet matters.
    fn either(one: Option<Self>, other: Option<Self>, cause: &'static str) -> Option<Self> {
        let both = [one, other].into_iter().flatten().reduce(|one, other| {
            match (one.sheet, other.sheet) {
                (Sheet::Other, _) => other,
                (_, Sheet::Other) => one,
                _ => Self::new(one.sheet.max(other.sheet), one.area.join(other.area)),
            }
        });
        both.map(|both| Self { doubt: Some(cause), ..both })
    }
}

/// Cells from which a formula reads the target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Zone {
    pub cells: Block,
    /// Whether they count only on the target's sheet.
    pub is_local: bool,
    pub doubt: Doubt,
}

/// A formula reads the target from its own zones, and from those of the names that it uses.
#[derive(Default)]
pub struct Reading {
    pub zones: Vec<Zone>,
    pub names: Vec<usize>,
    pub value: Option<Value>,
}

impl Context<'_> {
    pub fn walk(&self, formula: &str, site: Site) -> Reading {
        let mut reading = Reading::default();
        reading.value = self.walk_into(&mut reading, formula, site, 0);
        reading.names.sort_unstable();
        reading.names.dedup();
        reading
    }

    /// It goes on past a bracket that does not pair, since a stored formula is not held to the grammar.
    fn walk_into(&self, into: &mut Reading, text: &str, site: Site, depth: usize) -> Option<Value> {
        // Only Google Sheets gives the `A2:A` in a string a meaning.
        let dialect = if let Anchor::Text = site.anchor { Dialect::Sheets } else { Dialect::Excel };
        let (tokens, variables) = (solid(text, dialect, self.sheets), Vec::new());
        let mut walk = Walk { context: self, site, text, tokens, reading: into, depth, variables };
        let mut value = walk.argument();
        while walk.tokens.next().is_some() {
            value = Value::either(value, walk.argument(), COMPUTED);
        }
        value
    }
}

type Solid = Peekable<Filter<std::vec::IntoIter<Token>, fn(&Token) -> bool>>;

/// The tokens of `text`, but for its spaces.
fn solid(text: &str, dialect: Dialect, sheets: &SheetNames) -> Solid {
    let is_solid: fn(&Token) -> bool = |token| !matches!(token.kind, TokenKind::Space);
    stored::tokens(text, dialect, sheets).into_iter().filter(is_solid).peekable()
}

struct Walk<'a> {
    context: &'a Context<'a>,
    site: Site,
    text: &'a str,
    tokens: Solid,
    reading: &'a mut Reading,
    depth: usize,
    /// The names that the open calls of LET and LAMBDA have declared.
    variables: Vec<(&'a str, Option<Value>)>,
}

impl<'a> Walk<'a> {
    fn next_in_argument(&mut self) -> Option<Token> {
        self.tokens.next_if(|token| {
            !matches!(token.kind, TokenKind::Separator | TokenKind::Sign(b')' | b'}'))
        })
    }

    fn argument(&mut self) -> Option<Value> {
        let mut value = self.next_in_argument().and_then(|token| self.range(token));
        while let Some(token) = self.next_in_argument() {
            value = Value::either(value, self.range(token), COMPUTED);
        }
        value
    }

    /// Takes an operand, and all that colons join to it.
    fn range(&mut self, first: Token) -> Option<Value> {
        let (mut next, mut prefix, mut range) = (Some(first), Prefix::None, None::<Value>);
        while let Some(token) = next {
            let mut end = self.operand(token, &mut prefix);
            if self.tokens.next_if(|token| matches!(token.kind, TokenKind::Sign(b'#'))).is_some() {
                end = self.spill(end);
            }
            let both = range.zip(end).and_then(|(start, end)| self.read(start.up_to(end)));
            range = both.or(range).or(end);
            let colon = self.tokens.next_if(|token| matches!(token.kind, TokenKind::Colon));
            next = colon.and_then(|_| self.next_in_argument());
        }
        range
    }

    /// `corner` is the prefix of the reference before the colon, which a plain reference takes over.
    fn operand(&mut self, mut token: Token, corner: &mut Prefix) -> Option<Value> {
        let (inherited, mut prefix) = (std::mem::take(corner), Prefix::None);
        while let TokenKind::Prefix { .. } = token.kind {
            prefix = Prefix::read(self.text_of(token), self.context.sheets);
            token = self.next_in_argument()?;
        }
        let text = self.text_of(token);
        match token.kind {
            // In `A2:End` the end is a column only if it is no name.
            TokenKind::Reference(Coordinates::OpenEnd { .. })
                if self.number_of(prefix, text).is_some() =>
            {
                self.name(prefix, text)
            }
            TokenKind::Reference(reference) => {
                *corner = if prefix == Prefix::None { inherited } else { prefix };
                let anchor = self.site.anchor;
                let area = Area::new(reference, |axis, index| match (anchor, Span::all(axis).1) {
                    (Anchor::Cell(cell), _) => Some(index - cell[axis as usize]),
                    (Anchor::Name, size) if index > size / 2 => Some(index - 1 - size),
                    (Anchor::Name, _) => Some(index - 1),
                    (Anchor::Text, _) => None,
                });
                self.read(Value::new(self.sheet(*corner), area))
            }
            TokenKind::Name => self.name(prefix, text),
            TokenKind::Table if prefix != Prefix::Elsewhere => self.table_reference(text),
            TokenKind::Function | TokenKind::Sign(b'(' | b'{') if self.depth < MOST_DEPTH => {
                let is_call = matches!(token.kind, TokenKind::Function);
                self.tokens.next_if(|_| is_call);
                self.depth += 1;
                let value = self.call(prefix, if is_call { text } else { "" });
                self.depth -= 1;
                value
            }
            TokenKind::Function | TokenKind::Sign(b'(' | b'{') | TokenKind::Fault(_) => {
                self.lose_track()
            }
            _ => None,
        }
    }

    /// Takes the arguments of `function`, which is empty for plain brackets.
    fn call(&mut self, prefix: Prefix, function: &'a str) -> Option<Value> {
        let is = |name: &str| function.trim_start_matches("_xlfn.").eq_ignore_ascii_case(name);
        let cause = CAUSES.into_iter().find(|cause| is(&cause["may: ".len()..]));
        let (mut arguments, mut count, outer) = ([("", None); 3], 0, self.variables.len());
        let (mut all, mut last) = (self.lambda(prefix, function), "");
        loop {
            let start = self.tokens.peek().map_or(self.text.len(), |token| token.start);
            let (value, next) = (self.argument(), self.tokens.next());
            let text = self.text.get(start..next.map_or(self.text.len(), |token| token.start));
            let text = text.unwrap_or_default().trim_ascii();
            if is("LAMBDA") {
                self.variables.push((text, Some(Value::anywhere_on(Sheet::Target, COMPUTED))));
            } else if is("LET") && count % 2 == 1 {
                self.variables.push((last, value));
            }
            if self.variables.len() > MOST_VARIABLES {
                self.variables.pop();
                self.lose_track();
            }
            if let Some(argument) = arguments.get_mut(count) {
                *argument = (text, value);
            }
            (all, last, count) =
                (Value::either(all, value, cause.unwrap_or(COMPUTED)), text, count + 1);
            if !next.is_some_and(|token| matches!(token.kind, TokenKind::Separator)) {
                break;
            }
        }
        self.variables.truncate(outer);
        let [(first_text, first), (second_text, _), (_, third)] = arguments;
        match cause {
            None if function.is_empty() && count == 1 => first,
            None if is("__xludf.DUMMYFUNCTION") => match self.joined_strings(first_text) {
                Some(formula) => self.formula_in(&formula),
                None => self.lose_track(),
            },
            Some(INDIRECT) => {
                let is_true = second_text == "1" || second_text.eq_ignore_ascii_case("TRUE");
                let is_one = quoted_length(first_text.as_bytes()) == Some(first_text.len());
                let is_a1 = is_one && (count == 1 || is_true);
                let text = self.joined_strings(first_text).filter(|_| is_a1);
                let named = text.and_then(|text| self.formula_in(&text));
                let named = named.filter(|value| value.doubt.is_none());
                named.or_else(|| self.read(Value::anywhere_on(Sheet::Target, INDIRECT)))
            }
            Some(OFFSET) => self.read(Value::anywhere_on(first?.sheet, OFFSET)),
            Some(SPILL) => self.spill(first),
            Some(cause @ (SUMIF | AVERAGEIF)) => {
                third.into_iter().for_each(|summed| self.resize(summed, first, cause));
                all
            }
            _ => all,
        }
    }

    /// What `text` comes to, if it has only strings with `&` between them.
    fn joined_strings(&self, text: &str) -> Option<String> {
        let piece = |Token { kind, start, end, .. }| match kind {
            TokenKind::String => Some(text.get(start + 1..end - 1)?.replace("\"\"", "\"")),
            TokenKind::Sign(b'&') => Some(String::new()),
            _ => None,
        };
        solid(text, Dialect::Excel, self.context.sheets).map(piece).collect()
    }

    /// Walks a formula that a string holds.
    fn formula_in(&mut self, text: &str) -> Option<Value> {
        let site = Site { anchor: Anchor::Text, ..self.site };
        self.context.walk_into(self.reading, text, site, self.depth)
    }

    fn lose_track(&mut self) -> Option<Value> {
        self.read(Value::anywhere_on(Sheet::Target, "may: a formula that can't be followed"))
    }

    fn spill(&mut self, cell: Option<Value>) -> Option<Value> {
        let last_cell = Area::fixed(AXES.map(|axis| Span::one(Span::all(axis).1)));
        let cell = cell?;
        self.read(Value { area: cell.area.join(last_cell), doubt: Some(SPILL), ..cell })
    }

    /// Reads the block that starts where `summed` does and is as large as `tested`, as SUMIF does.
    fn resize(&mut self, mut summed: Value, tested: Option<Value>, cause: &'static str) {
        let tested = tested.filter(|tested| tested.doubt.is_none());
        let (mut target, is_exact) = (self.context.target, summed.doubt.is_none());
        for (axis, ends) in summed.area.0.iter_mut().enumerate() {
            let span = tested.and_then(|tested| tested.area.0[axis].one_kind());
            let extra = span.map(|span| span.1 - span.0);
            // To lengthen the block is to start the target sooner.
            target[axis].0 -= extra.unwrap_or(target[axis].0);
            if is_exact && extra.is_some() && ends.one_kind().is_some() {
                let start = |span: Span| Span::one(span.0);
                *ends = Ends { fixed: ends.fixed.map(start), moving: ends.moving.map(start) };
            } else {
                summed.doubt = Some(cause);
            }
        }
        self.add_zones(summed, target);
    }

    /// A name of LET or LAMBDA, a defined name, or a whole table.
    fn name(&mut self, prefix: Prefix, name: &str) -> Option<Value> {
        // An optional parameter is declared as `[x]` or `_xlop.x`, and used as `x` or `_xlpm.x`.
        let is_it = |declared: &str| {
            let declared = declared.trim_matches(['[', ']']).trim_start_matches("_xlop.");
            let own = name.trim_start_matches("_xlpm.");
            prefix == Prefix::None
                && [name, own].iter().any(|name| declared.eq_ignore_ascii_case(name))
        };
        if let Some(&(_, value)) = self.variables.iter().rfind(|(declared, _)| is_it(declared)) {
            return value;
        }
        match self.number_of(prefix, name) {
            Some(number) => self.use_name(number),
            None if prefix == Prefix::Elsewhere => None,
            None => self.table(self.context.tables.named(name)?, "[]"),
        }
    }

    fn lambda(&mut self, prefix: Prefix, function: &str) -> Option<Value> {
        let lambdas = Some(&self.context.lambdas).filter(|lambdas| !lambdas.is_empty())?;
        self.use_name(self.number_of(prefix, function).filter(|number| lambdas.contains(number))?)
    }

    fn number_of(&self, prefix: Prefix, name: &str) -> Option<usize> {
        let scope = match prefix {
            Prefix::None => self.site.sheet,
            Prefix::Span(first, _) => Some(first),
            Prefix::Workbook => None,
            Prefix::Elsewhere => return None,
        };
        // A sheet's own name hides the workbook's.
        let (names, key) = (&self.context.names, (scope, name.to_lowercase()));
        names.get(&key).or_else(|| names.get(&(None, key.1))).copied()
    }

    fn use_name(&mut self, number: usize) -> Option<Value> {
        self.reading.names.push(number);
        self.context.values[number].map(|value| self.placed(value))
    }

    fn table_reference(&mut self, text: &str) -> Option<Value> {
        let ((name, brackets), tables) = (text.split_at(text.find('[')?), &self.context.tables);
        match (name, self.site.user) {
            ("", Some(user)) => self.table(tables.round(self.site.sheet?, user)?, brackets),
            ("", None) => self.read(Value::anywhere_on(self.site.own_sheet, NAMELESS)),
            _ => self.table(tables.named(name)?, brackets),
        }
    }

    fn table(&mut self, table: &Table, brackets: &str) -> Option<Value> {
        let (area, user_rows) = select(table, brackets)?;
        let sheet = self.sheet(Prefix::Span(table.sheet, table.sheet));
        self.read(Value { user_rows, ..Value::new(sheet, area) })
    }

    fn text_of(&self, token: Token) -> &'a str {
        self.text.get(token.start..token.end).unwrap_or_default()
    }

    fn sheet(&self, prefix: Prefix) -> Sheet {
        match (prefix, self.context.target_sheet) {
            (Prefix::None | Prefix::Workbook, _) => self.site.own_sheet,
            (Prefix::Span(first, last), Some(sheet)) if (first..=last).contains(&sheet) => {
                Sheet::Target
            }
            _ => Sheet::Other,
        }
    }

    /// `value`, with all filled in that is known of its user.
    fn placed(&self, value: Value) -> Value {
        let sheet = if value.sheet == Sheet::OfUser { self.site.own_sheet } else { value.sheet };
        let area = self.site.user.map_or(value.area, |user| Area::fixed(value.area.at(user)));
        Value { sheet, area, ..value }
    }

    /// Notes that the formula reads `value`, and returns it.
    fn read(&mut self, value: Value) -> Option<Value> {
        let value = self.placed(value);
        self.add_zones(value, self.context.target);
        Some(value)
    }

    fn add_zones(&mut self, Value { sheet, area, user_rows, doubt }: Value, target: Block) {
        let along = |axis| users(axis, area.0[axis as usize], target[axis as usize]);
        let is_local = sheet == Sheet::OfUser;
        for columns in along(Axis::Column).take_while(|_| sheet != Sheet::Other) {
            let zone = |rows| Zone { cells: [rows, columns], is_local, doubt };
            let rows = along(Axis::Row).map(|rows| rows.common(user_rows));
            self.reading.zones.extend(rows.filter(|rows| !rows.is_empty()).map(zone));
        }
    }
}

/// The rows, or columns, from which a reference with these `ends` overlaps `target`.
///
/// A moving end wraps round at the edge of the grid, so each cuts the axis in two. Between the cuts the
/// ends only grow. There the reference overlaps the target from where one end has reached its start,
/// for as long as one end has not passed its end.
fn users(axis: Axis, ends: Ends, target: Span) -> impl Iterator<Item = Span> {
    let size = Span::all(axis).1;
    let leads = ends.moving.map(|span| [span.0, span.1].map(|offset| offset.rem_euclid(size)));
    let [one, other] = leads.unwrap_or_default().map(|lead| size - lead);
    let (low, high) = (one.min(other), one.max(other));
    let by_fixed = Span(
        if ends.fixed.is_some_and(|span| span.1 >= target.0) { 1 } else { size + 1 },
        if ends.fixed.is_some_and(|span| span.0 <= target.1) { size } else { 0 },
    );
    let within = move |part: Span| {
        let offset = |lead| if part.0 + lead > size { lead - size } else { lead };
        let by_moving = |lead| Span(target.0 - offset(lead), target.1 - offset(lead));
        leads.into_iter().flatten().map(by_moving).fold(by_fixed, Span::join).common(part)
    };
    let parts = [Span(1, low), Span(low + 1, high), Span(high + 1, size)];
    parts.into_iter().map(within).filter(|users| !users.is_empty())
}

//! `--reads` and `--feeds`, to any depth, against a search that goes from cell to cell.

use std::collections::{BTreeMap, BTreeSet};

use cellflip::harness::{Question, Request};
use cellflip::{Cell, CellRange, Notation};
use proptest::prelude::*;

use super::{edit, list, pack, seeded};

const SHEETS: [&str; 2] = ["One", "Two"];
const SIDE: u32 = 6;

/// A cell with its sheet.
type Spot = (usize, u32, u32);

/// A row or a column of a reference.
#[derive(Clone, Copy, Debug)]
enum End {
    Fixed(u32),
    Moving(i32),
}

impl End {
    /// Its sign and its index, for a formula whose own is `user`.
    fn at(self, user: u32) -> (&'static str, u32) {
        match self {
            Self::Fixed(index) => ("$", index),
            Self::Moving(offset) => ("", user.saturating_add_signed(offset).max(1)),
        }
    }
}

#[derive(Clone, Debug)]
enum Term {
    Range(usize, [(End, End); 2]),
    Name(usize),
}

#[derive(Clone, Debug)]
enum Content {
    Number,
    Formula(Vec<Term>),
    /// An array formula that also fills the cell to its right.
    Array(Vec<Term>),
    RestOfArray,
}

#[derive(Debug)]
struct Model {
    cells: BTreeMap<Spot, Content>,
    names: Vec<Vec<Term>>,
}

fn cell((_, row, column): Spot) -> Cell {
    Cell::new(row, column).unwrap()
}

fn spell(terms: &[Term], (_, row, column): Spot) -> String {
    let corner = |(down, across): (End, End)| {
        let ((row_sign, row), (column_sign, column)) = (down.at(row), across.at(column));
        format!("{column_sign}{}{row_sign}{row}", char::from(b'@' + column as u8))
    };
    let term = |term: &Term| match *term {
        Term::Range(sheet, corners) => {
            format!("{}!{}", SHEETS[sheet], corners.map(corner).join(":"))
        }
        Term::Name(number) => format!("n_{number}"),
    };
    format!("SUM({})", Vec::from_iter(terms.iter().map(term)).join(","))
}

impl Model {
    fn workbook(&self) -> Vec<u8> {
        let mut sheets = SHEETS.map(|_| String::new());
        for (&spot, content) in &self.cells {
            let inner = match content {
                Content::Formula(terms) => format!("<f>{}</f>", spell(terms, spot)),
                Content::Array(terms) => {
                    format!(r#"<f t="array" ref="{}">{}</f>"#, self.place(spot), spell(terms, spot))
                }
                Content::Number | Content::RestOfArray => String::new(),
            };
            sheets[spot.0] += &format!(r#"<row><c r="{}">{inner}<v>1</v></c></row>"#, cell(spot));
        }
        let mut parts = pack::parts(&[0, 1].map(|at| (SHEETS[at], sheets[at].as_bytes())));
        let names = String::from_iter(self.names.iter().enumerate().map(|(number, terms)| {
            format!(r#"<definedName name="n_{number}">{}</definedName>"#, spell(terms, (0, 1, 1)))
        }));
        edit(&mut parts, "</sheets>", &format!("</sheets><definedNames>{names}</definedNames>"));
        pack::zip(&parts, false)
    }

    fn place(&self, spot: Spot) -> String {
        match self.cells[&spot] {
            Content::Array(_) => format!("{}:{}", cell(spot), cell((spot.0, spot.1, spot.2 + 1))),
            _ => cell(spot).to_string(),
        }
    }

    /// The cell whose line stands for `spot`, unless it is empty.
    fn owner(&self, spot: Spot) -> Option<Spot> {
        let is_rest = matches!(self.cells.get(&spot)?, Content::RestOfArray);
        Some((spot.0, spot.1, spot.2 - u32::from(is_rest)))
    }

    /// The lines that the formula in `user` reads, through any names.
    fn sources(&self, user: Spot) -> BTreeSet<Spot> {
        let (Content::Formula(terms) | Content::Array(terms)) = &self.cells[&user] else {
            return BTreeSet::new();
        };
        let mut terms = terms.clone();
        let mut names = BTreeSet::new();
        let mut sources = BTreeSet::new();
        while let Some(term) = terms.pop() {
            match term {
                Term::Name(number) if names.insert(number) => {
                    terms.extend(self.names[number].clone())
                }
                Term::Name(_) => {}
                Term::Range(sheet, corners) => {
                    let [first, last] = corners.map(|(down, across)| {
                        cell((sheet, down.at(user.1).1, across.at(user.2).1))
                    });
                    let cells = CellRange::new(first, last).cells();
                    sources.extend(
                        cells.filter_map(|cell| self.owner((sheet, cell.row(), cell.column()))),
                    );
                }
            }
        }
        sources
    }

    /// All the lines that the one in `user` is made of.
    fn all_sources(&self, user: Spot) -> BTreeSet<Spot> {
        let mut found = BTreeSet::new();
        let mut waiting = vec![user];
        while let Some(user) = waiting.pop() {
            waiting.extend(self.sources(user).into_iter().filter(|&source| found.insert(source)));
        }
        found
    }
}

fn terms(end: impl Strategy<Value = End> + Clone) -> impl Strategy<Value = Vec<Term>> {
    let corner = (end.clone(), end);
    let term = prop_oneof![
        5 => (0..2_usize, corner.clone()).prop_map(|(sheet, corner)| Term::Range(sheet, [corner; 2])),
        2 => (0..2_usize, [corner.clone(), corner]).prop_map(|(sheet, corners)| Term::Range(sheet, corners)),
        1 => (0..3_usize).prop_map(Term::Name),
    ];
    prop::collection::vec(term, 1..3)
}

/// Blocks are painted over each other, so that formulas are filled down and across.
fn models() -> impl Strategy<Value = Model> {
    let fixed = (1..=SIDE).prop_map(End::Fixed);
    let end = prop_oneof![1 => fixed.clone(), 3 => (-2..=1).prop_map(End::Moving)];
    let content =
        prop_oneof![1 => Just(Content::Number), 4 => terms(end.clone()).prop_map(Content::Formula)];
    let blocks = prop::collection::vec(
        (0..2_usize, [1..=SIDE, 1..=SIDE, 1..=SIDE, 1..=SIDE], content),
        2..9,
    );
    let array = (0..2_usize, 1..=SIDE, 1..SIDE);
    // A name's relative references count from A1.
    let name_end = prop_oneof![3 => fixed, 1 => (0..=1).prop_map(End::Moving)];
    let names = prop::collection::vec(terms(name_end), 3);
    (blocks, array, terms(end), names).prop_map(|(blocks, array, terms, names)| {
        let mut cells = BTreeMap::new();
        for (sheet, [top, left, bottom, right], content) in blocks {
            for at in CellRange::new(cell((sheet, top, left)), cell((sheet, bottom, right))).cells()
            {
                cells.insert((sheet, at.row(), at.column()), content.clone());
            }
        }
        cells.insert(array, Content::Array(terms));
        cells.insert((array.0, array.1, array.2 + 1), Content::RestOfArray);
        Model { cells, names }
    })
}

/// The lines of cells and arrays that the search gives.
fn traced(workbook: &[u8], question: Question, deep: bool) -> BTreeSet<Spot> {
    let mut request = Request::new(question, Notation::A1);
    request.deep = deep;
    let (out, result) = list(workbook, &request);
    result.unwrap();
    let spot = |line: &str| {
        let [sheet, place, _] = Vec::from_iter(line.split('\t'))[..] else { panic!("{line}") };
        let cell = place.trim_start_matches("array ").parse::<CellRange>().ok()?.top_left();
        Some((SHEETS.iter().position(|&name| name == sheet)?, cell.row(), cell.column()))
    };
    let spots = Vec::from_iter(out.lines().filter_map(spot));
    assert!(spots.is_sorted_by(|one, next| one < next), "{out}");
    spots.into_iter().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn both_directions_give_what_a_search_by_cells_does(model in models(), deep: bool) {
        let workbook = model.workbook();
        let lines = BTreeSet::from_iter(model.cells.keys().filter_map(|&spot| model.owner(spot)));
        let sources_of = |line| if deep { model.all_sources(line) } else { model.sources(line) };
        let expected = BTreeMap::from_iter(lines.iter().map(|&line| (line, sources_of(line))));

        for &line in &lines {
            let place = format!("{}!{}", SHEETS[line.0], model.place(line));
            let targets = vec![place.parse().unwrap()];
            let readers = lines.iter().copied().filter(|user| expected[user].contains(&line));
            let found = traced(&workbook, Question::Reads(targets.clone()), deep);
            prop_assert_eq!(found, BTreeSet::from_iter(readers), "reads {}", place);
            // Both are held to one relation, so a formula reads a cell just if that cell feeds it.
            let sources = expected[&line].iter().copied().chain([line]);
            let found = traced(&workbook, Question::Feeds(targets), deep);
            prop_assert_eq!(found, BTreeSet::from_iter(sources), "feeds {}", place);
        }
    }
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    // No two formulas are alike, so each step is taken alone.
    let row = |row: u32| format!(r#"<row><c r="A{}"><f>$A${row}+{row}</f></c></row>"#, row + 1);
    let workbook = super::book(&String::from_iter((1..=20_000).map(row)));
    let count = |question| {
        let mut request = Request::new(question, Notation::A1);
        request.deep = true;
        list(&workbook, &request).0.lines().count()
    };
    assert_eq!(count(Question::Reads(vec!["S!A1".parse().unwrap()])), 20_000);
    assert_eq!(count(Question::Feeds(vec!["S!A20001".parse().unwrap()])), 20_000);
}

#[test]
fn inputs_are_listed_with_their_values() {
    let cells = r#"<row><c r="A1"><v>0.73899999999999999</v></c><c r="B1" t="b"><v>1</v></c>
        <c r="C1" t="e"><v>#N/A</v></c><c r="D1" t="inlineStr"><is><t>a "b"</t></is></c>
        <c r="E1" t="s"><v>1</v></c><c r="F1" s="1"/><c r="G1"><f>OFFSET(A1:F1,0,0)</f></c></row>"#;
    let mut parts = pack::parts(&[("S", cells.as_bytes())]);
    let link =
        r#"<Relationship Id="s" Type="a/sharedStrings" Target="strings.xml"/></Relationships>"#;
    let links = parts.iter_mut().find(|(path, _)| path.ends_with("workbook.xml.rels")).unwrap();
    links.1 = str::from_utf8(&links.1).unwrap().replace("</Relationships>", link).into();
    let strings =
        "<sst><si><t>no</t></si><si><r><t>x\t</t></r><r><t>y</t></r><rPh><t>z</t></rPh></si></sst>";
    parts.push(("xl/strings.xml".into(), strings.into()));

    let question = Question::Feeds(vec!["S!G1".parse().unwrap()]);
    let expected = [
        "S A1 0.739",
        "S B1 TRUE",
        "S C1 #N/A",
        r#"S D1 "a ""b""""#,
        r#"S E1 "x y""#,
        "S G1 =OFFSET(A1:F1,0,0) more: OFFSET",
    ];
    assert_eq!(super::answer(&pack::zip(&parts, false), question), expected);
}

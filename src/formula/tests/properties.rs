//! These tests hold generated formulas to what must be true of all of them.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// One row or column in both notations, at origin C5.
fn any_part(is_row: bool) -> impl Strategy<Value = (String, String)> {
    let (letter, origin, last) = if is_row { ('R', 5, 1u32 << 20) } else { ('C', 3, 1 << 14) };
    (prop_oneof![1..9u32, 1..=last], any::<bool>()).prop_map(move |(index, is_absolute)| {
        let name = if is_row { index.to_string() } else { column_letters(index).unwrap() };
        match i64::from(index) - origin {
            _ if is_absolute => (format!("${name}"), format!("{letter}{index}")),
            0 => (name, letter.to_string()),
            offset => (name, format!("{letter}[{offset}]")),
        }
    })
}

/// One operand in both notations.
fn any_operand() -> impl Strategy<Value = (String, String)> {
    let cell = || {
        (any_part(true), any_part(false))
            .prop_map(|(row, column)| (column.0 + &row.0, row.1 + &column.1))
    };
    let range = |(first, last): ((String, String), (String, String))| {
        (format!("{}:{}", first.0, last.0), format!("{}:{}", first.1, last.1))
    };
    let lines = |is_row| {
        (any_part(is_row), any_part(is_row)).prop_map(move |(first, last)| match first == last {
            true => (range((first.clone(), last)).0, first.1),
            false => range((first, last)),
        })
    };
    let reference =
        prop_oneof![cell(), (cell(), cell()).prop_map(range), lines(true), lines(false)];
    let prefix = r#"(|Data!|Jan:Mar!|\[1\]Données!|'([A-C1-3 "\[!]|''){1,6}'!)"#;
    let copied = prop_oneof![
        prop::sample::select(COPIED).prop_map(String::from),
        r#""([RCA1\[' ]|""){0,8}""#,
        r#"Table1\[([A-C1-3 "]|'[\[\]']){1,6}\]"#,
        "[a-z]{4,6}[0-9]{0,3}",
    ];
    prop_oneof![
        (prefix, reference).prop_map(|(prefix, (a1, r1c1))| (prefix.clone() + &a1, prefix + &r1c1)),
        copied.prop_map(|text| (text.clone(), text)),
    ]
}

/// One formula in both notations, which are built apart.
fn any_formula() -> impl Strategy<Value = (String, String)> {
    let round =
        prop::sample::select(&[("", ""), ("", ""), ("SUM(", ")"), ("-(", ",1)%"), ("IF( ", ";)")]);
    vec(("([-+*/&,;=<>^]|<>|>=| \\+ )", round, any_operand()), 1..8).prop_map(|terms| {
        let (mut a1, mut r1c1) = ("=1".to_owned(), "=1".to_owned());
        for (glue, (open, close), (in_a1, in_r1c1)) in terms {
            a1 += &format!("{glue}{open}{in_a1}{close}");
            r1c1 += &format!("{glue}{open}{in_r1c1}{close}");
        }
        (a1, r1c1)
    })
}

/// Scraps of both notations and of other syntaxes, in any order.
const SCRAPS: &str = r#"(R|C|RC|r1|R1C1|\[-1\]|A|B2|B2|\$|:|\.|!|\(|\)|,|;|\+|\+|-|%|<|>|=|&|@|'|"|""|\[|\]|\{|\}|\\|\||#|#REF!|#N/A|1|E|LET|LAMBDA\(|_xlfn|IF|ZS|L|Data|quot|−|é|“| |\t|\(-1\)){1,7}"#;

fn any_options() -> impl Strategy<Value = FormulaOptions> {
    let notation = || prop::sample::select(vec![Notation::A1, Notation::R1C1]);
    let dialect = prop::option::of(prop::sample::select(vec![Dialect::Excel, Dialect::Sheets]));
    let absolute = prop::option::weighted(0.2, Just(Absolute::Row));
    (notation(), notation(), dialect, absolute, any::<bool>()).prop_map(
        |(from, to, dialect, absolute, wrap)| FormulaOptions {
            from: Some(from),
            dialect,
            absolute,
            wrap,
            ..at("C5", to)
        },
    )
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn only_references_change_and_they_change_back((a1, r1c1) in any_formula()) {
        assert_both_ways(&[(&a1, &r1c1)]);
    }
}

proptest! {
    #![proptest_config(seeded(192))]

    #[test]
    fn the_fast_path_equals_the_tokenizer(
        options in any_options(),
        formulas in vec(now_and_then_damaged(any_formula().prop_map(|(a1, r1c1)| format!("{a1}\n{r1c1}"))), 8),
        scraps in vec(SCRAPS, 200),
    ) {
        // Each scrap comes twice, so that its template is used too.
        let scraps = Vec::from_iter(scraps.iter().map(|scrap| format!("{scrap}\n{scrap}")));
        let lines = [formulas.join(&b'\n'), scraps.join("\n").into_bytes()].join(&b'\n');
        assert_fast_path_changes_nothing(Mode::Formula(options), &lines);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn one_wrong_byte_anywhere_changes_both_paths_alike(
        options in any_options(),
        (a1, r1c1) in any_formula(),
        bytes in vec(prop_oneof![any::<u8>(), b' '..b'A'], 6),
    ) {
        let good = if options.input_notation() == Notation::A1 { a1 } else { r1c1 }.into_bytes();
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        for (at, byte) in (0..good.len()).flat_map(|at| bytes.iter().map(move |&byte| (at, byte))) {
            let bad = [&good[..at], &[byte], &good[at + usize::from(byte % 2)..]].concat();
            rows.extend([b"D4,\"", &bad.replace("\"", "\"\"")[..], b"\"\n"].concat());
            lines.extend([&bad[..], b"\n"].concat());
        }
        assert_fast_path_changes_nothing(Mode::Formula(options), &lines);

        let (mut options, field) = (Options::new(Mode::Formula(options)), |n: usize| Field::Number(n.try_into().unwrap()));
        let table = options.table.insert(Table::new(field(2)));
        (table.origin_field, table.delimiter, options.on_error) = (Some(field(1)), Some(b','), OnError::Blank);
        _ = convert_every_way(&rows, &options);
    }
}

/// Shapes of formulas, with `_` for each cell. Some are right for one cell and not for another.
const SHAPE: &str = r##"=((_|_|_:_|\$A:\$A|C:C|S!_|Q1!_|_:Q4!_|_:S!_|_\(1\)|_ \(_\)|_ _|_\.High|_#|#_|\{_,1\}|\{1\._\}|"_""_"|SUM\(_\)|_:A|A:_|LET\(c,_,c\*_\)|LAMBDA\(rc,_\)|é_|'_'!_)(\+| \* |,|&|:)){0,3}_"##;

/// The cell `rows` down and `columns` across from a corner, which may be just off the grid.
fn filled(corner: (u32, u32), rows: u32, columns: u32) -> (String, u32) {
    (column_letters(corner.1 + columns).unwrap(), corner.0 + rows)
}

/// Near A1, LOG10, RC1 and the last cells of Excel's grid and of Google Sheets'.
fn any_corner() -> impl Strategy<Value = (u32, u32)> {
    prop::sample::select(vec![
        (1, 1),
        (2, 16),
        (9, 8508),
        (1, 470),
        (1_048_574, 16_383),
        (9_999_999, 18_277),
    ])
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_filled_formula_gives_what_it_would_with_no_memory(
        options in any_options(),
        shape in SHAPE,
        origin in any_corner(),
        cells in vec((any_corner(), 0..6u8, -2..3), 8),
        harms in vec((any::<prop::sample::Index>(), prop::sample::select(br#"$0aRC"'!:( .[-"#.to_vec())), 12),
    ) {
        let mut rows = Vec::new();
        for step in 0..36 {
            let (down, across) = (step / 3 % 4, step % 3);
            let spell = |&(corner, style, offset): &(_, u8, i32)| {
                let (column, row) = filled(corner, down, across);
                match (options.input_notation(), style) {
                    (Notation::A1, 0) => format!("${column}${row}"),
                    (Notation::A1, 1) if down == 1 => format!("{column}${row}"),
                    (Notation::A1, _) => format!("{column}{row}"),
                    (_, 0) => format!("R{row}C{}", corner.1 + across),
                    (_, 1) if down == 1 => "RC".to_owned(),
                    _ => format!("R[{offset}]C[{}]", offset * down as i32),
                }
            };
            let cells = cells.iter().cycle().map(spell);
            let text = String::from_iter(shape.split('_').zip(cells).flat_map(|(fixed, cell)| [fixed.to_owned(), cell]).take(2 * shape.matches('_').count()));
            let mut formula = text.into_bytes();
            if let Some((at, byte)) = harms.get(step as usize / 2).filter(|_| step % 2 == 1) {
                *at.get_mut(&mut formula) = *byte;
            }
            let (column, row) = filled(origin, down, across);
            rows.extend([format!("{column}{row},\"").as_bytes(), &formula.replace("\"", "\"\""), b"\"\n"].concat());
        }
        let mut options = Options::new(Mode::Formula(options));
        let field = |number: usize| Field::Number(number.try_into().unwrap());
        let table = options.table.insert(Table::new(field(2)));
        (table.origin_field, table.delimiter) = (Some(field(1)), Some(b','));
        options.on_error = OnError::Keep;
        _ = convert_every_way(&rows, &options);
    }

    #[test]
    fn the_shortcut_for_usual_words_changes_no_token(options in any_options(), scraps in vec(SCRAPS, 50), (a1, r1c1) in any_formula()) {
        for formula in scraps.iter().chain([&a1, &r1c1]) {
            let syntax = tokenizer::Syntax::of(&options);
            let mut long_way = tokenizer::Tokenizer::new(syntax, formula.as_bytes(), 0);
            for token in syntax.tokens(formula.as_bytes(), 0) {
                prop_assert_eq!(token, long_way.take_any(&formula.as_bytes()[token.start..]), "{}", formula);
            }
        }
    }
}

const TERM: &str = concat!(
    r#"(|S!|Q1!|'a b'!|Jan:Mar!)(\$?([A-Dc]|XFD|ZZZ)\$?(5|9|1048577)(:\$?[BC]\$?[45]|:[C-E]|:5|\.High|#)?|\$?[BC]:\$?[Cd]|[45]:\$?5)"#,
    r#"|r|c|rc|Rate|"C5"|1E5|#REF!|LOG10 \(C5\)|T\[Q1\]|\{1,2:3\}"#,
);

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn what_goes_to_r1c1_comes_back(
        terms in vec(("[-+*&,]", prop::sample::select(&["_", "SUM(_)", "LET(c,_,_)", "LAMBDA(r,rc,_)"][..]), TERM), 1..5),
        dialect in prop::option::of(prop::sample::select(vec![Dialect::Excel, Dialect::Sheets])),
    ) {
        // The names that look like R1C1 are all declared.
        let body = String::from_iter(terms.iter().map(|(sign, round, term)| format!("{sign}{}", round.replace('_', term))));
        let formula = format!("LET(r,1,c,2,rc,3,SUM(1{body}))");
        let convert = |formula: &str, to| convert_formula(formula, &FormulaOptions { dialect, ..at("C5", to) });
        if let Ok(r1c1) = convert(&formula, Notation::R1C1) {
            let plain = |formula: &str| formula.replace('\'', "").to_uppercase();
            let back = convert(&r1c1, Notation::A1);
            prop_assert_eq!(back.map(|back| plain(&back)), Ok(plain(&formula)), "{}", r1c1);
        } else {
            // A `$` may be stray beyond Excel's grid, but Sheets' grid has every term.
            prop_assert!(dialect != Some(Dialect::Sheets), "{}", formula);
        }
    }
}

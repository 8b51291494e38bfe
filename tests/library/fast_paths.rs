//! Fast paths give the readable code's results, so only a count can show that they are taken.

use std::num::NonZeroUsize;

use cellflip::harness::{self, Route};
use cellflip::{
    Absolute, CellForm, CellOptions, Field, FormulaOptions, Mode, Notation, OnError, Options, Table,
};

const REPEATS: u64 = 1000;

/// How many records of many copies of `records` take no fast path, with each kernel.
fn slow_records(options: Options, records: &str) -> Vec<u64> {
    let input = records.repeat(REPEATS as usize);
    let slow = |route| {
        let (_, summary, fast) = harness::convert(input.as_bytes(), &options, route, 256 << 10);
        summary.unwrap().records - fast
    };
    Route::fast().into_iter().map(slow).collect()
}

/// All but `slow` of `records` must take a fast path.
#[track_caller]
fn assert_fast_but_for(slow: u64, options: Options, records: &str) {
    assert_eq!(
        slow_records(options, records),
        vec![slow * REPEATS; Route::fast().len()],
        "{records:.200?}"
    );
}

#[track_caller]
fn assert_fast(options: Options, records: &str) {
    assert_fast_but_for(0, options, records);
}

fn cell(change: impl FnOnce(&mut CellOptions)) -> Options {
    let mut options = CellOptions::default();
    change(&mut options);
    Options::new(Mode::Cell(options))
}

fn keeping(mut options: Options) -> Options {
    options.on_error = OnError::Keep;
    options
}

fn formula(to: Notation) -> Options {
    let mut options = FormulaOptions::new(to);
    options.origin = "C5".parse().ok();
    Options::new(Mode::Formula(options))
}

fn field(number: usize) -> Field {
    Field::Number(NonZeroUsize::new(number).unwrap())
}

/// Converts the second field.
fn in_table(mut options: Options, change: impl FnOnce(&mut Table)) -> Options {
    change(options.table.insert(Table::new(field(2))));
    options
}

const SPELLINGS: [&str; 12] = [
    "BC23",
    "R999999C999999",
    "XFD1048576",
    "$B$2",
    "B$2",
    "bc23",
    "r2c2",
    "\"B2\"",
    " B2 ",
    "'Q1 Data'!$B$2",
    "A1:B2",
    "Data!r1c1:r2c2",
];

#[test]
fn every_spelling_of_a_cell_alone_and_mixed() {
    for cells in SPELLINGS.chunks(1).chain([&SPELLINGS[..]]) {
        for end in ["\n", "\r\n"] {
            let with = |before, after| {
                String::from_iter(cells.iter().map(|cell| format!("{before}{cell}{after}{end}")))
            };
            assert_fast(Options::default(), &with("", ""));
            assert_fast(cell(|cell| cell.to = Some(CellForm::R1C1)), &with("", ""));
            assert_fast(
                cell(|cell| (cell.to, cell.absolute) = (Some(CellForm::A1), Some(Absolute::All))),
                &with("", ""),
            );
            assert_fast(in_table(Options::default(), |_| {}), &with("\"a, b\",", ",x"));
            assert_fast(
                in_table(Options::default(), |table| table.appends = vec!["x".into()]),
                &with("7,", ""),
            );
        }
    }
}

#[test]
fn a_declined_record_costs_only_itself() {
    assert_fast_but_for(1, Options::default(), "BC23\nA01\n$B$2\nR1C1\n");
    assert_fast_but_for(1, keeping(Options::default()), "S!A1\ndon't\n'a b'!B2\n");
    let rows = "1,S!A1\n2,\n3,\"'a\nb'!A1\"\n";
    assert_fast_but_for(1, in_table(Options::default(), |_| {}), rows);
    assert_fast_but_for(1, in_table(Options::default(), |_| {}), "1,BC23\n2,A01\n3,$B$2\n");
}

#[test]
fn gaps_cost_only_themselves() {
    let table = || in_table(Options::default(), |_| {});
    for (cells, gaps) in [(3, 1), (1, 3), (90, 300)] {
        let among = |cell: &str, gap: &str| cell.repeat(cells) + &gap.repeat(gaps);
        assert_fast(Options::default(), &among("BC23\n", "\n"));
        for cell in ["BC23\n", "S!$B$2:C3\r\n"] {
            assert_fast_but_for(gaps as u64, keeping(Options::default()), &among(cell, "n/a\n"));
        }
        // A few cells at the end of a batch of blanks are not worth a second pass.
        let slow = slow_records(Options::default(), &among("S!$B$2:C3\r\n", "\n"));
        assert!(slow.iter().all(|&slow| slow <= cells as u64 * REPEATS / 100), "{slow:?}");
        assert_fast(table(), &among("1,BC23,x\n", "2,,x\n"));
        assert_fast(table(), &among("1,BC23,x\n", "2,B2,\"see\nabove\"\n"));
        assert_fast_but_for(gaps as u64, keeping(table()), &among("1,BC23,x\n", "2,n/a,x\n"));
    }
}

#[test]
fn sheets_however_many_and_long() {
    let cells = (0..100).map(|n| format!("Sheet{n}!A1\n'Week {n}'!B2\n売上{n}!C3\n"));
    assert_fast(Options::default(), &String::from_iter(cells));
    assert_fast(Options::default(), "'[Budget for the year, final.xlsx]Bob''s P&L'!A1\n");
}

#[test]
fn a_table_that_quotes_every_field() {
    assert_fast(in_table(Options::default(), |_| {}), "\"1\",\"BC23\",\"5\"\" pipe\"\r\n");
}

#[test]
fn rows_that_end_in_an_empty_field_beyond_the_header() {
    for appends in [vec![], vec!["x".to_owned()]] {
        let mut options = in_table(Options::default(), |table| table.appends = appends);
        options.header = 1;
        let input = "id,cell\n".to_owned() + &"1,BC23,\r\n".repeat(1000);
        assert_eq!(harness::convert(input.as_bytes(), &options, Route::Simd, 256 << 10).2, 1000);
    }
}

#[test]
fn pairs_and_columns() {
    for zero_based in [false, true] {
        let from =
            || cell(|cell| (cell.from, cell.zero_based) = (Some(CellForm::Pair), zero_based));
        let to = || cell(|cell| (cell.to, cell.zero_based) = (Some(CellForm::Pair), zero_based));
        assert_fast(from(), "23,55\n23 55\n23\t55\n\n23, 55\n");
        if zero_based {
            assert_fast(from(), "0,0\n99,999\n");
        }
        assert_fast(to(), "BC23\n$b$2\nR1C1\n");
        for rows in ["x,23,55\n", "x,23.0,55.0\nx,,\n"] {
            let options = in_table(from(), |table| {
                (table.fields, table.appends) = (vec![field(2), field(3)], vec!["x".into()])
            });
            assert_fast(options, rows);
        }
        assert_fast(
            in_table(to(), |table| table.appends = vec!["x".into(), "y".into()]),
            "x,BC23\n",
        );
    }
    let column = || Options::new(Mode::Column(Default::default()));
    assert_fast(column(), "BC\n55\n$xfd\n");
    assert_fast(column(), "55.0\n\n7.0\n");
    assert_fast(in_table(column(), |_| {}), "x,BC\nx,55\nx,55.0\n");
}

#[test]
fn parts_both_ways() {
    let names = |names: &'static str| names.split(',').map(String::from);
    for (parts, row) in [
        ("col,sheet,row", "'Q1 Data'!$B$3,Q1 Data,3,2,3,2\nR1C2,,1,2,1,2\n,,,,,\n"),
        ("sheet,top,left,bottom,right", "売上!A2:C9,売上,2,1,9,3\nB3,,3,2,3,2\n"),
    ] {
        let to = in_table(cell(|cell| cell.to = Some(CellForm::Pair)), |table| {
            (table.fields, table.appends) = (vec![field(1)], names(parts).collect());
        });
        assert_fast(to, row);
        let from = in_table(cell(|cell| cell.from = Some(CellForm::Pair)), |table| {
            (table.fields, table.appends) =
                (names(parts).map(Field::Name).collect(), vec!["x".into()]);
        });
        let header = if parts.contains("top") { parts } else { "sheet,row,col,y,z" };
        let input = format!("at,{header}\n{}", row.repeat(1000));
        for route in Route::fast() {
            let (_, summary, fast) = harness::convert(input.as_bytes(), &from, route, 256 << 10);
            assert_eq!((summary.unwrap().records, fast), (2000, 2000));
        }
    }
}

#[test]
fn lists_of_areas() {
    let areas = || cell(|cell| cell.areas = true);
    for line in SPELLINGS {
        assert_fast(areas(), &format!("{line}\n"));
    }
    let lists = ["$A$1:$B$2,$D$4", "A1:B2 D4", "", "'Q1, Q2'!A1, S!B2;C3", "S!A1 S!B2", "B2"];
    assert_fast(areas(), &lists.map(|list| format!("{list}\n")).concat());
    assert_fast(in_table(areas(), |_| {}), &lists.map(|list| format!("x,\"{list}\"\n")).concat());
    assert_fast_but_for(1, areas(), "A1,B2\nA1,B02\nC3 D4\n");
}

#[test]
fn small_ranges_that_are_expanded() {
    assert_fast(cell(|cell| cell.expand = true), "A1:B2\nBC23\n'Q1 Data'!R1C1:R4C4\r\n");
}

#[test]
fn several_fields() {
    assert_fast(in_table(Options::default(), |table| table.fields.push(field(1))), "A1\t$B$2\tx\n");
}

#[test]
fn formulas() {
    for (a1, r1c1) in [
        (
            r#"=IF(B5>=$A$1,"Q4"&"é",SUM('Q1 Data'!B2:D9)/Data!C$3*1.5%)"#,
            "=IF(RC[-1]<>R1C1,,-R[2]C)",
        ),
        ("=SUMIFS(S!$C:$C,T[[#This Row],[Q1]],2:3)", "=SUM(C1,T[Net],R[-3]:R[-2])"),
        ("=売上!B2*Données+_xlfn.DAYS360(#REF!,1E5)", "=sum(r[1]c[-1],r1c1,売上!rc)"),
        ("{=[1]Data!XFD1048576}", "'=R1048576C16384"),
    ] {
        for (to, text) in [(Notation::R1C1, a1), (Notation::A1, r1c1)] {
            assert_fast(formula(to), &format!("{text}\n"));
            let options = in_table(formula(to), |table| table.origin_field = Some(field(1)));
            let rows = format!("C5,\"{}\"\nR9C9,=7\n", text.replace('"', "\"\""));
            assert_fast(options, &rows);
        }
    }
}

#[test]
fn paths_and_boards() {
    assert_fast(Options::new(Mode::Path(Default::default())), "leet\nZz\r\n");
    assert_fast(Options::new(Mode::Rook(Default::default())), &format!("R{}\n", "p".repeat(63)));
}

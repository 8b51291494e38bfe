use std::io::{self, ErrorKind};
use std::num::NonZeroUsize;

use proptest::prelude::*;

use super::engine::CHUNK_SIZE;
use super::*;
use crate::error::excerpt;
use crate::record::RECORD_LIMIT;
use crate::testing::{convert_every_way, converted, run_in_chunks, seeded};
use crate::{CellOptions, Field, Mode, OnError, Table};

const POLICIES: [OnError; 4] = [OnError::Stop, OnError::Skip, OnError::Keep, OnError::Blank];

fn on_error(on_error: OnError) -> Options {
    Options { on_error, ..Options::default() }
}

#[test]
fn one_line_in_is_one_line_out() {
    let input = "\n \"BC23\"\t\r\n\u{a0}\nR1C1\u{3000}";
    assert_eq!(converted(input, &Options::default()), "\nR23C55\n\nA1\n");
    assert_eq!(converted("", &Options::default()), "");
}

#[test]
fn each_policy_treats_an_invalid_line_its_own_way() {
    let expected = ["R1C1\n", "R1C1\nR2C2\n", "R1C1\n ?\nR2C2\n", "R1C1\n\nR2C2\n"];
    for (policy, expected) in POLICIES.into_iter().zip(expected) {
        let (out, result) = convert_every_way(b"A1\n ?\r\nB2\n", &on_error(policy));
        assert_eq!(out, expected.as_bytes());
        assert_eq!(result.is_err(), policy == OnError::Stop);
    }
}

#[test]
fn the_first_ten_invalid_lines_are_described_and_all_are_counted() {
    let input = ("A1\n".repeat(99) + "?\n").repeat(25);
    let summary = convert_every_way(input.as_bytes(), &on_error(OnError::Skip)).1.unwrap();
    assert_eq!((summary.records, summary.invalid, summary.bytes), (2500, 25, input.len() as u64));
    assert!(summary.first_invalid.iter().map(|record| record.line).eq((100..=1000).step_by(100)));
}

#[test]
fn an_excerpt_is_short_and_cannot_drive_a_terminal() {
    assert_eq!(excerpt(b"\x1b[2J\r\n\xff'\""), r#"\u{1b}[2J\r\n\xff'\""#);
    assert_eq!(excerpt("é\u{202e}".as_bytes()), r"é\u{202e}");
    assert_eq!(excerpt(&[b'x'; 500]), "x".repeat(80) + "...");
}

#[test]
fn every_invalid_record_is_reported_in_order_if_that_is_asked_for() {
    let input = "x\n".to_owned() + &"A1\n?\n".repeat(200_000);
    let table = Some(Table::new(Field::Number(NonZeroUsize::MIN)));
    for (threads, table) in [(1, None), (4, None), (4, table)] {
        let threads = NonZeroUsize::new(threads);
        let options = Options { header: 1, threads, table, ..on_error(OnError::Keep) };
        let (mut out, mut lines) = (Vec::new(), Vec::new());
        let report = |record: &BadRecord| lines.push(record.line);
        let summary = convert_and_report(input.as_bytes(), &mut out, &options, report).unwrap();
        assert!(lines.into_iter().eq((3..=400_001).step_by(2)));
        assert!(out == input.replace("A1", "R1C1").as_bytes());
        assert_eq!(summary, convert(input.as_bytes(), io::sink(), &options).unwrap());
    }
}

#[test]
fn reports_do_not_pile_up_until_their_chunk_is_done() {
    let (input, options) = ("?\n".repeat(50_000), on_error(OnError::Blank));
    let (written, mut most_ahead) = (tempfile::tempfile().unwrap(), 0);
    // Each record is written as one byte.
    let report = |record: &BadRecord| {
        most_ahead = most_ahead.max(written.metadata().unwrap().len() - record.line);
    };
    convert_and_report(input.as_bytes(), &written, &options, report).unwrap();
    assert!((1..2000).contains(&most_ahead), "{most_ahead}");
}

#[test]
fn a_count_line_is_checked_after_every_record_is_converted() {
    assert_eq!(converted("\n2\nA1\n\nB2\n", &Options::default()), "\nR1C1\n\nR2C2\n");
    for (count, policy) in ["0", "1", "3", "99999999999999999999999"].into_iter().zip(POLICIES) {
        let input = format!("{count}\nA1\nB2\n");
        let (out, result) = convert_every_way(input.as_bytes(), &on_error(policy));
        assert_eq!(out, b"R1C1\nR2C2\n");
        let message = format!("the count line says {count}, but the number of records is 2");
        assert_eq!(result.unwrap_err().to_string(), message);
    }
}

#[test]
fn digits_are_no_count_in_a_header_or_among_columns() {
    assert_eq!(
        converted("7\r\nx\nA1\n", &Options { header: 2, ..Options::default() }),
        "7\nx\nR1C1\n"
    );
    assert_eq!(converted("7\nB\n", &Options::new(Mode::Column(Default::default()))), "G\n2\n");
}

#[test]
fn a_heading_is_invalid_only_as_the_first_record() {
    let (cells, columns) = (Options::default(), Options::new(Mode::Column(Default::default())));
    let table = |name| Options { table: Some(Table::new(name)), ..Options::default() };
    let second = table(Field::Number(2.try_into().unwrap()));
    for (options, input, line) in [
        (&cells, "col1\nA1\n", 1),
        (&cells, "\u{feff}\r\n \"Ref2\" \r\nA1", 2),
        (&cells, "Id2", 1),
        (&columns, "\n\nNUMBER\n1\n", 3),
        (&columns, "no\n", 1),
        (&second, "x,KEY1\n1,A1\n", 1),
        (&second, "Audit,\n,\nx,src0\n", 3),
    ] {
        let Err(Error::Record(record)) = convert_every_way(input.as_bytes(), options).1 else {
            panic!("{input}")
        };
        assert_eq!((record.line, record.cause), (line, crate::Invalid::Heading { row: line }));
    }
    for (options, input, expected) in [
        (&cells, "A1\ncol1\n", "R1C1\nR1C2430\n"),
        (&cells, "1\ncol1\n", "R1C2430\n"),
        (&cells, "col12\n", "R12C2430\n"),
        (&cells, "ID2\n", "R2C238\n"),
        (&columns, "NO\ncol\n", "379\n2430\n"),
        (&Options { header: 1, ..Options::default() }, "x\ncol1\n", "x\nR1C2430\n"),
        (&Options { refuse_heading: false, ..Options::default() }, "col1\n", "R1C2430\n"),
        (&second, "id,A1\n", "id,R1C1\n"),
        (&second, &("x,\n".repeat(20) + "x,col1"), &("x,\n".repeat(20) + "x,R1C2430")),
        (&table(Field::Name("at".into())), "at\ncol1\n", "at\nR1C2430\n"),
    ] {
        assert_eq!(converted(input, options), expected);
    }
}

#[test]
fn a_heading_follows_the_policy_and_counts_as_a_record() {
    let expected = ["\nR1C1\n", "\ncol1\nR1C1\n", "\n\nR1C1\n"];
    for (&policy, expected) in POLICIES[1..].iter().zip(expected) {
        let (out, result) = convert_every_way(b"\ncol1\nA1\n", &on_error(policy));
        let Summary { records, invalid, bytes, first_invalid } = result.unwrap();
        assert_eq!((&*out, records, invalid, bytes), (expected.as_bytes(), 2, 1, 9));
        assert_eq!(first_invalid[0].line, 2);
    }
    let fields = (1..=3).map(|number| Field::Number(number.try_into().unwrap())).collect();
    let table = Some(Table { fields, ..Table::new(Field::Number(NonZeroUsize::MIN)) });
    let options = Options { table, ..on_error(OnError::Keep) };
    assert_eq!(converted("?,col1,A1\n", &options), "?,col1,R1C1\n");
}

#[test]
fn the_record_limit_is_exact() {
    for (excess, end) in [(0, "\n"), (0, "\r\n"), (0, ""), (1, "\n"), (1, "")] {
        let input = format!("A1\n{}B2{end}", " ".repeat(RECORD_LIMIT - 2 + excess));
        for chunk_size in [4096, 4 << 20] {
            let (out, result) =
                run_in_chunks(input.as_bytes(), &on_error(OnError::Skip), chunk_size, 2);
            assert_eq!(out, [r"R1C1\nR2C2\n", r"R1C1\n"][excess]);
            assert_eq!(result.is_err(), excess > 0);
        }
    }
}

#[test]
fn an_endless_record_is_refused_under_every_policy_and_framing() {
    let table = Some(Table::new(Field::Number(NonZeroUsize::MIN)));
    for policy in POLICIES {
        let rook = Options { mode: Mode::Rook(Default::default()), ..on_error(policy) };
        for (options, start, byte) in [
            (on_error(policy), "", b'1'),
            (on_error(policy), "A1\n", b'A'),
            (Options { header: 1, ..on_error(policy) }, "", b'x'),
            (Options { table: table.clone(), ..on_error(policy) }, "A1\n\"", b'\n'),
            (rook, "[\n", b','),
        ] {
            let input = start.as_bytes().chain(io::repeat(byte));
            let message = run_in_chunks(input, &options, CHUNK_SIZE, 2).1.unwrap_err();
            assert!(message.contains("longer than 1 MiB"), "{message}");
        }
    }
}

/// Fails once with this kind of error, and then ends.
struct Fault(Option<ErrorKind>);

impl Read for Fault {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), |kind| Err(io::Error::new(kind, "injected")))
    }
}

#[test]
fn a_read_error_is_never_the_end_of_input_and_an_interruption_is_no_error() {
    let input = "BC23\n".repeat(20);
    for (at, threads) in (0..=input.len()).flat_map(|at| [(at, 1), (at, 8)]) {
        let run = |kind| {
            let (front, back) = input.as_bytes().split_at(at);
            let reader = front.chain(Fault(Some(kind))).chain(back);
            run_in_chunks(reader, &Options::default(), 8, threads)
        };
        for kind in [ErrorKind::Other, ErrorKind::UnexpectedEof] {
            assert_eq!(run(kind), (r"R23C55\n".repeat(at / 5), Err("injected".into())), "{at}");
        }
        assert_eq!(run(ErrorKind::Interrupted).0, r"R23C55\n".repeat(20));
    }
}

#[test]
fn a_write_error_ends_the_run_wherever_it_comes() {
    let input = "A1\n".repeat(400_000);
    for room in [0, 3, 700_000, 1_999_999] {
        let mut out = vec![0; room];
        let result = convert(input.as_bytes(), &mut out[..], &Options::default());
        assert!(matches!(result, Err(Error::Write(_))), "{room}");
        assert!(out == "R1C1\n".repeat(400_000).as_bytes()[..room]);
    }
}

#[test]
fn output_is_written_in_bounded_pieces_however_much_a_chunk_gives() {
    /// Notes the longest write, and the total.
    struct Sizes(usize, usize);
    impl Write for Sizes {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            *self = Self(self.0.max(bytes.len()), self.1 + bytes.len());
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let table = Table { appends: vec!["x".into()], ..Table::new(Field::Name("cell".into())) };
    let expand = CellOptions { expand: true, ..CellOptions::default() };
    for (options, input) in [
        (
            Options { table: Some(table), ..Options::default() },
            format!("cell{}\n{}", ",".repeat(999), "A1\n".repeat(9000)),
        ),
        (Options::new(Mode::Cell(expand)), "A1:Z40000\n".to_owned()),
    ] {
        let mut sizes = Sizes(0, 0);
        convert(input.as_bytes(), &mut sizes, &options).unwrap();
        assert!(sizes.0 < 2 << 20 && sizes.1 > 8 << 20, "{} of {}", sizes.0, sizes.1);
    }
}

#[test]
fn a_panic_in_the_callers_writer_reaches_the_caller_and_hangs_no_thread() {
    struct Bomb(usize);
    impl Write for Bomb {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).expect("the writer's own panic");
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let options = Options { threads: NonZeroUsize::new(4), ..Options::default() };
    let run = || convert("A1\n".repeat(2_000_000).as_bytes(), Bomb(2_000_000), &options);
    assert!(std::panic::catch_unwind(run).is_err());
}

#[test]
fn line_numbers_go_past_32_bits() {
    let options = Options::default();
    let engine = Engine::new(&options).unwrap();
    let mut source = Source::from_reader(&b"A1\n?\n"[..], engine.read_options()).unwrap();
    let (mut out, mut observer) = (io::sink(), ());
    let sink = &mut Sink::new(&mut out, &mut observer);
    let result = engine.read_records(&options.mode.lines(), 1 << 32, &mut source, sink);
    assert!(matches!(result, Err(Error::Record(record)) if record.line == (1 << 32) + 2));
}

#[test]
fn the_best_kernel_that_the_cpu_has_is_chosen() {
    #[cfg(target_arch = "x86_64")]
    let (vector, has_wide) = (
        if is_x86_feature_detected!("avx2") { "avx2" } else { "portable" },
        is_x86_feature_detected!("avx512vbmi2"),
    );
    #[cfg(not(target_arch = "x86_64"))]
    let (vector, has_wide) =
        (if cfg!(target_arch = "aarch64") { "neon" } else { "portable" }, false);
    let wide = if has_wide { "avx512" } else { vector };
    assert_eq!(crate::harness::Route::fast().contains(&crate::harness::Route::Wide), has_wide);
    if !has_wide {
        // Unlike `eprintln`, this is shown even though the test passes.
        writeln!(io::stderr(), "skipped: no test runs the AVX-512 kernel, as this CPU lacks it")
            .unwrap();
    }
    let (pair, plain) = (Some(crate::CellForm::Pair), CellOptions::default());
    for (mode, best) in [
        (Mode::Cell(plain), wide),
        (Mode::Cell(CellOptions { to: pair, ..plain }), wide),
        (Mode::Cell(CellOptions { excel: true, areas: true, ..plain }), wide),
        (Mode::Cell(CellOptions { from: pair, ..plain }), vector),
        (Mode::Cell(CellOptions { to: pair, zero_based: true, ..plain }), vector),
        (Mode::Column(Default::default()), vector),
        (Mode::Formula(crate::FormulaOptions::new(crate::Notation::A1)), "portable"),
    ] {
        let kernel = |simd| Engine::new(&Options { simd, ..Options::new(mode) }).unwrap().kernel();
        assert_eq!([true, false].map(kernel), [best, "portable"]);
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn chunks_reads_and_threads_change_nothing(
        text in "(([A-Z]{1,3}[1-9][0-9]{0,5}|R[1-9]C[1-9]{1,5}| b2|[0-9?]|)(\n|\n|\n|\r\n|\r)){0,300}",
        policy in prop::sample::select(&POLICIES[..]),
    ) {
        let (out, _) = convert_every_way(text.as_bytes(), &on_error(policy));
        prop_assert!(out.is_empty() || out.ends_with(b"\n"));
    }
}

//! No mode allocates for each record: ten times the records take no more allocations.

// With MinGW a thread-local itself allocates, so an allocator can't use one.
#![cfg(not(all(windows, target_env = "gnu")))]
#![expect(unsafe_code, reason = "a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io;
use std::num::NonZeroUsize;

use cellflip::{Field, FormulaOptions, Mode, Notation, OnError, Options, RookOptions, Table};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator as it is, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System.alloc`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn assert_no_allocation_per_record(mut options: Options, records: &str) {
    options.threads = Some(NonZeroUsize::MIN);
    let allocations = |bytes: usize| {
        let input = records.repeat(bytes / records.len());
        let before = ALLOCATIONS.get();
        cellflip::convert(input.as_bytes(), io::sink(), &options).unwrap();
        ALLOCATIONS.get() - before
    };
    let (few, many) = (allocations(400_000), allocations(4_000_000));
    // A buffer may still grow once or twice.
    assert!(0 < few && many <= few + 2, "{few}, then {many} allocations for {records:?}");
}

#[test]
fn cells() {
    for simd in [true, false] {
        let mut options = Options::default();
        options.simd = simd;
        assert_no_allocation_per_record(options, "BC23\nR23C55\r\n $b$2\n\n'Q1 ''24'!A1:B2\n");
    }
}

#[test]
fn columns() {
    assert_no_allocation_per_record(Options::new(Mode::Column(Default::default())), "BC\n55\n");
}

#[test]
fn formulas() {
    for (to, formula) in [
        (Notation::R1C1, "=SUM(A1:B2,\"x\",T[a],S!$C:$C)\n"),
        (Notation::A1, "=SUM(Q1!RC:R[1]C[1],\"x\",T[a],C3)\n"),
    ] {
        let mut options = FormulaOptions::new(to);
        options.origin = "C5".parse().ok();
        assert_no_allocation_per_record(Options::new(Mode::Formula(options)), formula);
    }
}

#[test]
fn paths() {
    assert_no_allocation_per_record(Options::new(Mode::Path(Default::default())), "leet\n Zz\n");
}

#[test]
fn boards() {
    let mut options = RookOptions::default();
    options.squares = true;
    let boards = include_str!("../fixtures/boards.txt");
    assert_no_allocation_per_record(Options::new(Mode::Rook(options)), boards);
}

#[test]
fn table_rows() {
    let mut options = Options::default();
    options.table = Some(Table::new(Field::Number(NonZeroUsize::MIN)));
    assert_no_allocation_per_record(options, "A1,x\n\"'a\"\"b'!B2\",\"two\nlines\"\r\n");
}

#[test]
fn invalid_records_past_the_first_ten_of_a_chunk() {
    let mut options = Options::default();
    (options.on_error, options.threads) = (OnError::Skip, Some(NonZeroUsize::MIN));
    let input = "?\n".repeat(500_000);
    let before = ALLOCATIONS.get();
    cellflip::convert(input.as_bytes(), io::sink(), &options).unwrap();
    assert!(ALLOCATIONS.get() - before < 500);
}

//! Runs each fuzz target briefly, on the same inputs every time. They are strung together from
//! pieces that the target's code knows, as random bytes alone would be refused at once.
//! `.package` runs the same targets under libFuzzer.

mod targets;

use std::panic::catch_unwind;

use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// Gives `check` inputs that start with `switches` random bytes, and go on with a few of `pieces`.
fn fuzz(check: fn(&[u8]), runs: u32, switches: usize, pieces: &[&[u8]]) {
    let mut random = Pcg64::seed_from_u64(55);
    let mut below = |end: usize| random.next_u32() as usize % end;
    for _ in 0..runs {
        let mut input = Vec::from_iter((0..switches).map(|_| below(256) as u8));
        // With only a few kinds of piece in each input, the rare sequences come up too.
        let kinds = Vec::from_iter((0..2 + below(8)).map(|_| pieces[below(pieces.len())]));
        for _ in 0..1 << below(6) {
            input.extend(kinds[below(kinds.len())]);
        }
        if below(4) == 0 && input.len() > switches {
            let at = switches + below(input.len() - switches);
            input[at] = below(256) as u8;
        }
        assert!(catch_unwind(|| check(&input)).is_ok(), "on b\"{}\"", input.escape_ascii());
    }
}

/// The pieces that `~` separates.
fn pieces(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| byte == b'~').collect()
}

#[test]
fn kernel() {
    let pieces = pieces(
        b"BC23\n~R23C55\n~XFD1048576\n~xfe1\r\n~BDWGN9999999\n~R1C1:R2C2\n~A1:~23,55\n~0 9\n~1.0\n~\
          leet\n~S!~'a ''b'!~[1]~A~ZZ~R~C~0~1~99~$~:~,~\"~ ~\xc2\xa0~\n~\n~\n~\r\n",
    );
    fuzz(targets::kernel::check, 10_000, 2, &pieces);
}

#[test]
fn formula() {
    let pieces = pieces(
        b"A1~$B$2~XFD1048576~A:A~2:3~A~RC~R[-1]C[2]~R1C1~R~C~Z1S1~[1]~Q1!~'a b'!~T[@x]~\"x\"~\"~\
          SUM(~LET(~LOG10(~(~)~,~,~+~+~*~:~.~$~#N/A~|~1E5~7~ ~\xe2\x88\x92",
    );
    fuzz(targets::formula::check, 20_000, 3, &pieces);
}

#[test]
fn table() {
    let pieces = pieces(
        b"c,c2,x\n~A1,B2,C3\n~C5,=A1+1,=$B$2\r\n~1,2,3\n~\"A1\",\"a\nb\",\n~sep=;\n~c~A1~R2C2~S!A1:B2~\
          =SUM(A1~7~,~,~,~;~\t~ ~\"~\"\"~\n~\n~\r\n~\r",
    );
    fuzz(targets::table::check, 10_000, 4, &pieces);
}

#[test]
fn boards() {
    let mut pieces =
        pieces(b"........\n~...R..p.\n~8/8/8/8/8/8/8/R6p\n~[~]~\"~,~/~.~p~R~ ~\n~\r\n");
    let whole = include_str!("../../../fixtures/boards.txt");
    pieces.extend(whole.split_inclusive('\n').chain([whole]).map(str::as_bytes));
    fuzz(targets::boards::check, 5_000, 1, &pieces);
}

#[test]
fn input() {
    let pieces = pieces(
        b"\xef\xbb\xbf~\xff\xfe~\xfe\xff~A\x001\0\n\0~\r\0~\0\xd8~\x1f\x8b\x08~PK~BZh9~2\n~A1~BC~ ~\
          \n~\n~\r~\r\n",
    );
    fuzz(targets::input::check, 5_000, 2, &pieces);
}

/// The target reads a byte from 0xf0 on as a tag.
#[cfg(feature = "xlsx")]
#[test]
fn sheet() {
    let pieces = pieces(
        b"\xf0\xf2\xf4A1\xf5\xf3\xf1~\xf0\xf2\xf4$A$1\xfe$A$1\xff$A$1\xfeB2\xf5\xf3\xf1~\
          \xf0\xf2\xfaA1:C9\xf8B2+1\xf5\xf3\xf1~\xf0\xf2\xfb\xf3\xf2\xfb\xf3\xf1~\
          \xf0\xf2\xfcA9:B9\xf8A1:B1\xf5\xf3\xf1~\xf0\xf2\xfdA1\xf9\xf3\xf1~\
          \xf620\xf8\xf7B20\xf8\xf4'a\tb'!A1&amp;\"x\"\xf5<v>1</v>\xf3\xf1~\
          \xf0\xf7C7\xf8\xf4\"\xf5\xf3\xf1~\xf0\xf7D3\xf9\xf1~\xf0~\xf3",
    );
    fuzz(targets::sheet::check, 1_000, 1, &pieces);
}

#[cfg(feature = "xlsx")]
#[test]
fn parts() {
    let pieces = pieces(
        b"A1~$B$2~XFD1048576~C:C~2:3~Data!~Data:Report!~[0]!~'Data'!~#REF!~Rate~Next~Sales~[Net]~[@Id]~\
          [[#All],[Net]]~OFFSET(~)~:~ ~,~=~[~'~0~4294967295~_x0009_~_xD83D_~&quot;~\xc2\x9b~../~\
          <f>Rate</f>~<sqref>A:A</sqref>~<cfvo val='A1'/>~<tableColumn name='x'/>~<chart r:id='a'/>~\
          <definedName name='Sales'>Next+Rate</definedName>~<rangeSet ref='A1'/>~<a>~</a>",
    );
    fuzz(targets::parts::check, 2_000, 3, &pieces);
}

use super::appender::append;
use super::windows::for_each_window;
use super::{trim, unwrap_value};

#[test]
fn every_kind_of_space_goes() {
    assert_eq!(trim(" \t\u{a0}A 1\u{3000} ".as_bytes()), b"A 1");
    assert_eq!(trim(" \u{a0}".as_bytes()), b"");
}

#[test]
fn half_a_character_is_not_a_space() {
    assert_eq!(trim("voilà".as_bytes()), "voilà".as_bytes());
    assert_eq!(trim(b"\xa0A1\xff"), b"\xa0A1\xff");
}

#[test]
fn only_one_whole_pair_of_quotes_goes() {
    assert_eq!(unwrap_value(br#" " A1 " "#), b"A1");
    assert_eq!(unwrap_value(br#"""A1"""#), br#""A1""#);
    assert_eq!(unwrap_value(br#"""#), br#"""#);
}

#[test]
fn pieces_of_any_length_follow_each_other() {
    let (text, mut out) = (b"abcdefghij", b"<".to_vec());
    append(&mut out, 16, |out| {
        for range in [0..2, 3..3, 0..10, 8..10] {
            out.push_range::<4>(text, range);
        }
        out.push_block(b"xyz", 1);
        out.push_byte(b'>');
    });
    assert_eq!(out, b"<ababcdefghijijx>");
}

#[test]
#[should_panic(expected = "limit")]
fn a_block_past_the_limit_is_refused() {
    append(&mut Vec::new(), 2, |out| (0..4).for_each(|_| out.push_byte(0)));
}

#[test]
#[should_panic(expected = "limit")]
fn a_long_piece_past_the_limit_is_refused() {
    append(&mut Vec::new(), 2, |out| out.push_range::<4>(&[0; 999], 0..999));
}

#[test]
fn a_window_that_does_not_fit_is_moved_back() {
    let (starts, mut seen) = ([0, 3, 4, 5, u32::MAX, 1, 1, 1], Vec::new());
    for_each_window(b"abcdef", &starts, 5, |_, window: &[u8; 2]| seen.extend(*window));
    assert_eq!(seen[..10], *b"abdeefefef");
    for_each_window(b"a", &starts, 5, |_, _: &[u8; 2]| panic!("no window fits"));
}

#[test]
fn a_merge_is_the_same_whether_its_pieces_are_checked_at_once_or_one_by_one() {
    for (count, gap, result) in
        [(3, 2, 2), (40, 0, 0), (40, 16, 4), (40, 17, 1), (40, 64, 4), (40, 65, 4), (40, 3, 5)]
    {
        let text =
            [format!("{:-<gap$}@@", "").repeat(count), " ".repeat(super::mask::BLOCK)].concat();
        let results = format!("{:x<result$}\n", "").repeat(count) + "rest";
        let starts = Vec::from_iter((0..count).map(|index| (index * (gap + 2) + gap) as u32));
        let ends = Vec::from_iter(starts.iter().map(|start| start + 2));
        let (mut out, lengths) = (Vec::new(), vec![result as u32 + 1; count]);
        let rest = append(&mut out, count * 80, |out| {
            out.merge::<4>(text.as_bytes(), 0, [&starts, &ends], results.as_bytes(), &lengths)
        });
        assert_eq!(rest, b"rest");
        assert_eq!(out, text.trim_end().replace("@@", &"x".repeat(result)).as_bytes());
    }
}

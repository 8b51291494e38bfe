//! The judge of `cargo bench --bench race`. A benchmark can hold no tests of its own.

#[path = "../../benches/race/judge.rs"]
mod judge;

use self::judge::{Rule, Shown};

/// The first wrong line, as its number and the two answers.
fn verdict(rule: Rule, expected: &str, found: &str) -> Option<String> {
    let wrong = rule.first_wrong(expected.as_bytes(), found.as_bytes())?;
    Some(format!("{}: {}, {}", wrong.index + 1, Shown(wrong.expected), Shown(wrong.found)))
}

#[test]
fn trailing_white_space_does_not_count() {
    for found in ["A1\nB2\n", "A1\nB2", "A1 \t\r\nB2\r\n", "A1\nB2\n\n \n"] {
        assert_eq!(verdict(Rule::Same, "A1\nB2\n", found), None, "{found:?}");
    }
}

#[test]
fn a_wrong_a_missing_or_an_extra_line_is_named() {
    for (found, wrong) in [
        ("A1\nb2\n", r#"2: "B2", "b2""#),
        (" A1\nB2\n", r#"1: "A1", " A1""#),
        ("A1\n\nB2\n", r#"2: "B2", """#),
        ("A1\n", r#"2: "B2", no more lines"#),
        ("", r#"1: "A1", no more lines"#),
        ("A1\nB2\nC3\n", r#"3: no more lines, "C3""#),
    ] {
        assert_eq!(verdict(Rule::Same, "A1\nB2\n", found).as_deref(), Some(wrong));
    }
}

#[test]
fn any_shortest_path_on_the_board_is_right_and_no_other() {
    let is_right = |expected, found| verdict(Rule::ShortestPath, expected, found).is_none();
    assert!(is_right("RDD!RRRUU!!DDD!", "DDR!UURRR!!DDD!"));
    assert!(is_right("RDD!RRRUU!!DDD!", "DRD!RURUR!!DDD!"));
    assert!(is_right("R!LDDDDD!", "R!DDDDLD!"));
    assert!(!is_right("R!LDDDDD!", "R!DDDDDL!"), "it leaves the board beside z");
    assert!(!is_right("RDD!", "RDDUD!"), "it is longer");
    assert!(!is_right("RDD!", "RRD!"), "it spells another word");
    assert!(!is_right("RDD!", "rdd!"), "moves are capitals");
    assert!(verdict(Rule::Same, "RDD!", "DDR!").is_some());
}

#[test]
fn the_move_that_leaves_the_board_is_named() {
    let explain = |expected: &str, found: &str| {
        let wrong = Rule::ShortestPath.first_wrong(expected.as_bytes(), found.as_bytes()).unwrap();
        Rule::ShortestPath.explain(&wrong)
    };
    let fault = explain("R!LDDDDD!", "R!DDDDDL!");
    assert!(fault.contains("leaves the board") && fault.contains('7'), "{fault}");
    assert_eq!(explain("RDD!", "RRD!"), "expected: \"RDD!\"\nfound:    \"RRD!\"");
}

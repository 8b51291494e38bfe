use proptest::prelude::*;

use super::*;
use crate::bytes::unwrapped_range;
use crate::simd::{Baseline, Cpu, Simd};
use crate::testing::seeded;

/// The value that `peel` finds in each of `lines`, unless it is in doubt.
fn peeled(cpu: impl Cpu, lines: &[String]) -> Vec<Option<String>> {
    let (text, mut spans) = (lines.concat() + &"x".repeat(MARGIN), Offsets::default());
    let mut start = 0;
    for (index, line) in lines.iter().enumerate() {
        spans.set(index, start..start + line.len());
        start += line.len();
    }
    spans.set_count(lines.len());
    let mut values = Offsets::default();
    let doubtful = peel(cpu, text.as_bytes(), spans.spans(), true, &mut values).doubtful;
    let value = |index| (!doubtful.has(index)).then(|| text[values.get(index)].to_owned());
    (0..lines.len()).map(value).collect()
}

#[test]
fn cells_of_a_fixed_width_are_trimmed_by_masks() {
    let lines = [format!("{:16}\n", "B2"), format!("{:>32}\r\n", "B2"), "\" B2 \"\n".into()];
    assert_eq!(peeled(Baseline, &lines), vec![Some("B2".to_owned()); 3]);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn rewriting_some_results_leaves_the_others(
        entries in prop::collection::vec(
            (prop::option::of("a{0,3}"), prop::option::of(prop::option::of("b{0,5}"))),
            0..=BATCH,
        ),
    ) {
        let write = |result: &Option<String>, out: &mut Vec<u8>| {
            out.extend(result.as_deref().unwrap_or("junk").bytes());
            result.is_some()
        };
        let (mut results, mut expected, mut rows): (Results, Results, RowMask) = Default::default();
        for (row, (old, new)) in entries.iter().enumerate() {
            results.push(|out| write(old, out));
            expected.push(|out| write(new.as_ref().unwrap_or(old), out));
            rows.set(row, new.is_some());
        }
        results.rewrite(rows, |row, out| write(entries[row].1.as_ref().unwrap(), out));
        prop_assert_eq!(results.text(), expected.text());
        prop_assert!(results.lengths().eq(expected.lengths()));
    }

    #[test]
    fn what_is_peeled_without_doubt_is_what_trimming_leaves(
        lines in prop::collection::vec("\"? {0,12}[aB2\"!é\u{a0}\t\r ]{0,4}[B2 ]{0,4} {0,20}\"?\r?\n", 1..BATCH),
    ) {
        let found = peeled(Baseline, &lines);
        prop_assert!(Simd::detect().is_none_or(|cpu| peeled(cpu, &lines) == found));
        for (line, value) in lines.iter().zip(found) {
            let trimmed = &line[unwrapped_range(without_end(line.as_bytes()))];
            prop_assert!(value.is_none_or(|value| value == trimmed), "{:?}", line);
        }
    }
}

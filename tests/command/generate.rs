//! Seeded input.

use crate::shell::Shell;

#[test]
fn every_kind_is_valid_input_with_a_right_count() {
    let shell = Shell::new();
    for (kind, mode) in [
        ("contest", "cell"),
        ("ragged", "cell --excel"),
        ("sheet", "cell --from a1"),
        ("tricky", "cell"),
        ("path", "path"),
        ("rook", "rook"),
    ] {
        let line = format!("cellflip generate {kind} -n 5000 --count-line | cellflip {mode}");
        assert_eq!(shell.output(&line).lines().count(), 5000);
    }
}

#[test]
fn tricky_cells_have_the_traps_at_any_seed_and_keep_the_contests_limits() {
    let shell = Shell::new();
    for seed in 0..4 {
        let generate = format!("cellflip generate tricky --seed {seed}");
        // Without their rows.
        let columns = shell
            .output(&format!("{generate} -n 44 | sed -E 's/^R[0-9]+C/#/; s/^([A-Z]+)[0-9]+/\\1/'"));
        for trap in "R RC Z ZZ AAA AZZ ZZZZ AAAAA BDWGN #18 #26 #702 #703 #1000000".split(' ') {
            assert!(columns.lines().any(|column| column == trap), "{trap}");
        }
        let pairs = shell.output(&format!("{generate} -n 5000 | cellflip --to pair"));
        for axis in 0..2 {
            let number = |pair: &str| pair.split(',').nth(axis).unwrap().parse::<u32>().unwrap();
            let numbers = pairs.lines().map(number);
            assert_eq!((numbers.clone().min(), numbers.max()), (Some(1), Some(1_000_000)));
        }
    }
}

/// People keep seeds in place of files, so these bytes must never change.
#[test]
fn a_seed_gives_the_same_bytes_in_every_release() {
    let shell = Shell::new();
    for (arguments, checksum) in [
        ("contest", "15109793 13152"),
        ("contest --seed 7", "4058496990 12956"),
        ("ragged", "717221147 7702"),
        ("sheet", "3291550194 3990"),
        ("tricky", "997883784 8745"),
        ("path", "897638719 9499"),
        ("rook", "617441323 65000"),
    ] {
        let line = format!("cellflip generate -n 1000 {arguments} | cksum");
        assert_eq!(shell.output(&line).trim_end(), checksum, "{arguments}");
    }
}

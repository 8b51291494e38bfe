//! Seeded input.

use crate::shell::Shell;

#[test]
fn every_kind_is_valid_input_with_a_right_count() {
    let shell = Shell::new();
    for (kind, mode) in [
        ("contest", "cell"),
        ("ragged", "cell --excel"),
        ("sheet", "cell --from a1"),
        ("path", "path"),
        ("rook", "rook"),
    ] {
        let line = format!("cellflip generate {kind} -n 5000 --count-line | cellflip {mode}");
        assert_eq!(shell.output(&line).lines().count(), 5000);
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
        ("path", "897638719 9499"),
        ("rook", "617441323 65000"),
    ] {
        let line = format!("cellflip generate -n 1000 {arguments} | cksum");
        assert_eq!(shell.output(&line).trim_end(), checksum, "{arguments}");
    }
}

//! Each kernel gives what the readable parser gives, and reads nothing past its input.

#![no_main]

use cellflip::internals::{ChunkLoop, Instructions};
use cellflip::{CellForm, CellOptions, Mode};
use cellflip_fuzz::switch;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [switches, lines @ ..] = data else { return };
    let mut options = CellOptions::default();
    options.excel = switch(*switches, 0);
    options.to = [None, None, Some(CellForm::A1), Some(CellForm::R1C1)][usize::from(switches >> 6)];
    let mode =
        if switch(*switches, 1) { Mode::Path(Default::default()) } else { Mode::Cell(options) };

    // Repeating lets a short input fill the vector kernel's groups.
    let lines = lines.repeat(if switch(*switches, 2) { 19 } else { 1 });
    let mut readable = ChunkLoop::new(mode, None);
    let expected = readable.convert(&lines);
    for widest in Instructions::ALL {
        assert_eq!(ChunkLoop::new(mode, Some(widest)).convert(&lines), expected, "{widest:?}");
    }
});

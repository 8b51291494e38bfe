//! No formula panics, and conversion in either direction changes nothing but references.

#![no_main]

use cellflip::{Cell, FormulaOptions, Notation, convert_formula};
use cellflip_fuzz::switch;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [switches, text @ ..] = data else { return };
    let Ok(text) = str::from_utf8(text) else { return };
    let convert = |text: &str, to| {
        let mut options = FormulaOptions::new(to);
        options.origin =
            if switch(*switches, 0) { Cell::new(1 << 20, 1 << 14) } else { Cell::new(5, 3) };
        (options.bare, options.wrap) = (true, switch(*switches, 1));
        convert_formula(text, &options)
    };
    let (from, to) = match switch(*switches, 2) {
        true => (Notation::A1, Notation::R1C1),
        false => (Notation::R1C1, Notation::A1),
    };
    let Ok(there) = convert(text, to) else { return };
    assert_eq!(skeleton(&there), skeleton(text), "{text} became {there}");
    if let Ok(back) = convert(&there, from) {
        assert_eq!(skeleton(&back), skeleton(text), "{text} came back as {back}");
    }
});

/// The characters that no reference, and no quoting of a sheet's name, is made of.
fn skeleton(formula: &str) -> String {
    formula.chars().filter(|&c| !c.is_ascii_alphanumeric() && !"$:[]+-'".contains(c)).collect()
}

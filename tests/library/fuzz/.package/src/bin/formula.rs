#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cellflip_fuzz::formula::check(data));

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cellflip_fuzz::input::check(data));

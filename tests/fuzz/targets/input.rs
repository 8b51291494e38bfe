//! Encodings, line ends, headers and count lines are read the same across any chunk edge.

#![no_main]

use cellflip::{Mode, OnError, Options};
use cellflip_fuzz::{convert_every_way, switch};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[switches, chunk_size, ref input @ ..] = data else { return };
    let mut options = Options::default();
    if switch(switches, 0) {
        options.mode = Mode::Column(Default::default());
    }
    options.header = u64::from(switches >> 6);
    options.on_error = OnError::Keep;
    _ = convert_every_way(input, options, chunk_size);
});

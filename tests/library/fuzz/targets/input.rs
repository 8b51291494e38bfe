//! Encodings, line ends, headers and count lines are read the same across any chunk edge.

use cellflip::{Mode, OnError, Options};

use super::{convert_every_way, switch};

pub fn check(data: &[u8]) {
    let &[switches, chunk_size, ref input @ ..] = data else { return };
    let mut options = Options::default();
    if switch(switches, 0) {
        options.mode = Mode::Column(Default::default());
    }
    options.header = u64::from(switches >> 6);
    options.on_error = OnError::Keep;
    _ = convert_every_way(input, options, chunk_size);
}

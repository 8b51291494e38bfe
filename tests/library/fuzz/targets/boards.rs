//! Boards give the same answers on the fast path and across any chunk edge, one line for each.

use cellflip::{Mode, OnError, Options, RookOptions};

use super::convert_every_way;

pub fn check(data: &[u8]) {
    let [chunk_size, boards @ ..] = data else { return };
    let mut rook = RookOptions::default();
    rook.squares = true;
    let mut options = Options::new(Mode::Rook(rook));
    options.on_error = OnError::Blank;
    if let (out, Ok(summary)) = convert_every_way(boards, options, *chunk_size) {
        assert_eq!(out.split_inclusive(|&byte| byte == b'\n').count() as u64, summary.records);
    }
}

use std::io::Read;

use flate2::bufread::GzDecoder;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::*;
use crate::testing::column_names;

/// Fails unless `packed` is one whole member.
fn unpack(packed: &[u8]) -> Vec<u8> {
    let (mut decoder, mut text) = (GzDecoder::new(packed), Vec::new());
    decoder.read_to_end(&mut text).unwrap();
    assert_eq!(decoder.into_inner(), b"");
    text
}

fn pack(text: &[u8], step: usize, mut after_write: impl FnMut(&Gzip<Vec<u8>>)) -> Vec<u8> {
    let mut gzip = Gzip::new(Vec::new());
    gzip.backlog.share_among(1);
    for piece in text.chunks(step) {
        gzip.write_all(piece).unwrap();
        after_write(&gzip);
    }
    gzip.finish().unwrap()
}

#[test]
fn the_bytes_depend_only_on_the_text() {
    let names = String::from_iter(column_names().take(400_000)).into_bytes();
    let mut noise = vec![0; names.len()];
    Pcg32::new(55, 0).fill_bytes(&mut noise);
    for length in [0, 1, BLOCK_SIZE, BLOCK_SIZE + 1, names.len()] {
        for text in [&names[..length], &noise[..length]] {
            let alone = pack(text, 1000, |gzip| assert!(gzip.under_way.len() <= 4));
            assert!(unpack(&alone) == text);
            assert!(pack(text, 300_000, |gzip| gzip.backlog.work_off()) == alone);
        }
    }
}

#[test]
fn a_flush_gives_out_all_the_text_and_keeps_the_dictionary() {
    let line = String::from_iter(column_names().take(300));
    let mut gzip = Gzip::new(Vec::new());
    for lines in 1..=20 {
        gzip.write_all(line.as_bytes()).and_then(|()| gzip.flush()).unwrap();
        let mut text = vec![0; lines * line.len()];
        GzDecoder::new(&gzip.get_ref()[..]).read_exact(&mut text).unwrap();
    }
    let packed = gzip.finish().unwrap();
    assert_eq!(unpack(&packed), line.repeat(20).as_bytes());
    assert!(packed.len() < 2 * line.len(), "{}", packed.len());
}

#[test]
fn the_workers_deflate_the_blocks() {
    /// Fails if a block is still waiting when the next chunk is written.
    struct Prompt(Gzip<io::Sink>);
    impl Write for Prompt {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            assert!(lock(&self.0.backlog.blocks).is_empty());
            self.0.write_all(bytes).map(|()| bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    use crate::input::Source;
    use crate::pipeline::{Engine, Sink};
    let options = crate::Options { threads: 1.try_into().ok(), ..Default::default() };
    let (engine, input) = (Engine::new(&options).unwrap(), "A1\n".repeat(400_000));
    let mut source = Source::from_reader(input.as_bytes(), engine.read_options()).unwrap();
    let mut output = Prompt(Gzip::new(io::sink()));
    let (backlog, mut observer) = (output.0.backlog(), ());
    let mut sink = Sink::new(&mut output, &mut observer);
    sink.backlog = Some(backlog);
    engine.run(&mut source, &mut sink).unwrap();
    drop(sink);
    assert!(!output.0.under_way.is_empty(), "the writer deflated them itself");
}

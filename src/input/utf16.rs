//! UTF-16 to UTF-8. The byte order mark is carried over, and damage is an error, never a `\u{fffd}`.

use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

const READ_SIZE: usize = 64 << 10;

pub struct Utf16<R> {
    reader: R,
    decoder: Decoder,
    raw: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
    state: Sequel,
}

/// What follows the decoded bytes.
#[derive(PartialEq)]
enum Sequel {
    More,
    End,
    Damage,
}

impl<R: Read> Utf16<R> {
    pub fn new(reader: R, encoding: &'static Encoding) -> Self {
        Self {
            reader,
            decoder: encoding.new_decoder_without_bom_handling(),
            raw: vec![0; READ_SIZE],
            decoded: Cursor::default(),
            state: Sequel::More,
        }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let length = self.reader.read(&mut self.raw)?;
        self.decoded.set_position(0);
        let text = self.decoded.get_mut();
        // Two bytes give at most three, and a few more may be left from the read before.
        text.resize(length * 2 + 16, 0);
        let (result, _, written) =
            self.decoder.decode_to_utf8_without_replacement(&self.raw[..length], text, length == 0);
        text.truncate(written);
        self.state = match result {
            DecoderResult::InputEmpty if length > 0 => Sequel::More,
            DecoderResult::InputEmpty => Sequel::End,
            DecoderResult::Malformed(..) | DecoderResult::OutputFull => Sequel::Damage,
        };
        Ok(())
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_drained = self.decoded.position() == self.decoded.get_ref().len() as u64;
        if is_drained && self.state == Sequel::More {
            self.decode_more()?;
        }
        match (self.decoded.read(buffer)?, &self.state) {
            (0, Sequel::More) => Err(ErrorKind::Interrupted.into()),
            (0, Sequel::Damage) => {
                Err(io::Error::new(ErrorKind::InvalidData, "the UTF-16 text is cut off or damaged"))
            }
            (length, _) => Ok(length),
        }
    }
}

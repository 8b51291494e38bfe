//! Tells a format by its first bytes, and stacks the readers that turn it into plain text.
//!
//! A layer that has read but has nothing to give yet returns `Interrupted` instead of reading
//! again, so that its caller decides when to wait.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_16BE, UTF_16LE};
use flate2::read::MultiGzDecoder;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Plain,
    Gzip,
    /// A zip file may be a workbook.
    Zip,
    Utf16(&'static Encoding),
    /// It is not read, and this message says why.
    Refused(&'static str),
}

const XLS: Format = Format::Refused(
    "this is an xls workbook or an encrypted one; save it as xlsx, with no password",
);
const ZSTD: Format = Format::Refused("this is zstd data; pipe it through zstdcat");
const XZ: Format = Format::Refused("this is xz data; pipe it through xzcat");
const BZIP2: Format = Format::Refused("this is bzip2 data; pipe it through bzcat");
const PARQUET: Format = Format::Refused("this is a Parquet file; export it as CSV");
const UTF_32: Format = Format::Refused("this is UTF-32; convert it to UTF-8 with iconv");
const BARE_UTF_16: Format =
    Format::Refused("this looks like UTF-16 with no byte order mark; convert it with iconv");

/// In a signature, this stands for any byte but NUL.
const ANY: u8 = b'?';

/// The first match wins. No valid record starts like a whole signature: `BZh91` and `PAR1` are
/// cells, so those signatures go on into what follows.
const SIGNATURES: &[(&[u8], Format)] = &[
    (b"\x1f\x8b", Format::Gzip),
    (b"\xff\xfe\0\0", UTF_32),
    (b"\0\0\xfe\xff", UTF_32),
    (b"\xff\xfe", Format::Utf16(UTF_16LE)),
    (b"\xfe\xff", Format::Utf16(UTF_16BE)),
    (b"PK\x03\x04", Format::Zip),
    (b"PK\x05\x06", Format::Zip),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", XLS),
    (b"\x28\xb5\x2f\xfd", ZSTD),
    (b"\xfd7zXZ\0", XZ),
    (b"PAR1\x15", PARQUET),
    (b"BZh?1AY&SY", BZIP2),
    (b"BZh?\x17\x72\x45\x38\x50\x90", BZIP2),
    (b"?\0?\0", BARE_UTF_16),
    (b"\0?\0?", BARE_UTF_16),
];

/// The format of an input that starts with `head`, or `None` while that could still become a
/// signature.
pub fn detect(head: &[u8], has_ended: bool) -> Option<Format> {
    // A finished line is owed its answer, however short it is.
    let may_wait = !has_ended && !matches!(head.last(), Some(b'\n' | b'\r'));
    for &(signature, format) in SIGNATURES {
        let agrees = |(&wanted, &byte)| wanted == byte || (wanted == ANY && byte != 0);
        if signature.iter().zip(head).all(agrees) {
            if head.len() >= signature.len() {
                return Some(format);
            } else if may_wait {
                return None;
            }
        }
    }
    Some(Format::Plain)
}

pub type Reader<'a> = Box<dyn Read + Send + 'a>;

pub struct Decoded<'a> {
    pub reader: Reader<'a>,
    pub is_compressed: bool,
    /// It gives a zip file, and no text.
    pub is_zip: bool,
    /// Whether it gives as many bytes as the raw input has.
    pub keeps_size: bool,
}

/// Whether an input that starts with `head` is sure to need no layer.
pub fn is_plain(head: &[u8], keep_line_ends: bool) -> bool {
    detect(head, false) == Some(Format::Plain) && (keep_line_ends || first_end_is_lf(head))
}

pub fn open(raw: Reader<'_>, keep_line_ends: bool) -> io::Result<Decoded<'_>> {
    let (format, mut reader, is_compressed) = unpack(raw)?;
    let keeps_size = !is_compressed && matches!(format, Format::Plain | Format::Zip);
    match format {
        Format::Plain | Format::Zip => {}
        Format::Utf16(encoding) => reader = utf16(reader, encoding),
        Format::Gzip => return Err(invalid_data("this is gzip inside gzip; pipe it through zcat")),
        Format::Refused(message) => return Err(invalid_data(message)),
    }
    let is_zip = format == Format::Zip;
    if !keep_line_ends && !is_zip {
        reader = Box::new(LineEnds { reader, has_lf_ends: false, crs: 0, follows_cr: false });
    }
    Ok(Decoded { reader, is_compressed, is_zip, keeps_size })
}

fn invalid_data(message: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message)
}

/// Whether `raw` starts like a workbook or another zip file, or like gzip of one.
pub fn holds_workbook(raw: impl Read + Send) -> bool {
    // Zip holds xlsx, xlsb and ods, and xls has a container of its own.
    unpack(Box::new(raw)).is_ok_and(|(format, ..)| format == Format::Zip || format == XLS)
}

/// Takes off one layer of gzip. Returns the format within, its reader, and whether there was a
/// layer.
fn unpack(raw: Reader<'_>) -> io::Result<(Format, Reader<'_>, bool)> {
    let (outer, reader) = sniff(raw)?;
    if outer != Format::Gzip {
        return Ok((outer, reader, false));
    }
    let (inner, reader) = sniff(Box::new(Gunzip(MultiGzDecoder::new(Patient(reader)))))?;
    Ok((inner, reader, true))
}

/// Reads until the format is known, and returns a reader that starts from the beginning.
fn sniff(mut reader: Reader<'_>) -> io::Result<(Format, Reader<'_>)> {
    let mut head = Vec::new();
    let mut has_ended = false;
    loop {
        if let Some(format) = detect(&head, has_ended) {
            let rest = if has_ended { Box::new(io::empty()) } else { reader };
            return Ok((format, Box::new(Cursor::new(head).chain(rest))));
        }
        let mut bytes = [0; 256];
        let length = Patient(&mut reader).read(&mut bytes)?;
        head.extend_from_slice(&bytes[..length]);
        has_ended = length == 0;
    }
}

/// Tries an interrupted read again.
struct Patient<R>(R);

impl<R: Read> Read for Patient<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

/// Names gzip in the decompressor's errors.
struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                io::Error::new(
                    error.kind(),
                    format!("the gzip data is cut off or damaged: {error}"),
                )
            }
            _ => error,
        })
    }
}

/// Whether `head` is sure to have LF or CRLF as its first line end.
fn first_end_is_lf(head: &[u8]) -> bool {
    let first_end = memchr::memchr2(b'\n', b'\r', head).map(|at| &head[at..]);
    matches!(first_end, Some([b'\n', ..] | [b'\r', b'\n', ..]))
}

/// Reads the lone CRs of an old Mac file as LFs. The first line end decides whether it is one.
struct LineEnds<R> {
    reader: R,
    /// The first line ended in LF or CRLF, so the rest is left alone.
    has_lf_ends: bool,
    crs: u64,
    follows_cr: bool,
}

impl<R> LineEnds<R> {
    /// A CR becomes an LF at once, and an LF after it is dropped, so that a line is never kept
    /// waiting to see what follows. Returns how many bytes are left.
    fn translate(&mut self, bytes: &mut [u8]) -> usize {
        let mut kept = 0;
        for at in 0..bytes.len() {
            let byte = bytes[at];
            if !(byte == b'\n' && self.follows_cr) {
                bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += 1;
            }
            if byte == b'\n' && self.crs == u64::from(self.follows_cr) {
                self.has_lf_ends = true;
                bytes.copy_within(at + 1.., kept);
                return kept + bytes.len() - (at + 1);
            }
            self.follows_cr = byte == b'\r';
            self.crs += u64::from(self.follows_cr);
        }
        kept
    }
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        if self.has_lf_ends || length == 0 {
            return Ok(length);
        }
        match self.translate(&mut buffer[..length]) {
            0 => Err(ErrorKind::Interrupted.into()),
            kept => Ok(kept),
        }
    }
}

/// Reads UTF-16 as UTF-8. The byte order mark is carried over, and damage is an error.
fn utf16<'a>(raw: Reader<'a>, encoding: &'static Encoding) -> Reader<'a> {
    const READ_SIZE: usize = 64 << 10;
    let raw = BufReader::with_capacity(READ_SIZE, raw);
    let decoder = encoding.new_decoder_without_bom_handling();
    Box::new(BufReader::new(Utf16 { raw, decoder, sequel: Sequel::More }))
}

/// It needs a buffer round it, as each read must have room for a whole character.
struct Utf16<R> {
    raw: R,
    decoder: Decoder,
    sequel: Sequel,
}

/// What follows the decoded bytes.
enum Sequel {
    More,
    End,
    Damage,
}

impl<R: BufRead> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut length = 0;
        if let Sequel::More = self.sequel {
            let raw = self.raw.fill_buf()?;
            let (result, used, written) =
                self.decoder.decode_to_utf8_without_replacement(raw, buffer, raw.is_empty());
            self.sequel = match result {
                DecoderResult::Malformed(..) => Sequel::Damage,
                DecoderResult::InputEmpty if raw.is_empty() => Sequel::End,
                _ => Sequel::More,
            };
            self.raw.consume(used);
            length = written;
        }
        match (length, &self.sequel) {
            (0, Sequel::More) => Err(ErrorKind::Interrupted.into()),
            (0, Sequel::Damage) => Err(invalid_data("the UTF-16 text is cut off or damaged")),
            _ => Ok(length),
        }
    }
}

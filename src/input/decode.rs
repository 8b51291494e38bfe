//! Stacks the readers that turn what people saved into plain text.
//!
//! A layer that has read but has nothing to give yet returns `Interrupted` instead of reading
//! again, so that its caller decides when to wait.

use std::io::{self, Cursor, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use super::format::{Format, detect};
use super::line_ends::LineEnds;
use super::utf16::Utf16;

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
#[cfg(feature = "cli")]
pub fn is_plain(head: &[u8], keep_line_ends: bool) -> bool {
    detect(head, false) == Some(Format::Plain)
        && (keep_line_ends || super::line_ends::first_end_is_lf(head))
}

pub fn open(raw: Reader<'_>, keep_line_ends: bool) -> io::Result<Decoded<'_>> {
    let (mut format, mut reader) = sniff(raw)?;
    let (is_compressed, keeps_size) =
        (format == Format::Gzip, matches!(format, Format::Plain | Format::Zip));
    if is_compressed {
        (format, reader) = sniff(gunzip(reader))?;
    }
    let refuse = |message| Err(io::Error::new(ErrorKind::InvalidData, message));
    match format {
        Format::Plain | Format::Zip => {}
        Format::Utf16(encoding) => reader = Box::new(Utf16::new(reader, encoding)),
        Format::Gzip => return refuse("this is gzip inside gzip; pipe it through zcat"),
        Format::Refused(message) => return refuse(message),
    }
    let is_zip = format == Format::Zip;
    if !keep_line_ends && !is_zip {
        reader = Box::new(LineEnds::new(reader));
    }
    Ok(Decoded { reader, is_compressed, is_zip, keeps_size })
}

/// Whether `raw` starts like a workbook or another zip file, or like gzip of one.
pub fn holds_workbook(raw: impl Read + Send) -> bool {
    let sniffed = match sniff(Box::new(raw)) {
        Ok((Format::Gzip, reader)) => sniff(gunzip(reader)),
        other => other,
    };
    sniffed.is_ok_and(|(format, _)| format.may_be_workbook())
}

fn gunzip(reader: Reader<'_>) -> Reader<'_> {
    Box::new(Gunzip(MultiGzDecoder::new(Patient(reader))))
}

/// Reads until the format is known, and returns a reader that starts from the beginning.
fn sniff(mut reader: Reader<'_>) -> io::Result<(Format, Reader<'_>)> {
    let (mut head, mut has_ended) = (Vec::new(), false);
    loop {
        if let Some(format) = detect(&head, has_ended) {
            let rest = if has_ended { Box::new(io::empty()) } else { reader };
            return Ok((format, Box::new(Cursor::new(head).chain(rest))));
        }
        let mut bytes = [0; 4096];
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
            kind
            @ (ErrorKind::UnexpectedEof | ErrorKind::InvalidInput | ErrorKind::InvalidData) => {
                io::Error::new(kind, format!("the gzip data is cut off or damaged: {error}"))
            }
            _ => error,
        })
    }
}

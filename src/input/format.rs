//! Tells formats apart by their first bytes.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Plain,
    Gzip,
    /// Perhaps a workbook.
    Zip,
    Utf16(&'static Encoding),
    /// With the message that says so.
    Refused(&'static str),
}

impl Format {
    /// Whether it is the container of a workbook: zip for xlsx, xlsb and ods, and OLE for xls.
    pub fn may_be_workbook(self) -> bool {
        self == Self::Zip || self == XLS
    }
}

const XLS: Format = Format::Refused(
    "this is an xls workbook or an encrypted one; save it as xlsx, with no password",
);
const ZSTD: Format = Format::Refused("this is zstd data; pipe it through zstdcat");
const XZ: Format = Format::Refused("this is xz data; pipe it through xzcat");
const BZIP2: Format = Format::Refused("this is bzip2 data; pipe it through bzcat");
const UTF_32: Format = Format::Refused("this is UTF-32; convert it to UTF-8 with iconv");
const BARE_UTF_16: Format =
    Format::Refused("this looks like UTF-16 with no byte order mark; convert it with iconv");

/// In a signature, stands for any byte but NUL.
const ANY: u8 = b'?';

/// The first match wins. No valid record starts like a whole signature: `BZh91` is a cell, so
/// bzip2's goes on into its first block.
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

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::decode::{Format, detect};
use crate::testing::{convert_every_way, converted};
use crate::{Error, Field, Options, Table};

const TEXT: &str = "BC23\n\n'é𝄞'!R1C1\n";
const FLIPPED: &str = "R23C55\n\n'é𝄞'!A1\n";

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(order).collect()
}

/// The output before a read error, and that error's message.
fn read_failure(input: &[u8]) -> (Vec<u8>, String) {
    match convert_every_way(input, &Options::default()) {
        (out, Err(Error::Read(error))) => (out, error.to_string()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_way_of_saving_gives_the_clean_result() {
    let [crlf, cr] = ["\r\n", "\r"].map(|end| TEXT.replace('\n', end));
    for text in [TEXT, &crlf, &cr, &TEXT.replacen('\n', "\r\n", 2), TEXT.trim_end()] {
        let (front, back) = text.as_bytes().split_at(3);
        for saved in [
            text.into(),
            format!("\u{feff}{text}").into_bytes(),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            gzip(text),
            [gzip(front), gzip(""), gzip(back)].concat(),
            gzip(utf16(text, u16::to_le_bytes)),
        ] {
            assert_eq!(converted(&saved, &Options::default()), FLIPPED, "{saved:?}");
        }
    }
}

#[test]
fn a_cr_ends_no_line_in_a_file_whose_first_line_ends_in_lf() {
    let (out, result) = convert_every_way(b"A1\nB2\rC3\n", &Options::default());
    assert_eq!(out, b"R1C1\n");
    assert!(matches!(result, Err(Error::Record(record)) if record.line == 2));
}

#[test]
fn a_utf16_table_comes_out_as_utf8_with_its_mark() {
    let table = Some(Table::new(Field::Name("cell".into())));
    let saved = utf16("é\tcell\r\n1\tA1\r\n", u16::to_le_bytes);
    let out = converted(saved, &Options { table, ..Options::default() });
    assert_eq!(out, "\u{feff}é\tcell\r\n1\tR1C1\r\n");
}

#[test]
fn other_formats_are_refused_by_name() {
    for (start, name) in [
        (&b"PK\x03\x04rest"[..], "workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "workbook"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"\xfd7zXZ\0", "xz"),
        (b"BZh91AY&SY", "bzip2"),
        (b"A\x001\0\n\0", "UTF-16"),
        (b"\0A\x001\0\n", "UTF-16"),
        (b"\xff\xfe\0\0A\0\0\0", "UTF-32"),
        (&gzip(gzip("A1\n")), "gzip inside gzip"),
    ] {
        let (out, message) = read_failure(start);
        assert!(out.is_empty() && message.contains(name), "{message}");
    }
}

#[test]
fn detection_waits_only_for_what_could_be_a_signature() {
    assert_eq!(detect(b"BZh91", false), None);
    for line in [&b"BZh91\n"[..], b"BZh9\n", b"PK1", b"A1", b"\n", b"A\r"] {
        assert_eq!(detect(line, false), Some(Format::Plain), "{line:?}");
    }
    assert_eq!(converted("BZh91", &Options::default()), "R91C2036\n");
}

#[test]
fn gzip_that_is_cut_anywhere_fails_and_gives_no_cut_line() {
    let whole = gzip("BC23\nBC2345\n");
    for length in 2..whole.len() {
        let mut out = Vec::new();
        let error = crate::convert(&whole[..length], &mut out, &Options::default()).unwrap_err();
        assert!(error.to_string().contains("gzip data is cut off"), "{length}: {error}");
        assert!(b"R23C55\nR2345C55\n".starts_with(&out), "{length}");
    }
}

#[test]
fn damaged_utf16_fails_after_the_lines_before_it() {
    for damage in [&b"\x00\xd8\n\0"[..], b"2"] {
        let (out, message) = read_failure(&[&utf16("A1\nB1", u16::to_le_bytes), damage].concat());
        assert_eq!(out, b"R1C1\n");
        assert!(message.contains("UTF-16"), "{message}");
    }
}

#[cfg(feature = "cli")]
mod files {
    use std::fs::File;
    use std::io::{Seek, SeekFrom, Write};

    use crate::input::{ReadOptions, Source};

    fn open(file: &File, may_map: bool) -> Source<'static> {
        let reading = ReadOptions { chunk_size: 100, keep_line_ends: false };
        let source = Source::from_file(file.try_clone().unwrap(), may_map, reading).unwrap();
        assert_eq!(source.unread.mapping.is_some(), may_map);
        source
    }

    fn lines_from(offset: u64) -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&b"BC23\n".repeat(400)).unwrap();
        file.seek(SeekFrom::Start(offset)).unwrap();
        file
    }

    #[test]
    fn a_file_is_read_from_its_position_and_left_at_its_end() {
        for may_map in [true, false] {
            let mut file = lines_from(5);
            let mut source = open(&file, may_map);
            while source.fill().unwrap() {}
            assert_eq!(source.unread(), b"BC23\n".repeat(399));
            assert_eq!(file.stream_position().unwrap(), 2000);
        }
    }

    #[test]
    fn a_file_that_grows_is_read_to_its_new_end() {
        for may_map in [true, false] {
            let saved = tempfile::NamedTempFile::new().unwrap();
            saved.as_file().write_all(&[b"A1\n".repeat(400), b"BC2".into()].concat()).unwrap();
            let mut source = open(&saved.reopen().unwrap(), may_map);
            saved.as_file().write_all(b"3\nD4\n").unwrap();
            while source.fill().unwrap() {}
            assert_eq!(source.unread(), [b"A1\n".repeat(400), b"BC23\nD4\n".into()].concat());
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_file_that_shrinks_within_its_last_page_is_an_error() {
        for may_map in [true, false] {
            let file = lines_from(0);
            let mut source = open(&file, may_map);
            file.set_len(1998).unwrap();
            let end =
                std::iter::repeat_with(|| source.fill()).find(|more| !matches!(more, Ok(true)));
            assert!(end.unwrap().unwrap_err().to_string().contains("shrank"));
        }
    }
}

//! The zip file's directory: which part a path means.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use super::Detail;
use super::headers::{check_names, repeated_names};
use super::paths::path_of;
use crate::input::decode::{self, Decoded, Reader};
use crate::workbook::budget::{Budget, cost};
use crate::workbook::refusal::{damaged, refused};

/// A part's place in the zip file's directory.
pub type PartNumber = usize;

/// The zip file that `input` holds, perhaps in gzip. Any other format is refused by its name.
pub fn zip_bytes(input: Reader<'_>) -> io::Result<Decoded<'_>> {
    let mut decoded = decode::open(input, true)?;
    if decoded.is_zip {
        Ok(decoded)
    } else if matches!(decoded.reader.read(&mut [0]), Ok(0)) {
        Err(refused("the file is empty, and so not an xlsx workbook"))
    } else {
        Err(refused("this is text or an unknown format, not an xlsx workbook"))
    }
}

pub struct Directory {
    /// By their paths, as `resolve` spells them. A path that means two parts has `None`.
    parts: HashMap<String, Option<PartNumber>>,
}

impl Directory {
    pub fn open<R: Read + Seek + Send>(
        mut file: R,
        detail: Detail,
        budget: &mut Budget,
    ) -> io::Result<(ZipArchive<BufReader<R>>, Self)> {
        file.rewind()?;
        drop(zip_bytes(Box::new(&mut file))?);
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(zip_error)?;
        let mut names = Vec::from_iter(archive.file_names_raw().map(path_of));
        if detail == Detail::All || archive.has_duplicate_names() {
            // `zip` keeps one part for each name, and lends its reader to nobody.
            let (parts, start) = (archive.metadata(), archive.central_directory_start());
            let mut file = archive.into_inner();
            check_names(&parts, &mut file).map_err(damaged)?;
            names.extend(repeated_names(&parts, start, &mut file).map_err(damaged)?);
            archive = ZipArchive::new(file).map_err(zip_error)?;
        }
        let mut parts = HashMap::new();
        for (number, path) in names.into_iter().enumerate() {
            budget.spend(cost::<(String, Option<PartNumber>)>(path.len()))?;
            parts.entry(path).and_modify(|part| *part = None).or_insert(Some(number));
        }
        Ok((archive, Self { parts }))
    }

    pub fn has(&self, path: &str) -> bool {
        self.parts.contains_key(path)
    }

    pub fn find(&self, path: &str) -> io::Result<PartNumber> {
        match self.parts.get(path) {
            Some(Some(part)) => Ok(*part),
            Some(None) => Err(damaged(format_args!("two parts have the name {path}"))),
            None => Err(damaged(format_args!("{path} is missing"))),
        }
    }
}

pub fn zip_error(error: ZipError) -> io::Error {
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => refused(
            format!("this zip file is damaged, encrypted or packed in an unusual way: {error}"),
        ),
        ZipError::Io(error) => damaged(error),
        _ => damaged(error),
    }
}

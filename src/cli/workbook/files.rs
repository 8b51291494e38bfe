//! Finds the workbooks that files and folders stand for, opens them, and keeps `-o` off them.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use same_file::Handle;
use walkdir::{DirEntry, WalkDir};

use crate::cli::inputs::InputArg;
use crate::cli::output::has_extension;
use crate::cli::stdio;
use crate::internals::{is_regular_file, zip_bytes};

/// The last three can't be read, but to pass over them in silence would make a search look complete.
const EXTENSIONS: [&str; 8] = ["xlsx", "xlsm", "xltx", "xltm", "xlam", "xls", "xlsb", "ods"];
/// Excel keeps a small file of such a name beside each workbook that is open.
const LOCK_PREFIX: &[u8] = b"~$";

/// A file that should be a workbook, or a folder that can't be read.
pub struct WorkbookFile {
    pub input: InputArg,
    fault: Option<walkdir::Error>,
}

#[derive(Debug, thiserror::Error)]
#[error("this is Excel's lock file, not a workbook, and is passed over")]
pub struct LockFile;

impl WorkbookFile {
    /// Opens it as a zip file. It may fail with a [`LockFile`].
    pub fn open(&self) -> io::Result<File> {
        let (file, name) = match (&self.input, &self.fault) {
            (_, Some(fault)) => {
                let cause = fault.io_error().map_or_else(|| fault.to_string(), ToString::to_string);
                return Err(io::Error::other(cause));
            }
            (InputArg::File(path), _) => (File::open(path)?, path.file_name()),
            _ => (stdio::as_file(io::stdin())?, None),
        };
        let is_named_like_lock =
            name.is_some_and(|name| name.as_encoded_bytes().starts_with(LOCK_PREFIX));
        let mut zip = zip_bytes(Box::new(&file)).map_err(|error| match error.kind() {
            ErrorKind::InvalidData if is_named_like_lock => io::Error::other(LockFile),
            _ => error,
        })?;
        // Standard input may be part-way through its file.
        if zip.is_compressed || name.is_none() || !is_regular_file(&file) {
            return spool(&mut zip.reader);
        }
        drop(zip);
        Ok(file)
    }
}

/// A zip file is read from its end, so one that can't seek is first copied to a temporary file.
pub fn spool(bytes: &mut dyn Read) -> io::Result<File> {
    let copy = tempfile::tempfile().and_then(|mut copy| io::copy(bytes, &mut copy).map(|_| copy));
    copy.map_err(|cause| {
        io::Error::other(format!("can't copy the workbook to a temporary file: {cause}"))
    })
}

pub fn is_folder(input: &InputArg) -> bool {
    matches!(input, InputArg::File(path) if path.is_dir())
}

/// A folder is walked only as its files are wanted.
pub fn workbooks_in(input: &InputArg) -> Box<dyn Iterator<Item = WorkbookFile> + Send + '_> {
    let only = |input| Box::new(std::iter::once(WorkbookFile { input, fault: None }));
    let folder = match input {
        InputArg::File(path) if path.is_dir() => path,
        InputArg::File(path) => return only(InputArg::File(path.clone())),
        _ => return only(InputArg::Stdin),
    };
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    Box::new(walk.filter_entry(|entry| !is_passed_over(entry)).filter_map(move |entry| {
        match entry {
            Ok(entry) => is_workbook(&entry)
                .then(|| WorkbookFile { input: InputArg::File(entry.into_path()), fault: None }),
            Err(fault) => {
                let input = InputArg::File(fault.path().unwrap_or(folder).to_owned());
                Some(WorkbookFile { input, fault: Some(fault) })
            }
        }
    }))
}

fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    entry.depth() > 0 && (name.starts_with(b".") || name.starts_with(LOCK_PREFIX))
}

/// A link that leads nowhere counts, so that it is reported.
fn is_workbook(entry: &DirEntry) -> bool {
    let path = entry.path();
    EXTENSIONS.iter().any(|extension| has_extension(path, extension))
        && (entry.file_type().is_file() || path.metadata().ok().is_none_or(|end| end.is_file()))
}

/// Refuses an `-o` that would replace an input, or that is named like a workbook.
pub fn check_output(output: Option<&Path>, inputs: &[InputArg]) -> Result<()> {
    let Some(path) = output else { return Ok(()) };
    let is_input = path.is_file()
        && Handle::from_path(path)
            .is_ok_and(|output| inputs.iter().any(|input| input.is_same_file(&output)));
    let is_workbook = |path: &Path| has_extension(path, "xlsx") || has_extension(path, "xlsm");
    ensure!(
        !is_input && !is_workbook(path) && !path.canonicalize().is_ok_and(|end| is_workbook(&end)),
        "a workbook is listed as text, and never written (give -o another name, such as formulas.tsv)"
    );
    Ok(())
}

//! Finds the workbooks that files and folders stand for, opens them, and keeps `-o` off them.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use same_file::Handle;
use walkdir::{DirEntry, WalkDir};

use super::inputs::InputArg;
use super::output::has_extension;
use super::stdio;
use crate::input::is_regular_file;

use crate::workbook::{FileName, LockFile, WorkbookFile, zip_bytes};

/// The last three can't be read, but to pass over them in silence would make a search look
/// complete.
const EXTENSIONS: [&str; 8] = ["xlsx", "xlsm", "xltx", "xltm", "xlam", "xls", "xlsb", "ods"];
/// Excel keeps a small file of such a name beside each workbook that is open.
const LOCK_PREFIX: &[u8] = b"~$";

/// It may fail with a [`LockFile`].
fn open(input: &InputArg) -> io::Result<File> {
    let (file, name) = match input {
        InputArg::File(path) => (File::open(path)?, path.file_name()),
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

/// A zip file is read from its end, so one that can't seek is first copied to a temporary file.
fn spool(bytes: &mut dyn Read) -> io::Result<File> {
    let copy = tempfile::tempfile().and_then(|mut copy| io::copy(bytes, &mut copy).map(|_| copy));
    copy.map_err(|cause| {
        io::Error::other(format!("the workbook can't be copied to a temporary file: {cause}"))
    })
}

fn workbook_file(input: InputArg, has_label: bool) -> WorkbookFile {
    let label = match &input {
        InputArg::File(path) => path.as_os_str().as_encoded_bytes(),
        _ => b"<stdin>",
    };
    WorkbookFile {
        name: FileName { in_messages: input.name(), label: has_label.then(|| label.to_vec()) },
        // Even from a file, standard input has one position for all who read it.
        may_block: matches!(input, InputArg::Stdin) || input.may_pause(),
        open: Box::new(move || open(&input)),
    }
}

/// A folder is walked only as its files are wanted. One that can't be read is a file that won't
/// open.
pub fn workbooks_in(
    input: &InputArg,
    has_label: bool,
) -> Box<dyn Iterator<Item = WorkbookFile> + Send + '_> {
    let folder = match input {
        InputArg::File(path) if path.is_dir() => path,
        _ => return Box::new([workbook_file(input.clone(), has_label)].into_iter()),
    };
    let file_at = move |path: &Path| workbook_file(InputArg::File(path.into()), has_label);
    let found = move |entry: walkdir::Result<DirEntry>| match entry {
        Ok(entry) => is_workbook(&entry).then(|| file_at(entry.path())),
        Err(fault) => {
            let cause = fault.io_error().map_or_else(|| fault.to_string(), ToString::to_string);
            let open = Box::new(|| Err(io::Error::other(cause)));
            Some(WorkbookFile { open, ..file_at(fault.path().unwrap_or(folder)) })
        }
    };
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    Box::new(walk.filter_entry(|entry| !is_passed_over(entry)).filter_map(found))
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

/// Refuses an `-o` that would replace an input.
pub fn check_output(output: Option<&Path>, inputs: &[InputArg]) -> Result<()> {
    let Some(path) = output else { return Ok(()) };
    let is_input = path.is_file()
        && Handle::from_path(path)
            .is_ok_and(|output| inputs.iter().any(|input| input.is_same_file(&output)));
    ensure!(!is_input, "a workbook is listed as text, and never written (give -o another name)");
    Ok(())
}

//! Where results go: standard output, a device, or a file that is replaced all at once.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(test)]
mod tests;

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use same_file::Handle;
use tempfile::TempPath;

use super::inputs::{InputArg, printable};
use super::{signals, stdio};
use crate::input::decode::holds_workbook;
use crate::input::{Blocking, is_regular_file, widen_pipe};
use crate::pipeline::{Backlog, Gzip};

/// Dropping it without [`Output::commit`] leaves a file as it was.
pub struct Output {
    writer: Writer,
    replacement: Option<Replacement>,
}

enum Writer {
    Plain(Blocking<File>),
    Gzip {
        gzip: Gzip<Blocking<File>>,
        /// Whether a flush ends a block, which costs speed and size.
        flushes: bool,
    },
    /// Standard output, where that is a Windows console.
    Console(File),
}

impl Output {
    /// Opens the `path` of `-o`, or standard output. Also returns what messages call it.
    pub fn open(path: Option<&Path>, inputs: &[InputArg]) -> Result<(Self, String)> {
        let name = path.map_or_else(|| "<stdout>".to_owned(), printable);
        let output = match path.filter(|path| path.as_os_str() != "-") {
            Some(path) => Self::follow(path),
            None => Self::stdout(),
        };
        let mut output = output.context(name.clone())?;
        if let Writer::Gzip { flushes, .. } = &mut output.writer {
            // If an input may keep the run waiting, the reader of a FIFO needs each answer at once.
            *flushes = output.replacement.is_none() && inputs.iter().any(InputArg::may_pause);
        }
        refuse_feedback(inputs, output.file())?;
        Ok((output, name))
    }

    pub fn stdout() -> io::Result<Self> {
        let file = stdio::as_file(io::stdout())?;
        Ok(if stdio::is_console(&file) {
            Self { writer: Writer::Console(file), replacement: None }
        } else {
            Self::new(file, None, false)
        })
    }

    /// Follows symbolic links one by one, as the last may lead to a file that is not there yet.
    fn follow(path: &Path) -> io::Result<Self> {
        const MOST_LINKS: usize = 40;
        let mut target = path.to_owned();
        for _ in 0..MOST_LINKS {
            // What a process already has open, such as `/dev/fd/3`, is written, and never replaced.
            #[cfg(unix)]
            if let Some(file) = system::open_descriptor(folder_of(&target), &target) {
                return Ok(Self::new(file?, None, false));
            }
            let Ok(link) = fs::read_link(&target) else {
                refuse_other_format(path).and(refuse_other_format(&target))?;
                let is_gzip = has_extension(path, "gz") || has_extension(&target, "gz");
                return Self::create(target, is_gzip);
            };
            target = folder_of(&target).join(link);
        }
        Err(io::Error::other("there are too many levels of symbolic links"))
    }

    fn create(target: PathBuf, is_gzip: bool) -> io::Result<Self> {
        // Opening first refuses a read-only file, which a rename would replace all the same.
        let old = match OpenOptions::new().write(true).open(&target) {
            Ok(file) if !is_regular_file(&file) => return Ok(Self::new(file, None, is_gzip)),
            Ok(file) => Some(file),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        // What the file holds decides, as its name may be anything, and text may be named x.xls.
        if old.is_some() && File::open(&target).is_ok_and(holds_workbook) {
            return Err(io::Error::other(
                "this is a workbook or another zip file, which is never written \
                 (give -o another name)",
            ));
        }
        let (file, replacement) = Replacement::start(target, old)?;
        Ok(Self::new(file, Some(replacement), is_gzip))
    }

    fn new(file: File, replacement: Option<Replacement>, is_gzip: bool) -> Self {
        widen_pipe(&file);
        let writer = if is_gzip {
            Writer::Gzip { gzip: Gzip::new(Blocking(file)), flushes: false }
        } else {
            Writer::Plain(Blocking(file))
        };
        Self { writer, replacement }
    }

    pub fn file(&self) -> &File {
        match &self.writer {
            Writer::Plain(Blocking(file)) | Writer::Console(file) => file,
            Writer::Gzip { gzip, .. } => &gzip.get_ref().0,
        }
    }

    /// The compressing that is to be done, for the sink's threads to share.
    pub fn backlog(&self) -> Option<Arc<Backlog>> {
        let Writer::Gzip { gzip, .. } = &self.writer else { return None };
        Some(gzip.backlog())
    }

    /// Whether it is written only if the run succeeds.
    pub fn is_replacement(&self) -> bool {
        self.replacement.is_some()
    }

    /// Whether a file that holds something is to be replaced.
    pub fn replaces_data(&self) -> bool {
        let old = self.replacement.as_ref().and_then(|new| new.target.metadata().ok());
        old.is_some_and(|old| old.len() > 0)
    }

    /// Ends a run that has failed. A file stays as it was, and a stream gets the results so far.
    pub fn abandon(self) {
        if self.replacement.is_none() {
            // The first failure is the one to report.
            _ = self.commit();
        }
    }

    pub fn commit(self) -> io::Result<()> {
        let file = match self.writer {
            Writer::Plain(Blocking(file)) | Writer::Console(file) => file,
            Writer::Gzip { gzip, .. } => gzip.finish()?.0,
        };
        self.replacement.map_or(Ok(()), |replacement| replacement.finish(file))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.writer {
            Writer::Plain(file) => file.write(bytes),
            Writer::Gzip { gzip, .. } => gzip.write(bytes),
            // A console takes only UTF-8. Each write is whole records, so it splits no character.
            Writer::Console(_) => io::stdout()
                .write_all(String::from_utf8_lossy(bytes).as_bytes())
                .map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.writer {
            Writer::Plain(file) => file.flush(),
            Writer::Gzip { gzip, flushes: true } => gzip.flush(),
            Writer::Gzip { .. } => Ok(()),
            Writer::Console(_) => io::stdout().flush(),
        }
    }
}

/// A temporary file that takes the place of another when it is whole.
struct Replacement {
    temporary: TempPath,
    target: PathBuf,
    /// Whether there is an old file to lose.
    overwrites: bool,
}

impl Replacement {
    /// Returns the file to write. `old` is the file at `target`, if there is one.
    fn start(target: PathBuf, old: Option<File>) -> io::Result<(File, Self)> {
        let folder = folder_of(&target);
        let overwrites = old.is_some();
        let create = |path: &Path| {
            signals::remove_on_signal(path);
            let mut options = File::options();
            if overwrites {
                system::make_private(&mut options);
            }
            options.write(true).create_new(true).open(path)
        };
        // A rename is atomic only within one file system, so the new file starts beside the old.
        let made = tempfile::Builder::new().prefix(".cellflip-").make_in(folder, create);
        let name_folder = |error| format!("can't make a file in the folder {folder:?}: {error}");
        let (file, temporary) = made.map_err(name_folder).map_err(io::Error::other)?.into_parts();
        if let Some(old) = old {
            system::copy_access(&old, &file)?;
        }
        Ok((file, Self { temporary, target, overwrites }))
    }

    fn finish(self, file: File) -> io::Result<()> {
        if !self.overwrites {
            system::close(file)?;
            return Ok(self.temporary.persist(self.target)?);
        }
        // The old bytes go only when the new ones are on the disk, if the file system can tell.
        system::sync(&file)?;
        system::close(file)?;
        system::overwrite(self.temporary, &self.target)?;
        // This makes the rename last. It is too late to fail, as the old file is gone.
        _ = File::open(folder_of(&self.target)).and_then(|folder| system::sync(&folder));
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `cellflip f >> f` would read its own output for ever.
fn refuse_feedback(inputs: &[InputArg], output: &File) -> Result<()> {
    if is_regular_file(output)
        && let Ok(output) = output.try_clone().and_then(Handle::from_file)
        && let Some(input) = inputs.iter().find(|input| input.is_same_file(&output))
    {
        bail!("{}: the input is also the output (-o replaces a file safely)", input.name());
    }
    Ok(())
}

/// Only text is written, so a name that promises another format would mislead its next reader.
fn refuse_other_format(path: &Path) -> io::Result<()> {
    const OTHERS: &str = "xlsx xlsm xlsb ods zip parquet json jsonl zst xz bz2";
    let Some(format) = OTHERS.split(' ').find(|format| holds_format(path, format)) else {
        return Ok(());
    };
    Err(io::Error::other(format!(
        "{format} is never written, only text and gzip (give -o another name, such as out.csv)"
    )))
}

/// Whether `path` ends in `extension`, perhaps with `.gz` after it.
pub fn holds_format(path: &Path, extension: &str) -> bool {
    has_extension(path, extension)
        || (has_extension(path, "gz") && has_extension(&path.with_extension(""), extension))
}

/// The extension may be in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

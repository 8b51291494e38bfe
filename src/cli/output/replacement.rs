//! A temporary file that takes the place of another when it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::system;
use crate::cli::signals;

pub struct Replacement {
    temporary: TempPath,
    target: PathBuf,
    /// Whether there is an old file to lose.
    overwrites: bool,
}

impl Replacement {
    /// Returns the file to write. `old` is the file at `target`, if there is one.
    pub fn start(target: PathBuf, old: Option<File>) -> io::Result<(File, Self)> {
        let (folder, overwrites) = (folder_of(&target), old.is_some());
        let create = |path: &Path| {
            signals::remove_on_signal(path);
            let mut options = File::options();
            if overwrites {
                system::make_private(&mut options);
            }
            options.write(true).create_new(true).open(path)
        };
        // A rename is atomic only within one file system, so the new file starts beside the old.
        let made = tempfile::Builder::new().prefix(".cellflip-").make_in(folder, create).map_err(
            |error| {
                io::Error::new(
                    error.kind(),
                    format!("can't make a file in the folder {folder:?}: {error}"),
                )
            },
        )?;
        let (file, temporary) = made.into_parts();
        if let Some(old) = old {
            system::copy_access(&old, &file)?;
        }
        Ok((file, Self { temporary, target, overwrites }))
    }

    pub fn finish(self, file: File) -> io::Result<()> {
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

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

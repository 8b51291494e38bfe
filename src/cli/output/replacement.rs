//! A temporary file that takes the place of another when it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::access;
use super::destination::folder_of;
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
                access::make_private(&mut options);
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
            access::copy(&old, &file)?;
        }
        Ok((file, Self { temporary, target, overwrites }))
    }

    pub fn finish(self, file: File) -> io::Result<()> {
        if !self.overwrites {
            drop(file);
            return Ok(self.temporary.persist(self.target)?);
        }
        // The old bytes go only when the new ones are on the disk.
        file.sync_all()?;
        drop(file);
        overwrite(self.temporary, &self.target)
    }
}

#[cfg(not(windows))]
fn overwrite(temporary: TempPath, target: &Path) -> io::Result<()> {
    temporary.persist(target)?;
    // This makes the rename last. It is too late to fail, as the old file is gone.
    _ = File::open(folder_of(target)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Unlike a rename, `ReplaceFileW` keeps the old file's ACL and attributes.
#[cfg(windows)]
#[expect(unsafe_code, reason = "a system call that std lacks")]
fn overwrite(mut temporary: TempPath, target: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null;

    use windows_sys::Win32::Storage::FileSystem::ReplaceFileW;

    // The canonical form of a path may be of any length.
    let wide = |path: &Path| {
        path.canonicalize().map(|path| Vec::from_iter(path.as_os_str().encode_wide().chain([0])))
    };
    let (old, new) = (wide(target)?, wide(&temporary)?);
    // SAFETY: both paths end in a NUL and outlive the call, and the other pointers may be null.
    if unsafe { ReplaceFileW(old.as_ptr(), new.as_ptr(), null(), 0, null(), null()) } != 0 {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    if target.exists() {
        return Err(error);
    }
    // It failed after it removed the old file, so the new one must stay whatever happens.
    temporary.disable_cleanup(true);
    std::fs::rename(&temporary, target)
}

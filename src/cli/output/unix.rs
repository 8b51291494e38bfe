//! The last steps of replacing a file, on Unix.

use std::fs::File;
use std::io;
use std::os::fd::IntoRawFd;
use std::path::Path;

use tempfile::TempPath;

use super::destination::folder_of;

/// Whether `error` says that the file system lacks a call. Each has its own way to say so.
pub fn is_unsupported(error: &io::Error) -> bool {
    const CODES: [i32; 5] =
        [libc::EINVAL, libc::ENOSYS, libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY];
    error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}

/// Waits until `file` is on the disk. It is no error if the file system has no way to do that.
pub fn sync(file: &File) -> io::Result<()> {
    let mut synced = file.sync_all();
    if cfg!(target_vendor = "apple") && synced.as_ref().is_err_and(is_unsupported) {
        // That was `F_FULLFSYNC`. A network share lacks it, but may still have `fsync`.
        synced = rustix::fs::fsync(file).map_err(io::Error::from);
    }
    synced.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

/// A network file system may report a failed write only now, and dropping a file hides that.
#[expect(unsafe_code, reason = "a system call whose result std does not give")]
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the file gives up its descriptor, so nothing uses it again.
    match unsafe { libc::close(file.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

pub fn overwrite(temporary: TempPath, target: &Path) -> io::Result<()> {
    temporary.persist(target)?;
    // This makes the rename last. It is too late to fail, as the old file is gone.
    _ = File::open(folder_of(target)).and_then(|folder| sync(&folder));
    Ok(())
}

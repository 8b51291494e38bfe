//! Replacing a file, on Windows.

#![expect(unsafe_code, reason = "system calls that std lacks")]

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{self, Path};
use std::ptr::null;

use tempfile::TempPath;
use windows_sys::Win32::Foundation::{
    ERROR_CALL_NOT_IMPLEMENTED, ERROR_INVALID_FUNCTION, ERROR_INVALID_PARAMETER,
    ERROR_NOT_SUPPORTED,
};
use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, GetFileSecurityW};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_SHARE_DELETE, REPLACEFILE_IGNORE_ACL_ERRORS, ReplaceFileW,
};

/// Nobody can read it while it is open, and Ctrl-C can still remove it.
pub fn make_private(options: &mut OpenOptions) {
    options.share_mode(FILE_SHARE_DELETE);
}

/// The system does this when it replaces the file.
pub fn copy_access(_: &File, _: &File) -> io::Result<()> {
    Ok(())
}

/// Waits until `file` is on the disk. It is no error if the file system has no way to do that.
pub fn sync(file: &File) -> io::Result<()> {
    const CANNOT: [u32; 4] = [
        ERROR_CALL_NOT_IMPLEMENTED,
        ERROR_INVALID_FUNCTION,
        ERROR_INVALID_PARAMETER,
        ERROR_NOT_SUPPORTED,
    ];
    file.sync_all().or_else(|error| match error.raw_os_error() {
        Some(code) if CANNOT.contains(&code.cast_unsigned()) => Ok(()),
        _ => Err(error),
    })
}

/// Closing reports no failed write here.
pub fn close(_: File) -> io::Result<()> {
    Ok(())
}

/// Unlike a rename, `ReplaceFileW` keeps the old file's ACL and attributes.
pub fn overwrite(mut temporary: TempPath, target: &Path) -> io::Result<()> {
    let old = WidePath::new(target)?;
    let new = WidePath::new(&temporary)?;
    let replaced = old.replace_with(&new, 0).or_else(|error| {
        // A share often grants the right to write, but not to set an ACL. None needs setting if the
        // new file has inherited the same one. If it has another, that could let someone new in.
        let needs_no_acl = old.acl().is_some_and(|acl| Some(acl) == new.acl());
        if error.kind() == ErrorKind::PermissionDenied && needs_no_acl {
            old.replace_with(&new, REPLACEFILE_IGNORE_ACL_ERRORS)
        } else {
            Err(error)
        }
    });
    if replaced.is_ok() || target.exists() {
        return replaced;
    }
    // It failed after it removed the old file, so the new one must stay whatever happens.
    temporary.disable_cleanup(true);
    fs::rename(&temporary, target)
}

/// A path in UTF-16, with a NUL at its end.
pub(super) struct WidePath(Vec<u16>);

impl WidePath {
    pub(super) fn new(path: &Path) -> io::Result<Self> {
        // The canonical form may be of any length, but some RAM disks and mounted drives have none.
        let path = path.canonicalize().or_else(|_| path::absolute(path))?;
        Ok(Self(path.as_os_str().encode_wide().chain([0]).collect()))
    }

    pub(super) fn replace_with(&self, new: &Self, flags: u32) -> io::Result<()> {
        // SAFETY: both paths end in a NUL and outlive the call, and the other pointers may be null.
        match unsafe {
            ReplaceFileW(self.0.as_ptr(), new.0.as_ptr(), null(), flags, null(), null())
        } {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }

    /// The file's ACL, as words to compare, if it can be read.
    pub(super) fn acl(&self) -> Option<Vec<u32>> {
        // A security descriptor is a header of flags and offsets, and then an ACL of up to 64 KiB.
        const HEADER_WORDS: usize = 5;
        const WORDS: usize = HEADER_WORDS + (16 << 10);
        let mut descriptor = vec![0u32; WORDS];
        let mut length = 0;
        let buffer = descriptor.as_mut_ptr().cast();
        let room = 4 * WORDS as u32;
        // SAFETY: the path ends in a NUL, and `buffer` is aligned and has `room` bytes.
        let is_read = unsafe {
            GetFileSecurityW(self.0.as_ptr(), DACL_SECURITY_INFORMATION, buffer, room, &mut length)
        };
        (is_read != 0).then(|| descriptor.split_off(HEADER_WORDS))
    }
}

//! The standard streams as plain files, without the locks and line buffers of `std::io`.

use std::fs::File;
use std::io;

#[cfg(not(windows))]
pub fn as_file(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
pub fn as_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

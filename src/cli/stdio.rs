//! The standard streams as plain files, without the locks and line buffers of `std::io`.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal};

/// A Windows console speaks UTF-16, and only the streams of `std::io` translate that.
pub fn is_console(file: &File) -> bool {
    cfg!(windows) && file.is_terminal()
}

/// Whether standard input is a terminal or the null device, which also stands in for a closed one.
pub fn stdin_is_device() -> bool {
    #[cfg(unix)]
    let is_device = |file: File| {
        use std::os::unix::fs::FileTypeExt;
        file.metadata().is_ok_and(|metadata| metadata.file_type().is_char_device())
    };
    #[cfg(windows)]
    let is_device = |file: File| winapi_util::file::typ(file).is_ok_and(|kind| kind.is_char());
    as_file(io::stdin()).ok().is_none_or(is_device)
}

/// Whether a write failed because the reader has gone, as in `| head`.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == ErrorKind::BrokenPipe
        || (cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED))
}

#[cfg(not(windows))]
pub fn as_file(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
pub fn as_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

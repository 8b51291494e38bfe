//! The standard streams as plain files, without the locks and line buffers of `std::io`.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal};

use crate::input::OsStream;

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

pub fn as_file(stream: impl OsStream) -> io::Result<File> {
    #[cfg(unix)]
    let borrowed = stream.as_fd();
    #[cfg(windows)]
    let borrowed = stream.as_handle();
    borrowed.try_clone_to_owned().map(File::from)
}

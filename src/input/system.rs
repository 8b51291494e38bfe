//! What the operating system knows about an open file.

use std::fs::File;
use std::io::{self, Read, Write};
#[cfg(unix)]
pub use std::os::fd::AsFd as OsStream;
#[cfg(windows)]
pub use std::os::windows::io::AsHandle as OsStream;

#[cfg(unix)]
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Waits for a stream that is set not to block. That setting is shared with whoever opened it, so
/// it is not ours to change.
pub struct Blocking<S>(pub S);

impl<S: OsStream> Blocking<S> {
    #[cfg(unix)]
    fn retry<T>(
        &mut self,
        writes: bool,
        mut call: impl FnMut(&mut S) -> io::Result<T>,
    ) -> io::Result<T> {
        let awaited = if writes { PollFlags::OUT } else { PollFlags::IN };
        loop {
            match call(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    poll(&mut [PollFd::new(&self.0, awaited)], None)?;
                }
                result => return result,
            }
        }
    }

    #[cfg(windows)]
    fn retry<T>(&mut self, _: bool, call: impl FnOnce(&mut S) -> T) -> T {
        call(&mut self.0)
    }
}

impl<S: OsStream + Read> Read for Blocking<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(false, |stream| stream.read(buffer))
    }
}

impl<S: OsStream + Write> Write for Blocking<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(true, |stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry(true, S::flush)
    }
}

/// Whether `file` is on a disk, and is no pipe, terminal or device.
pub fn is_regular_file(file: &File) -> bool {
    // There a pipe has no metadata, or passes for a file as long as its queued bytes.
    #[cfg(windows)]
    if !winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk()) {
        return false;
    }
    file.metadata().is_ok_and(|metadata| metadata.is_file())
}

/// Whether a read of `file` is sure to return at once.
#[cfg(unix)]
pub fn is_readable(file: &File) -> bool {
    let mut asked = [PollFd::new(file, PollFlags::IN)];
    // macOS answers NVAL for a terminal.
    poll(&mut asked, Some(&Timespec::default())).is_ok()
        && asked[0].revents().intersects(PollFlags::IN | PollFlags::HUP)
}

#[cfg(not(unix))]
pub fn is_readable(_: &File) -> bool {
    false
}

/// Asks for a pipe that holds a chunk, so that its two ends wait less for each other.
/// It is no fault if `file` is not a pipe, or the system refuses.
#[cfg(target_os = "linux")]
pub fn widen_pipe(file: &File) {
    // More gains little, and all of a user's pipes share one quota, 64 MiB by default.
    const SIZE: usize = 256 << 10;
    if rustix::pipe::fcntl_getpipe_size(file).is_ok_and(|size| size < SIZE) {
        _ = rustix::pipe::fcntl_setpipe_size(file, SIZE);
    }
}

/// Only Linux can resize a pipe.
#[cfg(not(target_os = "linux"))]
pub fn widen_pipe(_: &File) {}

//! Ends the process cleanly on a signal: no temporary file is left, and a mapped input that shrank
//! gets a message instead of SIGBUS.

pub use self::system::{install, remove_on_signal, set_bus_error_message};

#[cfg(unix)]
#[expect(unsafe_code, reason = "signal handlers")]
mod system {
    use std::ffi::{CString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;
    use std::ptr::null_mut;
    use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

    /// Null, or C strings that are never freed, as a handler may be reading them.
    static TEMPORARY: AtomicPtr<c_char> = AtomicPtr::new(null_mut());
    static BUS_ERROR_MESSAGE: AtomicPtr<c_char> = AtomicPtr::new(null_mut());
    static IS_ENDING: AtomicBool = AtomicBool::new(false);

    pub fn install() {
        let handler = handle as extern "C" fn(c_int) as libc::sighandler_t;
        // SAFETY: `handle` makes only async-signal-safe calls.
        unsafe {
            libc::signal(libc::SIGBUS, handler);
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
                // `nohup` and background jobs start with some ignored, and mean it.
                if libc::signal(signal, handler) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
            // A write past the file size limit then fails like any other.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
    }

    /// Call this before creating `path`, so that there is no moment at which it would be left.
    pub fn remove_on_signal(path: &Path) {
        publish(&TEMPORARY, path.as_os_str().as_bytes());
    }

    pub fn set_bus_error_message(line: &str) {
        publish(&BUS_ERROR_MESSAGE, line.as_bytes());
    }

    fn publish(slot: &AtomicPtr<c_char>, text: &[u8]) {
        slot.store(CString::new(text).map_or(null_mut(), CString::into_raw), SeqCst);
    }

    extern "C" fn handle(signal: c_int) {
        let temporary = TEMPORARY.load(SeqCst);
        let message = BUS_ERROR_MESSAGE.load(SeqCst);
        // SAFETY: every call is async-signal-safe, and each pointer is a live C string or unused.
        unsafe {
            if !temporary.is_null() {
                libc::unlink(temporary);
            }
            if signal != libc::SIGBUS || message.is_null() {
                if libc::getpid() == 1 {
                    // The system discards a signal that would kill the first process of a
                    // container.
                    libc::_exit(128 + signal);
                }
                // Dying of the signal tells a shell to stop its script too.
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            } else if IS_ENDING.swap(true, SeqCst) {
                // Every thread runs off the end of the file, and the first one speaks for all.
                libc::pause();
            } else {
                libc::write(libc::STDERR_FILENO, message.cast(), libc::strlen(message));
                libc::_exit(2);
            }
        }
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "a handler for Ctrl-C")]
mod system {
    use std::path::{Path, PathBuf};
    use std::sync::Mutex;

    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
    use windows_sys::core::BOOL;

    static TEMPORARY: Mutex<Option<PathBuf>> = Mutex::new(None);

    pub fn install() {
        // SAFETY: `handle` has the right signature, and runs on an ordinary thread of its own.
        unsafe { SetConsoleCtrlHandler(Some(handle), true.into()) };
    }

    pub fn remove_on_signal(path: &Path) {
        if let Ok(mut temporary) = TEMPORARY.lock() {
            *temporary = Some(path.to_owned());
        }
    }

    /// Windows does not let a mapped file shrink.
    pub fn set_bus_error_message(_: &str) {}

    extern "system" fn handle(_event: u32) -> BOOL {
        if let Ok(Some(path)) = TEMPORARY.lock().as_deref() {
            _ = std::fs::remove_file(path);
        }
        // The system's own handler then ends the process.
        false.into()
    }
}

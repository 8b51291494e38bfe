//! Output files on Unix. The same people may use a file that is replaced, as far as this user can
//! arrange it, and never anyone new.

#![expect(unsafe_code, reason = "system calls that std lacks")]

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use tempfile::TempPath;

const SET_USER: u32 = 0o4000;
const SET_GROUP: u32 = 0o2000;

/// Opens `path`, which is in `folder`, if it names a descriptor: `/dev/fd/N` or `/proc/PID/fd/N`.
pub fn open_descriptor(folder: &Path, path: &Path) -> Option<io::Result<File>> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = fs::canonicalize(folder).ok()?;
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    if folder == Path::new("/dev/fd") {
        Some(duplicate(number))
    } else if !(folder.starts_with("/proc") && folder.ends_with("fd")) {
        None
    } else if identity(path) == identity(Path::new(&format!("/proc/self/fd/{number}"))) {
        // It is our own, or we inherited it. A copy keeps its offset, and works for a socket too.
        Some(duplicate(number))
    } else if path.symlink_metadata().is_ok_and(|link| link.permissions().readonly()) {
        // The link's own mode tells that the process only reads the file.
        Some(Err(io::Error::from_raw_os_error(libc::EBADF)))
    } else {
        Some(OpenOptions::new().append(true).open(path))
    }
}

fn duplicate(number: i32) -> io::Result<File> {
    // SAFETY: the call touches no memory, and fails if no such descriptor is open.
    match unsafe { libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 0) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is open and new, so nothing else owns it.
        copy => Ok(unsafe { File::from_raw_fd(copy) }),
    }
}

pub fn make_private(options: &mut OpenOptions) {
    options.mode(0o600);
}

/// `new` is private until the owner and the group that the rules speak of are in place.
pub fn copy_access(old: &File, new: &File) -> io::Result<()> {
    let before = old.metadata()?;
    // Only root can give a file away.
    _ = fchown(new, Some(before.uid()), Some(before.gid()))
        .or_else(|_| fchown(new, None, Some(before.gid())));
    let after = new.metadata()?;
    let keeps_group = after.gid() == before.gid();
    let keeps_acl = attributes::copy(old, new, keeps_group);
    let mode = if after.uid() == before.uid() { before.mode() } else { before.mode() & !SET_USER };
    match new.set_permissions(Permissions::from_mode(safe_mode(mode, keeps_group, keeps_acl))) {
        // On FAT and on many shares, all files have the mode that the mount gives them.
        Err(error) if is_unsupported(&error) || error.kind() == ErrorKind::PermissionDenied => {
            Ok(())
        }
        result => result,
    }
}

pub(super) fn safe_mode(mode: u32, keeps_group: bool, keeps_acl: bool) -> u32 {
    if !keeps_acl {
        // The mode does not tell whom the ACL shut out.
        mode & 0o700
    } else if keeps_group {
        mode
    } else {
        // People move between the group and the others, so each gets what both had.
        let common = mode & mode >> 3 & 0o7;
        mode & !(SET_GROUP | 0o77) | common << 3 | common
    }
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
mod attributes {
    use std::fs::File;

    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};

    const ACL: &[u8] = b"system.posix_acl_access";
    /// These vouch for the old bytes.
    const SEALS: [&[u8]; 2] = [b"security.ima", b"security.evm"];

    /// Copies the extended attributes that it may. Returns `false` if an ACL is lost.
    pub fn copy(old: &File, new: &File, may_copy_acl: bool) -> bool {
        // The folder may have given the new file one.
        _ = fremovexattr(new, ACL);
        let names = fetch(|buffer| flistxattr(old, buffer)).unwrap_or_default();
        let mut keeps_acl = true;
        for name in names.split(|&byte| byte == 0).filter(|name| !SEALS.contains(name)) {
            let is_acl = name == ACL || name == b"system.nfs4_acl";
            let value =
                fetch(|buffer| fgetxattr(old, name, buffer)).filter(|_| may_copy_acl || !is_acl);
            let is_copied = value
                .is_some_and(|value| fsetxattr(new, name, &value, XattrFlags::empty()).is_ok());
            keeps_acl &= is_copied || !is_acl;
        }
        #[cfg(target_vendor = "apple")]
        let keeps_acl = keeps_acl && copy_apple_acl(old, new);
        keeps_acl
    }

    /// On macOS an ACL is not among the extended attributes.
    #[cfg(target_vendor = "apple")]
    fn copy_apple_acl(old: &File, new: &File) -> bool {
        use std::os::fd::AsRawFd;
        let from = old.as_raw_fd();
        let to = new.as_raw_fd();
        // SAFETY: both descriptors stay open during the call, and the state may be null.
        let status = unsafe { libc::fcopyfile(from, to, std::ptr::null_mut(), libc::COPYFILE_ACL) };
        status == 0 || super::is_unsupported(&std::io::Error::last_os_error())
    }

    fn fetch(call: impl Fn(&mut [u8]) -> rustix::io::Result<usize>) -> Option<Vec<u8>> {
        // Linux allows no longer list or value.
        let mut bytes = vec![0; 64 << 10];
        let length = call(&mut bytes).ok()?;
        bytes.truncate(length);
        Some(bytes)
    }
}

#[cfg(all(unix, not(any(target_os = "linux", target_vendor = "apple"))))]
mod attributes {
    pub fn copy(_: &std::fs::File, _: &std::fs::File, _: bool) -> bool {
        true
    }
}

/// Whether `error` says that the file system lacks a call. Each has its own way to say so.
fn is_unsupported(error: &io::Error) -> bool {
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
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the file gives up its descriptor, so nothing uses it again.
    match unsafe { libc::close(file.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

pub fn overwrite(temporary: TempPath, target: &Path) -> io::Result<()> {
    Ok(temporary.persist(target)?)
}

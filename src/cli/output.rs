//! Where results go: standard output, a device, or a file that is replaced all at once.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cellflip::internals::widen_pipe;
use tempfile::TempPath;

use super::{signals, stdio};

/// Dropping it without [`Output::commit`] leaves a file as it was.
pub struct Output {
    file: File,
    replacement: Option<Replacement>,
}

struct Replacement {
    temporary: TempPath,
    target: PathBuf,
    /// Whether there is an old file to lose.
    overwrites: bool,
}

enum Destination {
    Stdout,
    /// Another descriptor of this process, such as `/dev/fd/3`.
    Descriptor,
    Path(PathBuf),
}

impl Output {
    pub fn stdout() -> io::Result<Self> {
        stdio::as_file(io::stdout()).map(Self::direct)
    }

    pub fn create(path: &Path) -> io::Result<Self> {
        match follow_links(path)? {
            Destination::Stdout => Self::stdout(),
            Destination::Descriptor => OpenOptions::new().append(true).open(path).map(Self::direct),
            // Opening first refuses a read-only file, which a rename would replace all the same.
            Destination::Path(target) => match OpenOptions::new().write(true).open(&target) {
                Ok(file) => match file.metadata()? {
                    old if old.is_file() => Self::replacing(target, Some(old)),
                    _ => Ok(Self::direct(file)),
                },
                Err(error) if error.kind() == ErrorKind::NotFound => Self::replacing(target, None),
                Err(error) => Err(error),
            },
        }
    }

    fn direct(file: File) -> Self {
        widen_pipe(&file);
        Self { file, replacement: None }
    }

    fn replacing(target: PathBuf, old: Option<Metadata>) -> io::Result<Self> {
        let create = |path: &Path| {
            let mut options = OpenOptions::new();
            // A new file gets what the umask allows. A copy of an old one starts private.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(
                &mut options,
                if old.is_some() { 0o600 } else { 0o666 },
            );
            signals::remove_on_signal(path);
            options.write(true).create_new(true).open(path)
        };
        // A rename is atomic only within one file system, so the new file starts beside the old.
        let made =
            tempfile::Builder::new().prefix(".cellflip-").make_in(folder_of(&target), create)?;
        let (file, temporary) = made.into_parts();
        if let Some(old) = &old {
            keep_owner(&file, old);
            file.set_permissions(old.permissions())?;
        }
        Ok(Self {
            file,
            replacement: Some(Replacement { temporary, target, overwrites: old.is_some() }),
        })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn commit(self) -> io::Result<()> {
        let Some(Replacement { temporary, target, overwrites }) = self.replacement else {
            return Ok(());
        };
        if overwrites {
            // The old bytes go only when the new ones are on the disk.
            self.file.sync_data()?;
        }
        drop(self.file);
        temporary.persist(target).map_err(|failure| failure.error)
    }
}

/// Follows symbolic links one by one, as the last may lead to a file that is not there yet.
fn follow_links(path: &Path) -> io::Result<Destination> {
    const MOST_LINKS: usize = 40;
    if path.as_os_str() == "-" {
        return Ok(Destination::Stdout);
    }
    let descriptors = fs::canonicalize("/dev/fd").ok();
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if descriptors.is_some() && fs::canonicalize(folder_of(&path)).ok() == descriptors {
            return Ok(if path.ends_with("1") {
                Destination::Stdout
            } else {
                Destination::Descriptor
            });
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder_of(&path).join(link),
            Err(_) => return Ok(Destination::Path(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// As far as this user may: only root can give a file away.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

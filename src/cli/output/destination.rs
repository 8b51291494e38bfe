//! What the path of `-o` leads to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::cli::stdio;

pub enum Destination {
    Stdout,
    /// A copy of a descriptor of this process, such as `/dev/fd/3`. Opening that path anew would
    /// lose the descriptor's offset, and would write to a file that it only reads.
    Descriptor(File),
    Path(PathBuf),
}

impl Destination {
    /// Follows symbolic links one by one, as the last may lead to a file that is not there yet.
    pub fn of(path: &Path) -> io::Result<Self> {
        const MOST_LINKS: usize = 40;
        if path.as_os_str() == "-" {
            return Ok(Self::Stdout);
        }
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if let Some(number) = descriptor_number(&path) {
                return stdio::duplicate(number).map(Self::Descriptor);
            }
            match fs::read_link(&path) {
                Ok(link) => path = folder_of(&path).join(link),
                Err(_) => return Ok(Self::Path(path)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

fn descriptor_number(path: &Path) -> Option<i32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = fs::canonicalize(folder_of(path)).ok()?;
    let is_ours = |descriptors| fs::canonicalize(descriptors).is_ok_and(|found| found == folder);
    (cfg!(unix) && ["/dev/fd", "/proc/thread-self/fd"].into_iter().any(is_ours)).then_some(number)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

//! The two things that `zip` does not tell of a file's names: whether one is damaged, and which stand
//! twice. Either could make a list short in silence.

use std::io::{self, Read, Seek, SeekFrom};

use zip::read::ZipArchiveMetadata;

use super::paths::path_of;

/// The fixed start of a header, which a name follows.
struct FixedFields {
    size: usize,
    name_length_at: usize,
}

/// The header before a part, and its record in the directory.
const LOCAL: FixedFields = FixedFields { size: 30, name_length_at: 26 };
const CENTRAL: FixedFields = FixedFields { size: 46, name_length_at: 28 };
const CENTRAL_SIGNATURE: [u8; 4] = *b"PK\x01\x02";

/// The directory has no checksum, and a part whose name is damaged there would pass for one that a
/// sheet simply lacks. But the name stands before the part too.
///
/// `zip`'s own check also compares dates and flags, which harm nothing.
pub fn check_names(parts: &ZipArchiveMetadata, file: &mut (impl Read + Seek)) -> io::Result<()> {
    for number in 0..parts.len() {
        let part = parts.entry(number)?;
        let (_, name) = read_header(file, part.header_start(), LOCAL)?;
        // The directory may have any other name in another encoding.
        if name.is_ascii() && path_of(&name) != path_of(part.name_raw()) {
            return Err(io::Error::other(format!("the name of {} is lost", path_of(&name))));
        }
    }
    Ok(())
}

/// The path of each record of the directory, from `at` on, that is left out of `parts` since another
/// has its name.
pub fn repeated_names(
    parts: &ZipArchiveMetadata,
    mut at: u64,
    file: &mut (impl Read + Seek),
) -> io::Result<Vec<String>> {
    let mut repeated = Vec::new();
    if parts.has_duplicate_names() {
        let starts = (0..parts.len()).map(|number| Ok(parts.entry(number)?.central_header_start()));
        let mut kept = starts.collect::<io::Result<Vec<_>>>()?;
        kept.sort_unstable();
        let mut signature = [0; 4];
        while file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut signature)).is_ok()
            && signature == CENTRAL_SIGNATURE
        {
            let (header, name) = read_header(file, at, CENTRAL)?;
            repeated.extend(kept.binary_search(&at).is_err().then(|| path_of(&name)));
            // The lengths of the two fields after the name follow its own.
            let [extra, comment] = [2, 4].map(|on| length_at(&header, CENTRAL.name_length_at + on));
            at += (header.len() + name.len() + extra + comment) as u64;
        }
    }
    Ok(repeated)
}

/// Reads the header at `start`, and the name after it.
fn read_header(
    file: &mut (impl Read + Seek),
    start: u64,
    layout: FixedFields,
) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let mut header = vec![0; layout.size];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut header)?;
    let mut name = vec![0; length_at(&header, layout.name_length_at)];
    file.read_exact(&mut name)?;
    Ok((header, name))
}

fn length_at(header: &[u8], at: usize) -> usize {
    u16::from_le_bytes([header[at], header[at + 1]]).into()
}

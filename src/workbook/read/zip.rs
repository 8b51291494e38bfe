//! The zip file round a workbook. Any number of its parts can be inflated at once.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, Scope};

use flate2::{CrcReader, bufread::DeflateDecoder};
use percent_encoding::percent_decode_str;
use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};

use crate::input::decode::{self, Decoded, Reader};
use crate::sync::lock;
use crate::workbook::budget::Budget;
use crate::workbook::refusal::{damaged, refused};

/// A small workbook fits in this whole, so it is read from its file only once.
const READ_SIZE: usize = 32 << 10;
/// A part is inflated in pieces of this size on any thread, so that damage always shows at the same
/// place.
pub const PIECE_SIZE: usize = 256 << 10;

/// The zip file that `input` holds, perhaps in gzip. Any other format is refused by its name.
pub fn zip_bytes(input: Reader<'_>) -> io::Result<Decoded<'_>> {
    let mut decoded = decode::open(input, true)?;
    if decoded.is_zip {
        Ok(decoded)
    } else if matches!(decoded.reader.read(&mut [0]), Ok(0)) {
        Err(refused("the file is empty, and so not an xlsx workbook"))
    } else {
        Err(refused("this is text or an unknown format, not an xlsx workbook"))
    }
}

/// A [`Zip`] over any reader, so that nothing else here is generic. Paths are as [`resolve`] spells
/// them.
pub trait Archive: Sync {
    /// The inflated size that the directory gives for a part, if there is one.
    fn size(&self, path: &str) -> Option<u64>;

    /// Its reader fails at the end if the checksum is wrong.
    fn inflate(&self, path: &str) -> io::Result<Reader<'_>>;
}

pub struct Zip<R> {
    archive: ZipArchive<SharedFile<R>>,
    /// A path that means two parts has `None`.
    parts: HashMap<String, Option<PackedPart>>,
}

struct PackedPart {
    place: ZipArchiveEntryWayfinder,
    /// `None` if it is encrypted.
    method: Option<CompressionMethod>,
}

impl<R: Read + Seek + Send> Zip<R> {
    pub fn open(mut file: R, budget: &mut Budget<'_>) -> io::Result<Self> {
        let length = file.seek(SeekFrom::End(0))?;
        let file = BufReader::with_capacity(length.min(READ_SIZE as u64) as usize, file);
        let file = SharedFile(Mutex::new((file, length)));
        drop(zip_bytes(Box::new(rawzip::RangeReader::new(&file, 0..length)))?);
        let [buffer, header] =
            &mut [0; 2].map(|_| vec![0; length.clamp(1 << 10, 1 << 18) as usize]);
        let archive = ZipLocator::new().locate_in_reader(file, buffer, length);
        let archive = archive.map_err(|(_, error)| damaged(error))?;

        let mut parts = HashMap::new();
        let mut count = 0u64;
        let mut records = archive.entries(buffer);
        while let Some(record) = records.next_entry().map_err(damaged)? {
            let place = record.wayfinder();
            let path = path_of(record.file_path().as_ref());
            // The directory has no checksum, and a part whose name is damaged there would pass for
            // one that a sheet simply lacks. But the name stands before the part too, if perhaps in
            // another encoding.
            let local = archive.get_entry(place).and_then(|entry| entry.local_header(header));
            let name = local.map_err(damaged)?.file_path();
            let local_path = path_of(name.as_ref());
            if name.as_ref().is_ascii() && local_path != path {
                return Err(damaged(format_args!("the name of {local_path} is lost")));
            }
            count += 1;
            budget.keep(path.len())?;
            let method = (!record.flags().is_encrypted()).then(|| record.compression_method());
            let part = PackedPart { place, method };
            parts.entry(path).and_modify(|twin| *twin = None).or_insert(Some(part));
        }
        // Some writers let the count wrap round at 16 bits.
        if count as u16 != archive.entries_hint() as u16 || is_embedded(&archive)? {
            return Err(damaged("the zip file's end record does not match its directory"));
        }
        Ok(Self { archive, parts })
    }
}

/// Whether the end record that was found is that of a file within this one, whose own is cut off.
/// Its offsets then count from the start of the inner file.
fn is_embedded(archive: &ZipArchive<impl ReaderAt>) -> io::Result<bool> {
    const DIRECTORY_OFFSET_AT: u64 = 16;
    const SEE_ZIP64_RECORD: u32 = u32::MAX;
    let mut bytes = [0; 4];
    archive.get_ref().read_exact_at(&mut bytes, archive.eocd_offset() + DIRECTORY_OFFSET_AT)?;
    let offset = u32::from_le_bytes(bytes);
    Ok(offset != SEE_ZIP64_RECORD && u64::from(offset) != archive.directory_offset())
}

impl<R: Read + Seek + Send> Archive for Zip<R> {
    fn size(&self, path: &str) -> Option<u64> {
        let part = self.parts.get(path)?.as_ref();
        Some(part.map_or(0, |part| part.place.uncompressed_size_hint()))
    }

    fn inflate(&self, path: &str) -> io::Result<Reader<'_>> {
        const UNUSUAL: &str = "this zip file is damaged, encrypted or packed in an unusual way";
        let PackedPart { place, method } = match self.parts.get(path) {
            Some(Some(part)) => part,
            Some(None) => return Err(damaged(format_args!("two parts have the name {path}"))),
            None => return Err(damaged(format_args!("{path} is missing"))),
        };
        let packed = self.archive.get_entry(*place).map_err(damaged)?.reader();
        let expected = packed.claim_verifier();
        let size = place.compressed_size_hint();
        let packed = BufReader::with_capacity(size.min(READ_SIZE as u64) as usize + 1, packed);
        let bytes: Reader<'_> = match *method {
            Some(CompressionMethod::STORE) => Box::new(packed),
            Some(CompressionMethod::DEFLATE) => Box::new(DeflateDecoder::new(packed)),
            _ => return Err(refused(UNUSUAL)),
        };
        let bytes = CrcReader::new(bytes.take(expected.uncompressed_size));
        let capacity = expected.uncompressed_size.clamp(1, PIECE_SIZE as u64) as usize;
        Ok(Box::new(BufReader::with_capacity(capacity, Checked { bytes, checksum: expected.crc })))
    }
}

/// Inflates a part on another thread, a few pieces ahead of its reader. That thread ends once
/// the reader is dropped.
pub fn inflate_ahead<'a>(
    zip: &'a dyn Archive,
    path: &str,
    scope: &'a Scope<'a, '_>,
) -> io::Result<Reader<'a>> {
    const PIECES_AHEAD: usize = 3;
    let (empty, to_fill) = channel::<Vec<u8>>();
    let (filled, full) = channel();
    let mut part = zip.inflate(path)?;
    let inflate = move || {
        to_fill.iter().try_for_each(|mut piece| filled.send((part.read(&mut piece), piece)).ok())
    };
    if thread::Builder::new().spawn_scoped(scope, inflate).is_err() {
        return zip.inflate(path);
    }
    (0..PIECES_AHEAD).for_each(|_| _ = empty.send(vec![0; PIECE_SIZE]));
    Ok(Box::new(Pieces { empty, full, piece: vec![0; PIECE_SIZE], unread: 0..0 }))
}

/// Reads what another thread has inflated, and hands each buffer back to it.
struct Pieces {
    empty: Sender<Vec<u8>>,
    full: Receiver<(io::Result<usize>, Vec<u8>)>,
    piece: Vec<u8>,
    unread: Range<usize>,
}

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            let (length, piece) = self.full.recv().map_err(io::Error::other)?;
            _ = self.empty.send(std::mem::replace(&mut self.piece, piece));
            self.unread = 0..length?;
        }
        (&self.piece[self.unread.clone()])
            .read(buffer)
            .inspect(|length| self.unread.start += length)
    }
}

/// `rawzip` has such a reader too, but its checksum uses no vector instructions.
struct Checked<R> {
    bytes: CrcReader<R>,
    checksum: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer)? {
            0 if !buffer.is_empty() && self.bytes.crc().sum() != self.checksum => {
                Err(io::Error::other("a part has the wrong checksum"))
            }
            length => Ok(length),
        }
    }
}

/// A file that the readers of several parts take turns at, and its position.
struct SharedFile<R>(Mutex<(BufReader<R>, u64)>);

impl<R: Read + Seek> ReaderAt for SharedFile<R> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let (file, position) = &mut *lock(&self.0);
        // Unlike a plain seek, this keeps what the buffer holds.
        file.seek_relative(offset.wrapping_sub(*position).cast_signed())?;
        *position = offset;
        file.read(buffer).inspect(|&length| *position += length as u64)
    }
}

/// The path of the part that has `name` in the zip file.
fn path_of(name: &[u8]) -> String {
    resolve("", &String::from_utf8_lossy(name))
}

/// The path that `target` means in `folder`. Writers differ in slashes, case and `%20`.
pub fn resolve(folder: &str, target: &str) -> String {
    let target =
        percent_decode_str(target).decode_utf8_lossy().replace('\\', "/").to_ascii_lowercase();
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in folder.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

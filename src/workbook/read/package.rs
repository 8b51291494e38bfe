//! Finds a workbook's sheets in its zip file. Parts may have any names: relationships lead from the
//! root to the workbook, and from there to each sheet.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufReader, Read, Seek};

use percent_encoding::percent_decode_str;
use zip::ZipArchive;
use zip::result::ZipError;

use super::xml::{Xml, damaged, refused, unescape};

/// A part's place in the zip file's directory.
pub type Part = usize;

pub struct Sheet {
    pub name: String,
    pub part: Part,
}

struct Relationship {
    /// The last word of its type, such as `worksheet`.
    kind: String,
    target: String,
}

pub struct Package<R> {
    archive: ZipArchive<BufReader<R>>,
    /// By their paths, as `resolve` spells them.
    parts: HashMap<String, Part>,
}

impl<R: Read + Seek + Send> Package<R> {
    pub fn open(mut file: R) -> io::Result<Self> {
        file.rewind()?;
        // This names the formats that are no zip file at all.
        if !crate::input::decode::open(Box::new(&mut file), true)?.is_zip {
            return Err(refused("this is not an xlsx workbook"));
        }
        let archive = ZipArchive::new(BufReader::new(file)).map_err(zip_error)?;
        if archive.has_duplicate_names() {
            return Err(damaged("two parts have one name"));
        }
        let paths =
            archive.file_names_raw().map(|name| resolve("", &String::from_utf8_lossy(name)));
        Ok(Self { parts: paths.zip(0..).collect(), archive })
    }

    pub fn read(&mut self, part: Part) -> io::Result<Xml<'_>> {
        Xml::new(Box::new(self.archive.by_index(part).map_err(zip_error)?))
    }

    fn read_path(&mut self, path: &str) -> io::Result<Xml<'_>> {
        let part =
            self.parts.get(path).ok_or_else(|| damaged(format_args!("{path} is missing")))?;
        self.read(*part)
    }

    /// In the workbook's order, without those that have no part.
    pub fn sheets(&mut self) -> io::Result<Vec<Sheet>> {
        let workbook = self.main_document()?;
        let mut named = Vec::new();
        let mut is_in_sheets = false;
        self.read_path(&workbook)?.each_element(|depth, element| {
            match (depth, element.name()) {
                (1, root) if root != "workbook" => return Err(refused(OTHER_ZIP)),
                (2, name) => is_in_sheets = name == "sheets",
                (3, "sheet") if is_in_sheets => {
                    let [name, id] =
                        [element.attribute("name")?, element.prefixed_attribute("id")?]
                            .map(|value| value.unwrap_or_default().into_owned());
                    named.push((name, id));
                }
                _ => {}
            }
            Ok(())
        })?;

        let (relationships, count) = (self.relationships(&workbook)?, named.len());
        let find = |(mut name, id): (String, String)| {
            unescape(&mut name);
            Some(Sheet { name, part: *self.parts.get(&relationships.get(&id)?.target)? })
        };
        let sheets = Vec::from_iter(named.into_iter().filter_map(find));
        if sheets.len() < count {
            let linked = relationships.into_values().filter(|link| link.kind == "worksheet");
            let present =
                linked.map(|link| link.target).filter(|path| self.parts.contains_key(path));
            self.check_none_is_lost(&sheets, present.collect())?;
        }
        Ok(sheets)
    }

    fn main_document(&mut self) -> io::Result<String> {
        if !self.parts.contains_key("_rels/.rels") {
            self.archive.validate_header_consistency().map_err(zip_error)?;
            return Err(refused(if self.parts.contains_key("mimetype") { ODS } else { OTHER_ZIP }));
        }
        match self.relationships("")?.into_values().find(|found| found.kind == "officeDocument") {
            Some(Relationship { target, .. }) if target.ends_with(".bin") => Err(refused(XLSB)),
            Some(Relationship { target, .. }) => Ok(target),
            None => Err(refused(OTHER_ZIP)),
        }
    }

    /// Those of the part at `source`, by their ids.
    fn relationships(&mut self, source: &str) -> io::Result<HashMap<String, Relationship>> {
        let (folder, name) = source.rsplit_once('/').unwrap_or(("", source));
        let (mut found, mut repeated) = (HashMap::new(), HashSet::new());
        self.read_path(&resolve(folder, &format!("_rels/{name}.rels")))?.each_element(
            |_, element| {
                if let (Some(id), Some(target)) =
                    (element.attribute("Id")?, element.attribute("Target")?)
                {
                    let kind = element.attribute("Type")?.unwrap_or_default();
                    let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                    let relationship = Relationship { kind, target: resolve(folder, &target) };
                    if let Some(earlier) = found.insert(id.to_string(), relationship)
                        && earlier.target != found[&*id].target
                    {
                        repeated.insert(id.into_owned());
                    }
                }
                Ok(())
            },
        )?;
        // Such an id leads nowhere, so its sheet counts as lost.
        found.retain(|id, _| !repeated.contains(id));
        Ok(found)
    }

    /// A sheet may have no part, as an old macro module has none. But a part can also be lost, and
    /// then the list would be short: the zip file's directory has no checksum. `declared` has paths
    /// that are known to be sheets.
    fn check_none_is_lost(
        &mut self,
        sheets: &[Sheet],
        mut declared: Vec<String>,
    ) -> io::Result<()> {
        self.archive.validate_header_consistency().map_err(zip_error)?;
        self.read_path("[content_types].xml")?.each_element(|_, element| {
            if element.attribute("ContentType")?.is_some_and(|kind| {
                kind.ends_with(".worksheet+xml") || kind.ends_with("macrosheet+xml")
            }) {
                declared.extend(element.attribute("PartName")?.map(|name| resolve("", &name)));
            }
            Ok(())
        })?;
        let found = HashSet::<Part>::from_iter(sheets.iter().map(|sheet| sheet.part));
        match declared
            .iter()
            .find(|&path| !self.parts.get(path).is_some_and(|part| found.contains(part)))
        {
            Some(path) => Err(damaged(format_args!("the sheet {path} is lost"))),
            None => Ok(()),
        }
    }
}

const ODS: &str = "this is an OpenDocument file, such as ods; save it as xlsx";
const XLSB: &str = "this is a binary workbook, xlsb; save it as xlsx";
const OTHER_ZIP: &str = "this is a zip file, but not an xlsx workbook";

fn zip_error(error: ZipError) -> io::Error {
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => refused(
            format!("this zip file is damaged, encrypted or packed in an unusual way: {error}"),
        ),
        ZipError::Io(error) => damaged(error),
        _ => damaged(error),
    }
}

/// The path that `target` means in `folder`. Writers differ in slashes, case and `%20`.
fn resolve(folder: &str, target: &str) -> String {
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

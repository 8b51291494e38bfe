//! One spelling for the path of a part.

use percent_encoding::percent_decode_str;

/// The path of the part that has `name` in the zip file.
pub fn path_of(name: &[u8]) -> String {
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

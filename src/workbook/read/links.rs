//! What the `[1]` in a formula stands for.

use std::io;

use super::package::Package;
use crate::workbook::budget::Budget;

/// The target of the link whose part is at `path`: a file as it is stored, or `service|topic`.
pub fn read_link(package: &mut Package<'_>, path: &str, mut budget: Budget) -> io::Result<String> {
    let relationships = package.any_relationships(path, &mut budget)?;
    let mut target = String::new();
    package.each_element(path, |_, element| {
        match element.name() {
            "externalBook" | "oleLink" => {
                if let Some(id) = element.relationship_id()?.filter(|id| !id.is_empty()) {
                    target.clone_from(&relationships.require(&id, "target of the link")?.target);
                }
            }
            "ddeLink" => {
                target = format!("{}|{}", element.text("ddeService")?, element.text("ddeTopic")?);
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(target)
}

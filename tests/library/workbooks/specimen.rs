//! A workbook with every kind of entry and of part, for the tests and the fuzz target.

use super::pack::{self, Parts};

const CELLS: &str = r#"<row r="2"><c r="A2"><v>7</v></c><c r="B2"><f>A2*Rate</f></c><c r="C2"><f t="array" ref="C2:C3">A2:A3</f></c></row>"#;

const OVERLAYS: &str = r##"
<conditionalFormatting sqref="D4:D8 B10:D10">
  <cfRule><formula>A4&gt;$K$1</formula></cfRule>
  <cfRule><dataBar><cfvo val="1e3"/><cfvo val="$K$2"/><cfvo type="max"/></dataBar></cfRule>
</conditionalFormatting>
<dataValidations>
  <dataValidation sqref="C:C"><formula1>B1</formula1><formula2>9</formula2></dataValidation>
</dataValidations>
<extLst><ext>
  <x:conditionalFormatting><x:cfvo><m:f>5</m:f></x:cfvo><m:f>Report!E5</m:f><m:sqref>#REF! E6</m:sqref></x:conditionalFormatting>
  <x:sparkline><m:f>Data!A2:E2</m:f><m:sqref>F2</m:sqref></x:sparkline>
</ext></extLst>
</worksheet>"##;

const LISTS: &str = r#"
<externalReferences><externalReference r:id="book"/><externalReference r:id="dde"/></externalReferences>
<definedNames>
  <definedName name="Rate">Data!$A$2</definedName>
  <definedName name="Next" localSheetId="1" hidden="1">Report!B1</definedName>
  <definedName name="Empty"/>
</definedNames>
</workbook>"#;

/// Paths under `xl`, and what they hold.
const PARTS: [(&str, &str); 8] = [
    (
        "table.xml",
        r#"<table name="T1" displayName="Sales" ref="A1:B3"><tableColumn name="Id"/><tableColumn name="Net"/></table>"#,
    ),
    ("drawing.xml", r#"<wsDr><c:chart r:id="b"/><cx:chart r:id="a"/></wsDr>"#),
    (
        "line.xml",
        "<chartSpace><c:f>Data!$B$1</c:f><c:f>Data!$B$2:$B$3</c:f><c:f>Data!$B$1</c:f></chartSpace>",
    ),
    ("funnel.xml", "<chartSpace><cx:nf>Data!$A$1</cx:nf></chartSpace>"),
    ("pivot.xml", r#"<pivotTableDefinition name="Totals"/>"#),
    (
        "cache.xml",
        r#"<pivotCacheDefinition><worksheetSource ref="A1:B3" sheet="Data"/></pivotCacheDefinition>"#,
    ),
    ("book.xml", r#"<externalLink><externalBook r:id="path"/></externalLink>"#),
    ("dde.xml", r#"<externalLink><ddeLink ddeService="MT4" ddeTopic="BID"/></externalLink>"#),
];

/// The id, kind and target of a relationship.
type Link = [&'static str; 3];

const LINKS: [(&str, &[Link]); 5] = [
    ("worksheets/_rels/sheet1.xml.rels", &[["t", "table", "../table.xml"]]),
    (
        "worksheets/_rels/sheet2.xml.rels",
        &[["p", "pivotTable", "../pivot.xml"], ["d", "drawing", "../drawing.xml"]],
    ),
    ("_rels/drawing.xml.rels", &[["a", "chartEx", "funnel.xml"], ["b", "chart", "line.xml"]]),
    ("_rels/pivot.xml.rels", &[["c", "pivotCacheDefinition", "cache.xml"]]),
    ("_rels/book.xml.rels", &[["path", "externalLinkPath", "../My%20Rates.xlsx"]]),
];

/// The tags of `links`, and the end of their part.
fn relationships(links: &[Link]) -> String {
    let tag = |[id, kind, target]: &Link| {
        format!(r#"<Relationship Id="{id}" Type="a/{kind}" Target="{target}"/>"#)
    };
    String::from_iter(links.iter().map(tag)) + "</Relationships>"
}

pub fn parts() -> Parts {
    let mut parts = pack::parts(&[("Data", CELLS.as_bytes()), ("Report", b"")]);
    let links = [["book", "externalLink", "book.xml"], ["dde", "externalLink", "dde.xml"]];
    for (path, bytes) in &mut parts {
        let ending = match path.as_str() {
            "xl/worksheets/sheet1.xml" => OVERLAYS,
            "xl/workbook.xml" => LISTS,
            "xl/_rels/workbook.xml.rels" => &relationships(&links),
            _ => continue,
        };
        // It takes the place of the last tag.
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'<').unwrap());
        bytes.extend(ending.bytes());
    }
    parts.extend(PARTS.map(|(path, text)| (format!("xl/{path}"), text.into())));
    parts.extend(LINKS.map(|(path, links)| {
        (format!("xl/{path}"), format!("<Relationships>{}", relationships(links)).into())
    }));
    parts
}

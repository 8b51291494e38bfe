//! What the brackets of a table reference select.

/// Some of a table's rows, and some of its columns.
#[derive(Debug, Default, PartialEq)]
pub struct Selection {
    pub headers: bool,
    pub data: bool,
    pub totals: bool,
    /// The row of data that the formula stands in.
    pub this_row: bool,
    /// The names of one column, or of the two that end a run. None means all.
    pub columns: Vec<String>,
}

impl Selection {
    /// Reads `[Net]`, `[@Net]`, `[[#Totals],[Net]:[Tax]]` and the like.
    pub fn read(brackets: &str) -> Self {
        let inner = brackets.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let (mut selection, mut inner) = (Self::default(), inner.unwrap_or_default());
        if let Some(rest) = inner.trim_start().strip_prefix('@') {
            (selection.this_row, inner) = (true, rest);
        }
        if inner.trim_start().starts_with('[') {
            while let Some((_, rest)) = inner.split_once('[') {
                inner = selection.add_item(rest);
            }
        } else if !inner.is_empty() {
            selection.add_item(inner);
        }
        selection.data |= !(selection.headers || selection.totals || selection.this_row);
        selection
    }

    /// Takes the item that `text` starts with, and returns what follows its bracket.
    fn add_item<'a>(&mut self, text: &'a str) -> &'a str {
        let (mut item, mut characters) = (String::new(), text.chars());
        while let Some(character) = characters.next().filter(|&character| character != ']') {
            item.extend(if character == '\'' { characters.next() } else { Some(character) });
        }
        // A column's own `#` is escaped.
        let keyword = if text.trim_start().starts_with('#') {
            item.to_ascii_lowercase()
        } else {
            String::new()
        };
        match keyword.trim() {
            "#all" => (self.headers, self.data, self.totals) = (true, true, true),
            "#headers" => self.headers = true,
            "#data" => self.data = true,
            "#totals" => self.totals = true,
            "#this row" => self.this_row = true,
            _ => self.columns.push(item),
        }
        characters.as_str()
    }
}

#[test]
fn brackets_select_rows_and_columns() {
    for (brackets, rows, columns) in [
        ("[]", "data", &[][..]),
        ("[Net ]", "data", &["Net "]),
        ("['#a'[''']]", "data", &["#a[']"]),
        ("[#all]", "headers data totals", &[]),
        ("[ [#Headers] , [#Data] , [a,b] ]", "headers data", &["a,b"]),
        ("[[#This Row],[Net]:[Tax]]", "this_row", &["Net", "Tax"]),
        ("[@Net]", "this_row", &["Net"]),
        ("[@[Net]:[Tax]]", "this_row", &["Net", "Tax"]),
        ("[@]", "this_row", &[]),
    ] {
        let expected = Selection {
            headers: rows.contains("headers"),
            data: rows.contains("data"),
            totals: rows.contains("totals"),
            this_row: rows.contains("this_row"),
            columns: columns.iter().map(ToString::to_string).collect(),
        };
        assert_eq!(Selection::read(brackets), expected, "{brackets}");
    }
}

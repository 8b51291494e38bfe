//! Splits a list of areas, such as `$A$1:$B$2,$D$4` or `A1:B2 D4`. It reads none of them.

use memchr::memchr;

use super::sheet::quoted_length;
use crate::bytes::split_run;
use crate::invalid::Invalid;

/// One item of a list.
pub struct Item<'a> {
    /// What should be an area. It is empty in `A1,,B2`, and after the comma of `A1,`.
    pub text: &'a [u8],
    /// What stands between it and the next: spaces, with at most one comma or semicolon among
    /// them. It is empty after the last item.
    pub gap: &'a [u8],
}

/// The items of `list`, of which there is at least one.
pub fn items(list: &[u8]) -> impl Iterator<Item = Result<Item<'_>, Invalid>> {
    let mut rest = Some(list);
    std::iter::from_fn(move || {
        let (text, after_text) = split_item(rest?);
        let (gap, after_gap) = after_text.split_at(gap_length(after_text));
        rest = (!gap.is_empty()).then_some(after_gap);
        // `Q1 Data!A1` is more likely a sheet's name that lacks its quotes than two areas.
        let is_unclear = gap.iter().all(|&byte| byte == b' ')
            && split_item(after_gap).0.contains(&b'!')
            && !text.contains(&b'!');
        Some(if is_unclear { Err(Invalid::UnclearSheet) } else { Ok(Item { text, gap }) })
    })
}

fn split_item(text: &[u8]) -> (&[u8], &[u8]) {
    // A quoted sheet's name, or a workbook's in brackets, may hold what would end an item.
    let enclosed = match text.first() {
        // A span whose ends have quotes of their own is one invalid area, and is reported as that.
        Some(b'\'') => quoted_length(text).and_then(|first| match &text[first..] {
            [b':', b'\'', ..] => Some(first + 1 + quoted_length(&text[first + 1..])?),
            _ => Some(first),
        }),
        Some(b'[') => memchr(b']', text),
        _ => Some(0),
    };
    let enclosed = enclosed.unwrap_or(text.len());
    let (plain, _) = split_run(&text[enclosed..], |byte| !matches!(byte, b',' | b';' | b' '));
    text.split_at(enclosed + plain.len())
}

fn gap_length(text: &[u8]) -> usize {
    let after_spaces = |text| split_run(text, |&byte| byte == b' ').1;
    let rest = match after_spaces(text) {
        [b',' | b';', rest @ ..] => after_spaces(rest),
        rest => rest,
    };
    text.len() - rest.len()
}

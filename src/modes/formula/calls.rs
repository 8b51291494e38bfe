//! Where LET and LAMBDA declare names. In `LAMBDA(r,c,r*c)`, the names look like R1C1 references.

use super::reference::is_token_byte;

/// The brackets that are open, as a stack of two bits each. It forgets all but the innermost 64,
/// which is as deep as Excel nests functions.
#[derive(Default)]
pub struct Calls(u128);

const OTHER: u128 = 0;
const LAMBDA: u128 = 1;
/// The arguments of LET are a name and a value by turns.
const LET_NAME: u128 = 2;
const LET_VALUE: u128 = 3;

impl Calls {
    /// Follows a byte that is not part of a token. `before` is all of the formula before it.
    #[inline]
    pub fn pass(&mut self, before: &[u8], byte: u8) {
        self.0 = match byte {
            b'(' if ends_in_token(before, b"LET") => self.0 << 2 | LET_NAME,
            b'(' if ends_in_token(before, b"LAMBDA") => self.0 << 2 | LAMBDA,
            b'(' | b'{' => self.0 << 2 | OTHER,
            b')' | b'}' => self.0 >> 2,
            b',' | b';' if self.innermost() >= LET_NAME => self.0 ^ (LET_NAME ^ LET_VALUE),
            _ => self.0,
        };
    }

    /// Whether the token that `rest` follows declares a name. The last argument never does.
    #[inline]
    pub fn is_declaration(&self, rest: &[u8]) -> bool {
        matches!(self.innermost(), LAMBDA | LET_NAME)
            && matches!(rest.trim_ascii_start(), [b',' | b';', ..])
    }

    fn innermost(&self) -> u128 {
        self.0 & 3
    }
}

fn ends_in_token<const N: usize>(text: &[u8], token: &[u8; N]) -> bool {
    text.split_last_chunk::<N>().is_some_and(|(before, end)| {
        end.eq_ignore_ascii_case(token) && !before.last().is_some_and(is_token_byte)
    })
}

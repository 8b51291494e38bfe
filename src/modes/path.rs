//! Paths on the alphabet board of LeetCode 1138, whose rows are `abcde` to `uvwxy`, and then `z`.

use crate::bytes::{push_start, trim};
use crate::invalid::Invalid;
use crate::record::{Convert, FastPath, OneByOne};
use crate::simd::Instructions;

const WIDTH: usize = 5;
const LETTERS: usize = 26;
const Z: usize = LETTERS - 1;

/// Which of the shortest paths to take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Sideways first, unless standing on `z`.
    #[default]
    Horizontal,
    /// Up or down first, unless going to `z`, as LeetCode 1138 prints it.
    Vertical,
}

/// Options for the alphabet board. By default words become moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathOptions {
    /// Which of the shortest paths to take.
    pub order: Order,
    /// Turn moves back into words, in whatever order they are.
    pub decode: bool,
}

/// The moves from one letter to another with their `!`, and their number in the last byte.
type Leg = [u8; 16];
type Legs = [[Leg; LETTERS]; LETTERS];

static HORIZONTAL: Legs = legs(Order::Horizontal);
static VERTICAL: Legs = legs(Order::Vertical);

const fn legs(order: Order) -> Legs {
    let mut legs = [[[0; 16]; LETTERS]; LETTERS];
    let mut pair = 0;
    while pair < LETTERS * LETTERS {
        let from = pair / LETTERS;
        let to = pair % LETTERS;
        legs[from][to] = leg(from, to, order);
        pair += 1;
    }
    legs
}

const fn leg(from: usize, to: usize, order: Order) -> Leg {
    // `z` has no neighbour beside it, so it is entered last and left first.
    let sideways_first = match order {
        Order::Horizontal => from != Z,
        Order::Vertical => to == Z,
    };
    let mut leg = [b'!'; 16];
    let mut length = 0;
    let mut at = from;
    while at != to {
        let is_sideways = at % WIDTH != to % WIDTH && (sideways_first || at / WIDTH == to / WIDTH);
        (leg[length], at) = match is_sideways {
            true if at % WIDTH < to % WIDTH => (b'R', at + 1),
            true => (b'L', at - 1),
            false if at < to => (b'D', at + WIDTH),
            false => (b'U', at - WIDTH),
        };
        length += 1;
    }
    leg[15] = length as u8 + 1;
    leg
}

/// Appends the moves for the letters at the start of `text`, and returns how many letters it has.
#[inline(always)]
fn push_moves(text: &[u8], order: Order, out: &mut Vec<u8>) -> usize {
    let legs = if order == Order::Horizontal { &HORIZONTAL } else { &VERTICAL };
    let mut from = 0;
    for (index, byte) in text.iter().enumerate() {
        let to = usize::from((byte | 0x20).wrapping_sub(b'a'));
        let Some(leg) = legs[from].get(to) else { return index };
        push_start(out, leg, leg[15].into());
        from = to;
    }
    text.len()
}

/// Appends the letters that `moves` pick, up to a byte that is no move on the board. Returns how
/// many moves were made up to the last pick, and how many in all.
#[inline(always)]
fn push_word(moves: &[u8], out: &mut Vec<u8>) -> (usize, usize) {
    let mut at = 0;
    let mut last_pick = 0;
    for (index, step) in moves.iter().enumerate() {
        at = match step.to_ascii_uppercase() {
            b'!' => {
                out.push(b'a' + at as u8);
                last_pick = index + 1;
                at
            }
            b'U' if at >= WIDTH => at - WIDTH,
            b'D' if at + WIDTH <= Z => at + WIDTH,
            b'L' if at % WIDTH > 0 => at - 1,
            b'R' if at % WIDTH < WIDTH - 1 && at != Z => at + 1,
            _ => return (last_pick, index),
        };
    }
    (last_pick, moves.len())
}

/// The word of `Input: target = "word"`, as LeetCode shows it. The first word may be left out.
fn leetcode_word(text: &[u8]) -> Option<&[u8]> {
    let rest = text.strip_prefix(b"Input:").unwrap_or(text);
    let value = trim(trim(trim(rest).strip_prefix(b"target")?).strip_prefix(b"=")?);
    value.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

impl Convert for PathOptions {
    fn convert(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid> {
        if self.decode {
            let (last_pick, made) = push_word(text, out);
            return match text.get(made).map(u8::to_ascii_uppercase) {
                Some(b'U' | b'D' | b'L' | b'R') => Err(Invalid::LeavesBoard { position: made + 1 }),
                Some(_) => Err(Invalid::NotAMove { position: made + 1 }),
                None if last_pick < made => Err(Invalid::TrailingMoves { position: last_pick + 1 }),
                None => Ok(()),
            };
        }
        let word = leetcode_word(text).unwrap_or(text);
        match push_moves(word, self.order, out) {
            letters if letters == word.len() => Ok(()),
            letters => Err(Invalid::NotALetter { position: letters + 1 }),
        }
    }

    fn fast_path(&self, _: Instructions) -> Box<dyn FastPath> {
        if self.decode {
            return Box::new(OneByOne(|text: &_, out: &mut _| Some(push_word(text, out).0)));
        }
        let order = self.order;
        Box::new(OneByOne(move |text: &_, out: &mut _| Some(push_moves(text, order, out))))
    }
}

/// A shortest run of moves that spells `word` on the alphabet board, starting at `a`.
///
/// ```
/// use cellflip::{Order, path_moves};
///
/// assert_eq!(path_moves("leet", Order::Vertical)?, "DDR!UURRR!!DDD!");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// If `word` has anything but the letters from a to z, in either case.
pub fn path_moves(word: &str, order: Order) -> Result<String, Invalid> {
    PathOptions { order, decode: false }.convert_string(word)
}

/// The word that `moves` spell on the alphabet board, starting at `a`.
///
/// ```
/// assert_eq!(cellflip::path_word("RR!DDRR!UUL!R!")?, "code");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// If a character is no move, a move leaves the board, or moves follow the last `!`.
pub fn path_word(moves: &str) -> Result<String, Invalid> {
    PathOptions { decode: true, ..PathOptions::default() }.convert_string(moves)
}

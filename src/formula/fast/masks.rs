//! Checks the grammar of a batch of formulas, 64 bytes at a time, and picks the words that may hold a
//! reference. Its rules are those of `grammar`, but stricter: an intersection, for one, is declined.
//!
//! A mask has a bit for each byte of a block. Shifting it left by one gives the bytes that follow
//! those, so a rule such as "no value follows a value" is a shift and an AND. Adding a bit to a run of
//! bits carries it to the byte after the run, which passes over spaces or finds a word's end.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

use super::skeleton::{GROUP, LEAD, Skeleton};
use crate::bytes::appender::seldom;
use crate::bytes::mask::BLOCK;
use crate::simd::{Cpu, run_on};

const BLOCKS: usize = GROUP / BLOCK;

/// A bit for each byte of a group. The compiler keeps it in vectors.
#[derive(Clone, Copy, Default)]
struct Mask([u64; BLOCKS]);

impl Mask {
    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|block| join(self.0[block], other.0[block])))
    }

    /// The byte after each of these. `last` is what one group hands on to the next.
    #[inline(always)]
    fn after(self, last: &mut Self) -> Self {
        self.zip(self.carries(last), |bytes, carry| bytes << 1 | carry)
    }

    /// The first byte that is not in `run`, after each of these, which are in it. A run that covers a
    /// whole block loses them.
    #[inline(always)]
    fn past(self, run: Self, last: &mut Self) -> Self {
        let sum = run.zip(self, u64::wrapping_add);
        sum.zip((self | run & !sum).carries(last), u64::wrapping_add) & !run
    }

    /// The last bit of the block before each.
    #[inline(always)]
    fn carries(self, last: &mut Self) -> Self {
        let before = std::mem::replace(last, self).0[BLOCKS - 1];
        Self(from_fn(|block| if block == 0 { before } else { self.0[block - 1] } >> 63))
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(u64::not))
    }
}

/// A block, and the bytes round it.
#[derive(Clone, Copy)]
struct Window<'a>(&'a [u8; LEAD + BLOCK + LEAD]);

impl Window<'_> {
    #[inline(always)]
    fn byte(self, cpu: impl Cpu, byte: u8) -> u64 {
        cpu.byte_mask::<BLOCK>(&self.0[LEAD..].as_chunks().0[0], byte)
    }

    /// The bytes that `are_wanted`. That gets each byte, and a way to those that are so far from it.
    /// The compiler tests all at once, so long as there is no branch: write `|` for `||`.
    #[inline(always)]
    fn bytes(self, cpu: impl Cpu, are_wanted: impl Fn(u8, &dyn Fn(isize) -> u8) -> bool) -> u64 {
        let mut flags = [0; BLOCK];
        for (at, flag) in (LEAD..).zip(&mut flags) {
            let is_wanted =
                are_wanted(self.0[at], &|offset| self.0[at.wrapping_add_signed(offset)]);
            *flag = u8::from(is_wanted).wrapping_neg();
        }
        cpu.byte_mask(&flags, u8::MAX)
    }
}

#[inline(always)]
fn is_axis(byte: u8) -> bool {
    (byte | 0x20 == b'r') | (byte | 0x20 == b'c')
}

/// Whether `byte` is one that the rules here don't know.
#[inline(always)]
fn is_rare<const R1C1: bool>(byte: u8, near: &dyn Fn(isize) -> u8) -> bool {
    let is_sign = (byte | 4 == b'\'') | (byte == b'%') | (byte & 0xdf == b'@');
    let may_be_xml = (byte == b'&') & (near(5) == b';');
    let is_bracket = if R1C1 {
        // The brackets of an offset are part of its word. This parenthesis may be LET's or LAMBDA's.
        let has_number = near(1).is_ascii_digit() | (near(1) == b'-') & near(2).is_ascii_digit();
        let small = |offset| near(offset) | 0x20;
        let may_declare =
            (small(-3) == b'l') & (small(-1) == b't') | (small(-3) == b'b') & (small(-1) == b'a');
        (byte == b'[') & !(is_axis(near(-1)) & has_number) | (byte == b'(') & may_declare
    } else {
        (byte == b'[') | (byte == b']')
    };
    is_sign | may_be_xml | is_bracket | !(b' '..=b'z').contains(&byte)
}

/// The bytes of a group, by their kinds. Those in strings count too.
#[derive(Clone, Default)]
struct Classes {
    strings: Mask,
    line_feeds: Mask,
    /// With all else that a name may have, and with the brackets and the minus of an offset.
    letters: Mask,
    digits: Mask,
    dots: Mask,
    dollars: Mask,
    colons: Mask,
    bangs: Mask,
    opens: Mask,
    closes: Mask,
    spaces: Mask,
    separators: Mask,
    signs: Mask,
    /// These three are only for R1C1. The last is a parenthesis before a number.
    axes: Mask,
    brackets: Mask,
    offsets: Mask,
    /// What the rules make of them.
    picked: Mask,
    faults: Mask,
}

#[derive(Default)]
pub struct Scanner {
    groups: Vec<Classes>,
    /// The ends of the picked words and of the LFs, and then junk.
    pub picks: Vec<u32>,
}

impl Scanner {
    /// Returns how many picks there are. Each stage has a loop of its own, or they would run out of registers.
    pub fn scan<const R1C1: bool>(&mut self, cpu: impl Cpu, skeleton: &mut Skeleton) -> usize {
        let count = (skeleton.places.get(skeleton.places.count - 1).end + 1 - LEAD) / GROUP + 1;
        self.groups.resize(self.groups.len().max(count), Classes::default());
        self.picks.resize(self.picks.len().max(count * GROUP + BLOCK), 0);
        let groups = &mut self.groups[..count];
        run_on!(cpu, find_strings::<R1C1>(cpu, skeleton, groups));
        run_on!(cpu, classify::<R1C1>(cpu, &skeleton.bytes, groups));
        run_on!(cpu, {
            let mut carries = Default::default();
            for group in &mut *groups {
                // The compiler must take one group at a time, or it gathers each mask from several.
                std::hint::black_box(());
                (group.picked, group.faults) = group.apply_rules::<R1C1>(&mut carries);
            }
        });
        run_on!(cpu, pick(cpu, skeleton, groups, &mut self.picks))
    }
}

/// Finds the strings, and deals with each rare byte outside them.
#[inline(always)]
fn find_strings<const R1C1: bool>(cpu: impl Cpu, skeleton: &mut Skeleton, groups: &mut [Classes]) {
    let (mut start, mut inside, mut known) = (LEAD, 0u64, 0);
    for group in groups {
        for (strings, line_feeds) in group.strings.0.iter_mut().zip(&mut group.line_feeds.0) {
            let Some(window) = skeleton.bytes[start - LEAD..].first_chunk().map(Window) else {
                return;
            };
            let (quotes, ends) = (window.byte(cpu, b'"'), window.byte(cpu, b'\n'));
            let rare = window.bytes(cpu, is_rare::<R1C1>) & !ends;
            inside = cpu.between_pairs(quotes) ^ (inside >> 63).wrapping_neg();
            while inside & ends != 0 {
                // A string that is not closed must not reach into the next formula.
                let end = (inside & ends).trailing_zeros();
                inside ^= u64::MAX << end;
                skeleton.decline(start + end as usize);
            }
            if rare & !inside != 0 {
                known = skeleton.blank_rare_tokens(start, rare & !inside, known);
            }
            (*strings, *line_feeds, start) = (inside | quotes, ends, start + BLOCK);
        }
    }
}

#[inline(always)]
fn classify<const R1C1: bool>(cpu: impl Cpu, bytes: &[u8], groups: &mut [Classes]) {
    for (group, start) in groups.iter_mut().zip((0..).step_by(GROUP)) {
        let bytes = &bytes[start..][..LEAD + GROUP + LEAD];
        for block in 0..BLOCKS {
            let window = Window(&bytes[block * BLOCK..].as_chunks().0[0]);
            // The rare signs among these have declined their formulas already.
            group.letters.0[block] = window.bytes(cpu, |byte, near| {
                (byte >= b'?') & (byte != b'^') | R1C1 & (byte == b'-') & (near(-1) == b'[')
            });
            group.digits.0[block] = window.bytes(cpu, |byte, _| byte.is_ascii_digit());
            group.dots.0[block] = window.byte(cpu, b'.');
            group.dollars.0[block] = window.byte(cpu, b'$');
            group.colons.0[block] = window.byte(cpu, b':');
            group.bangs.0[block] = window.byte(cpu, b'!');
            group.opens.0[block] = window.byte(cpu, b'(');
            group.closes.0[block] = window.byte(cpu, b')');
            group.spaces.0[block] = window.byte(cpu, b' ');
            group.separators.0[block] =
                window.bytes(cpu, |byte, _| (byte == b',') | (byte == b';'));
            group.signs.0[block] = window.bytes(cpu, |byte, _| (byte == b'+') | (byte == b'-'));
            if R1C1 {
                group.axes.0[block] = window.bytes(cpu, |byte, _| is_axis(byte));
                group.brackets.0[block] =
                    window.bytes(cpu, |byte, _| (byte == b'[') | (byte == b']'));
                group.offsets.0[block] = window
                    .bytes(cpu, |byte, near| (byte == b'(') & (b'+'..=b'9').contains(&near(1)));
            }
        }
    }
}

impl Classes {
    /// Returns the picks and the faults. Each shift and each addition has one of the `carries`, and a
    /// word's end is the byte after it.
    #[inline(always)]
    fn apply_rules<const R1C1: bool>(&self, carries: &mut [Mask; 15]) -> (Mask, Mask) {
        let &Self { strings, line_feeds, letters, digits, dots, dollars, colons, signs, .. } = self;
        let [bangs, opens, closes, spaces, separators] =
            [self.bangs, self.opens, self.closes, self.spaces, self.separators]
                .map(|class| class & !strings);
        let words = (letters | digits | dots | dollars) & !strings;
        let after_word = words.after(&mut carries[0]);
        let (starts, ends) = (words & !after_word, after_word & !words);
        // A number's first dot counts as a digit, and any other dot as a letter.
        let points = (starts & digits).past(digits, &mut carries[1]) & dots;
        let (firsts, after_digit) =
            (words & !digits & !points, (digits | points).after(&mut carries[2]));
        let has_letter = firsts.past(words, &mut carries[3]);

        // Besides what ends like a cell, these go to the tokenizer: `$A`, `A:A`, `R1C`, `1E5` and `.High`.
        let mut unusual =
            dollars | colons.after(&mut carries[4]) | after_digit & firsts | starts & dots;
        let mut picked = has_letter & after_digit & !(opens | bangs) | ends & colons;
        if R1C1 {
            // A word of four letters is no reference, and no German `ZS(-1)`. Those at the edge of a block
            // are missed, which only picks a word too many.
            let four = (letters & words & !self.brackets)
                .0
                .map(|one| one & one << 1 & one << 2 & one << 3);
            let is_short = has_letter & !Mask(four).past(words, &mut carries[5]);
            let is_bare = ends & !(words & !self.axes).past(words, &mut carries[6]);
            picked = picked | is_short & (after_digit | self.offsets) | is_bare;
            unusual = unusual | self.brackets | dots & firsts;
        }
        picked = picked | (unusual & words).past(words, &mut carries[7]);
        // `Q1!` is a sheet and `LOG10(` a function, so they are picked with their sign. No cell ends in that.
        let stops = picked & (opens | bangs);
        picked = picked & !stops | (stops | line_feeds).after(&mut carries[8]);

        // One word comes before a `!`, and that is not after another.
        let after_bang = bangs.after(&mut carries[9]);
        let bad_sheets = after_bang & !firsts
            | bangs & (!ends | (after_bang & words).past(words, &mut carries[10]));

        // Values and operators take turns, but for signs and empty arguments.
        let (calls, values) = (opens & has_letter, words | strings | opens);
        let value_ends = ends & !calls
            | strings.after(&mut carries[11]) & !strings
            | closes.after(&mut carries[12]);
        let after_value =
            value_ends & !spaces | (value_ends & spaces).past(spaces, &mut carries[13]);
        let after_nothing = (separators | calls).after(&mut carries[14]) & (separators | closes);
        let bad_turns =
            after_value & values | !(after_value | values | spaces | signs | after_nothing);
        let too_long = words
            .zip(spaces, |words, spaces| u64::from((words == u64::MAX) | (spaces == u64::MAX)));
        (picked, bad_sheets | bad_turns | too_long)
    }
}

/// Lists the picks, pairs the parentheses, and hands on the faults. Returns how many picks there are.
#[inline(always)]
fn pick(cpu: impl Cpu, skeleton: &mut Skeleton, groups: &[Classes], picks: &mut [u32]) -> usize {
    let (mut start, mut count, mut depth) = (LEAD as u32, 0, 0);
    for group in groups {
        for block in 0..BLOCKS {
            count += cpu.offsets::<8>(group.picked.0[block], start, &mut picks[count..]);
            let [opens, closes] =
                [group.opens, group.closes].map(|class| class.0[block] & !group.strings.0[block]);
            let (mut stops, mut faults) =
                (closes | group.line_feeds.0[block], group.faults.0[block]);
            let balance = |bytes: u64| {
                (opens & bytes).count_ones() as i32 - (closes & bytes).count_ones() as i32
            };
            while stops != 0 {
                let passed = stops ^ (stops - 1);
                // It is never negative, and it is 0 at an LF.
                let open = depth + balance(passed);
                if open as u32
                    > std::hint::select_unpredictable(
                        closes & stops & passed == 0,
                        0,
                        i32::MAX as u32,
                    )
                {
                    seldom();
                    (faults, depth) = (faults | stops & passed, depth - open);
                }
                stops &= stops - 1;
            }
            if faults != 0 {
                skeleton.check_faults(start as usize, faults);
            }
            (start, depth) = (start + BLOCK as u32, depth + balance(u64::MAX));
        }
    }
    count
}

//! Checks the grammar of a batch of formulas, 64 bytes at a time, and picks the words that may hold a
//! reference. Its rules are those of `grammar`, but stricter: an intersection, for one, is declined.
//!
//! A mask has a bit for each byte of a block. Shifting it left by one gives the bytes that follow
//! those, so a rule such as "no value follows a value" is a shift and an AND. Adding a bit to a run of
//! bits carries it to the byte after the run, which passes over spaces or finds a word's end.

use std::hint::select_unpredictable;
use std::mem::replace;

use super::skeleton::{GROUP, LEAD, Skeleton};
use crate::bytes::appender::seldom;
use crate::bytes::mask::BLOCK;
use crate::simd::{Cpu, run_on};

const BLOCKS: usize = GROUP / BLOCK;

/// A mask for each block of a group. They lie side by side, so the compiler can load them as a vector.
type Masks = [u64; BLOCKS];

/// What one shift or one addition hands on from a block to the next, in its top bit.
#[derive(Default)]
struct Carry(u64);

impl Carry {
    /// The byte after each of `bytes`.
    #[inline(always)]
    fn after(&mut self, bytes: u64) -> u64 {
        bytes << 1 | replace(&mut self.0, bytes) >> 63
    }

    /// The first byte that is not in `run`, after each of `bytes`, which are in it. A run that covers a
    /// whole block loses them: so no carry waits for the last, and a group's blocks can go together.
    #[inline(always)]
    fn past(&mut self, bytes: u64, run: u64) -> u64 {
        let sum = run.wrapping_add(bytes);
        sum.wrapping_add(replace(&mut self.0, bytes | run & !sum) >> 63) & !run
    }
}

/// A block, and the bytes round it.
struct Window<'a, C>(C, &'a [u8; LEAD + BLOCK + LEAD]);

impl<C: Cpu> Window<'_, C> {
    /// The bytes that are one of `signs`.
    #[inline(always)]
    fn any<const N: usize>(&self, signs: &[u8; N]) -> u64 {
        self.bytes(|byte, _| signs.iter().fold(false, |is_one, &sign| is_one | (byte == sign)))
    }

    /// The bytes that `are_wanted`. That gets each byte, and a way to those that are so far from it.
    /// The compiler tests all at once, so long as there is no branch: write `|` for `||`.
    #[inline(always)]
    fn bytes(&self, are_wanted: impl Fn(u8, &dyn Fn(isize) -> u8) -> bool) -> u64 {
        let (Self(cpu, bytes), mut flags) = (self, [0; BLOCK]);
        for (at, flag) in (LEAD..).zip(&mut flags) {
            let is_wanted = are_wanted(bytes[at], &|offset| bytes[at.wrapping_add_signed(offset)]);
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
    strings: Masks,
    line_feeds: Masks,
    /// With all else that a name may have, and with the brackets and the minus of an offset.
    letters: Masks,
    digits: Masks,
    dots: Masks,
    dollars: Masks,
    colons: Masks,
    bangs: Masks,
    opens: Masks,
    closes: Masks,
    spaces: Masks,
    separators: Masks,
    signs: Masks,
    /// These three are only for R1C1. The last is a parenthesis before a number.
    axes: Masks,
    brackets: Masks,
    offsets: Masks,
    /// What the rules make of them.
    picked: Masks,
    faults: Masks,
}

#[derive(Default)]
pub struct Scanner {
    groups: Vec<Classes>,
    /// Where the [`LEAD`] bytes up to the end of each picked word or LF start, and then junk.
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
                for block in 0..BLOCKS {
                    group.apply_rules::<R1C1>(block, &mut carries);
                }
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
        for (strings, line_feeds) in group.strings.iter_mut().zip(&mut group.line_feeds) {
            let window = Window(cpu, &skeleton.bytes[start - LEAD..].as_chunks().0[0]);
            let (quotes, ends) = (window.any(b"\""), window.any(b"\n"));
            let rare = window.bytes(is_rare::<R1C1>) & !ends;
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
            let window = Window(cpu, &bytes[block * BLOCK..].as_chunks().0[0]);
            // The rare signs among these have declined their formulas already.
            group.letters[block] = window.bytes(|byte, near| {
                (byte >= b'?') & (byte != b'^') | R1C1 & (byte == b'-') & (near(-1) == b'[')
            });
            group.digits[block] = window.bytes(|byte, _| byte.is_ascii_digit());
            group.dots[block] = window.any(b".");
            group.dollars[block] = window.any(b"$");
            group.colons[block] = window.any(b":");
            group.bangs[block] = window.any(b"!");
            group.opens[block] = window.any(b"(");
            group.closes[block] = window.any(b")");
            group.spaces[block] = window.any(b" ");
            group.separators[block] = window.any(b",;");
            group.signs[block] = window.any(b"+-");
            if R1C1 {
                group.axes[block] = window.bytes(|byte, _| is_axis(byte));
                group.brackets[block] = window.any(b"[]");
                group.offsets[block] =
                    window.bytes(|byte, near| (byte == b'(') & (b'+'..=b'9').contains(&near(1)));
            }
        }
    }
}

impl Classes {
    /// Finds the picks and the faults of a block. Each shift and each addition has one of the `carries`,
    /// and a word's end is the byte after it.
    #[inline(always)]
    fn apply_rules<const R1C1: bool>(&mut self, block: usize, carries: &mut [Carry; 15]) {
        let [strings, line_feeds, letters, digits] =
            [self.strings[block], self.line_feeds[block], self.letters[block], self.digits[block]];
        let [dots, dollars, colons, signs] =
            [self.dots[block], self.dollars[block], self.colons[block], self.signs[block]];
        let [bangs, opens, closes, spaces, separators] =
            [&self.bangs, &self.opens, &self.closes, &self.spaces, &self.separators]
                .map(|class| class[block] & !strings);
        let words = (letters | digits | dots | dollars) & !strings;
        let after_word = carries[0].after(words);
        let (starts, ends) = (words & !after_word, after_word & !words);
        // A number's first dot counts as a digit, and any other dot as a letter.
        let points = carries[1].past(starts & digits, digits) & dots;
        let (firsts, after_digit) = (words & !digits & !points, carries[2].after(digits | points));
        let has_letter = carries[3].past(firsts, words);

        // Besides what ends like a cell, these go to the tokenizer: `$A`, `A:A`, `R1C`, `1E5` and `.High`.
        let mut unusual = dollars | carries[4].after(colons) | after_digit & firsts | starts & dots;
        let mut picked = has_letter & after_digit & !(opens | bangs) | ends & colons;
        if R1C1 {
            // A word of four letters is no reference, and no German `ZS(-1)`. Those at the edge of a block
            // are missed, which only picks a word too many.
            let one = letters & words & !self.brackets[block];
            let four = one & one << 1 & one << 2 & one << 3;
            let is_short = has_letter & !carries[5].past(four, words);
            let is_bare = ends & !carries[6].past(words & !self.axes[block], words);
            picked = picked | is_short & (after_digit | self.offsets[block]) | is_bare;
            unusual = unusual | self.brackets[block] | dots & firsts;
        }
        picked |= carries[7].past(unusual & words, words);
        // `Q1!` is a sheet and `LOG10(` a function, so they are picked with their sign. No cell ends in that.
        let stops = picked & (opens | bangs);
        picked = picked & !stops | carries[8].after(stops | line_feeds);

        // One word comes before a `!`, and that is not after another.
        let after_bang = carries[9].after(bangs);
        let bad_sheets =
            after_bang & !firsts | bangs & (!ends | carries[10].past(after_bang & words, words));

        // Values and operators take turns, but for signs and empty arguments.
        let (calls, values) = (opens & has_letter, words | strings | opens);
        let value_ends =
            ends & !calls | carries[11].after(strings) & !strings | carries[12].after(closes);
        let after_value = value_ends & !spaces | carries[13].past(value_ends & spaces, spaces);
        let after_nothing = carries[14].after(separators | calls) & (separators | closes);
        let bad_turns =
            after_value & values | !(after_value | values | spaces | signs | after_nothing);
        let too_long = u64::from((words == u64::MAX) | (spaces == u64::MAX));
        (self.picked[block], self.faults[block]) = (picked, bad_sheets | bad_turns | too_long);
    }
}

/// Lists the picks, pairs the parentheses, and hands on the faults. Returns how many picks there are.
#[inline(always)]
fn pick(cpu: impl Cpu, skeleton: &mut Skeleton, groups: &[Classes], picks: &mut [u32]) -> usize {
    let (mut start, mut count, mut depth) = (0, 0, 0);
    for group in groups {
        for block in 0..BLOCKS {
            count += cpu.offsets::<8>(group.picked[block], start, &mut picks[count..]);
            let (outside, mut faults) = (!group.strings[block], group.faults[block]);
            let (opens, closes) = (group.opens[block] & outside, group.closes[block] & outside);
            let mut stops = closes | group.line_feeds[block];
            let balance = |bytes: u64| {
                (opens & bytes).count_ones() as i32 - (closes & bytes).count_ones() as i32
            };
            while stops != 0 {
                let passed = stops ^ (stops - 1);
                // It is never negative, and it is 0 at an LF.
                let open = depth + balance(passed);
                let most = select_unpredictable(closes & stops & passed == 0, 0, i32::MAX as u32);
                if open as u32 > most {
                    seldom();
                    (faults, depth) = (faults | stops & passed, depth - open);
                }
                stops &= stops - 1;
            }
            if faults != 0 {
                skeleton.check_faults(LEAD + start as usize, faults);
            }
            (start, depth) = (start + BLOCK as u32, depth + balance(u64::MAX));
        }
    }
    count
}

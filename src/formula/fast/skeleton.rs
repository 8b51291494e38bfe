//! The formulas of a batch, one after another, and what is done with the few tokens that the masks and
//! the lanes don't know. The tokenizer reads those, so that each rule has one source.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter};

use crate::address::cell::{Cell, Notation};
use crate::address::sheet::quoted_length;
use crate::bytes::appender::append;
use crate::bytes::mask::BLOCK;
use crate::formula::convert::{Rules, body};
use crate::formula::declarations::declares_names;
use crate::formula::options::FormulaOptions;
use crate::formula::reference::{Coordinates, is_token_byte};
use crate::formula::token::{Kind, Token, Tokens, Written, skip_brackets};
use crate::formula::{a1, foreign};
use crate::record::{BATCH, Offsets, RowMask, Values};

/// This many bytes come before the first formula and after the last group, so that a block can be loaded
/// from a little further back or on.
pub const LEAD: usize = 16;
/// This many go through the rules of the masks together.
pub const GROUP: usize = 4 * BLOCK;

pub struct Skeleton {
    pub options: FormulaOptions,
    /// The formulas, each with an LF after it.
    pub text: Vec<u8>,
    /// The same, with spaces for each `=` at the start, and underscores for the rare tokens.
    pub bytes: Vec<u8>,
    pub places: Offsets,
    /// The row and the column of each. Zeros stand for none, and for a bad one. A byte indexes them.
    pub origins: [[u32; 2]; 256],
    pub declined: RowMask,
    /// What the last word that the lanes left was converted to.
    pub result: Vec<u8>,
}

impl Skeleton {
    pub fn new(options: FormulaOptions) -> Self {
        let (text, bytes, places, declined, result) = Default::default();
        Self { options, text, bytes, places, origins: [[0; _]; _], declined, result }
    }

    /// Takes a batch of at least one value.
    #[inline(always)]
    pub fn fill(&mut self, Values { bytes, first: values, escaped, .. }: Values<'_>) {
        let (count, places) = (values.count.min(BATCH), &mut self.places);
        self.text.clear();
        append(
            &mut self.text,
            values.spans().extent().len() + LEAD + count,
            #[inline(always)]
            |text| {
                text.push_block(&[b' '; LEAD], LEAD);
                for index in 0..count {
                    let start = text.length();
                    text.push_range::<{ 2 * BLOCK }>(bytes, values.get(index));
                    places.set(index, start..text.length());
                    text.push_byte(b'\n');
                }
            },
        );
        (places.count, self.declined) = (count, RowMask::default());
        // Signs are no fault where a value is due, as it is after an LF.
        self.text.extend([b'+'; GROUP + LEAD + LEAD]);
        self.bytes.clone_from(&self.text);
        // The masks take each LF for the end of a formula. One within a formula is a space.
        let has_breaks = memchr_iter(b'\n', &self.text).count() > count;
        for index in 0..count {
            let formula = &mut self.bytes[places.get(index)];
            if has_breaks {
                formula.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
            }
            match formula {
                [] => {}
                [head @ b'=', ..] => *head = b' ',
                _ => match body(formula, self.options.bare) {
                    Ok(body) => {
                        formula[body.end..].fill(b' ');
                        formula[..body.start].fill(b' ');
                    }
                    Err(_) => self.declined.set(index, true),
                },
            }
        }
        for index in escaped {
            if undouble(&mut self.bytes[places.get(index)]).is_none() {
                self.declined.set(index, true);
            }
        }
    }

    /// Which formula has the byte `at`, or ends there.
    #[inline]
    fn formula_at(&self, at: usize) -> usize {
        self.places.ends[..self.places.count - 1].partition_point(|&end| (end as usize) < at)
    }

    /// Declines the formula at `at`, and returns where the next starts.
    #[cold]
    pub fn decline(&mut self, at: usize) -> usize {
        let index = self.formula_at(at);
        // A blank has no value where one is due, but has a result all the same.
        self.declined.set(index, !self.places.get(index).is_empty());
        self.places.get(index).end + 1
    }

    /// Declines the formulas that have the `faults` of the block at `start`.
    #[inline(never)]
    pub fn check_faults(&mut self, start: usize, mut faults: u64) {
        while faults != 0 {
            let before = &self.bytes[..=start + faults.trailing_zeros() as usize];
            // The masks take the second sign of these for an operator that lacks a value.
            if !matches!(before, [.., b'<', b'=' | b'>'] | [.., b'>', b'='])
                || before.ends_with(b"<>=")
            {
                self.decline(before.len() - 1);
            }
            faults &= faults - 1;
        }
    }

    /// Where the word that ends at `end` starts.
    #[inline]
    fn word_start(&self, end: usize, is_also_part: impl Fn(&[u8]) -> bool) -> usize {
        let is_part = |pair: &&[u8]| is_token_byte(&pair[1]) || is_also_part(pair);
        end - self.bytes[..end].windows(2).rev().take_while(is_part).count()
    }

    /// Blanks out the token round each `rare` byte of the block at `start`, or else declines its formula.
    /// The bytes before `known` have been dealt with, and it returns how far that is now so.
    #[inline(never)]
    pub fn blank_rare_tokens(&mut self, start: usize, mut rare: u64, mut known: usize) -> usize {
        loop {
            rare &= u64::MAX.unbounded_shl(known.saturating_sub(start) as u32);
            let at = start + rare.trailing_zeros() as usize;
            if rare == 0 {
                return known;
            }
            known = self.try_to_blank(at).unwrap_or_else(|| self.decline(at));
        }
    }

    #[inline]
    fn try_to_blank(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        match (self.text[at - 1], rest) {
            // A letter is part of its word, like any other.
            (_, [0x80..=0xff, ..]) => {
                let letters = rest.char_indices().take_while(|&(.., letter)| {
                    !letter.is_ascii() && foreign::is_name_character(letter)
                });
                return letters.last().map(|(_, length, _)| at + length);
            }
            (b'0'..=b'9' | b')', [b'%', next, ..]) if !b" (".contains(next) => {
                self.bytes[at] = b' ';
                return Some(at + 1);
            }
            _ => {}
        }
        let (start, index) = (self.word_start(at, |_| false), self.formula_at(at));
        let formula = &self.text[..self.places.get(index).end];
        let (name, rest) = formula[start..].split_at(at - start);
        // What follows a word that has been blanked, or that has an offset, touches another token.
        (formula[start - 1] != b']' && self.bytes[start..at] == *name).then_some(())?;
        let is_table = name.is_empty()
            || name.len() > 3
                && name[..3].iter().all(u8::is_ascii_alphabetic)
                && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let after_table = match rest {
            [b'[', first, ..] if is_table && !b".$'".contains(first) => skip_brackets(rest).ok(),
            _ => None,
        };
        let goes_on = |next: &u8| is_token_byte(next) || b"!#'".contains(next);
        // The two commonest need no tokenizer.
        let end = match (rest, after_table) {
            ([b'\'', ..], _) if name.is_empty() => {
                Some(at + quoted_length(rest)?).filter(|&end| formula.get(end) == Some(&b'!'))?
            }
            (_, Some(after)) if !after.first().is_some_and(goes_on) => formula.len() - after.len(),
            _ => {
                let Token { kind, end, .. } = self.plain_token(formula, start)?;
                let (own, next) = (&formula[start..end], self.text[end]);
                // A sign outside ASCII would need the checks that are passed over here.
                let is_plain = name.is_ascii() && (own.is_ascii() || rest[0] == b'[');
                let is_whole = !is_token_byte(&next) && next != b'!';
                match kind {
                    Kind::Function => return Some(at + 1).filter(|_| end == at),
                    Kind::Prefix { .. } if own.is_ascii() && matches!(own, [b'[', .., b'!']) => {
                        end - 1
                    }
                    Kind::Table | Kind::Error if is_plain && is_whole => end,
                    _ => return None,
                }
            }
        };
        (end > at && memchr(b'"', &formula[at..end]).is_none())
            .then(|| self.bytes[start..end].fill(b'_'))?;
        Some(end)
    }

    /// The token at `start`, if it needs no more than copying or plain converting.
    fn plain_token(&self, formula: &[u8], start: usize) -> Option<Token> {
        let (options, notation) = (&self.options, self.options.input_notation());
        let token = Tokens::new(formula, start, notation, options.dialect).next()?;
        let is_alone = stands_alone(formula, start, token.end);
        let is_plain = match token.kind {
            Kind::Function if declares_names(&formula[start..token.end]) => {
                notation == Notation::A1
            }
            Kind::Function => true,
            Kind::Prefix { needs_quotes: true } if options.to == Notation::A1 => false,
            Kind::Prefix { .. } | Kind::Cell(_) | Kind::Lines(_) => is_alone,
            Kind::Name | Kind::Number | Kind::Table | Kind::Error => is_alone,
            _ => false,
        };
        (is_plain && foreign::check_token(formula, token, options).is_ok()).then_some(token)
    }

    /// Converts the token of the picked word that ends at `end`, or else declines the formula `index`.
    /// Returns what the `result` takes the place of, which is not before `copied`.
    #[inline(never)]
    pub fn convert_word(&mut self, index: usize, copied: usize, end: usize) -> Range<usize> {
        self.result.clear();
        let end = end - usize::from(matches!(self.bytes[end - 1], b'(' | b'!'));
        // It may be part of the last token, as the second `A` of `A:A` is.
        if end <= copied || self.declined.has(index) {
            return copied..copied;
        }
        let start = self.word_start(end, |pair| matches!(pair, [_, b'[' | b']'] | b"[-"));
        self.convert_token(index, start.max(copied)).unwrap_or_else(|| {
            self.declined.set(index, true);
            copied..copied
        })
    }

    #[inline]
    fn convert_token(&mut self, index: usize, start: usize) -> Option<Range<usize>> {
        let formula = &self.text[..self.places.get(index).end];
        // Whole rows and columns are common enough to be read directly.
        let (kind, end) = if self.options.input_notation() == Notation::A1
            && let Some((lines @ Coordinates::Lines { .. }, rest)) = a1::read(&formula[start..])
            && stands_alone(formula, start, formula.len() - rest.len())
        {
            (Kind::Lines(Written::A1(lines)), formula.len() - rest.len())
        } else {
            self.plain_token(formula, start).map(|token| (token.kind, token.end))?
        };
        let origin = Cell::new(self.origins[index][0], self.origins[index][1]);
        let rules = Rules { options: FormulaOptions { origin, ..self.options }, copied_from: None };
        match kind {
            Kind::Prefix { .. } => Some(end..end),
            _ if is_token_byte(&self.text[end]) || b"[]".contains(&self.text[end]) => None,
            Kind::Cell(written) | Kind::Lines(written) => {
                rules.push(written, &mut self.result).ok().and(Some(start..end))
            }
            // Unless it is blanked out, the masks took its brackets for an offset.
            Kind::Table if self.bytes[end - 1] != b'_' => None,
            _ => Some(end..end),
        }
    }
}

/// Whether the token from `start` to `end` is not called, and has no colon beside it. What a colon joins
/// may be an open range, or in a workbook a span of sheets.
#[inline]
fn stands_alone(formula: &[u8], start: usize, end: usize) -> bool {
    formula[start - 1] != b':' && !matches!(formula.get(end), Some(b':' | b'('))
}

/// Turns each `""` of a quoted field into one quote and a filler, which goes inside its string. It
/// fails if a quote is not doubled.
fn undouble(mut rest: &mut [u8]) -> Option<()> {
    let mut pair = *b"\"_";
    while let Some(at) = memchr(b'"', rest) {
        let quotes;
        (quotes, rest) = rest[at..].split_first_chunk_mut()?;
        (std::mem::replace(quotes, pair) == *b"\"\"").then_some(())?;
        pair.reverse();
    }
    Some(())
}

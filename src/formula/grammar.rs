//! Checks that tokens make a formula: values and operators take turns, and brackets pair. It knows
//! no function, and counts no arguments.

use bstr::ByteSlice;

use super::token::{Token, TokenKind};
use crate::invalid::Invalid;

/// What the last token but for spaces was. After the first four a value is due, and after the
/// others an operator.
#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    #[default]
    Operator,
    /// A separator, or the bracket before arguments. The next of those may be empty.
    Separator,
    /// The parenthesis before a group, which may not be.
    Group,
    Prefix,
    /// What may stand for cells or for a function, so that it can be intersected or called.
    Operand,
    Number,
    String,
}

impl Previous {
    /// Checks that a value ends before the token `at`, unless an argument `may_be_empty` there.
    #[inline(always)]
    fn check_value(self, may_be_empty: bool, formula: &[u8], at: usize) -> Result<(), Invalid> {
        match self {
            Self::Operand | Self::Number | Self::String => Ok(()),
            Self::Separator if may_be_empty => Ok(()),
            _ => Err(Invalid::MissingValue { position: position(formula, at) }),
        }
    }

    /// Checks that the token `at` may start a value of the `next` sort.
    #[inline(always)]
    fn start_value(
        self,
        next: Self,
        has_space: bool,
        formula: &[u8],
        at: usize,
    ) -> Result<Self, Invalid> {
        match self {
            Self::Operator | Self::Separator | Self::Group => Ok(next),
            _ => self.join_value(next, has_space, formula, at),
        }
    }

    #[inline(never)]
    fn join_value(
        self,
        next: Self,
        has_space: bool,
        formula: &[u8],
        at: usize,
    ) -> Result<Self, Invalid> {
        match (self, next) {
            (Self::Prefix, Self::Operand) => Ok(next),
            (Self::Prefix, _) => Err(Invalid::MissingValue { position: position(formula, at) }),
            // The space is then the operator, and means their intersection.
            (Self::Operand, Self::Operand | Self::Prefix | Self::Group) if has_space => Ok(next),
            (Self::String, _) | (_, Self::String) if !has_space => Err(Invalid::DoubledQuotes),
            _ => Err(Invalid::MissingOperator { position: position(formula, at) }),
        }
    }
}

/// Says which character, from 1, starts at the byte `at`.
#[cold]
fn position(formula: &[u8], at: usize) -> usize {
    formula[..at].chars().count() + 1
}

#[derive(Default)]
pub struct Grammar {
    last: Previous,
    has_space: bool,
    /// How many are open.
    parentheses: usize,
    braces: usize,
}

impl Grammar {
    /// Takes the next `token` of `formula`.
    #[inline(always)]
    pub fn take(&mut self, formula: &[u8], token: &Token) -> Result<(), Invalid> {
        let last = self.last;
        let at = token.start;
        let has_space = std::mem::take(&mut self.has_space);
        let after_value = move |may_be_empty| last.check_value(may_be_empty, formula, at);
        let as_value = move |next| last.start_value(next, has_space, formula, at);
        self.last = match token.kind {
            TokenKind::Space => {
                self.has_space = true;
                last
            }
            TokenKind::String => as_value(Previous::String)?,
            TokenKind::Number => as_value(Previous::Number)?,
            // `#REF!` may stand for a lost sheet or table, anywhere among the prefixes.
            TokenKind::Prefix { .. } if formula[at] == b'#' => {
                as_value(Previous::Operand).and(Ok(Previous::Operator))?
            }
            TokenKind::Prefix { .. } => as_value(Previous::Prefix)?,
            TokenKind::Reference(_) => as_value(Previous::Operand)?,
            TokenKind::Name | TokenKind::Function | TokenKind::Table | TokenKind::Error => {
                as_value(Previous::Operand)?
            }
            TokenKind::Field | TokenKind::Sign(b'#') if last == Previous::Operand && !has_space => {
                last
            }
            TokenKind::Sign(b'%') => after_value(false).and(Ok(Previous::Number))?,
            TokenKind::Sign(b'@') if last == Previous::Operand && has_space => Previous::Operator,
            TokenKind::Sign(b'@') => as_value(Previous::Operator)?,
            TokenKind::Sign(b'+' | b'-') if last != Previous::Prefix => Previous::Operator,
            TokenKind::Sign(b'(') => {
                self.parentheses += 1;
                let is_call = last == Previous::Operand;
                if is_call { Previous::Separator } else { as_value(Previous::Group)? }
            }
            TokenKind::Sign(b'{') => {
                self.braces += 1;
                as_value(Previous::Separator)?
            }
            TokenKind::Sign(bracket @ (b')' | b'}')) => {
                let open = if bracket == b')' { &mut self.parentheses } else { &mut self.braces };
                *open = match (open.checked_sub(1), token.is_in_array, bracket) {
                    (None, ..) => return Err(Invalid::UnopenedBracket),
                    (_, true, b')') => return Err(Invalid::UnclosedBrace),
                    (_, false, b'}') => return Err(Invalid::UnclosedParenthesis),
                    (Some(left), ..) => left,
                };
                after_value(true).and(Ok(Previous::Operand))?
            }
            TokenKind::Separator => after_value(true).and(Ok(Previous::Separator))?,
            TokenKind::Field | TokenKind::Sign(b'#') | TokenKind::Stray => {
                return Err(match formula[at..].chars().next().unwrap_or_default() {
                    ']' => Invalid::UnopenedBracket,
                    character => Invalid::StrayCharacter { character },
                });
            }
            TokenKind::Colon | TokenKind::Sign(_) => {
                after_value(false).and(Ok(Previous::Operator))?
            }
            // In VBA's `""Q4""`, the quotes are at fault and not the notation.
            TokenKind::Fault(_) if last == Previous::String && !has_space => {
                return Err(Invalid::DoubledQuotes);
            }
            TokenKind::Fault(cause) => return Err(cause),
        };
        Ok(())
    }

    /// Checks that `formula` may end after the last token.
    pub fn end(&self, formula: &[u8]) -> Result<(), Invalid> {
        match self.last {
            _ if self.parentheses > 0 => Err(Invalid::UnclosedParenthesis),
            _ if self.braces > 0 => Err(Invalid::UnclosedBrace),
            last => last.check_value(false, formula, formula.len()),
        }
    }
}

//! Judges answers as the contests do.

use std::fmt;

use bstr::ByteSlice;

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// There is one right answer.
    Same,
    /// Any path that stays on the board, spells the word and is no longer is right.
    ShortestPath,
}

/// The first wrong line of an output.
#[derive(Debug, PartialEq)]
pub struct Wrong<'a> {
    pub index: usize,
    /// `None` past the last line.
    pub expected: Option<&'a [u8]>,
    pub found: Option<&'a [u8]>,
}

impl Rule {
    /// White space at the end of a line, or of the output, does not count.
    pub fn first_wrong<'a>(self, expected: &'a [u8], found: &'a [u8]) -> Option<Wrong<'a>> {
        let lines = |text: &'a [u8]| text.trim_ascii_end().lines().map(<[u8]>::trim_ascii_end);
        let (mut expected, mut found) = (lines(expected), lines(found));
        (0..)
            .map(|index| Wrong { index, expected: expected.next(), found: found.next() })
            .take_while(|line| line.expected.or(line.found).is_some())
            .find(|line| !line.expected.zip(line.found).is_some_and(|pair| self.accepts(pair)))
    }

    /// What is wrong with a line, for the report.
    pub fn explain(self, Wrong { expected, found, .. }: &Wrong<'_>) -> String {
        // Two long paths would not show where they part, as many paths are right.
        let fault = found.filter(|_| self == Self::ShortestPath).map(|path| word(path).err());
        match fault.flatten() {
            Some(fault) => format!("fault:    {fault}"),
            None => format!("expected: {}\nfound:    {}", Shown(*expected), Shown(*found)),
        }
    }

    fn accepts(self, (expected, found): (&[u8], &[u8])) -> bool {
        expected == found
            || (self == Self::ShortestPath
                && found.len() == expected.len()
                && found.iter().all(|byte| b"UDLR!".contains(byte))
                && word(found) == word(expected))
    }
}

fn word(moves: &[u8]) -> Result<String, cellflip::Invalid> {
    cellflip::path_word(&moves.to_str_lossy())
}

/// A line as a report shows it.
pub struct Shown<'a>(pub Option<&'a [u8]>);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(line) => write!(f, "{:?}", line.as_bstr()),
            None => f.write_str("no more lines"),
        }
    }
}

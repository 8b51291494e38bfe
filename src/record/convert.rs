//! What a mode does: values in, values out, with no knowledge of quoting or error policy.

use std::ops::ControlFlow;

use super::batch::Results;
use super::fast_path::FastPath;
use crate::invalid::Invalid;

/// Takes results and empties the list. It breaks if no more are wanted.
pub type WriteResults<'a> = &'a mut dyn FnMut(&mut Results) -> ControlFlow<()>;

/// One mode's conversion, in readable code.
pub trait Convert: Sync + Send {
    /// Appends the result for `value`, which is trimmed and not empty. A result of two values has
    /// a comma between them. After an error the caller drops what was appended.
    fn convert(&self, value: &[u8], out: &mut Vec<u8>) -> Result<(), Invalid>;

    /// The same, where a table binds two fields to one result. Either may be empty.
    fn convert_two(&self, [value, _]: [&[u8]; 2], out: &mut Vec<u8>) -> Result<(), Invalid> {
        self.convert(value, out)
    }

    /// Whether `cause` is a fault of the second of those fields, where that is only context.
    fn blames_context(&self, _cause: Invalid) -> bool {
        false
    }

    /// Whether a value can give more than one result.
    fn expands(&self) -> bool {
        false
    }

    /// Hands `write` the results after the first, a few at a time, for a value that converted.
    fn expand(&self, _: &[u8], _: &mut Results, _: WriteResults<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Whether [`Self::check_uncut`] can ever fail.
    fn checks_for_cuts(&self) -> bool {
        false
    }

    /// Fails if `value`, which stands unquoted before a delimiter, shows that it was cut there.
    fn check_uncut(&self, _value: &[u8]) -> Result<(), Invalid> {
        Ok(())
    }

    /// A fast path for one thread. Without `simd` it uses only what every CPU has.
    fn fast_path(&self, simd: bool) -> Box<dyn FastPath>;

    /// The result for `text`, for the library's functions on strings.
    fn convert_string(&self, text: &str) -> Result<String, Invalid> {
        let mut out = Vec::with_capacity(text.len());
        self.convert(text.as_bytes(), &mut out)?;
        // Modes change only ASCII, so nothing is lost.
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}

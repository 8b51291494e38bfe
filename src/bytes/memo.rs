//! What has been worked out of recent texts.

use foldhash::HashMap;

/// All is forgotten once the texts and their values take this much.
const MOST_BYTES: usize = 512 << 10;

pub struct Memo<T> {
    by_text: HashMap<Box<[u8]>, usize>,
    values: Vec<T>,
    bytes: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { by_text: HashMap::default(), values: Vec::new(), bytes: 0 }
    }
}

impl<T> Memo<T> {
    /// `work_out` gives the value for a new text, and how much memory that holds.
    #[inline(always)]
    pub fn get(&mut self, text: &[u8], work_out: impl FnOnce() -> (T, usize)) -> &T {
        let index = self.by_text.get(text).copied().unwrap_or_else(|| self.add(text, work_out()));
        &self.values[index]
    }

    fn add(&mut self, text: &[u8], (value, bytes): (T, usize)) -> usize {
        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        self.bytes += text.len() + size_of::<T>() + bytes;
        self.by_text.insert(text.into(), self.values.len());
        self.values.push(value);
        self.values.len() - 1
    }
}

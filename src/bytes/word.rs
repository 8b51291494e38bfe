//! Reading and spelling eight bytes at once, in an ordinary register. The first byte is the lowest.

/// `byte` in all eight places.
pub const fn splat(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

const HIGH_BITS: u64 = splat(0x80);

/// The eight bytes at `at`.
#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// How many bytes at the start of `word` are from `low` to `high`, which are ASCII.
#[inline(always)]
pub fn run_length(word: u64, low: u8, high: u8) -> usize {
    // A borrow or carry spoils only the bytes after one that is already outside.
    let below = word.wrapping_sub(splat(low));
    let above = word.wrapping_add(splat(0x7f - high));
    ((word | below | above) & HIGH_BITS).trailing_zeros() as usize / 8
}

/// Up to eight characters.
#[derive(Clone, Copy)]
pub struct Chars {
    pub word: u64,
    pub length: usize,
}

impl Chars {
    /// The 1 to `most` bytes at `at` that are from `low` to `high`, once `fold` is set in them.
    #[inline(always)]
    pub fn read(
        bytes: &[u8],
        at: usize,
        fold: u64,
        low: u8,
        high: u8,
        most: usize,
    ) -> Option<Self> {
        let word = word_at(bytes, at)?;
        let length = run_length(word | fold, low, high);
        (1..=most).contains(&length).then_some(Self { word, length })
    }

    #[inline(always)]
    pub fn digits_value(self) -> u64 {
        // Each multiply joins neighbours into lanes twice as wide: pairs, fours, and all eight.
        let join =
            |lanes: u64, width: u32, weight: u64| lanes.wrapping_mul(weight << width | 1) >> width;
        let pairs = join(self.places(0x0f), 8, 10) & 0x00ff_00ff_00ff_00ff;
        let fours = join(pairs, 16, 100) & 0x0000_ffff_0000_ffff;
        join(fours, 32, 10_000)
    }

    /// Gives the value of letters. Two of them are worth more than their lane holds, so the lanes
    /// are parted first.
    #[inline(always)]
    pub fn letters_value(self) -> u64 {
        let join = |lanes: u64, keep: u64, width: u32, weight: u64| {
            (lanes & keep) * weight + (lanes >> width & keep)
        };
        let pairs = join(self.places(0x1f), 0x00ff_00ff_00ff_00ff, 8, 26);
        let fours = join(pairs, 0x0000_ffff_0000_ffff, 16, 26 * 26);
        join(fours, 0xffff_ffff, 32, 26 * 26 * 26 * 26)
    }

    /// The value of each character, which `mask` gives, with the last in the highest byte.
    #[inline(always)]
    fn places(self, mask: u8) -> u64 {
        (self.word & splat(mask)).unbounded_shl(64 - 8 * self.length as u32)
    }

    /// Drops the leading zeros of eight digit values, and adds `zero` to the rest.
    #[inline(always)]
    const fn spell(digits: u64, zero: u8) -> Self {
        let unused = (digits | 1 << 56).trailing_zeros() as usize / 8;
        Self { word: (digits + splat(zero)) >> (8 * unused), length: 8 - unused }
    }

    /// `value` is at most 99,999,999.
    #[inline(always)]
    pub const fn decimal(value: u64) -> Self {
        // The reverse of `value`. The multiplies and shifts divide each lane by 100 and by 10.
        let fours = (value / 10_000) | ((value % 10_000) << 32);
        let hundreds = (fours * 5243) >> 19 & 0x0000_007f_0000_007f;
        let pairs = hundreds | (fours - hundreds * 100) << 16;
        let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
        Self::spell(tens | (pairs - tens * 10) << 8, b'0')
    }

    /// Spells the usual numbers from a table, which is sooner than [`Self::decimal`], and others
    /// later.
    #[inline(always)]
    pub fn small_decimal(value: u32) -> Self {
        static TABLE: [[u8; 4]; 1000] = table(false);
        TABLE.get(value as usize).map_or_else(|| Self::decimal(value.into()), Self::from_entry)
    }

    /// Spells up to three letters from a table, which is sooner than [`Self::letters`].
    #[inline(always)]
    pub fn few_letters(value: u32) -> Self {
        static TABLE: [[u8; 4]; 1 + 18_278] = table(true);
        TABLE.get(value as usize).map_or_else(|| Self::letters(value.into()), Self::from_entry)
    }

    #[inline(always)]
    fn from_entry(entry: &[u8; 4]) -> Self {
        Self { word: u32::from_le_bytes(*entry).into(), length: usize::from(entry[3] & 3) }
    }

    /// `value` is from 1 to ZZZZZ.
    #[inline(always)]
    pub const fn letters(value: u64) -> Self {
        let mut digits = 0;
        let mut place = 0;
        let mut head = value;
        let mut weight = 26;
        while place < 5 {
            // The value of the letters before this place. It is found from `value`, and not from
            // `head`, so that the CPU can divide for all places at once.
            let before = ((value as u32).saturating_sub((weight - 1) / 25) / weight) as u64;
            digits |= (head - 26 * before) << (56 - 8 * place);
            place += 1;
            head = before;
            weight *= 26;
        }
        Self::spell(digits, b'A' - 1)
    }
}

/// The characters of each value, which has up to three, and then how many it has.
const fn table<const N: usize>(has_letters: bool) -> [[u8; 4]; N] {
    let mut table = [[0; 4]; N];
    let mut value = 0;
    while value < N {
        let chars =
            if has_letters { Chars::letters(value as u64) } else { Chars::decimal(value as u64) };
        table[value] = (chars.word as u32 | (chars.length as u32) << 24).to_le_bytes();
        value += 1;
    }
    table
}

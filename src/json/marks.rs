//! Finding the bytes that interrupt a string, sixteen at a time.

use wide::u8x16;

/// Where they are in a piece of text. Each field has one bit for a byte, from the lowest.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    quotes: u32,
    backslashes: u32,
    controls: u32,
}

impl Marks {
    pub(super) const WIDTH: usize = 16;

    /// Those of the piece that starts here, unless the text ends within it.
    #[inline(always)]
    pub(super) fn at(bytes: &[u8], start: usize) -> Option<Self> {
        let piece = u8x16::from_array(*bytes.get(start..)?.first_chunk()?);
        Some(Self {
            quotes: piece.simd_eq(u8x16::splat(b'"')).to_bitmask(),
            backslashes: piece.simd_eq(u8x16::splat(b'\\')).to_bitmask(),
            controls: piece.min(u8x16::splat(b' ' - 1)).simd_eq(piece).to_bitmask(),
        })
    }

    /// Whether a quote follows each backslash, and there are no other marks.
    #[inline(always)]
    pub(super) fn are_only_escaped_quotes(self) -> bool {
        self.controls == 0 && self.quotes == self.backslashes << 1
    }
}

/// The first quote, backslash or control character from `at` on.
#[inline(always)]
pub(super) fn end_of_plain_text(bytes: &[u8], mut at: usize) -> usize {
    while let Some(Marks { quotes, backslashes, controls }) = Marks::at(bytes, at) {
        let all = quotes | backslashes | controls;
        if all != 0 {
            return at + all.trailing_zeros() as usize;
        }
        at += Marks::WIDTH;
    }
    at + bytes.iter().skip(at).take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

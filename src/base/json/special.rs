//! The bytes that end a run of plain text in a string: its quote, a backslash and the control characters.

use wide::u8x16;

/// So many bytes are tested at once.
pub const BLOCK: usize = 16;

/// A bit for each special byte, the lowest for the first.
#[inline(always)]
pub fn special_bits(block: [u8; BLOCK], quote: u8) -> u32 {
    let bytes = u8x16::from_array(block);
    let equal = |byte: u8| bytes.simd_eq(u8x16::splat(byte));
    let control = bytes.min(u8x16::splat(b' ' - 1)).simd_eq(bytes);
    (control | equal(quote) | equal(b'\\')).to_bitmask()
}

/// The offset of the first special byte.
#[inline(always)]
pub fn first_special(bytes: &[u8], quote: u8) -> Option<usize> {
    let mut passed = 0;
    while let Some(block) = bytes[passed..].first_chunk() {
        let bits = special_bits(*block, quote);
        if bits != 0 {
            return Some(passed + bits.trailing_zeros() as usize);
        }
        passed += BLOCK;
    }
    bytes[passed..].iter().position(|&byte| byte < b' ' || byte == quote || byte == b'\\').map(|at| passed + at)
}

/// Most strings are short, so the bytes past the last whole block are tested as one block of overlapping parts.
#[inline]
pub fn needs_escapes(bytes: &[u8]) -> bool {
    let has_special = |bytes: &[u8]| first_special(bytes, b'"').is_some();
    if let Some(last) = bytes.last_chunk::<BLOCK>() {
        has_special(&bytes[..bytes.len() / BLOCK * BLOCK]) || has_special(last)
    } else if let Some((first, last)) = bytes.first_chunk::<8>().zip(bytes.last_chunk()) {
        has_special([*first, *last].as_flattened())
    } else if let Some((first, last)) = bytes.first_chunk::<4>().zip(bytes.last_chunk()) {
        has_special([*first, *last, *first, *last].as_flattened())
    } else {
        has_special(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_is_judged_alike_wherever_it_stands() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..2 * BLOCK + 3).map(move |at| (byte, at))) {
            let mut bytes = [b'a'; 2 * BLOCK + 3];
            bytes[at] = byte;
            let is_special = matches!(byte, 0..=0x1f | b'\'' | b'\\');
            assert_eq!(first_special(&bytes, b'\''), is_special.then_some(at));
        }
    }
}

//! What the processor can do with a line of its cache.

use wide::u8x16;

pub const LINE: usize = 64;

/// The highest bit of each byte, the first lowest.
#[inline(always)]
pub fn top_bits(bytes: &[u8; LINE], change: impl Fn(u8x16) -> u8x16) -> u64 {
    let parts = bytes.as_chunks::<16>().0.iter().rev();
    parts.fold(0, |bits, &part| bits << 16 | u64::from(change(u8x16::new(part)).to_bitmask()))
}

/// Asks for `length` values ahead of their use, so that the wait for them overlaps other work. They need not exist.
#[inline(always)]
pub fn prefetch<T>(#[allow(unused_variables)] start: *const T, #[allow(unused_variables)] length: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..length * size_of::<T>()).step_by(LINE) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: a prefetch reads nothing, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(start.cast::<i8>().wrapping_add(offset)) };
    }
}

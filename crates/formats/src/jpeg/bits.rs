//! Bits, the highest first.

/// The bytes that must follow a code. Past them, the same are read again.
pub const SPARE: usize = 8;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    /// The last place at which a word starts.
    last: usize,
    next: usize,
    buffer: u64,
    count: u32,
}

impl<'a> Reader<'a> {
    pub fn at(bytes: &'a [u8], position: usize) -> Self {
        let mut reader = Self {
            bytes,
            last: bytes.len().checked_sub(SPARE).expect("the code has its spare bytes"),
            next: position / 8,
            buffer: 0,
            count: 0,
        };
        reader.refill();
        reader.skip((position % 8) as u32);
        reader
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        8 * self.next - self.count as usize
    }

    /// After this, 56 bits can be taken.
    #[inline(always)]
    pub fn refill(&mut self) {
        // SAFETY: a word starts at every place up to `last`.
        let word = unsafe { self.bytes.as_ptr().add(self.next.min(self.last)).cast::<[u8; SPARE]>().read() };
        self.buffer |= u64::from_be_bytes(word) >> self.count;
        self.next += (63 - self.count as usize) / 8;
        self.count |= 56;
    }

    #[inline(always)]
    pub fn peek(&self, length: u32) -> u32 {
        (self.buffer >> 1 >> (63 - length)) as u32
    }

    #[inline(always)]
    pub fn skip(&mut self, length: u32) {
        self.buffer <<= length;
        self.count -= length;
    }

    /// A number of `size` bits, which is negative if the first is 0.
    #[inline(always)]
    pub fn signed(&mut self, size: u32) -> i32 {
        let (bits, negative) = (self.peek(size) as i32, !(self.buffer as i64 >> 63) as i32);
        self.skip(size);
        bits + (negative & (1 - (1 << size)))
    }
}

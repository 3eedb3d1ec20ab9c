use std::io::{self, Read};

pub const MOST_ROW_BYTES: usize = 16 << 20;
const BUFFER_BYTES: usize = 1 << 18;

/// Feeds the CSV parser. Every line, the last one too, reaches it ending in `\n` alone, so that its line count is the
/// one an editor shows; and a row that runs on past the limit is refused before it fills memory. The parser is never
/// given more than a line at once, so between its rows a line can be taken without it.
pub struct Feed {
    source: Box<dyn Read>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    since_row: usize,
    after_return: bool,
    /// Lines that the parser did not see.
    pub taken: u64,
}

impl Feed {
    pub fn new(source: impl Read + 'static) -> Self {
        let (source, buffer) = (Box::new(source.chain(&b"\n"[..])), vec![0; BUFFER_BYTES]);
        Self { source, buffer, start: 0, end: 0, since_row: 0, after_return: false, taken: 0 }
    }

    pub fn start_row(&mut self) {
        self.since_row = 0;
    }

    /// The next line with its `\n`, or as much of it as the buffer holds.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        let mut searched = 0;
        loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[self.start + searched..self.end]) {
                return Ok(&self.buffer[self.start..=self.start + searched + at]);
            }
            searched = self.end - self.start;
            if !self.refill()? {
                return Ok(&self.buffer[self.start..self.end]);
            }
        }
    }

    /// Passes over the whole line that `peek` gave.
    pub fn take_line(&mut self, bytes: usize) {
        self.start += bytes;
        self.taken += 1;
    }

    /// Says whether there was room, and more to read.
    fn refill(&mut self) -> io::Result<bool> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let buffer = &mut self.buffer[self.end..];
        let count = if buffer.is_empty() { 0 } else { self.source.read(buffer)? };
        let (mut from, mut kept) = (0, 0);
        while from < count {
            from += usize::from(std::mem::take(&mut self.after_return) && buffer[from] == b'\n');
            let end = memchr::memchr(b'\r', &buffer[from..count]).map_or(count, |at| from + at + 1);
            if kept != from {
                buffer.copy_within(from..end, kept);
            }
            kept += end - from;
            if end > from && buffer[kept - 1] == b'\r' {
                (buffer[kept - 1], self.after_return) = (b'\n', true);
            }
            from = end;
        }
        self.end += kept;
        Ok(count > 0)
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.since_row > MOST_ROW_BYTES {
            return Err(io::Error::other(
                "a row may take 16 MB, and this one is longer; look for a quote that is not closed",
            ));
        }
        let count = self.peek()?.read(buffer)?;
        self.start += count;
        self.since_row += count;
        Ok(count)
    }
}

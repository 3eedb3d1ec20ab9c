use std::io::{self, Read};

pub const MOST_ROW_BYTES: usize = 16 << 20;

/// Feeds the CSV parser. Every line, the last one too, reaches it ending in `\n` alone, so that its line count is the
/// one an editor shows; and a row that runs on past the limit is refused before it fills memory.
pub struct Feed {
    source: Box<dyn Read>,
    since_row: usize,
    after_return: bool,
}

impl Feed {
    pub fn new(source: impl Read + 'static) -> Self {
        Self { source: Box::new(source.chain(&b"\n"[..])), since_row: 0, after_return: false }
    }

    pub fn start_row(&mut self) {
        self.since_row = 0;
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.since_row > MOST_ROW_BYTES {
            return Err(io::Error::other(
                "a row may take 16 MB, and this one is longer; look for a quote that is not closed",
            ));
        }
        let count = self.source.read(buffer)?;
        self.since_row += count;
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
        if kept == 0 && count > 0 { self.read(buffer) } else { Ok(kept) }
    }
}

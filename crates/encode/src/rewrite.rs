use sg_core::{Result, Rows};

/// Values copied at a time, which the kernel then finds in the cache.
const BLOCK: usize = 2048;

/// The rows that a kernel changes: `out` itself, or a copy of `source` there.
pub struct Rewrite<'a> {
    source: Option<&'a [f64]>,
    out: &'a mut [f64],
}

impl<'a> Rewrite<'a> {
    pub fn new(source: Option<&'a [f64]>, out: &'a mut [f64]) -> Self {
        assert!(source.is_none_or(|source| source.len() == out.len()), "the output is not as long as the input");
        Self { source, out }
    }

    /// Whole rows, a few at a time.
    #[inline(always)]
    pub fn blocks(self, bands: usize) -> Result<impl Iterator<Item = &'a mut [f64]>> {
        Rows::new(self.out, bands)?;
        let size = BLOCK.next_multiple_of(bands);
        Ok(self.out.chunks_mut(size).enumerate().map(move |(index, block)| {
            if let Some(source) = self.source {
                block.copy_from_slice(&source[index * size..][..block.len()]);
            }
            block
        }))
    }
}

use sg_core::{Result, Rows};

/// Values taken at a time, which the nearest cache holds.
const BLOCK: usize = 1024;

/// The rows that a kernel changes: those of `source`, or without one those that `out` holds.
pub struct Rewrite<'a> {
    source: Option<&'a [f64]>,
    out: &'a mut [f64],
}

impl<'a> Rewrite<'a> {
    pub fn new(source: Option<&'a [f64]>, out: &'a mut [f64]) -> Self {
        assert!(source.is_none_or(|source| source.len() == out.len()), "the output is not as long as the input");
        Self { source, out }
    }

    /// The most values in a block.
    pub fn block(&self, bands: usize) -> usize {
        BLOCK.next_multiple_of(bands.max(1)).min(self.out.len())
    }

    /// Gives `kernel` a few whole rows at a time, and the place for their results.
    #[inline(always)]
    pub fn blocks(self, bands: usize, mut kernel: impl FnMut(&[f64], &mut [f64])) -> Result<()> {
        Rows::new(self.out, bands)?;
        let (size, mut copy) = (self.block(bands).max(1), Vec::new());
        for (index, out) in self.out.chunks_mut(size).enumerate() {
            let values = match self.source {
                Some(source) => &source[index * size..][..out.len()],
                None => {
                    out.clone_into(&mut copy);
                    &copy
                }
            };
            kernel(values, out);
        }
        Ok(())
    }

    /// Writes `(value - centre) * scale + level`, with the three that `line` gives for the value's row.
    #[inline(always)]
    pub fn rescale(self, bands: usize, line: impl Fn(&[f64]) -> [f64; 3]) -> Result<()> {
        self.blocks(
            bands,
            #[inline(always)]
            |values, out| {
                for (row, out) in values.chunks_exact(bands).zip(out.chunks_exact_mut(bands)) {
                    let [centre, scale, level] = line(row);
                    out.iter_mut().zip(row).for_each(|(out, value)| *out = (value - centre) * scale + level);
                }
            },
        )
    }
}

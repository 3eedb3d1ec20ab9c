//! GLCM statistics of a small patch of any shape, at up to 256 levels, where most of the matrix is empty.

use crate::glcm::describe;

const SIDE: usize = 32;

/// One symmetric matrix over the neighbours at distance 1 in all four directions.
pub struct Cooccurrence {
    pairs: Vec<(usize, usize)>,
    counts: Vec<u16>,
    used: Vec<u16>,
}

impl Default for Cooccurrence {
    fn default() -> Self {
        Self { pairs: Vec::new(), counts: vec![0; 1 << 16], used: Vec::new() }
    }
}

impl Cooccurrence {
    /// The patch's pixels as (x, y), row by row, each below 30.
    pub fn set_pixels(&mut self, places: &[(u8, u8)]) {
        let mut grid = [None; SIDE * SIDE];
        self.pairs.clear();
        for (pixel, &(x, y)) in places.iter().enumerate() {
            let at = (usize::from(y) + 1) * SIDE + usize::from(x) + 1;
            grid[at] = Some(pixel);
            self.pairs.extend([1, SIDE - 1, SIDE, SIDE + 1].iter().filter_map(|back| Some((grid[at - back]?, pixel))));
        }
    }

    /// A patch with no two neighbours counts as even.
    pub fn statistics(&mut self, level: impl Fn(usize) -> u8) -> [f64; 6] {
        if self.pairs.is_empty() {
            return describe([(0, 0, 1)].into_iter(), 1.0);
        }
        self.used.resize(self.pairs.len(), 0);
        let mut distinct = 0;
        for &(first, second) in &self.pairs {
            let (a, b) = (level(first), level(second));
            let cell = u16::from_le_bytes([a.min(b), a.max(b)]);
            self.used[distinct] = cell;
            distinct += usize::from(self.counts[usize::from(cell)] == 0);
            self.counts[usize::from(cell)] += 1;
        }
        let cells = self.used[..distinct].iter().map(|&cell| {
            let ([low, high], count) = (cell.to_le_bytes(), std::mem::take(&mut self.counts[usize::from(cell)]));
            (usize::from(low), usize::from(high), u32::from(count))
        });
        describe(cells, self.pairs.len() as f64)
    }
}

pub const BLOCK: usize = 32;

/// Pillow's antialiased bilinear resize along one axis, as taps.
pub struct Resize {
    pub size: usize,
    /// `size` rounded up to whole blocks.
    pub padded: usize,
    /// Tap `t` of output `i` is at `t * padded + i`. Unused taps weigh nothing.
    sources: Vec<usize>,
    weights: Vec<f64>,
}

impl Resize {
    pub fn new(from: usize, size: usize) -> Self {
        let scale = from as f64 / size as f64;
        let support = scale.max(1.0);
        let padded = size.next_multiple_of(BLOCK);
        let taps = (2.0 * support).ceil() as usize;
        let (mut sources, mut weights) = (vec![0; taps * padded], vec![0.0; taps * padded]);
        for output in 0..size {
            let centre = (output as f64 + 0.5) * scale;
            let first = (centre - support + 0.5).max(0.0) as usize;
            let reach = first..(first + taps).min(from);
            let weight = |source: usize| (1.0 - (source as f64 + 0.5 - centre).abs() / support).max(0.0);
            let total: f64 = reach.clone().map(weight).sum();
            for (tap, source) in reach.enumerate() {
                sources[tap * padded + output] = source;
                weights[tap * padded + output] = weight(source) / total;
            }
        }
        Self { size, padded, sources, weights }
    }

    /// Calls `visit(output, source, weight)` for every tap.
    #[inline(always)]
    pub fn for_each_tap(&self, mut visit: impl FnMut(usize, usize, f64)) {
        for (sources, weights) in self.sources.chunks_exact(self.padded).zip(self.weights.chunks_exact(self.padded)) {
            for (output, (&source, &weight)) in sources.iter().zip(weights).enumerate() {
                visit(output, source, weight);
            }
        }
    }

    pub fn apply(&self, values: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; self.padded];
        self.for_each_tap(|output, source, weight| out[output] += weight * values[source]);
        out
    }
}

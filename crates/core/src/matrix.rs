use crate::{Result, ensure};

/// A borrowed row-major matrix with at least one column. A row is a sample.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    values: &'a [f64],
    cols: usize,
}

impl<'a> Rows<'a> {
    pub fn new(values: &'a [f64], cols: usize) -> Result<Self> {
        ensure!(cols > 0, "a matrix needs at least 1 column, and this one has none");
        ensure!(values.len().is_multiple_of(cols), "{} values do not fill rows of {cols}", values.len());
        Ok(Self { values, cols })
    }

    /// Other values laid out in rows as wide as these.
    pub fn like<'b>(&self, values: &'b [f64]) -> Rows<'b> {
        debug_assert!(values.len().is_multiple_of(self.cols));
        Rows { values, cols: self.cols }
    }

    #[inline]
    pub fn values(&self) -> &'a [f64] {
        self.values
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.values.len() / self.cols
    }

    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    #[inline]
    pub fn row(&self, index: usize) -> &'a [f64] {
        &self.values[index * self.cols..][..self.cols]
    }

    #[inline]
    pub fn iter(&self) -> std::slice::ChunksExact<'a, f64> {
        self.values.chunks_exact(self.cols)
    }

    pub fn gather(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.row(row)).collect::<Vec<_>>().concat()
    }

    #[inline(always)]
    pub fn column_means(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.cols];
        for row in self.iter() {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
        sums.iter().map(|sum| sum / self.rows() as f64).collect()
    }

    /// Every row less `centre`.
    #[inline(always)]
    pub fn minus(&self, centre: &[f64]) -> Vec<f64> {
        let mut out = Vec::with_capacity(self.values.len());
        for row in self.iter() {
            out.extend(row.iter().zip(centre).map(|(value, centre)| value - centre));
        }
        out
    }

    pub fn centred(&self) -> Vec<f64> {
        self.minus(&self.column_means())
    }

    #[inline(always)]
    pub fn require_finite(&self) -> Result<()> {
        if crate::lanes::sum(self.values, |value| value * 0.0) == 0.0 {
            return Ok(());
        }
        let bad = self.values.iter().position(|value| !value.is_finite()).unwrap_or(usize::MAX);
        ensure!(
            bad == usize::MAX,
            "row {}, column {} is {}",
            bad / self.cols + 1,
            bad % self.cols + 1,
            self.values[bad]
        );
        Ok(())
    }

    pub fn require_one_per_row(&self, what: &str, count: usize) -> Result<()> {
        ensure!(count == self.rows(), "{} rows need as many {what}, and there are {count}", self.rows());
        Ok(())
    }
}

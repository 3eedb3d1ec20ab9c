/// Rows of squared distances within a fixed budget. Distances serve every gamma.
pub struct Cache {
    /// In values. A quarter of the bytes is left for `spare`.
    budget: usize,
    width: usize,
    values: Vec<f32>,
    slots: Vec<Option<usize>>,
    vacant: Vec<usize>,
    /// Whether a row has found no room.
    pub overflowed: bool,
}

impl Cache {
    pub fn new(bytes: usize) -> Self {
        let budget = bytes / size_of::<f32>() / 4 * 3;
        Self { budget, width: 0, values: Vec::new(), slots: Vec::new(), vacant: Vec::new(), overflowed: false }
    }

    /// A second cache, if the budget has room for one that holds a whole matrix of `size` rows.
    pub fn spare(&self, size: usize) -> Option<Self> {
        let spare = Self::new(self.budget / 3 * size_of::<f32>());
        (size * size <= spare.budget).then_some(spare)
    }

    /// Empties it for a matrix of `rows` x `width`. Memory already touched is used again.
    pub fn reset(&mut self, rows: usize, width: usize) {
        let capacity = rows.min(self.budget / width);
        if self.values.len() < capacity * width {
            self.values = vec![0.0; self.budget.min(4 * capacity * width)];
        }
        (self.width, self.overflowed) = (width, false);
        (self.slots, self.vacant) = (vec![None; rows], (0..capacity).rev().collect());
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<&[f32]> {
        self.slots[row].map(|slot| &self.values[slot * self.width..][..self.width])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, row: usize) -> Option<&mut [f32]> {
        self.slots[row].map(|slot| &mut self.values[slot * self.width..][..self.width])
    }

    /// Gives `rows` what room there is, after dropping rows that are not `wanted`. Wanted rows stay: the solver goes
    /// round them in turn, so dropping the oldest would drop each just before its next use.
    pub fn admit(&mut self, rows: impl ExactSizeIterator<Item = usize>, wanted: impl Fn(usize) -> bool) {
        self.overflowed |= self.vacant.len() < rows.len();
        for (row, slot) in self.slots.iter_mut().enumerate() {
            if self.vacant.len() >= rows.len() {
                break;
            }
            self.vacant.extend(slot.take_if(|_| !wanted(row)));
        }
        rows.for_each(|row| self.slots[row] = self.vacant.pop());
    }
}

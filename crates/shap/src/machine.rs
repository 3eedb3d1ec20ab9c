use sg_core::{Result, Rows, cpu, ensure, float::Float, lanes};

/// The player that each column belongs to. A player may have no column.
#[derive(Clone, Copy)]
pub struct Players<'a> {
    pub(crate) owners: &'a [u32],
    pub(crate) count: usize,
}

impl<'a> Players<'a> {
    pub fn new(owners: &'a [u32], count: usize) -> Result<Self> {
        ensure!(owners.iter().all(|&owner| (owner as usize) < count), "players must be numbered below {count}");
        Ok(Self { owners, count })
    }

    pub(crate) fn require_columns(&self, what: &str, rows: Rows) -> Result<()> {
        let cols = self.owners.len();
        ensure!(rows.cols() == cols, "{what} must have {cols} columns, and there are {}", rows.cols());
        Ok(())
    }

    /// Each player with a range of neighbouring columns that it owns.
    fn runs(&self) -> Vec<(usize, std::ops::Range<usize>)> {
        let mut end = 0;
        let runs = self.owners.chunk_by(u32::eq).map(|run| {
            end += run.len();
            (run[0] as usize, end - run.len()..end)
        });
        runs.collect()
    }
}

/// Outputs that are weighted sums of a kernel with each vector: RBF with a `gamma`, the dot product without.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub(crate) vectors: Rows<'a>,
    /// A row for each output.
    pub(crate) coefficients: Rows<'a>,
    pub(crate) gamma: Option<f64>,
}

impl<'a> Machine<'a> {
    pub fn new(vectors: Rows<'a>, coefficients: Rows<'a>, gamma: Option<f64>) -> Result<Self> {
        vectors.require_one_per_row("coefficients", coefficients.cols())?;
        ensure!(gamma.is_none_or(|gamma| gamma > 0.0 && gamma.is_finite()), "gamma must be above 0");
        Ok(Self { vectors, coefficients, gamma })
    }

    /// For each row, player and vector: the player's factor of an RBF kernel, or its part of a dot product.
    pub fn terms(&self, players: Players, x: Rows) -> Result<Vec<f64>> {
        players.require_columns("the vectors", self.vectors)?;
        players.require_columns("the rows", x)?;
        Ok(terms(self, players, x))
    }
}

#[multiversion::multiversion(targets = "simd")]
fn terms(machine: &Machine, players: Players, x: Rows) -> Vec<f64> {
    let (vectors, runs) = (machine.vectors.rows(), players.runs());
    let mut out = vec![0.0; x.rows() * players.count * vectors];
    for (row, out) in x.iter().zip(out.chunks_exact_mut(players.count * vectors)) {
        for (place, vector) in machine.vectors.iter().enumerate() {
            for (player, columns) in &runs {
                let (row, vector) = (&row[columns.clone()], &vector[columns.clone()]);
                out[player * vectors + place] += match machine.gamma {
                    Some(gamma) => -gamma * lanes::sum_pairs(row, vector, |a, b| (a - b) * (a - b)),
                    None => lanes::dot(row, vector),
                };
            }
        }
    }
    if machine.gamma.is_some() {
        out.iter_mut().for_each(|term| *term = term.decay(-1.0, cpu!()));
    }
    out
}

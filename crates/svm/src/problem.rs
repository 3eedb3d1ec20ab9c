use crate::smo::Smo;
use sg_core::{Result, Rows, class_members, ensure, responses};

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Labels from 0, and for each class a factor on C.
    Classes {
        labels: &'a [f64],
        weights: &'a [f64],
    },
    Numbers {
        values: &'a [f64],
        epsilon: f64,
    },
}

/// Checked training data.
pub struct Problem<'a> {
    pub(crate) x: Rows<'a>,
    pub(crate) target: Target<'a>,
    pub(crate) tolerance: f64,
    pub(crate) cache_bytes: usize,
    /// The rows of each class, or all rows as one set for numbers.
    pub(crate) members: Vec<Vec<usize>>,
}

/// One machine's share of a problem: a pair of classes, or the whole of a regression.
pub(crate) struct Machine {
    pub rows: Vec<usize>,
    pub smo: Smo,
}

/// Pairs of classes in the order of their decision values, which are positive for the first of the pair.
pub(crate) fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

pub(crate) fn check_c(c: f64) -> Result<()> {
    ensure!(c > 0.0 && c.is_finite(), "c must be above 0, and is {c}");
    Ok(())
}

impl<'a> Problem<'a> {
    pub fn new(x: Rows<'a>, target: Target<'a>, tolerance: f64, cache_bytes: usize) -> Result<Self> {
        ensure!(x.rows() >= 2, "at least 2 rows are needed, and there are {}", x.rows());
        ensure!(tolerance > 0.0, "tolerance must be above 0, and is {tolerance}");
        x.require_finite()?;
        let members = match target {
            Target::Numbers { values, epsilon } => {
                responses(x, values, 0)?;
                ensure!(epsilon >= 0.0, "epsilon must be at least 0, and is {epsilon}");
                vec![(0..x.rows()).collect()]
            }
            Target::Classes { labels, weights } => {
                ensure!(weights.iter().all(|&weight| weight > 0.0), "every class weight must be above 0");
                class_members(x, labels, weights.len())?
            }
        };
        Ok(Self { x, target, tolerance, cache_bytes, members })
    }

    /// The machine for a pair of classes; for numbers, the only one.
    pub(crate) fn machine(&self, (first, second): (usize, usize)) -> Machine {
        match self.target {
            Target::Numbers { values, epsilon } => {
                let smo = Smo::new(values.to_vec(), vec![(-1.0, 1.0); values.len()], epsilon);
                Machine { rows: self.members[0].clone(), smo }
            }
            Target::Classes { labels, weights } => {
                let rows = [&self.members[first][..], &self.members[second]].concat();
                let side = |&row: &usize| match labels[row] == first as f64 {
                    true => (1.0, (0.0, weights[first])),
                    false => (-1.0, (-weights[second], 0.0)),
                };
                let (targets, bounds) = rows.iter().map(side).unzip();
                Machine { rows, smo: Smo::new(targets, bounds, 0.0) }
            }
        }
    }
}

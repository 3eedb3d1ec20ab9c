use crate::smo::Smo;
use sg_core::{Result, Rows, ensure};

/// The kernel matrix is held whole: 800 MB at this size.
const MOST_ROWS: usize = 10_000;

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
    pub fn new(x: Rows<'a>, target: Target<'a>, tolerance: f64) -> Result<Self> {
        ensure!(
            (2..=MOST_ROWS).contains(&x.rows()),
            "an SVM takes 2 to {MOST_ROWS} training rows, and there are {}",
            x.rows()
        );
        ensure!(tolerance > 0.0, "tolerance must be above 0, and is {tolerance}");
        x.require_finite()?;
        let members = match target {
            Target::Numbers { values, epsilon } => {
                x.require_one_per_row("targets", values.len())?;
                ensure!(values.iter().all(|value| value.is_finite()), "every target must be a finite number");
                ensure!(epsilon >= 0.0, "epsilon must be at least 0, and is {epsilon}");
                vec![(0..x.rows()).collect()]
            }
            Target::Classes { labels, weights } => {
                x.require_one_per_row("labels", labels.len())?;
                ensure!(weights.len() >= 2, "an SVM needs at least 2 classes, and there are {}", weights.len());
                ensure!(weights.iter().all(|&weight| weight > 0.0), "every class weight must be above 0");
                let rows_of = |class: usize| (0..x.rows()).filter(|&row| labels[row] == class as f64).collect();
                let members: Vec<Vec<usize>> = (0..weights.len()).map(rows_of).collect();
                let labelled: usize = members.iter().map(Vec::len).sum();
                let complete = labelled == x.rows() && members.iter().all(|rows| !rows.is_empty());
                ensure!(complete, "labels must be the whole numbers from 0 to {}, each used", weights.len() - 1);
                members
            }
        };
        Ok(Self { x, target, tolerance, members })
    }

    pub(crate) fn machines(&self) -> Vec<Machine> {
        match self.target {
            Target::Numbers { values, epsilon } => {
                let smo = Smo::new(values.to_vec(), vec![(-1.0, 1.0); values.len()], epsilon);
                vec![Machine { rows: self.members[0].clone(), smo }]
            }
            Target::Classes { labels, weights } => pairs(weights.len())
                .map(|(first, second)| {
                    let rows = [&self.members[first][..], &self.members[second]].concat();
                    let side = |&row: &usize| match labels[row] == first as f64 {
                        true => (1.0, (0.0, weights[first])),
                        false => (-1.0, (-weights[second], 0.0)),
                    };
                    let (targets, bounds) = rows.iter().map(side).unzip();
                    Machine { rows, smo: Smo::new(targets, bounds, 0.0) }
                })
                .collect(),
        }
    }
}

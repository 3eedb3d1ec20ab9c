use crate::{Network, adam::Adam, layers::Pass, loss::loss};
use fastrand::Rng;
use sg_core::{Result, Rows, ensure};

/// An epoch improves on the best so far when its loss is lower by this much.
const TOLERANCE: f64 = 1e-4;

pub struct Targets<'a> {
    /// Class numbers, or the numbers themselves for a network with one output.
    pub y: &'a [f64],
    /// One for each class, or none.
    pub class_weights: &'a [f64],
}

pub struct Schedule {
    pub epochs: usize,
    pub batch: usize,
    pub rate: f64,
    /// AdamW's.
    pub decay: f64,
    /// scikit-learn's `alpha`: half of it times the squared weights is added to a batch's summed loss.
    pub l2: f64,
    /// Rows that are not trained on. Their loss is the one watched, and the best epoch's weights are kept.
    pub held_out: Vec<usize>,
    /// Training stops after this many epochs without improvement, and the rate is halved after each `plateau`.
    pub patience: usize,
    pub plateau: usize,
    pub seed: u64,
}

pub struct Epoch {
    pub loss: f64,
    pub held_out_loss: Option<f64>,
    pub rate: f64,
}

pub struct Fitted {
    pub parameters: Vec<f32>,
    pub statistics: Vec<f32>,
    /// If the last loss is not finite, training diverged, and the weights are of no use.
    pub history: Vec<Epoch>,
}

impl Targets<'_> {
    fn check(&self, network: &Network, x: Rows) -> Result<()> {
        let outputs = network.outputs();
        x.require_finite()?;
        x.require_one_per_row("targets", self.y.len())?;
        ensure!(x.rows() > 0, "at least 1 row is needed, and there are none");
        let is_class = |y: f64| y.fract() == 0.0 && (0.0..outputs as f64).contains(&y);
        let sound = self.y.iter().all(|&y| if outputs == 1 { y.is_finite() } else { is_class(y) });
        ensure!(sound, "each target must be a finite number, and with {outputs} outputs a class number below that");
        let weighted =
            outputs > 1 && self.class_weights.len() == outputs && self.class_weights.iter().all(|&w| w > 0.0);
        ensure!(weighted || self.class_weights.is_empty(), "class weights must be {outputs} positive numbers");
        Ok(())
    }
}

/// The loss of one batch in training. Its gradient goes to `gradients`.
fn descend(network: &mut Network, mut pass: Pass, input: &[f32], targets: Targets, gradients: &mut [f32]) -> f64 {
    let mut slopes = Vec::new();
    let loss = loss(network.chain.forward(&mut pass, input), targets.y, targets.class_weights, &mut slopes);
    network.chain.backward(pass.parameters, input, &slopes, gradients, false);
    loss
}

fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

/// The loss of all the rows as one training batch, and its gradient.
pub fn gradient(network: &mut Network, parameters: &[f32], x: Rows, targets: Targets) -> Result<(f64, Vec<f32>)> {
    let (mut statistics, mut gradients) = (vec![0.0; network.statistics], vec![0.0; network.parameters]);
    network.require_sizes(parameters, &statistics)?;
    targets.check(network, x)?;
    let pass = Pass { parameters, statistics: &mut statistics, random: Some(&mut Rng::with_seed(0)) };
    Ok((descend(network, pass, &single(x.values()), targets, &mut gradients), gradients))
}

/// Starts from random weights, or from `start`. `goes_on` is asked before each batch, and its error ends the training.
pub fn fit(
    network: &mut Network,
    x: Rows,
    targets: Targets,
    schedule: &Schedule,
    start: Option<&[f32]>,
    mut goes_on: impl FnMut() -> Result<()>,
) -> Result<Fitted> {
    let (Schedule { held_out, .. }, Targets { y, class_weights }) = (schedule, &targets);
    targets.check(network, x)?;
    ensure!(schedule.batch > 0 && schedule.rate > 0.0, "the batch size and the rate must be above 0");
    let mut is_trained = vec![true; x.rows()];
    for &row in held_out {
        ensure!(row < x.rows(), "row {row} cannot be held out of {} rows", x.rows());
        is_trained[row] = false;
    }
    let mut order: Vec<usize> = (0..x.rows()).filter(|&row| is_trained[row]).collect();
    ensure!(!order.is_empty(), "every row is held out");

    let mut random = Rng::with_seed(schedule.seed);
    let (mut parameters, mut statistics) = (vec![0.0; network.parameters], vec![0.0; network.statistics]);
    network.chain.initialise(&mut parameters, &mut statistics, &mut random);
    if let Some(start) = start {
        network.require_sizes(start, &statistics)?;
        parameters.copy_from_slice(start);
    }
    let (values, mut input, mut gradients) = (single(x.values()), Vec::new(), vec![0.0; parameters.len()]);
    let (watched_x, watched_y) = (x.gather(held_out), held_out.iter().map(|&row| y[row]).collect::<Vec<_>>());
    let mut adam = Adam::new(parameters.len(), schedule.rate as f32, schedule.decay as f32);
    let mut fitted = Fitted { parameters: Vec::new(), statistics: Vec::new(), history: Vec::new() };
    let (mut best, mut stale) = (f64::INFINITY, 0);
    // Batches are of nearly one size, since a last one of a row or two would upset batch normalisation.
    let batches = order.len().div_ceil(schedule.batch);

    while fitted.history.len() < schedule.epochs && stale < schedule.patience {
        random.shuffle(&mut order);
        let mut total = 0.0;
        for batch in 0..batches {
            goes_on()?;
            let rows = &order[batch * order.len() / batches..(batch + 1) * order.len() / batches];
            input.clear();
            rows.iter().for_each(|row| input.extend_from_slice(&values[row * x.cols()..][..x.cols()]));
            let own = Targets { y: &rows.iter().map(|&row| y[row]).collect::<Vec<_>>(), class_weights };
            let pass = Pass { parameters: &parameters, statistics: &mut statistics, random: Some(&mut random) };
            total += descend(network, pass, &input, own, &mut gradients) * rows.len() as f64;
            adam.step(&mut parameters, &gradients, (schedule.l2 / rows.len() as f64) as f32);
        }
        let mut epoch = Epoch { loss: total / order.len() as f64, held_out_loss: None, rate: f64::from(adam.rate) };
        if !held_out.is_empty() {
            let outputs = single(&network.predict(&parameters, &statistics, x.like(&watched_x))?);
            epoch.held_out_loss = Some(loss(&outputs, &watched_y, class_weights, &mut Vec::new()));
        }
        let (watched, diverged) = (epoch.held_out_loss.unwrap_or(epoch.loss), !epoch.loss.is_finite());
        fitted.history.push(epoch);
        if diverged {
            break;
        }
        stale = if watched < best - TOLERANCE { 0 } else { stale + 1 };
        if watched < best && !held_out.is_empty() {
            fitted.parameters.clone_from(&parameters);
            fitted.statistics.clone_from(&statistics);
        }
        best = best.min(watched);
        if stale > 0 && stale.is_multiple_of(schedule.plateau) {
            adam.rate /= 2.0;
        }
    }
    Ok(if fitted.parameters.is_empty() { Fitted { parameters, statistics, ..fitted } } else { fitted })
}

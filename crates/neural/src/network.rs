//! From a design to its layers and their spans of the parameters.

use crate::layers::*;
use sg_core::{Result, Rows, ensure};
use std::ops::Range;

const MOST_PARAMETERS: usize = 100_000_000;

pub enum Design {
    Dense(usize),
    /// To this many channels. It and `MeanPool` read a flat input as positions of one channel.
    Conv(usize),
    BatchNorm,
    Relu,
    MaxPool,
    MeanPool(usize),
    Dropout(f32),
    Residual(Vec<Design>),
    /// Each takes the next so many columns.
    Branches(Vec<(usize, Vec<Design>)>),
}

pub struct Network {
    pub(crate) chain: Chain,
    pub(crate) parameters: usize,
    pub(crate) statistics: usize,
}

fn claim(used: &mut usize, count: usize) -> Result<Range<usize>> {
    ensure!(count > 0, "a layer needs at least 1 unit, and one has none");
    *used = used.saturating_add(count);
    ensure!(*used <= MOST_PARAMETERS, "a network may have {MOST_PARAMETERS} weights, and this one has more");
    Ok(*used - count..*used)
}

impl Network {
    pub fn new(design: &[Design], inputs: usize) -> Result<Self> {
        let mut network = Self { chain: Chain::new(Shape::flat(inputs)), parameters: 0, statistics: 0 };
        network.chain = network.chain_of(design, Shape::flat(inputs))?;
        Ok(network)
    }

    pub fn outputs(&self) -> usize {
        self.chain.output.width()
    }

    fn chain_of(&mut self, design: &[Design], start: Shape) -> Result<Chain> {
        let mut chain = Chain::new(start);
        for layer in design {
            let input = chain.output;
            let positions = if input.length == 1 { Shape { length: input.channels, channels: 1 } } else { input };
            match *layer {
                Design::Dense(outputs) => {
                    let span = claim(&mut self.parameters, (input.width() + 1).saturating_mul(outputs))?;
                    chain.push(Dense { span, inputs: input.width(), outputs }, Shape::flat(outputs));
                }
                Design::Conv(channels) => {
                    let input = positions;
                    let span = claim(&mut self.parameters, 3 * input.channels * channels)?;
                    chain.push(Conv { span, input, channels }, Shape { channels, ..input });
                }
                Design::BatchNorm => {
                    let span = claim(&mut self.parameters, 2 * input.channels)?;
                    chain.push(BatchNorm::new(span, claim(&mut self.statistics, 2 * input.channels)?), input);
                }
                Design::Relu => chain.push(Relu, input),
                Design::MaxPool => {
                    ensure!(input.length >= 2, "pooling needs 2 positions, and there is 1");
                    chain.push(MaxPool { input }, MaxPool { input }.output());
                }
                Design::MeanPool(size) => {
                    ensure!(size > 0, "pooling needs a size of at least 1, and it is 0");
                    chain.push(MeanPool { input: positions, size }, MeanPool { input: positions, size }.output());
                }
                Design::Dropout(rate) => {
                    ensure!((0.0..1.0).contains(&rate), "a dropout rate must be from 0 to below 1, and is {rate}");
                    chain.push(Dropout { rate, factors: Vec::new() }, input);
                }
                Design::Residual(ref design) => {
                    let inner = self.chain_of(design, input)?;
                    ensure!(inner.output == input, "a residual block must keep its input's {} columns", input.width());
                    chain.push(Residual(inner), input);
                }
                Design::Branches(ref branches) => {
                    let widths = || branches.iter().map(|branch| branch.0);
                    let fits = widths().sum::<usize>() == input.width() && widths().all(|width| width > 0);
                    ensure!(fits, "branches must share out their input's {} columns", input.width());
                    let chains = branches.iter().map(|(width, design)| self.chain_of(design, Shape::flat(*width)));
                    let chains: Vec<Chain> = chains.collect::<Result<_>>()?;
                    let output_width = chains.iter().map(|chain| chain.output.width()).sum();
                    chain
                        .push(Branches { chains, input_width: input.width(), output_width }, Shape::flat(output_width));
                }
            }
        }
        Ok(chain)
    }

    pub(crate) fn require_sizes(&self, parameters: &[f32], statistics: &[f32]) -> Result<()> {
        let (needed, given) = ((self.parameters, self.statistics), (parameters.len(), statistics.len()));
        ensure!(needed == given, "the layers take {needed:?} weights and statistics, and there are {given:?}");
        Ok(())
    }

    pub fn predict(&mut self, parameters: &[f32], statistics: &[f32], x: Rows) -> Result<Vec<f64>> {
        self.require_sizes(parameters, statistics)?;
        let mut pass = Pass { parameters, statistics: &mut statistics.to_vec(), random: None };
        let mut outputs = Vec::with_capacity(x.rows() * self.outputs());
        for block in x.values().chunks(SCORING_ROWS * x.cols()) {
            let input: Vec<f32> = block.iter().map(|&value| value as f32).collect();
            outputs.extend(self.chain.forward(&mut pass, &input).iter().map(|&value| f64::from(value)));
        }
        Ok(outputs)
    }
}

use crate::arrays::*;
use crate::{Matrix, run};
use napi::Result;
use napi_derive::napi;
use sg_trees::{Nodes, boost, cart, forest};

#[napi(object)]
pub struct CartTree {
    pub columns: Uint32Array,
    pub thresholds: Float64Array,
    pub rights: Uint32Array,
    pub prunes_at: Float64Array,
    pub values: Float64Array,
}

#[napi(catch_unwind)]
pub fn cart_fit(x: Matrix, y: &[f64], classes: u32, min_leaf: u32) -> Result<CartTree> {
    let cart::Tree { nodes: Nodes { columns, thresholds, rights, values }, prunes_at } =
        run(|| cart::fit(x.view()?, y, classes as usize, min_leaf as usize))?;
    Ok(CartTree {
        columns: columns.into(),
        thresholds: thresholds.into(),
        rights: rights.into(),
        prunes_at: prunes_at.into(),
        values: values.into(),
    })
}

#[napi(catch_unwind)]
pub fn cart_predict(tree: CartTree, x: Matrix, alpha: f64) -> Result<Float64Array> {
    let CartTree { columns, thresholds, rights, prunes_at, values } = &tree;
    let tree = cart::Tree::<&[f64], &[u32]> { nodes: Nodes { columns, thresholds, rights, values }, prunes_at };
    run(|| Ok(cart::predict(&tree, x.view()?, alpha)?.into()))
}

#[napi(object, object_to_js = false)]
pub struct ForestSettings {
    pub trees: u32,
    pub tries: u32,
    pub min_leaf: u32,
    pub seed: i64,
}

#[napi(object)]
pub struct Forest {
    pub roots: Uint32Array,
    pub columns: Uint32Array,
    pub thresholds: Float64Array,
    pub rights: Uint32Array,
    pub values: Float64Array,
    /// Each column's share of the impurity that splits remove.
    pub importances: Float64Array,
}

#[napi(catch_unwind)]
pub fn forest_fit(x: Matrix, y: &[f64], classes: u32, given: ForestSettings) -> Result<Forest> {
    let [trees, tries, min_leaf] = [given.trees, given.tries, given.min_leaf].map(|count| count as usize);
    let settings = forest::Settings { trees, tries, min_leaf, seed: given.seed as u64 };
    let forest::Forest { nodes, roots, importances } = run(|| forest::fit(x.view()?, y, classes as usize, &settings))?;
    Ok(Forest {
        roots: roots.into(),
        columns: nodes.columns.into(),
        thresholds: nodes.thresholds.into(),
        rights: nodes.rights.into(),
        values: nodes.values.into(),
        importances: importances.into(),
    })
}

#[napi(catch_unwind)]
pub fn forest_predict(forest: Forest, x: Matrix) -> Result<Float64Array> {
    let Forest { roots, columns, thresholds, rights, values, .. } = &forest;
    let nodes = Nodes::<&[f64], &[u32]> { columns, thresholds, rights, values };
    run(|| Ok(forest::predict(&nodes, roots, x.view()?)?.into()))
}

#[napi(object, object_to_js = false)]
pub struct BoostSettings {
    pub trees: u32,
    pub depth: u32,
    pub rate: f64,
    pub l2: f64,
    pub borders: u32,
    pub ordered: bool,
    pub seed: i64,
}

#[napi(object)]
pub struct BoostStatistic {
    pub columns: Vec<u32>,
    pub keys: Vec<f64>,
    pub means: Vec<f64>,
    pub prior: f64,
}

#[napi(object)]
pub struct BoostModel {
    pub depth: u32,
    pub base: Vec<f64>,
    pub features: Uint32Array,
    pub borders: Float64Array,
    pub leaves: Float32Array,
    pub statistics: Vec<BoostStatistic>,
}

#[napi(catch_unwind)]
pub fn boost_fit(
    x: Matrix,
    y: &[f64],
    classes: u32,
    categorical: Vec<u32>,
    settings: BoostSettings,
) -> Result<BoostModel> {
    let BoostSettings { trees, depth, rate, l2, borders, ordered, seed } = settings;
    let [trees, levels, borders] = [trees, depth, borders].map(|count| count as usize);
    let settings = boost::Settings { trees, depth: levels, rate, l2, borders, ordered, seed: seed as u64 };
    let boost::Model { base, features, borders, leaves, statistics, .. } =
        run(|| boost::fit(x.view()?, y, classes as usize, &categorical, &settings))?;
    let statistics = statistics.into_iter().map(|boost::Statistic { columns, keys, means, prior }| BoostStatistic {
        columns,
        keys,
        means,
        prior,
    });
    Ok(BoostModel {
        depth,
        base,
        features: features.into(),
        borders: borders.into(),
        leaves: leaves.into(),
        statistics: statistics.collect(),
    })
}

#[napi(catch_unwind)]
pub fn boost_predict(model: BoostModel, x: Matrix) -> Result<Float64Array> {
    let BoostModel { depth, base, features, borders, leaves, statistics } = model;
    let statistics = statistics.into_iter().map(|BoostStatistic { columns, keys, means, prior }| boost::Statistic {
        columns,
        keys,
        means,
        prior,
    });
    let (features, borders) = (features.to_vec(), borders.to_vec());
    let model = boost::Model {
        depth: depth as usize,
        base,
        features,
        borders,
        leaves: &leaves[..],
        statistics: statistics.collect(),
    };
    run(|| Ok(boost::predict(&model, x.view()?)?.into()))
}

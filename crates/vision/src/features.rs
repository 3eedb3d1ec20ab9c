//! The named colour and texture features. Only the filters behind the requested ones are run.

use crate::{Photo, color, gabor, glcm, lbp, subject::Subject};
use sg_core::{Error, Result, ensure};
use std::{cell::LazyCell, collections::HashMap, sync::LazyLock};

const ANGLES: [usize; 4] = [0, 45, 90, 135];
const FREQUENCIES: [f64; 3] = [0.1, 0.2, 0.3];

/// One pass over the pixels, which gives several features.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Filter {
    Color { channel: usize },
    Glcm { distance: usize, angle: usize },
    Lbp { radius: usize },
    Gabor { band: usize, angle: usize },
}

/// Each feature's name, its filter, and its place among the filter's results.
static CATALOGUE: LazyLock<Vec<(String, (Filter, usize))>> = LazyLock::new(|| {
    let mut all = Vec::new();
    let mut add = |prefix: String, filter: Filter, results: &[&str]| {
        all.extend(results.iter().enumerate().map(|(place, name)| (format!("{prefix}.{name}"), (filter, place))));
    };
    for (channel, name) in color::CHANNELS.iter().enumerate() {
        add(name.to_string(), Filter::Color { channel }, &color::MOMENTS);
    }
    for (distance, angle) in glcm_offsets() {
        add(format!("glcm.d{distance}.a{}", ANGLES[angle]), Filter::Glcm { distance, angle }, &glcm::STATISTICS);
    }
    for radius in 1..=3 {
        let bins: Vec<String> = (0..lbp::bins(radius)).map(|bin| format!("bin{bin}")).collect();
        add(format!("lbp.r{radius}"), Filter::Lbp { radius }, &bins.iter().map(String::as_str).collect::<Vec<_>>());
    }
    for (band, frequency) in FREQUENCIES.iter().enumerate() {
        for (angle, degrees) in ANGLES.iter().enumerate() {
            add(format!("gabor.f{frequency}.a{degrees}"), Filter::Gabor { band, angle }, &gabor::STATISTICS);
        }
    }
    all
});

static BY_NAME: LazyLock<HashMap<String, (Filter, usize)>> = LazyLock::new(|| CATALOGUE.iter().cloned().collect());

fn glcm_offsets() -> impl Iterator<Item = (usize, usize)> {
    (1..=3).flat_map(|distance| (0..ANGLES.len()).map(move |angle| (distance, angle)))
}

pub fn names() -> Vec<String> {
    CATALOGUE.iter().map(|(name, _)| name.clone()).collect()
}

/// The named features of the pixels where `mask` is not zero.
pub fn compute(photo: Photo, mask: &[u8], names: &[String]) -> Result<Vec<f64>> {
    photo.require_mask(mask)?;
    let find = |name| BY_NAME.get(name).copied().ok_or_else(|| Error(format!("there is no photo feature \"{name}\"")));
    let features = names.iter().map(find).collect::<Result<Vec<_>>>()?;
    let wanted = |filter: Filter| features.iter().any(|feature| feature.0 == filter);
    let (count, mean) = color::mean(photo, mask);
    ensure!(count > 0, "the mask is empty");
    let subject = LazyCell::new(|| Subject::new(photo, mask, count, mean));
    let mut results: HashMap<Filter, Vec<f64>> = HashMap::new();

    let channels = std::array::from_fn(|channel| wanted(Filter::Color { channel }));
    if channels.contains(&true) {
        let moments = color::moments(photo, mask, count, mean, channels);
        results
            .extend(moments.iter().enumerate().map(|(channel, moments)| (Filter::Color { channel }, moments.to_vec())));
    }
    let offsets: Vec<_> =
        glcm_offsets().filter(|&(distance, angle)| wanted(Filter::Glcm { distance, angle })).collect();
    if !offsets.is_empty() {
        for (&(distance, angle), statistics) in offsets.iter().zip(glcm::statistics(&subject, &offsets)) {
            results.insert(Filter::Glcm { distance, angle }, statistics.to_vec());
        }
    }
    for radius in (1..=3).filter(|&radius| wanted(Filter::Lbp { radius })) {
        results.insert(Filter::Lbp { radius }, lbp::histogram(&subject, radius));
    }
    for (band, &frequency) in FREQUENCIES.iter().enumerate() {
        let angles = std::array::from_fn(|angle| wanted(Filter::Gabor { band, angle }));
        if angles.contains(&true) {
            for (angle, statistics) in gabor::statistics(&subject, frequency, angles).iter().enumerate() {
                results.insert(Filter::Gabor { band, angle }, statistics.to_vec());
            }
        }
    }
    Ok(features.iter().map(|(filter, place)| results[filter][*place]).collect())
}

//! Quick looks at spectra as they are read: their size and shape, and what pads their ends.

use multiversion::multiversion;
use sg_core::{Result, Rows, ensure, lanes};

/// Padding ends in a jump this many times the next step, where a baseline of zeros rises smoothly.
const JUMP: f64 = 4.0;
/// Repeats over this share of the bands are padding. Rounding and saturation leave a few, and more in the next bands.
const REPEATED: f64 = 0.03;
const FEWEST_REPEATS: usize = 3;
const NEXT_BANDS: usize = 8;

/// At the bands `probes`: each row's root mean square, and then each one's correlation with `profile` (0 if either is flat).
#[multiversion(targets = "simd")]
pub fn size_and_likeness(spectra: Rows, probes: &[u32], profile: &[f64]) -> Result<Vec<f64>> {
    ensure!(probes.len() == profile.len(), "there are {} probes and {} values", probes.len(), profile.len());
    ensure!(probes.iter().all(|&band| (band as usize) < spectra.cols()), "a probe lies beyond the last band");
    let count = probes.len() as f64;
    let centre = profile.iter().sum::<f64>() / count;
    let spread: f64 = profile.iter().map(|value| (value - centre).powi(2)).sum();
    let centred = Vec::from_iter(profile.iter().map(|value| value - centre));
    let (mut out, mut probed) = (vec![0.0; 2 * spectra.rows()], vec![0.0; probes.len()]);
    let is_whole = probes.iter().map(|&band| band as usize).eq(0..spectra.cols());
    for (place, mut row) in spectra.iter().enumerate() {
        if !is_whole {
            probed.iter_mut().zip(probes).for_each(|(value, &band)| *value = row[band as usize]);
            row = &probed;
        }
        let (sum, squares) = (lanes::sum(row, |value| value), lanes::dot(row, row));
        let variation = squares - sum * sum / count;
        let is_flat = variation <= 1e-12 * squares || spread == 0.0;
        out[place] = (squares / count).sqrt();
        out[spectra.rows() + place] =
            if is_flat { 0.0 } else { lanes::dot(row, &centred) / (variation * spread).sqrt() };
    }
    Ok(out)
}

/// How many bands at the start of each row, and then at the end of each, are not measurements: those that are not
/// numbers, zeros and repeats. To be `trimmed`, zeros must end in a jump, and bands also count that are the same in
/// every row or repeat their neighbour in every row.
pub fn padding(spectra: Rows, trimmed: bool) -> Vec<u32> {
    let bands = spectra.cols();
    let fewest = FEWEST_REPEATS.max((REPEATED * bands as f64) as usize);
    let ends = [|band: usize, _: usize| band, |band: usize, bands: usize| bands - 1 - band].map(|inward| {
        let at = |row: &[f64], band: usize| if band < bands { row[inward(band, bands)] } else { f64::NAN };
        let is_idle = |&band: &usize| {
            let first = spectra.iter().next().map_or(0.0, |row| at(row, band));
            spectra.iter().all(|row| at(row, band) == first)
                || spectra.iter().all(|row| at(row, band) == at(row, band + 1))
        };
        let idle = if trimmed { (0..bands).take_while(is_idle).count() } else { 0 };
        let own = |row: &[f64]| {
            let (first, second) = (at(row, idle), at(row, idle + 1));
            if first.is_finite() && first != 0.0 && first != second {
                return idle as u32;
            }
            let invalid = (idle..bands).find(|&band| at(row, band).is_finite()).unwrap_or(bands);
            let zeros = (invalid..bands).find(|&band| at(row, band) != 0.0).unwrap_or(bands);
            let jumps = at(row, zeros).abs() > JUMP * (at(row, zeros + 1) - at(row, zeros)).abs();
            if zeros > invalid {
                return (if jumps || !trimmed { zeros } else { invalid }) as u32;
            }
            let step = |band: usize| (at(row, band + 1) - at(row, band)).abs();
            let repeats = (invalid..bands).find(|&band| step(band) != 0.0).unwrap_or(bands);
            let stands_out =
                repeats >= invalid + fewest && (repeats..repeats + NEXT_BANDS).all(|band| step(band) > 0.0);
            (if stands_out { repeats } else { invalid }) as u32
        };
        spectra.iter().map(own).collect::<Vec<_>>()
    });
    ends.concat()
}

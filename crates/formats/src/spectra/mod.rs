//! The files that spectrometers write. Each is recognised by its content, and gives its finished spectra.

mod asd;
mod asdf;
mod bytes;
mod jcamp;
mod omnic;
mod opus;
mod spc;
mod text;
pub mod words;

use sg_core::{Error, Result, ensure};

const MOST_BANDS: usize = 100_000;
const MOST_SPECTRA: usize = 100_000;
const MOST_VALUES: usize = 10_000_000;
const INTERFEROGRAM: &str = "it holds an interferogram, which is not a spectrum; export the processed spectrum";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Nanometres,
    Micrometres,
    Wavenumbers,
}

/// What the values measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Absorbance,
    Reflectance,
    Transmittance,
    KubelkaMunk,
    /// A detector's signal, not yet divided by a reference.
    Counts,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// In the file's order.
    pub axis: Vec<f64>,
    /// NaN where the file has no valid value.
    pub values: Vec<f64>,
    /// Never micrometres, which are given as nanometres.
    pub unit: Option<Unit>,
    pub quantity: Option<Quantity>,
}

#[derive(Debug, Default)]
pub struct Spectra {
    pub spectra: Vec<Spectrum>,
    /// Which block or column was taken, where there was a choice.
    pub choice: Option<String>,
    values: usize,
}

impl Spectra {
    fn push(&mut self, mut spectrum: Spectrum) -> Result<()> {
        self.values += check_bands(spectrum.values.len())?;
        ensure!(
            self.values <= MOST_VALUES && self.spectra.len() < MOST_SPECTRA,
            "a file may hold {MOST_SPECTRA} spectra and {MOST_VALUES} values, and this one has more; split it"
        );
        if spectrum.unit == Some(Unit::Micrometres) {
            spectrum.axis.iter_mut().for_each(|band| *band *= 1000.0);
            spectrum.unit = Some(Unit::Nanometres);
        }
        let axis = &spectrum.axis;
        ensure!(
            axis.iter().all(|band| band.is_finite()) && axis[0] != axis[axis.len() - 1],
            "it is damaged: its axis is not a range of numbers"
        );
        spectrum.values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        self.spectra.push(spectrum);
        Ok(())
    }
}

fn check_bands(bands: usize) -> Result<usize> {
    ensure!((2..=MOST_BANDS).contains(&bands), "a spectrum may have 2 to {MOST_BANDS} bands, and this one has {bands}");
    Ok(bands)
}

fn even_axis(first: f64, last: f64, bands: usize) -> Vec<f64> {
    (0..bands).map(|band| first + (last - first) * band as f64 / (bands - 1) as f64).collect()
}

struct Format {
    name: &'static str,
    recognises: fn(&[u8]) -> bool,
    read: fn(&[u8]) -> Result<Spectra>,
}

/// Those with the surest marks come first.
const FORMATS: [Format; 6] = [
    Format { name: "Thermo OMNIC", recognises: omnic::recognises, read: omnic::read },
    Format { name: "Bruker OPUS", recognises: opus::recognises, read: opus::read },
    Format { name: "ASD", recognises: asd::recognises, read: asd::read },
    Format { name: "Galactic SPC", recognises: spc::recognises, read: spc::read },
    Format { name: "JCAMP-DX", recognises: jcamp::recognises, read: jcamp::read },
    Format { name: "text", recognises: text::recognises, read: text::read },
];

/// Enough of a file to recognise it.
pub const HEAD_BYTES: usize = 1 << 16;

fn format_of(file: &[u8]) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.recognises)(&file[..file.len().min(HEAD_BYTES)]))
}

/// The name of the format of a file that starts so.
pub fn recognise(head: &[u8]) -> Option<&'static str> {
    format_of(head).map(|format| format.name)
}

/// `recognise`, with the spectra of a short text: to tell that from a table is most of reading it.
pub fn recognise_and_read(head: &[u8]) -> Option<(&'static str, Option<Spectra>)> {
    let [binary @ .., text] = &FORMATS;
    if head.len() >= HEAD_BYTES {
        return Some((recognise(head)?, None));
    }
    if let Some(format) = binary.iter().find(|format| (format.recognises)(head)) {
        return Some((format.name, None));
    }
    Some((text.name, text::read_if_recognised(head)?.ok()))
}

pub fn read(file: &[u8]) -> Result<Spectra> {
    let format = format_of(file).ok_or(Error("it is not in a known format of spectra".into()))?;
    let found = (format.read)(file)?;
    ensure!(!found.spectra.is_empty(), "it holds no spectrum");
    Ok(found)
}

//! What headings say of an axis and its values. The stems serve most European languages.

use super::{Quantity, Unit};

pub fn mentions(text: &str, stems: &[&str]) -> bool {
    let text = text.to_lowercase();
    stems.iter().any(|stem| text.contains(stem))
}

fn has_word(text: &str, words: &[&str]) -> bool {
    let is_word = |word: &str| words.iter().any(|other| word.eq_ignore_ascii_case(other));
    // Chinese and Japanese put no space before a unit.
    text.split(|letter: char| !letter.is_alphabetic() && letter != '%' || letter >= '\u{2e80}').any(is_word)
}

/// Whether a heading has one of `words`, and nothing else but what qualifies them: `ref 2` is a sample's name.
fn says_only(heading: &str, words: &[&str]) -> bool {
    const QUALIFIERS: &[&str] =
        &["", "white", "spectrum", "scan", "raw", "current", "rad", "irrad", "norm", "dn", "au", "unitless", "in"];
    let heading = heading.to_lowercase().replace("cm-1", "cm").replace("1/cm", "cm");
    let all = || heading.split(|letter: char| !letter.is_alphanumeric());
    all().any(|word| words.contains(&word))
        && all().all(|word| words.contains(&word) || QUALIFIERS.contains(&word) || quantity_in(word).is_some())
}

pub fn unit_in(text: &str) -> Option<Unit> {
    let says = |stems, words| mentions(text, stems) || has_word(text, words);
    if says(&["cm-1", "cm^-1", "cm⁻¹", "1/cm", "wavenumber", "wellenzahl", "raman"], &[]) {
        Some(Unit::Wavenumbers)
    } else if says(&["nanomet"], &["nm"]) {
        Some(Unit::Nanometres)
    } else {
        // The micro sign, and the Greek letter.
        says(&["micromet"], &["\u{b5}m", "\u{3bc}m", "um", "micron", "microns"]).then_some(Unit::Micrometres)
    }
}

/// Whether a heading stands for all the bands, as `Wavelength` or `nm` does and `900 nm` does not.
pub fn names_axis(heading: &str) -> bool {
    const STEMS: &[&str] = &[
        "wavelength",
        "wave length",
        "wave number",
        "wellenl",
        "longitud de onda",
        "d'onde",
        "d’onde",
        "lambda",
        "λ",
        "波长",
    ];
    let has_band = heading.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_digit));
    mentions(heading, STEMS)
        || ["wl", "wvl", "wn"].iter().any(|word| heading.eq_ignore_ascii_case(word))
        || (unit_in(heading).is_some() && !has_band)
}

pub fn names_reference(heading: &str) -> bool {
    says_only(heading, &["dark", "reference", "ref"])
}

/// Whether a column holds what goes with a spectrum, and is no sample: a reference, a spread or a second axis.
pub fn is_auxiliary(heading: &str) -> bool {
    const SPREADS: &[&str] = &["sd", "std", "stdev", "stddev", "dev", "deviation", "error"];
    const AXES: &[&str] = &["wavelength", "wavenumber", "wellenlänge", "wellenzahl", "nm", "cm", "pixel", "ev"];
    names_reference(heading)
        || says_only(&heading.to_lowercase().replace("standard ", "std "), SPREADS)
        || says_only(heading, AXES)
}

pub fn quantity_in(text: &str) -> Option<Quantity> {
    let says = |stems, words| mentions(text, stems) || has_word(text, words);
    if says(&["absorba", "absorbâ", "assorba", "extinktion", "1/r)", "1/t)", "吸光"], &["abs"]) {
        Some(Quantity::Absorbance)
    } else if says(&["kubelka"], &[]) {
        Some(Quantity::KubelkaMunk)
    } else if says(&["reflect", "flecta", "reflekta", "refletâ", "reflexion", "rifletta", "反射"], &["%r"]) {
        Some(Quantity::Reflectance)
    } else if says(&["transmit", "transmiss", "trasmitta", "透过", "透過"], &["%t"]) {
        Some(Quantity::Transmittance)
    } else {
        says(&["single beam", "intensi", "强度"], &["signal", "counts"]).then_some(Quantity::Counts)
    }
}

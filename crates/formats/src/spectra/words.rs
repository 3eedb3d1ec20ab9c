//! What headings say of an axis and its values. The stems serve most European languages.

use super::{Quantity, Unit};

pub fn mentions(text: &str, stems: &[&str]) -> bool {
    let text = text.to_lowercase();
    stems.iter().any(|stem| text.contains(stem))
}

fn has_word(text: &str, words: &[&str]) -> bool {
    let is_word = |word: &str| words.iter().any(|other| word.eq_ignore_ascii_case(other));
    text.split(|letter: char| !letter.is_alphabetic() && letter != '%').any(is_word)
}

pub fn unit_in(text: &str) -> Option<Unit> {
    if mentions(text, &["cm-1", "cm^-1", "cm⁻¹", "1/cm", "wavenumber", "wellenzahl", "raman"]) {
        Some(Unit::Wavenumbers)
    } else {
        (has_word(text, &["nm"]) || mentions(text, &["nanomet"])).then_some(Unit::Nanometres)
    }
}

pub fn names_reference(text: &str) -> bool {
    has_word(text, &["dark", "reference", "ref"])
}

pub fn quantity_in(text: &str) -> Option<Quantity> {
    let says = |stems, words| mentions(text, stems) || has_word(text, words);
    if says(&["absorba", "absorbâ", "assorba", "extinktion", "1/r)", "1/t)", "吸光"], &["abs"]) {
        Some(Quantity::Absorbance)
    } else if says(&["kubelka"], &[]) {
        Some(Quantity::KubelkaMunk)
    } else if says(&["reflecta", "réflecta", "reflekta", "refletâ", "reflexion", "rifletta", "反射"], &["%r"]) {
        Some(Quantity::Reflectance)
    } else if says(&["transmit", "transmiss", "trasmitta", "透过", "透過"], &["%t"]) {
        Some(Quantity::Transmittance)
    } else {
        says(&["single beam"], &["signal", "counts"]).then_some(Quantity::Counts)
    }
}

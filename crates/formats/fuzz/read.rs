//! With files of one format in CORPUS, from this folder:
//! `RUSTFLAGS="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 -Cllvm-args=-sanitizer-coverage-trace-compares
//! -Cllvm-args=-sanitizer-coverage-inline-8bit-counters" cargo run --release --target host-tuple -- CORPUS`
#![no_main]

use sg_formats::{
    jpeg, spectra,
    table::{Columns, Table},
    workbook,
};
use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if file.starts_with(b"PK") {
        let _ = workbook::read(file, None);
    } else if file.starts_with(&[0xFF, 0xD8]) {
        let (area, mut rgb) = (jpeg::Area { left: 3, top: 2, width: 9, height: 10 }, [0; 270]);
        let marks = jpeg::decode(file, 8, area, &[], &mut rgb).unwrap_or_default();
        [1, 2, 4].into_iter().for_each(|shrink| drop(jpeg::decode(file, shrink, area, &marks, &mut rgb)));
    } else if spectra::recognise(file).is_some() {
        for spectrum in spectra::read(file).into_iter().flat_map(|found| found.spectra) {
            assert_eq!(spectrum.axis.len(), spectrum.values.len());
        }
    } else {
        let open = |text: Vec<u8>| Table::open(Cursor::new(text), &["id".into()]);
        let columns = Columns { numbers: vec![1], texts: vec![0], notes: vec![2] };
        let _ = open(file.to_vec()).and_then(|mut table| table.read(1000, &columns));
        let _ = open(file.to_vec()).and_then(|table| table.transposed(0)).and_then(open);
    }
});

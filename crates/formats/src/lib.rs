//! Readers of tables, instrument files and photos, and a writer of rows.

pub mod dialect;
mod digits;
mod feed;
pub mod heic;
pub mod jpeg;
mod number;
mod plain;
pub mod rows;
pub mod spectra;
mod summary;
pub mod table;
pub mod workbook;

use encoding_rs_io::DecodeReaderBytesBuilder;
use sg_core::Error;
use std::io::Read;

/// UTF-8, or UTF-16 with a byte-order mark.
fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

fn failure(error: impl ToString) -> Error {
    Error(error.to_string())
}

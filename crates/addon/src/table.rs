use crate::arrays::*;
use crate::{Matrix, run};
use napi::{Either, Result};
use napi_derive::napi;
use sg_core::Error;
use sg_formats::{
    dialect::Dialect,
    heic,
    rows::{self, Cells},
    spectra::{self, Quantity, Unit, words},
    table::{Columns, Table},
    workbook,
};
use std::{
    fs::File,
    io::{Cursor, Read},
};

#[napi]
pub struct TableReader {
    table: Option<Table>,
    header: Vec<String>,
    dialect: Dialect,
}

#[napi(object, object_from_js = false)]
pub struct RowFault {
    pub row: u32,
    pub column: Option<u32>,
    pub problem: String,
}

#[napi(object, object_from_js = false)]
pub struct PackedBatch {
    pub lines: Uint32Array,
    pub numbers: Float64Array,
    /// Every text, and where each ends in UTF-16 units: N-API takes far longer to make them one by one.
    pub text: String,
    pub text_ends: Uint32Array,
    pub text_sources: Uint32Array,
    pub text_numbers: Float64Array,
    pub faults: Vec<RowFault>,
    pub skipped: Vec<u32>,
}

fn opened(source: Either<String, &[u8]>) -> sg_core::Result<Box<dyn Read>> {
    Ok(match source {
        Either::A(path) => Box::new(File::open(path).map_err(|error| Error(error.to_string()))?),
        Either::B(text) => Box::new(Cursor::new(text.to_vec())),
    })
}

impl From<Table> for TableReader {
    fn from(table: Table) -> Self {
        Self { header: table.header.clone(), dialect: table.dialect.clone(), table: Some(table) }
    }
}

#[napi]
impl TableReader {
    /// `source` is a path, or the text itself.
    #[napi(constructor, catch_unwind)]
    pub fn new(source: Either<String, &[u8]>, known_columns: Vec<String>) -> Result<Self> {
        run(|| Table::open(opened(source)?, &known_columns)).map(Self::from)
    }

    /// Another reader of the same source. This one may be closed.
    #[napi(catch_unwind)]
    pub fn again(&self, source: Either<String, &[u8]>) -> Result<TableReader> {
        run(|| Table::reopen(opened(source)?, self.dialect.clone())).map(Self::from)
    }

    #[napi(catch_unwind)]
    pub fn header(&self) -> Vec<String> {
        self.header.clone()
    }

    #[napi(catch_unwind)]
    pub fn read(&mut self, rows: u32, numbers: &[u32], texts: &[u32], notes: &[u32]) -> Result<PackedBatch> {
        let [numbers, texts, notes] =
            [numbers, texts, notes].map(|list| list.iter().map(|&column| column as usize).collect());
        let table = self.table.as_mut().ok_or(Error("the table is closed".into()));
        let batch = run(|| table?.read(rows as usize, &Columns { numbers, texts, notes }))?;
        let faults = batch.faults.into_iter().map(|fault| RowFault {
            row: fault.row as u32,
            column: fault.column.map(|column| column as u32),
            problem: fault.problem,
        });
        Ok(PackedBatch {
            lines: batch.lines.into(),
            numbers: batch.numbers.into(),
            text: batch.text,
            text_ends: batch.text_ends.into(),
            text_sources: batch.text_sources.into(),
            text_numbers: batch.text_numbers.into(),
            faults: faults.collect(),
            skipped: batch.skipped,
        })
    }

    /// Closes the table.
    #[napi(catch_unwind)]
    pub fn transposed(&mut self, first_column: u32) -> Result<Uint8Array> {
        run(|| self.table.take().ok_or(Error("the table is closed".into()))?.transposed(first_column as usize))
            .map(Into::into)
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.table = None;
    }
}

#[napi(object, object_from_js = false)]
pub struct Sheet {
    pub name: String,
    pub text: Uint8Array,
    pub others: Vec<String>,
}

#[napi(catch_unwind)]
pub fn read_sheet(file: &[u8], name: Option<String>) -> Result<Sheet> {
    let sheet = run(|| workbook::read(file, name.as_deref()))?;
    Ok(Sheet { name: sheet.name, text: sheet.text.into(), others: sheet.others })
}

#[napi(object, object_from_js = false)]
pub struct StoredSpectrum {
    /// Absent when it is that of the spectrum before.
    pub axis: Option<Float64Array>,
    pub values: Float64Array,
    pub unit: Option<String>,
    #[napi(ts_type = "'absorbance' | 'reflectance' | 'transmittance' | 'Kubelka-Munk' | 'raw counts'")]
    pub quantity: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct StoredSpectra {
    pub spectra: Vec<StoredSpectrum>,
    pub choice: Option<String>,
}

fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Nanometres => "nm",
        Unit::Micrometres => "µm",
        Unit::Wavenumbers => "cm-1",
    }
}

#[napi(catch_unwind)]
pub fn unit_in(text: String) -> Option<&'static str> {
    words::unit_in(&text).map(unit_name)
}

#[napi(catch_unwind)]
pub fn names_axis(heading: String) -> bool {
    words::names_axis(&heading)
}

#[napi(catch_unwind)]
pub fn is_auxiliary(heading: String) -> bool {
    words::is_auxiliary(&heading)
}

#[napi(object, object_from_js = false)]
pub struct Recognised {
    pub format: String,
    /// If they were read on the way.
    pub stored: Option<StoredSpectra>,
}

#[napi(catch_unwind)]
pub fn recognise_spectra(head: &[u8]) -> Option<Recognised> {
    let (format, found) = spectra::recognise_and_read(head)?;
    Some(Recognised { format: format.into(), stored: found.map(stored) })
}

#[napi(catch_unwind)]
pub fn read_spectra(file: &[u8]) -> Result<StoredSpectra> {
    run(|| spectra::read(file)).map(stored)
}

fn stored(found: spectra::Spectra) -> StoredSpectra {
    let mut last_axis = Vec::new();
    let spectra = found.spectra.into_iter().map(|spectrum| StoredSpectrum {
        axis: (spectrum.axis != last_axis).then(|| {
            last_axis.clone_from(&spectrum.axis);
            spectrum.axis.into()
        }),
        values: spectrum.values.into(),
        unit: spectrum.unit.map(|unit| unit_name(unit).into()),
        quantity: spectrum.quantity.map(|quantity| {
            match quantity {
                Quantity::Absorbance => "absorbance",
                Quantity::Reflectance => "reflectance",
                Quantity::Transmittance => "transmittance",
                Quantity::KubelkaMunk => "Kubelka-Munk",
                Quantity::Counts => "raw counts",
            }
            .into()
        }),
    });
    StoredSpectra { spectra: spectra.collect(), choice: found.choice }
}

#[napi(object, object_from_js = false)]
pub struct DecodedImage {
    pub width: u32,
    pub height: u32,
    pub data: Uint8Array,
}

#[napi(catch_unwind)]
pub fn decode_heic(file: &[u8], most_pixels: u32) -> Result<DecodedImage> {
    let image = run(|| heic::decode(file, most_pixels.into()))?;
    Ok(DecodedImage { width: image.width, height: image.height, data: image.data.into() })
}

#[napi(catch_unwind)]
pub fn csv_rows(columns: Vec<Either<String, Matrix>>, rows: u32) -> Result<Uint8Array> {
    run(|| {
        let cells = columns.iter().map(|column| match column {
            Either::A(texts) => Ok(Cells::Texts(texts)),
            Either::B(numbers) => numbers.view().map(Cells::Numbers),
        });
        Ok(rows::write(&cells.collect::<sg_core::Result<Vec<_>>>()?, rows as usize)?.into())
    })
}

/// zlib's CRC-32 of `bytes` after those that gave `earlier`. Node's own has no SIMD, and takes several times as long.
#[napi(catch_unwind, js_name = "crc32")]
pub fn crc32(bytes: &[u8], earlier: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(earlier);
    hasher.update(bytes);
    hasher.finalize()
}

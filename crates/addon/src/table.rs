use crate::arrays::*;
use crate::run;
use napi::Result;
use napi_derive::napi;
use sg_core::Error;
use sg_formats::table::{Columns, Table};

#[napi]
pub struct TableReader {
    table: Option<Table>,
    header: Vec<String>,
}

#[napi(object, object_from_js = false)]
pub struct RowFault {
    pub row: u32,
    pub column: Option<u32>,
    pub problem: String,
}

#[napi(object, object_from_js = false)]
pub struct TableBatch {
    pub lines: Vec<u32>,
    pub numbers: Float64Array,
    pub texts: Vec<String>,
    pub text_numbers: Float64Array,
    pub faults: Vec<RowFault>,
}

#[napi]
impl TableReader {
    #[napi(constructor, catch_unwind)]
    pub fn new(path: String, known_columns: Vec<String>) -> Result<Self> {
        let table =
            run(|| Table::open(std::fs::File::open(path).map_err(|error| Error(error.to_string()))?, &known_columns))?;
        Ok(Self { header: table.header.clone(), table: Some(table) })
    }

    #[napi(catch_unwind)]
    pub fn header(&self) -> Vec<String> {
        self.header.clone()
    }

    #[napi(catch_unwind)]
    pub fn read(&mut self, rows: u32, numbers: &[u32], texts: &[u32], notes: &[u32]) -> Result<TableBatch> {
        let [numbers, texts, notes] =
            [numbers, texts, notes].map(|list| list.iter().map(|&column| column as usize).collect());
        let table = self.table.as_mut().ok_or(Error("the table is closed".into()));
        let batch = run(|| table?.read(rows as usize, &Columns { numbers, texts, notes }))?;
        let faults = batch.faults.into_iter().map(|fault| RowFault {
            row: fault.row as u32,
            column: fault.column.map(|column| column as u32),
            problem: fault.problem,
        });
        Ok(TableBatch {
            lines: batch.lines,
            numbers: batch.numbers.into(),
            texts: batch.texts,
            text_numbers: batch.text_numbers.into(),
            faults: faults.collect(),
        })
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.table = None;
    }
}

//! Writes the rows of a CSV file.

use sg_core::{Result, Rows, ensure};

pub enum Cells<'a> {
    /// One column, already quoted, with a NUL between rows.
    Texts(&'a str),
    /// Written as JavaScript writes them. NaN leaves its cell blank.
    Numbers(Rows<'a>),
}

pub fn write(columns: &[Cells], rows: usize) -> Result<Vec<u8>> {
    let mut rests = Vec::new();
    for cells in columns {
        let (count, texts) = match cells {
            Cells::Texts(texts) => (texts.bytes().filter(|&byte| byte == 0).count() + 1, texts.as_bytes()),
            Cells::Numbers(numbers) => (numbers.rows(), &[][..]),
        };
        ensure!(count == rows, "a column has {count} cells for {rows} rows");
        rests.push(texts.split(|&byte| byte == 0));
    }
    let (mut out, mut digits) = (Vec::with_capacity(128 * rows), ryu_js::Buffer::new());
    for row in 0..rows {
        for (cells, rest) in columns.iter().zip(&mut rests) {
            let mut put = |cell: &[u8]| {
                out.extend_from_slice(cell);
                out.push(b',');
            };
            match cells {
                Cells::Texts(_) => put(rest.next().unwrap_or_default()),
                Cells::Numbers(numbers) => {
                    for &number in numbers.row(row) {
                        put(if number.is_nan() { &[] } else { digits.format(number).as_bytes() });
                    }
                }
            }
        }
        out.pop();
        out.push(b'\n');
    }
    Ok(out)
}

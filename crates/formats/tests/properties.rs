use proptest::{prelude::*, test_runner::RngSeed};
use sg_formats::table::{Columns, Table};
use std::io::Cursor;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn numbers_and_lines_survive_every_dialect_and_batch_size(
        rows in prop::collection::vec(prop::array::uniform3(-1e6..1e6f64), 1..40),
        (separator, mark) in prop::sample::select(vec![(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        batch_rows in 1..50usize,
    ) {
        let lines = rows.iter().map(|row| row.map(|value| value.to_string().replace('.', mark)).join(separator));
        let text = [["a", "b", "c"].join(separator)].into_iter().chain(lines).collect::<Vec<_>>().join(line_end);
        let mut table = Table::open(Cursor::new(text), &[]).unwrap();
        let columns = Columns { numbers: vec![0, 1, 2], ..Columns::default() };
        let batches: Vec<_> = std::iter::repeat_with(|| table.read(batch_rows, &columns).unwrap()).take_while(|batch| !batch.lines.is_empty()).collect();
        prop_assert!(batches.iter().flat_map(|batch| &batch.numbers).eq(rows.as_flattened()));
        prop_assert!(batches.iter().flat_map(|batch| batch.lines.clone()).eq(2..rows.len() as u32 + 2));
    }

    #[test]
    fn a_decimal_of_any_length_is_rounded_as_the_standard_library_rounds_it(cell in r"-?[0-9]\.[0-9]{0,18}") {
        let mut table = Table::open(Cursor::new(format!("a,b\n0.5,{cell}")), &[]).unwrap();
        let batch = table.read(1, &Columns { numbers: vec![1], ..Columns::default() }).unwrap();
        prop_assert_eq!(batch.numbers[0].to_bits(), cell.parse::<f64>().unwrap().to_bits());
    }

    #[test]
    fn any_text_is_refused_or_read_with_a_fault_for_each_bad_number(text in "[0-9a,;.\"\t\r\n -]{0,80}") {
        let columns = Columns { numbers: vec![0], ..Columns::default() };
        if let Ok(batch) = Table::open(Cursor::new(text), &["a".into()]).and_then(|mut table| table.read(100, &columns)) {
            prop_assert_eq!(batch.numbers.len(), batch.lines.len());
            for (row, value) in batch.numbers.iter().enumerate() {
                prop_assert!(value.is_finite() || batch.faults.iter().any(|fault| fault.row == row));
            }
        }
    }
}

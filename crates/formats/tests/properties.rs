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
    fn a_decimal_of_any_length_is_rounded_as_the_standard_library_rounds_it(
        cells in prop_oneof![
            prop::collection::vec(r"-?([0-9]{1,8}|[0-9]{0,3}\.[0-9]{1,4}|[0-9]{1,7}\.)", 70),
            prop::collection::vec(r"-?([0-9]{1,17}|[0-9]{0,14}\.[0-9]{1,3}|[0-9]{0,2}\.[0-9]{1,16})", 70),
            prop::collection::vec(r"-?[0-9]\.[0-9]{14,19}(e-[0-9])?", 70),
        ],
    ) {
        let mut table = Table::open(Cursor::new(format!("id{}\nsample,{}", ",x".repeat(70), cells.join(","))), &["id".into()]).unwrap();
        let batch = table.read(1, &Columns { numbers: (1..=70).collect(), ..Columns::default() }).unwrap();
        let expected = cells.iter().map(|cell| cell.parse::<f64>().unwrap().to_bits());
        prop_assert!(batch.numbers.iter().map(|value| value.to_bits()).eq(expected));
    }

    /// A quoted separator in the last cell sends its row through the CSV parser.
    #[test]
    fn a_row_reads_the_same_with_and_without_the_csv_parser(
        rows in prop::collection::vec(
            (r#"s[0-9]{0,70}|s[0-9]{16}|"s1"|"a""b"|a"b|"a"b|"a\nb"|Total|mean|SD|max|id| |"#, [r#"-?[0-9]{0,4}[.,]?[0-9]{0,10}|"1\.5"|[0-9./:e +é-]{0,9}|[0-9.]{0,17}"#; 2]),
            1..30,
        ),
        first in prop::sample::select(vec!["0.25", "0,25"]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\n\n"]),
    ) {
        let [plain, parsed] = ["x", "\"x;\""].map(|last| {
            let lines = rows.iter().map(|(id, [a, b])| format!("{id};{a};{b};{last}{line_end}"));
            let head = format!("id;a;b;note\n{}", format!("s;{first};1;x\n").repeat(200));
            let mut table = Table::open(Cursor::new(head + &lines.collect::<String>()), &["id".into()]).unwrap();
            let batch = table.read(300, &Columns { numbers: vec![2, 1], texts: vec![0], notes: vec![1, 9] }).unwrap();
            format!("{:?}", (batch.lines, batch.numbers, batch.text, batch.text_ends, batch.text_numbers, batch.faults, batch.skipped))
        });
        prop_assert_eq!(plain, parsed);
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

#[test]
fn lines_that_cross_or_outgrow_the_buffer_are_read_whole() {
    let lengths = (0..600).map(|row| if row % 250 == 249 { 300_000 } else { 3 * row + 1 });
    let text: String =
        lengths.clone().enumerate().map(|(row, length)| format!("{},{row}.5\r\n", "x".repeat(length))).collect();
    let mut table = Table::open(Cursor::new(format!("id,a\r\n{text}")), &["id".into()]).unwrap();
    let batch = table.read(1000, &Columns { numbers: vec![1], texts: vec![0], notes: vec![] }).unwrap();
    let ends = [&[0], &batch.text_ends[..]].concat();
    assert!(ends.windows(2).map(|pair| (pair[1] - pair[0]) as usize).eq(lengths));
    assert!(batch.numbers.into_iter().eq((0..600).map(|row| row as f64 + 0.5)));
    assert!(batch.lines.into_iter().eq(2..602));
}

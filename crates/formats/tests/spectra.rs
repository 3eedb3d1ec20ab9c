//! Each format is written here from its specification, read back, cut short and damaged.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use sg_formats::spectra::{Quantity, Spectra, Unit, read, recognise};

const FIRST: f64 = 1000.0;

fn axis(bands: usize) -> Vec<f64> {
    (0..bands).map(|band| FIRST + 2.0 * band as f64).collect()
}

fn last(values: &[i16]) -> f64 {
    axis(values.len())[values.len() - 1]
}

fn floats(values: &[i16]) -> Vec<u8> {
    values.iter().flat_map(|&value| f32::from(value).to_le_bytes()).collect()
}

fn word(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

fn laid_out(length: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fields.iter().for_each(|(at, field)| bytes[*at..at + field.len()].copy_from_slice(field));
    bytes
}

fn omnic(values: &[i16], axis_code: usize) -> Vec<u8> {
    let entry = |key: u8, at, length| [&[key, 0][..], &word(at), &word(length)].concat();
    let header = [word(values.len()), word(axis_code), word(17), (FIRST as f32).to_le_bytes()].concat();
    let fields: [(usize, &[u8]); 6] = [
        (0, b"Spectral Data File"),
        (294, &[2]),
        (304, &entry(2, 400, 140)),
        (320, &entry(3, 540, 4 * values.len())),
        (404, &header),
        (420, &(last(values) as f32).to_le_bytes()),
    ];
    [laid_out(540, &fields), floats(values)].concat()
}

/// Reflectance, as counts twice the values over a reference of 2.
fn asd(values: &[i16]) -> Vec<u8> {
    let range = [(FIRST as f32).to_le_bytes(), 2f32.to_le_bytes()].concat();
    let header = laid_out(484, &[(0, b"as7"), (186, &[1]), (191, &range), (199, &[2]), (204, &word(values.len()))]);
    let counts = values.iter().flat_map(|&value| (2.0 * f64::from(value)).to_le_bytes()).collect();
    let description = laid_out(23, &[(18, b"\x03\0abc")]);
    [header, counts, description, 2f64.to_le_bytes().repeat(values.len())].concat()
}

fn new_spc(values: &[i16], flags: u8, exponent: u8, big_endian: bool) -> Vec<u8> {
    let ordered = |bytes: &[u8]| if big_endian { bytes.iter().rev().copied().collect() } else { bytes.to_vec() };
    let (bands, count) = (ordered(&word(values.len())), if flags & 4 == 0 { 1 } else { 3 });
    let ends = [ordered(&FIRST.to_le_bytes()), ordered(&last(values).to_le_bytes())].concat();
    let start = [flags, 0x4b + u8::from(big_endian), 0, if count == 1 || exponent == 0x80 { exponent } else { 0 }];
    let header = laid_out(512, &[(0, &start), (4, &bands), (8, &ends), (24, &ordered(&word(count))), (28, &[3, 2])]);
    let stored_axis: Vec<u8> =
        axis(values.len()).iter().flat_map(|&band| ordered(&(band as f32).to_le_bytes())).collect();
    let axis_if = |wanted: u8| if flags & 0xc0 == wanted { stored_axis.clone() } else { Vec::new() };
    let numbers = values.iter().flat_map(|&value| match exponent {
        0x80 => ordered(&f32::from(value).to_le_bytes()),
        16 => ordered(&value.to_le_bytes()),
        _ => ordered(&(i32::from(value) << (32 - exponent)).to_le_bytes()),
    });
    let spectrum = [laid_out(32, &[(1, &[exponent]), (16, &bands)]), axis_if(0xc0), numbers.collect()].concat();
    [header, axis_if(0x80), spectrum.repeat(count)].concat()
}

fn old_spc(values: &[i16]) -> Vec<u8> {
    let range = [values.len() as f32, FIRST as f32, last(values) as f32].map(f32::to_le_bytes).concat();
    let numbers = values.iter().flat_map(|&value| (i32::from(value) << 12).rotate_left(16).to_le_bytes());
    [laid_out(256, &[(0, &[0, 0x4d, 20]), (4, &range), (16, &[3, 2])]), numbers.collect()].concat()
}

/// `blocks` are codes, each with the factor on its values.
fn opus(values: &[i16], blocks: &[(usize, f64)]) -> Vec<u8> {
    let field = |name: &[u8], kind: u8, value: &[u8]| [name, &[0, kind, 0, value.len() as u8 / 2, 0], value].concat();
    let parts = blocks.iter().flat_map(|&(code, factor)| {
        let parameters = [
            field(b"NPT", 0, &word(values.len())),
            field(b"FXV", 1, &FIRST.to_le_bytes()),
            field(b"LXV", 1, &last(values).to_le_bytes()),
            field(b"CSF", 1, &factor.to_le_bytes()),
            field(b"DXU", 3, b"WN\0\0"),
            field(b"END", 0, b""),
        ];
        let series = [0, 2, 24, 4 * values.len(), 8, 0].map(word).concat();
        let data = match code >> 19 & 7 {
            2 => [series, [floats(values), vec![0; 8]].concat().repeat(2)].concat(),
            _ => floats(values),
        };
        [(code, data), (code | 0x10, parameters.concat())]
    });
    let mut file = laid_out(24, &[(0, b"\n\n\xfe\xfe"), (12, &word(24)), (20, &word(2 * blocks.len()))]);
    let mut body = Vec::new();
    for (code, bytes) in parts {
        file.extend([code, bytes.len() / 4, 24 + 24 * blocks.len() + body.len()].map(word).concat());
        body.extend(bytes);
    }
    [file, body].concat()
}

fn squeezed(value: i32, [zero, positive, negative]: [u8; 3]) -> String {
    let digits = value.abs().to_string();
    let letter = match (value.signum(), digits.as_bytes()[0] - b'0') {
        (0, _) => zero,
        (1, first) => positive + first - 1,
        (_, first) => negative + first - 1,
    };
    format!("{}{}", letter as char, &digits[1..])
}

fn jcamp_of(values: &[i16], table: &str) -> Vec<u8> {
    let (count, last) = (values.len(), last(values));
    let range = format!("##FIRSTX= {FIRST}\n##LASTX= {last} $$ nm\n##NPOINTS= {count}");
    format!("##TITLE= t\n##X_UNITS= NANOMETERS\n##YUNITS= ABSORBANCE\n{range}\n{table}##END=").into_bytes()
}

fn jcamp(values: &[i16], form: &str) -> Vec<u8> {
    let mut table = format!("##XYDATA= {}\n", if form == "XY" { "(XY..XY)" } else { "(X++(Y..Y))" });
    let has_check = form.starts_with("DIF");
    for start in (0..values.len()).step_by(7) {
        let line = &values[start..values.len().min(start + 7 + usize::from(has_check))];
        let tokens = line.iter().map(|&value| i32::from(value)).enumerate().map(|(place, value)| match form {
            "XY" => format!("{}, {value}; ", FIRST + 2.0 * (start + place) as f64),
            "FIX" => format!(" {:E}", f64::from(value)),
            "PAC" => format!("{value:+}"),
            _ if has_check && place > 0 => squeezed(value - i32::from(line[place - 1]), *b"%Jj"),
            _ => squeezed(value, *b"@Aa"),
        });
        table += &if form == "XY" { String::new() } else { (FIRST + 2.0 * start as f64).to_string() };
        for run in tokens.collect::<Vec<_>>().chunk_by(|a, b| a == b && form.ends_with("DUP")) {
            table += &run[0];
            table.extend((run.len() > 1).then(|| squeezed(run.len() as i32, *b" S ")));
        }
        table += "\n";
    }
    jcamp_of(values, &table)
}

fn ocean(values: &[i16], line_end: &str) -> Vec<u8> {
    let mut text = format!("Número de píxeles: {}{line_end}>>>>>Comienzo<<<<<{line_end}", values.len());
    text.extend(axis(values.len()).iter().zip(values).map(|(band, value)| format!("{band},00\t{value},0{line_end}")));
    text.chars().map(|letter| letter as u8).collect()
}

fn files(values: &[i16]) -> Vec<(Vec<u8>, usize)> {
    let mut files = vec![(omnic(values, 3), 1), (asd(values), 1), (old_spc(values), 1)];
    files.extend([(opus(values, &[(0x407, 9.0), (0x100f, 1.0)]), 1), (opus(values, &[(0x10100f, 1.0)]), 2)]);
    for (flags, exponent) in [(0, 0x80), (0, 20), (1, 16), (4, 20), (0x84, 0x80), (0xc4, 24)] {
        files.extend(
            [false, true].map(|big| (new_spc(values, flags, exponent, big), if flags & 4 == 0 { 1 } else { 3 })),
        );
    }
    files.extend(["XY", "FIX", "PAC", "SQZ", "SQZDUP", "DIF", "DIFDUP"].map(|form| (jcamp(values, form), 1)));
    files
}

fn values() -> impl Strategy<Value = Vec<i16>> {
    prop::collection::vec(prop_oneof![any::<i16>(), 0..2i16, 50..59i16], 12..60)
}

fn check(found: &Spectra, values: &[i16]) {
    for spectrum in &found.spectra {
        assert_eq!(spectrum.values, Vec::from_iter(values.iter().map(|&value| f64::from(value))));
        assert!(spectrum.axis.iter().zip(axis(values.len())).all(|(band, wanted)| (band - wanted).abs() < 1e-9));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Default::default() })]

    #[test]
    fn what_is_written_is_read(values in values(), line_end in prop::sample::select(vec!["\n", "\r\n", "\r"])) {
        for (file, count) in files(&values).into_iter().chain([(ocean(&values, line_end), 1)]) {
            let found = read(&file).map_err(|error| format!("{error} in {}", String::from_utf8_lossy(&file))).unwrap();
            prop_assert_eq!(found.spectra.len(), count);
            check(&found, &values);
        }
    }

    #[test]
    fn a_file_cut_short_is_refused(values in values(), cut: Index) {
        for (file, _) in files(&values) {
            prop_assert!(read(&file[..cut.index(file.len())]).is_err());
        }
        let file = ocean(&values, "\n");
        prop_assert!(read(&file[..cut.index(file.len() - 20)]).is_err());
    }

    #[test]
    fn damage_gives_an_error_or_whole_spectra(values in values(), changes in prop::collection::vec(any::<(Index, u8)>(), 1..20)) {
        for (mut file, _) in files(&values).into_iter().chain([(ocean(&values, "\n"), 1)]) {
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut file) = *byte);
            for spectrum in read(&file).into_iter().flat_map(|found| found.spectra) {
                prop_assert!(spectrum.axis.len() == spectrum.values.len() && spectrum.axis.iter().all(|band| band.is_finite()));
            }
        }
    }
}

const SOME: [i16; 4] = [3, 1, 4, 1];

fn refusal(file: &[u8]) -> String {
    read(file).unwrap_err().0
}

#[test]
fn opus_gives_its_latest_finished_block_and_counts_only_when_there_is_none() {
    let blocks = [(0x4000_0807, 5.0), (0x300f, 1.0), (0x4000_300f, 2.0), (0x4000_0407, 3.0), (0x4000_040b, 4.0)];
    let found = read(&opus(&SOME, &blocks)).unwrap();
    check(&found, &SOME);
    assert!(found.choice.unwrap().starts_with("the reflectance block, not: earlier reflectance"));
    let counts = read(&opus(&SOME, &[(0x407, 1.0), (0x40b, 4.0)])).unwrap();
    check(&counts, &SOME);
    assert_eq!(counts.spectra[0].quantity, Some(Quantity::Counts));
}

#[test]
fn an_interferogram_is_not_a_spectrum() {
    let mut spc = new_spc(&SOME, 0, 0x80, false);
    spc[29] = 1;
    let burst = |point: i32| f64::from(point).cos() * (-f64::from(point - 250).powi(2) / 30.0).exp();
    let text = String::from_iter((0..500).map(|point| format!("{point},{:.5}\n", burst(point))));
    let labelled = jcamp_of(&SOME, "##DATA TYPE= INFRARED INTERFEROGRAM\n");
    for file in [omnic(&SOME, 2), opus(&SOME, &[(0x807, 1.0), (0x40b, 1.0)]), spc, labelled, text.into_bytes()] {
        assert!(refusal(&file).contains("interferogram"));
    }
}

#[test]
fn jcamp_reads_one_line_in_every_compression_and_checks_its_lines() {
    let values = [1, 2, 3, 3, 2, 1, 0, -1, -2, -3];
    for line in ["1 1 2 3 3 2 1 0 -1 -2 -3", "1+1+2+3+3+2+1+0-1-2-3", "1ABCCBA@abc", "1AJJ%jjjjjj", "1AJT%jX"] {
        check(&read(&jcamp_of(&values, &format!("##XYDATA=(X++(Y..Y))\n{line}\n"))).unwrap(), &values);
    }
    assert!(refusal(&jcamp_of(&values, "##XYDATA=(X++(Y..Y))\n1AJT\n3D%jX\n")).contains("line 9 is damaged"));
}

#[test]
fn what_a_header_claims_is_not_allocated() {
    let mut spc = new_spc(&SOME, 4, 0x80, false);
    spc[24..28].fill(0xff);
    assert!(refusal(&spc).contains("cut short"));
    spc[4..8].fill(0xff);
    assert!(refusal(&spc).contains("100000 bands"));
    assert!(refusal(&jcamp_of(&SOME, "##XYDATA=(X++(Y..Y))\n1As99999999999\n")).contains("more than the 4 values"));
}

fn columns(headings: &str, row: impl Fn(f64, f64, f64) -> String) -> Vec<u8> {
    let line = |band: f64| format!("{band};{}\n", row(300.0 + band % 7.0, 9000.0 + band, 2000.0 + 3.0 * band));
    format!("Gerät;7\n{headings}\n{}", String::from_iter(axis(30).into_iter().map(line))).into_bytes()
}

#[test]
fn the_finished_column_is_found_in_any_language() {
    let ratio = |dark: f64, white: f64, sample: f64| 100.0 * (sample - dark) / (white - dark);
    let file =
        columns("a;b;c;d;e", |dark, white, sample| format!("{sample};{dark};{};{white}", ratio(dark, white, sample)));
    assert_eq!(read(&file).unwrap().spectra[0].values[0], ratio(306.0, 10000.0, 5000.0));
    let file =
        columns("λ (nm);甲;乙;丙", |_, white, sample| format!("{white};{sample};{:.6}", (white / sample).log10()));
    let found = &read(&file).unwrap().spectra[0];
    assert_eq!((found.quantity, found.unit), (Some(Quantity::Absorbance), Some(Unit::Nanometres)));
    let raw = read(&columns("nm;Dark;Reference;Sample", |a, b, c| format!("{a};{b};{c}"))).unwrap();
    assert_eq!((raw.spectra[0].values[0], raw.spectra[0].quantity), (5000.0, Some(Quantity::Counts)));
    assert_eq!(recognise(&columns("nm;lamb;beef;pork", |a, b, c| format!("{a};{b};{c}"))), None);
}

#[test]
fn a_bad_line_does_not_shorten_a_text_spectrum() {
    for (line, bad) in [(2, "1002"), (30, "1058\t"), (3, "1004\tx"), (15, "oops"), (29, "1056\t1\t2"), (30, "10")] {
        let mut lines = Vec::from_iter(axis(30).iter().map(|band| format!("{band}\t0.5")));
        lines[line - 1] = bad.into();
        assert!(refusal(lines.join("\n").as_bytes()).contains(&format!("line {line} ")), "{bad}");
    }
}

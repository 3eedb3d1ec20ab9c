//! Numbers with a decimal point or a decimal comma.

/// Which decimal marks a table is known to use. `1,234` and `1.234` could each be a thousand, so they are read only
/// where the table does not show the other mark to be its decimal one.
#[derive(Clone, Copy, Default)]
pub struct Decimals {
    point: bool,
    comma: bool,
}

impl Decimals {
    /// Either mark is a decimal one, as in a header.
    pub const EITHER: Self = Self { point: true, comma: true };

    pub fn seen_in<'a>(cells: impl Iterator<Item = &'a [u8]>, delimiter: u8) -> Self {
        let mut seen = Self::default();
        for cell in cells {
            let (point, comma) = (!seen.point && cell.contains(&b'.'), !seen.comma && cell.contains(&b','));
            if (point || comma) && !could_be_thousands(cell) && Self::EITHER.parse(cell).is_some() {
                (seen.point, seen.comma) = (seen.point | point, seen.comma | comma);
            }
        }
        // Spreadsheets write semicolons where the comma is the decimal mark.
        seen.comma |= !seen.point && delimiter == b';';
        seen.point |= !seen.comma;
        seen
    }

    /// A mark that is known to be a decimal one.
    pub fn mark(self) -> u8 {
        if self.point { b'.' } else { b',' }
    }

    pub fn parse(self, cell: &[u8]) -> Option<f64> {
        if cell.first().is_some_and(u8::is_ascii_alphabetic) {
            return None;
        }
        let plain = fast_float2::parse::<f64, _>(cell).ok().filter(|_| self.point || !could_be_thousands(cell));
        plain.or_else(|| self.parse_typed(cell)).filter(|value| value.is_finite())
    }

    fn parse_typed(self, cell: &[u8]) -> Option<f64> {
        let text = str::from_utf8(cell).ok()?.trim();
        let known_mark = if text.contains(',') { self.comma } else { self.point };
        if !known_mark && could_be_thousands(text.as_bytes()) {
            return None;
        }
        let plain = |character| match character {
            ',' => b'.',
            '\u{2212}' => b'-',
            '\u{ff0d}'..='\u{ff19}' => (character as u32 - 0xfee0) as u8,
            _ => u8::try_from(character).unwrap_or(b'?'),
        };
        let mut buffer = [0; 64];
        let length = text.chars().zip(&mut buffer).map(|(character, byte)| *byte = plain(character)).count();
        fast_float2::parse(&buffer[..length]).ok().filter(|_| length < buffer.len())
    }
}

fn could_be_thousands(cell: &[u8]) -> bool {
    let cell = cell.trim_ascii();
    match cell.strip_prefix(b"-").unwrap_or(cell) {
        [b'1'..=b'9', more @ .., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => more.len() <= 2,
        _ => false,
    }
}

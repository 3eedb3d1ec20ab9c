//! The codes of a block: the difference of its mean from the last, then runs of zeros and the sizes of its details.

use super::bits::Reader;
use std::cell::OnceCell;

const WINDOW: u32 = 12;
const LONGEST: u32 = 16;
const COEFFICIENTS: u8 = 64;
const SIXTEEN_ZEROS: u8 = 0xF0;
const DIFFERENCE_SIZES: u32 = 12;

#[derive(Clone, Copy, Default)]
struct Code {
    length: u8,
    symbol: u8,
}

impl Code {
    #[inline(always)]
    fn bits(self) -> u8 {
        self.length + (self.symbol & 15)
    }

    /// How many coefficients it passes, unless it ends the block.
    #[inline(always)]
    fn advance(self) -> Option<u8> {
        (self.symbol & 15 > 0 || self.symbol == SIXTEEN_ZEROS).then_some((self.symbol >> 4) + 1)
    }
}

/// All the codes that lie in a window, taken as one.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Stride {
    bits: u8,
    advance: u8,
    ends: bool,
}

#[derive(Clone)]
pub struct Table {
    short: Box<[Code; 1 << WINDOW]>,
    long: Vec<(u32, Code)>,
    strides: OnceCell<Box<[Stride; 1 << WINDOW]>>,
}

impl Table {
    pub fn new(counts: &[u8], symbols: &[u8]) -> Option<Self> {
        let (mut short, mut long) = (Box::new([Code::default(); 1 << WINDOW]), Vec::new());
        let (mut bits, mut symbols) = (0u32, symbols.iter());
        for (length, &count) in (1..=LONGEST).zip(counts) {
            for &symbol in symbols.by_ref().take(count.into()) {
                let code = Code { length: length as u8, symbol };
                match WINDOW.checked_sub(length) {
                    Some(spare) => short.get_mut((bits << spare) as usize..((bits + 1) << spare) as usize)?.fill(code),
                    None => long.push((bits, code)),
                }
                bits += 1;
            }
            bits = (bits < 1 << length).then_some(bits << 1)?;
        }
        Some(Self { short, long, strides: OnceCell::new() })
    }

    #[inline(always)]
    fn code(&self, reader: &Reader) -> Option<Code> {
        let code = self.short[reader.peek(WINDOW) as usize];
        if code.length > 0 { Some(code) } else { self.long_code(reader.peek(LONGEST)) }
    }

    fn long_code(&self, window: u32) -> Option<Code> {
        let start = |&(bits, code): &(u32, Code)| bits << (LONGEST - u32::from(code.length));
        let &(bits, code) = self.long.get(self.long.partition_point(|entry| start(entry) <= window).checked_sub(1)?)?;
        (window >> (LONGEST - u32::from(code.length)) == bits).then_some(code)
    }

    #[inline(always)]
    pub fn difference(&self, reader: &mut Reader) -> Option<i32> {
        reader.refill();
        let Code { length, symbol: size } =
            self.code(reader).filter(|code| u32::from(code.symbol) < DIFFERENCE_SIZES)?;
        reader.skip(length.into());
        let difference = reader.signed(size.into());
        reader.refill();
        Some(difference)
    }

    /// Gives `take` each detail's place in the zigzag, and its value.
    #[inline(always)]
    pub fn read_block(&self, reader: &mut Reader, mut take: impl FnMut(usize, i32)) -> Option<()> {
        let mut passed = 1;
        while passed < COEFFICIENTS {
            let code = self.code(reader)?;
            reader.skip(code.length.into());
            let Some(advance) = code.advance() else { return Some(()) };
            passed += advance;
            take(usize::from((passed - 1) % COEFFICIENTS), reader.signed((code.symbol & 15).into()));
            reader.refill();
        }
        (passed == COEFFICIENTS).then_some(())
    }

    #[inline(always)]
    pub fn skip_block(&self, reader: &mut Reader) -> Option<()> {
        let strides = self.strides.get_or_init(|| Box::new(std::array::from_fn(|window| stride(&self.short, window))));
        let mut passed = 1;
        while passed < COEFFICIENTS {
            let Stride { bits, advance, ends } = strides[reader.peek(WINDOW) as usize];
            // A stride must not run past the last coefficient, after which the next block starts with no mark.
            let (bits, advance) = if passed + advance < COEFFICIENTS {
                (bits, (!ends).then_some(advance))
            } else {
                self.code(reader).map(|code| (code.bits(), code.advance()))?
            };
            reader.skip(bits.into());
            reader.refill();
            let Some(advance) = advance else { return Some(()) };
            passed += advance;
        }
        (passed == COEFFICIENTS).then_some(())
    }
}

/// A window that starts with a long code gets an advance that never fits.
fn stride(short: &[Code; 1 << WINDOW], window: usize) -> Stride {
    let mut stride = Stride::default();
    while u32::from(stride.bits) < WINDOW && !stride.ends && stride.advance < COEFFICIENTS {
        let code = short[(window << stride.bits) % short.len()];
        if code.length == 0 || u32::from(stride.bits + code.length) > WINDOW {
            break;
        }
        stride.bits += code.bits();
        stride.advance += code.advance().unwrap_or(0);
        stride.ends = code.advance().is_none();
    }
    if stride.bits > 0 { stride } else { Stride { advance: COEFFICIENTS, ..stride } }
}

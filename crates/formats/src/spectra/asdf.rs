//! The lines of a JCAMP-DX `(X++(Y..Y))` table: plain or packed numbers, and the SQZ, DIF and DUP compressions.

use sg_core::{Error, Result, ensure};

#[derive(Clone, Copy)]
enum Token {
    Value(f64),
    Difference(f64),
    /// How many times the token before it occurs.
    Times(f64),
}

type Kind = fn(f64) -> Token;

/// The sign and first digit for which a letter stands, and what kind of number it starts.
fn letter(byte: u8) -> Option<(f64, u8, Kind)> {
    Some(match byte {
        b'@'..=b'I' => (1.0, byte - b'@', Token::Value),
        b'a'..=b'i' => (-1.0, byte - b'a' + 1, Token::Value),
        b'%' => (1.0, 0, Token::Difference),
        b'J'..=b'R' => (1.0, byte - b'J' + 1, Token::Difference),
        b'j'..=b'r' => (-1.0, byte - b'j' + 1, Token::Difference),
        b'S'..=b'Z' => (1.0, byte - b'S' + 1, Token::Times),
        b's' => (1.0, 9, Token::Times),
        _ => return None,
    })
}

/// `E` is also a squeezed 5, so in `compressed` text it starts an exponent only before a sign.
fn next_token(line: &mut &[u8], compressed: bool) -> Option<Token> {
    let text = *line;
    let digits_from = |at: usize| at + text[at..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    let mut end = digits_from(1);
    let token = if text[0] == b'?' {
        end = 1;
        Token::Value(f64::NAN)
    } else if let Some((sign, digit, kind)) = letter(text[0]) {
        kind(sign * fast_float2::parse::<f64, _>([&[b'0' + digit], &text[1..end]].concat()).ok()?)
    } else {
        match text[end..] {
            [b'E' | b'e', b'+' | b'-', b'0'..=b'9', ..] => end = digits_from(end + 2),
            [b'E' | b'e', b'0'..=b'9', ..] if !compressed => end = digits_from(end + 1),
            _ => {}
        }
        Token::Value(fast_float2::parse(&text[..end]).ok()?)
    };
    *line = &text[end..];
    Some(token)
}

/// `lines` come with their numbers. Stops with an error rather than give more than `count` values.
pub fn decode(lines: &[(usize, String)], count: usize) -> Result<Vec<f64>> {
    let is_code = |byte: u8| letter(byte).is_some() && !matches!(byte, b'E' | b'e');
    let compressed = lines.iter().any(|(_, line)| line.bytes().any(is_code) || !line.contains([' ', '\t', '+', '-']));
    let mut values: Vec<f64> = Vec::new();
    let mut last: Option<Token> = None;
    for (number, line) in lines {
        let damaged = |problem: &str| Error(format!("line {number} is damaged: {problem}"));
        let mut rest = line.as_bytes();
        for place in 0.. {
            rest = &rest[rest.iter().take_while(|byte| b" \t,;".contains(byte)).count()..];
            if rest.is_empty() {
                break;
            }
            let token = next_token(&mut rest, compressed).ok_or_else(|| damaged("it holds what is not a number"))?;
            let (step, times) = match (place, token, last) {
                (0, ..) => continue,
                // After a line that ends in a difference, the next repeats its last value as a check.
                (1, Token::Value(check), Some(Token::Difference(_))) => {
                    let reached = values[values.len() - 1];
                    // Some writers close the table with a check of zero.
                    if (check - reached).abs() > 1e-6 * reached.abs().max(1.0) && (check != 0.0 || values.len() < count)
                    {
                        return Err(damaged("its first value does not continue the line before"));
                    }
                    (token, 0)
                }
                (_, Token::Times(times), Some(step)) => (step, (times as usize).saturating_sub(1)),
                (_, Token::Times(_) | Token::Difference(_), None) => return Err(damaged("it has no first value")),
                _ => (token, 1),
            };
            ensure!(times <= count - values.len(), "it is damaged: it has more than the {count} values that it states");
            for _ in 0..times {
                values.push(match step {
                    Token::Difference(difference) => values[values.len() - 1] + difference,
                    Token::Value(value) | Token::Times(value) => value,
                });
            }
            last = Some(step);
        }
    }
    Ok(values)
}

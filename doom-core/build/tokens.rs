//! Just enough of a C lexer to find code whatever its spacing and comments.

use std::ops::Range;

/// A word, a quoted literal or one punctuation mark.
pub struct Token<'a> {
    pub text: &'a [u8],
    pub span: Range<usize>,
}

pub fn split(source: &str) -> Vec<Token<'_>> {
    let bytes = source.as_bytes();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < bytes.len() {
        let rest = &bytes[start..];
        let through =
            |end: &[u8]| rest[2..].windows(end.len()).position(|w| w == end).map(|at| at + 2 + end.len());
        let (length, counts) = match rest {
            [b'/', b'/', ..] => (through(b"\n").unwrap_or(rest.len()), false),
            [b'/', b'*', ..] => (through(b"*/").unwrap_or(rest.len()), false),
            [b'"' | b'\'', ..] => (literal_length(rest), true),
            [first, ..] if is_word(first) => (rest.iter().take_while(|byte| is_word(byte)).count(), true),
            _ => (1, !rest[0].is_ascii_whitespace()),
        };
        if counts {
            tokens.push(Token { text: &rest[..length], span: start..start + length });
        }
        start += length;
    }
    tokens
}

fn literal_length(literal: &[u8]) -> usize {
    let mut at = 1;
    while at < literal.len() && literal[at] != literal[0] {
        at += if literal[at] == b'\\' { 2 } else { 1 };
    }
    literal.len().min(at + 1)
}

/// Where `anchor` stands in `source`.
pub fn occurrences(source: &str, anchor: &str) -> Vec<Range<usize>> {
    let anchor = split(anchor);
    split(source)
        .windows(anchor.len())
        .filter(|window| window.iter().zip(&anchor).all(|(a, b)| a.text == b.text))
        .map(|window| window[0].span.start..window[anchor.len() - 1].span.end)
        .collect()
}

/// The bodies, braces included, of the functions called `name`.
pub fn bodies(source: &str, name: &str) -> Vec<Range<usize>> {
    let tokens = split(source);
    (0..tokens.len())
        .filter(|&at| tokens[at].text == name.as_bytes())
        .filter_map(|at| {
            let brace = closing(&tokens, at + 1, b"(", b")")? + 1;
            let end = closing(&tokens, brace, b"{", b"}")?;
            Some(tokens[brace].span.start..tokens[end].span.end)
        })
        .collect()
}

/// The `if` and `for` statements that begin with `anchor`, each with its body. They must have no `else`.
pub fn statements(source: &str, anchor: &str) -> Vec<Range<usize>> {
    let tokens = split(source);
    let whole = |start: Range<usize>| {
        let at = tokens.iter().position(|token| token.span.start == start.start)?;
        let body = closing(&tokens, at + 1, b"(", b")")? + 1;
        let semicolon = || (body..tokens.len()).find(|&next| tokens[next].text == b";");
        let end = closing(&tokens, body, b"{", b"}").or_else(semicolon)?;
        (tokens.get(end + 1)?.text != b"else").then(|| start.start..tokens[end].span.end)
    };
    occurrences(source, anchor).into_iter().filter_map(whole).collect()
}

/// If the token `at` opens a bracket, the one that closes it.
fn closing(tokens: &[Token], at: usize, open: &[u8], close: &[u8]) -> Option<usize> {
    tokens.get(at).filter(|token| token.text == open)?;
    let mut depth = 0;
    (at..tokens.len()).find(|&next| {
        depth += i32::from(tokens[next].text == open) - i32::from(tokens[next].text == close);
        depth == 0
    })
}

//! The page's scripts are served without their comments, which would be a fifth of a first visit's bytes.

use std::borrow::Cow;

/// A file of the page as it is served.
pub fn served<'a>(name: &str, bytes: Cow<'a, [u8]>) -> Cow<'a, [u8]> {
    if !(name.starts_with("src/") && name.ends_with(".js")) {
        return bytes;
    }
    let script = std::str::from_utf8(&bytes).map(uncommented).ok();
    script.map_or(bytes, |script| script.into_bytes().into())
}

/// Empties the lines that hold only a comment, so that the others keep their numbers. The page's lint forbids such
/// lines inside a template string.
fn uncommented(script: &str) -> String {
    let mut kept = String::new();
    let mut rest = script;
    while !rest.is_empty() {
        let start = rest.len() - rest.trim_start_matches(' ').len();
        let line_end = |from: usize| rest[from..].find('\n').map_or(rest.len(), |at| from + at + 1);
        let block_end = rest[start..].strip_prefix("/*").and_then(|inside| inside.find("*/"));
        let code = block_end.map_or(start, |at| start + at + "/**/".len());
        let (lines, after) = rest.split_at(line_end(code));
        if lines[code..].trim().is_empty() || lines[code..].starts_with("//") {
            kept.extend(lines.matches('\n'));
        } else {
            kept.push_str(lines);
        }
        rest = after;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::served;

    #[test]
    fn only_whole_lines_of_comment_go_and_only_from_scripts() {
        let code = "  /** @type {A} */ (a).b = \"//c\"; // d\n  * 2;\n";
        let script = format!("// é\n\n  /**\n   * f\n   */\n{code}/** g */\n// h");
        let of = |name| served(name, script.as_bytes().into()).into_owned();
        assert_eq!(of("src/a.js"), format!("\n\n\n\n\n{code}\n").into_bytes());
        assert_eq!(of("style/a.css"), script.as_bytes());
    }
}

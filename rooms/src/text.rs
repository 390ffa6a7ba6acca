//! Names and chat.

/// One line of at most `limit` characters. Markup stays as it is, since clients show it as text; what goes
/// is what could reorder or hide the text around it.
pub(crate) fn tidy(text: &str, limit: usize) -> String {
    let hidden = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let visible = text.replace(hidden, "");
    let line = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars().take(limit).collect::<String>().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::tidy;

    #[test]
    fn text_becomes_one_short_line_in_any_script() {
        assert_eq!(tidy("  two\r\n\tlines\u{a0}", 32), "two lines");
        assert_eq!(tidy("\u{feff}a\u{202e}b\0c", 32), "abc");
        assert_eq!(tidy("Пётр 李 🙂 cut", 9), "Пётр 李 🙂");
        assert_eq!(tidy("<img onerror=x>", 32), "<img onerror=x>");
        assert_eq!(tidy("👩\u{200d}🚀", 32), "👩\u{200d}🚀");
    }
}

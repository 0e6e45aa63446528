//! Putting users' text into GitHub's Markdown so that it stays text.

/// A code span that no text can break out of.
pub fn code(text: &str) -> String {
    let longest = longest_backtick_run(text);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace(char::is_control, " "))
}

/// Nor out of the table cell around it.
pub fn code_in_cell(text: &str) -> String {
    code(&text.replace('|', "\\|"))
}

pub fn code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// One line of prose, with what is between backticks set as code.
pub fn sentence(text: &str) -> String {
    let mut out = String::new();
    for (position, part) in text.split('`').enumerate().filter(|(_, part)| !part.is_empty()) {
        if position % 2 == 1 {
            // Two spans that touched would make one longer run of backticks.
            out.extend([if out.ends_with('`') { " " } else { "" }, &code(part)]);
            continue;
        }
        for character in part.chars() {
            if "\\*_[]<>&~|#!$@".contains(character) {
                out.push('\\');
            }
            out.push(if character.is_control() { ' ' } else { character });
        }
    }
    out
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(sentence("![x](y) <b>\n`%1 <i>`"), r"\!\[x\](y) \<b\> `%1 <i>`");
        assert_eq!(sentence("`a``<b>`"), "`a` `<b>`");
        assert_eq!(code_in_cell("a`|b"), r"`` a`\|b ``");
        assert_eq!(code_block("diff", "```\n"), "````diff\n```\n````");
    }
}

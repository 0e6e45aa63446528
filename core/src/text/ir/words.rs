//! The tokens of LLVM IR.

/// Names, numbers, strings and single marks, up to a comment.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let is_name_part =
        |character: char| character.is_alphanumeric() || "_.$-%@#".contains(character);
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next().filter(|first| *first != ';')?;
        let mut length = text.find(|character| !is_name_part(character)).unwrap_or(text.len());
        if let Some(quoted) = text[length..].strip_prefix('"').filter(|_| length <= 1) {
            length += quoted.find('"').map_or(quoted.len() + 1, |end| end + 2);
        }
        let (word, rest) = text.split_at(length.max(first.len_utf8()));
        text = rest;
        Some(word)
    })
}

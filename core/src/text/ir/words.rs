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

/// A name as it stands between IR's quotes: `größe` is `gr\C3\B6\C3\9Fe`.
pub fn escaped(name: &str) -> String {
    let byte = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    name.bytes().map(byte).collect()
}

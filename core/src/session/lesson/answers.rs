//! Typed answers. Each function gives every way to write one answer the same spelling.

/// The slots at which liveness starts and stops, whatever the punctuation and the value numbers.
pub fn segment_ends(text: &str) -> String {
    let text = text.to_ascii_lowercase().replace(": ", ":");
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !":@%.".contains(it));
    // `0@16r` is a value's def, `32r:0` has a value number, and `%0` and `L0003` are labels.
    let slots = words.filter(|word| word.starts_with(char::is_numeric) && !word.contains('@'));
    let mut ends = Vec::new();
    for slot in slots.filter_map(|word| word.split([':', '.']).next()) {
        // Segments that touch may be written as one.
        if ends.pop_if(|last| *last == slot).is_none() {
            ends.push(slot);
        }
    }
    ends.join(" ")
}

pub fn lane_mask(text: &str) -> String {
    text.trim()
        .to_ascii_uppercase()
        .replace([' ', '_'], "")
        .trim_start_matches(['L', '0', 'X'])
        .into()
}

/// The numbers in `3`, `3 copies` or `Three.`
pub fn count(text: &str) -> String {
    const WORDS: [&str; 13] = [
        "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
        "eleven", "twelve",
    ];
    let number = |word: &str| {
        word.parse().ok().or_else(|| WORDS.iter().position(|it| it.eq_ignore_ascii_case(word)))
    };
    let numbers = text.split(|it: char| !it.is_alphanumeric()).filter_map(number);
    Vec::from_iter(numbers.map(|number| number.to_string())).join(" ")
}

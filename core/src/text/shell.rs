//! The words of a RUN line, as lit's shell splits them.

/// Those that end one command and start the next. A longer one comes before its own start.
const SEPARATORS: [&str; 5] = ["|&", "||", "&&", "|", ";"];

/// The commands of a line, each as its words. A separator needs no space around it.
pub fn commands(line: &str) -> Option<Vec<Vec<String>>> {
    let (mut commands, mut start, mut quote) = (Vec::new(), 0, None);
    let mut characters = line.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => _ = characters.next(),
            (Some(open), _) => quote = quote.filter(|_| open != character),
            (None, '"' | '\'') => quote = Some(character),
            _ if at < start => {}
            _ => {
                if let Some(mark) = SEPARATORS.iter().find(|&mark| line[at..].starts_with(mark)) {
                    commands.push(shlex::split(&line[start..at])?);
                    start = at + mark.len();
                }
            }
        }
    }
    commands.push(shlex::split(&line[start..])?);
    Some(commands)
}

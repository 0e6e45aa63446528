//! Findings that are known already: the output of an earlier `audit --json`.

use std::collections::HashSet;
use std::path::Path;

use lanescope_core::MAX_LOG_BYTES;
use serde_json::Value;

use super::Entry;
use crate::Outcome;
use crate::input::{Input, unusable};

/// The file, the function, the pass, and the verdict or failure. Messages name lines, which move.
#[derive(Default)]
pub struct Baseline(HashSet<[String; 4]>);

impl Baseline {
    pub fn read(path: &Path) -> Outcome<Self> {
        let Input { name, text } = Input::read_up_to(path, MAX_LOG_BYTES)?;
        let key = |line: &str| {
            let object: Value = serde_json::from_str(line).ok()?;
            let field = |name: &str| object[name].as_str().map(String::from);
            let label = field("failure").or(field("verdict"))?;
            Some([field("file")?, field("function")?, field("pass")?, label])
        };
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let keys = lines.map(|(number, line)| {
            key(line)
                .ok_or_else(|| unusable(format!("{name}:{number} is not a line of `audit --json`")))
        });
        keys.collect::<Outcome<_>>().map(Self)
    }

    pub fn has(&self, entry: &Entry) -> bool {
        let Entry { file, function, pass, .. } = entry;
        self.0.contains(&[file.clone(), function.clone(), pass.clone(), entry.label()])
    }
}

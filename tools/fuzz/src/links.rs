//! Permalinks, changed as text, as compressed bytes, or as the JSON inside.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fastrand::Rng;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use lanescope_protocol::{State, link};

use crate::corpus::Corpus;
use crate::mutate::mutate;

const MARKS: &str = r#"{ } [ ] [[[[ " : , \ \u \ud800 null true 1e999 -0.5 é "stage":1, "tab":"cfg",
    "focus":{}, "lanes":{}, "settings":[], "output":"", "later":{"a":[1]},"#;

pub fn make(corpus: &Corpus, random: &mut Rng) -> State {
    let sample = corpus.pick(random);
    let state = State {
        input: sample.text.chars().take(random.usize(..600)).collect(),
        settings: sample.settings.clone(),
        stage: random.bool().then_some(1),
        ..State::default()
    };
    let whole = link::encode(&state).unwrap();
    let input = match random.u8(..4) {
        0 => mutate(&whole, "", &["#", ".", "=", "%20", "…", " ", "\n", "A", "-"], random),
        1 => link_of(&with_bytes_changed(URL_SAFE_NO_PAD.decode(&whole[3..]).unwrap(), random)),
        _ => {
            let json = serde_json::to_string_pretty(&state).unwrap();
            let marks: Vec<&str> = MARKS.split_whitespace().collect();
            let json = mutate(&json, &json, &marks, random).into_bytes();
            let json = if random.u8(..8) == 0 { with_bytes_changed(json, random) } else { json };
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(random.u32(..3)));
            encoder.write_all(&json).unwrap();
            link_of(&encoder.finish().unwrap())
        }
    };
    State { input, ..State::default() }
}

fn link_of(bytes: &[u8]) -> String {
    format!("#1.{}", URL_SAFE_NO_PAD.encode(bytes))
}

fn with_bytes_changed(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    for _ in 0..random.u8(1..4) {
        let Some(at) = random.choice(0..bytes.len()) else { break };
        match random.u8(..4) {
            0 => bytes.truncate(at),
            1 => drop(bytes.remove(at)),
            2 => bytes.insert(at, random.u8(..)),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

/// Returns whether the link opened. What it held must then survive being shared again.
pub fn run(State { input, .. }: &State) -> bool {
    let Ok(state) = link::decode(input) else { return false };
    assert_eq!(link::decode(&link::encode(&state).unwrap()), Ok(state));
    true
}

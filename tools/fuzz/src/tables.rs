//! Table files with a few values changed, under a checksum that holds, and all that uses them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use lanescope_core::install_tables;
use lanescope_protocol::tables::{Header, checksum};
use lanescope_protocol::{Settings, State};

use crate::corpus::Corpus;
use crate::readers;

/// The start of a triple, and its tables. They are small ones, since the engine never frees any.
const FILES: [(&str, &[u8]); 3] = [
    ("hexagon", include_bytes!("../../../core/data/hexagon.bin")),
    ("arm", include_bytes!("../../../core/data/arm.bin")),
    ("avr", include_bytes!("../../../core/data/avr.bin")),
];

/// The file is the case's `output`, in Base64.
pub fn make(corpus: &Corpus, random: &mut Rng) -> State {
    let (sample, (name, file)) = loop {
        let sample = corpus.pick(random);
        let triple = sample.settings.triple.as_deref().unwrap_or_default();
        if let Some(entry) = FILES.into_iter().find(|entry| triple.starts_with(entry.0)) {
            break (sample, entry);
        }
    };
    let mut body = Header::parse(file).unwrap().1.to_vec();
    let columns = columns(&body);
    for _ in 0..random.u8(1..4) {
        let column = random.choice(&columns).unwrap().clone();
        let (at, other) = (random.usize(column.clone()), random.usize(column));
        body[at] = match random.u8(..6) {
            0 => random.choice([0, 1, 0x7f, 0xff]).unwrap(),
            1 => body[at].wrapping_add(1),
            2 => body[at].wrapping_sub(1),
            3 => body[at] ^ 1 << random.u8(..8),
            _ => body[other],
        };
    }
    if random.u8(..20) == 0 {
        body.truncate(random.usize(..body.len()));
    }
    // Under its own name, a target also has LLVM 22's hooks and meanings.
    let name = if random.bool() { name } else { "unheard" };
    let line = format!("Lanescope tables 1 {name} 0 {:08x}\n", checksum(&body));
    let stretch = corpus.passes.iter().skip(random.usize(..corpus.passes.len()));
    let passes = stretch.take(random.usize(1..12)).cloned().collect();
    State {
        input: sample.text.clone(),
        output: Some(STANDARD.encode([line.as_bytes(), &body].concat())),
        settings: Settings { passes, variants: Vec::new(), ..sample.settings.clone() },
        ..State::default()
    }
}

/// Where each column's form, count and values are.
fn columns(body: &[u8]) -> Vec<std::ops::Range<usize>> {
    let (mut columns, mut at) = (Vec::new(), 0);
    while let Some(&name_length) = body.get(at) {
        let form = at + 1 + usize::from(name_length);
        let count = u32::from_le_bytes(body[form + 1..form + 5].try_into().unwrap());
        at = form + 5 + count as usize * usize::from(body[form] & 15);
        columns.push(form..at);
    }
    columns
}

pub fn file_of(case: &State) -> Vec<u8> {
    STANDARD.decode(case.output.as_deref().unwrap_or_default()).unwrap()
}

/// Returns whether the tables were accepted, and the input could be read with them.
pub fn run(case: &State) -> bool {
    let file = file_of(case);
    let name = Header::parse(&file).unwrap().0.name();
    let settings = Settings { tables: Some(name.clone()), ..case.settings.clone() };
    install_tables(&name, file).is_ok()
        && readers::run(&State { settings, output: None, ..case.clone() })
}

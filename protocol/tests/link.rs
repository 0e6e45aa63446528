use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use lanescope_protocol::link::{Error, MAX_STATE_BYTES, decode, encode};
use lanescope_protocol::{Settings, State, Tab};

fn every_field() -> State {
    State {
        settings: Settings {
            triple: Some("amdgcn-amd-amdhsa".into()),
            march: Some("amdgcn".into()),
            cpu: Some("gfx1030".into()),
            attributes: vec!["+wavefrontsize64".into()],
            passes: vec!["detect-dead-lanes".into(), "register-coalescer".into()],
            variants: vec!["remat-by-lane".into()],
            enable_subreg_liveness: Some(false),
            simplify_mir: true,
            stress_regalloc: Some(3),
            mcp_use_is_copy_instr: true,
            abi: None,
            tables: None,
        },
        stage: Some(1),
        function: Some("f".into()),
        tab: Tab::Remarks,
        diff: true,
        input: "# größe 🦀 \"quoted\"\r\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n".into(),
        output: Some(String::new()),
        ..State::default()
    }
}

#[test]
fn a_link_restores_every_field() {
    let mut with_tables = every_field();
    with_tables.settings.tables = Some("avr-19.1.7-502bc80d".into());
    for state in [State::default(), every_field(), with_tables] {
        assert_eq!(decode(&encode(&state).unwrap()), Ok(state));
    }
}

#[test]
fn text_around_a_link_is_ignored() {
    let link = format!(" https://example.org/lanescope/{}).\n", encode(&every_field()).unwrap());
    assert_eq!(decode(&link), Ok(every_field()));
}

#[test]
fn a_link_cut_anywhere_says_so() {
    // The longer state outgrows the decoder's first buffer, and takes the quicker compression.
    for input in [String::new(), "S_NOP 0\n".repeat(10_000)] {
        let state = State { input, ..every_field() };
        let link = format!("https://example.org/{}", encode(&state).unwrap());
        for length in link.find('#').unwrap() + 1..link.len() {
            // The last two characters may be padding.
            let opened = decode(&link[..length]);
            let is_whole = length >= link.len() - 2 && opened.as_ref() == Ok(&state);
            assert!(is_whole || opened == Err(Error::CutOff), "cut at {length}");
        }
    }
}

#[test]
fn a_newer_link_says_so_however_it_is_cut() {
    let link = encode(&every_field()).unwrap().replacen("#1", "#2", 1);
    for length in "#2".len()..=link.len() {
        assert_eq!(decode(&link[..length]), Err(Error::NewerRelease(2)), "cut at {length}");
    }
}

#[test]
fn a_changed_character_never_gives_another_state() {
    let link = encode(&every_field()).unwrap();
    for index in "#1.".len()..link.len() {
        let other = if &link[index..=index] == "A" { "B" } else { "A" };
        let changed = format!("{}{other}{}", &link[..index], &link[index + 1..]);
        assert!(decode(&changed).ok().is_none_or(|state| state == every_field()), "at {index}");
    }
}

#[test]
fn other_fragments_are_told_apart() {
    assert_eq!(decode("#2.AAAA"), Err(Error::NewerRelease(2)));
    assert_eq!(decode("#1.AAAAAAAA"), Err(Error::Damaged));
    assert_eq!(decode("https://example.org/#readme"), Err(Error::NotALink));
    assert_eq!(decode(""), Err(Error::NotALink));
}

#[test]
fn a_link_never_ends_in_punctuation() {
    for number in 0..300 {
        let link = encode(&State { input: number.to_string(), ..State::default() }).unwrap();
        assert!(!link.ends_with(['-', '_']), "{link}");
    }
}

#[test]
fn too_much_text_is_refused() {
    let state = State { input: " ".repeat(MAX_STATE_BYTES), ..State::default() };
    assert_eq!(encode(&state), Err(Error::TooLarge));
}

/// A link as another program might write it.
fn link_holding(json: &[u8]) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(json).unwrap();
    format!("#1.{}", URL_SAFE_NO_PAD.encode(encoder.finish().unwrap()))
}

#[test]
fn a_link_that_inflates_past_the_limit_is_refused() {
    assert_eq!(decode(&link_holding(&vec![b' '; 2 * MAX_STATE_BYTES])), Err(Error::TooLarge));
}

#[test]
fn fields_and_tabs_from_a_later_release_are_skipped() {
    let link = link_holding(br#"{"tab":"later","later":[1],"input":"x"}"#);
    assert_eq!(decode(&link), Ok(State { input: "x".into(), ..State::default() }));
}

/// Links like these are in review threads. Add to them, and never change one.
#[test]
fn golden_links_still_open() {
    assert_eq!(decode("#1.ePlhdR3eq64FAAF1APk"), Ok(State::default()));
    assert_eq!(decode(include_str!("golden/v1-every-field.txt")), Ok(every_field()));
}

#[test]
fn a_link_keeps_how_the_input_is_judged() {
    let state =
        State { implicit_def_is_value: true, run_line: 2, tab: Tab::Tests, ..every_field() };
    assert_eq!(decode(&encode(&state).unwrap()), Ok(state));
}

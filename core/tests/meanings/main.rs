//! Runs what `cargo xtask meanings` cannot reach: branches, frames, pseudos and idioms. Each expected
//! value is what the same MIR gave under QEMU, once llc had assembled it.

mod systemz;
mod x86;

use lanescope_core::{Document, Keep};
use lanescope_protocol::Settings;
use lanescope_protocol::exec::ExecOptions;

/// The one value that `body` returns. Nothing else may be observable.
fn returned(triple: &str, inputs: [(&str, u64); 2], body: &str) -> u64 {
    let indent = |line: &str| if line.starts_with("bb.") { "  " } else { "    " };
    let body = String::from_iter(body.lines().map(str::trim).flat_map(|it| [indent(it), it, "\n"]));
    let live_ins = inputs.map(|input| input.0).join(", ");
    let text = format!(
        "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: {live_ins}\n{body}"
    );
    let settings = Settings { triple: Some(triple.into()), ..Settings::default() };
    let document = Document::open(&text, &settings, Keep::LastStage).unwrap();
    let set = inputs.map(|(name, value)| (name.into(), value.to_string())).into();
    let outcome =
        document.last_stage().exec(0, &ExecOptions { set, ..Default::default() }).unwrap();
    assert_eq!(outcome.events, []);
    let value = outcome.returned.values().next().unwrap();
    u64::from_str_radix(value.trim_start_matches("0x"), 16).unwrap()
}

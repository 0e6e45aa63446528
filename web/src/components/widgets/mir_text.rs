//! MIR outside the editors.

use lanescope_protocol::explore::abbreviate;
use leptos::prelude::*;

/// Some text, and then perhaps a register: its name, and what is shown of it.
pub type Piece = (String, Option<(String, String)>);

/// MIR with its long names shortened, and each register ready to be marked when it is hovered.
pub fn with_registers(text: &str) -> AnyView {
    let register = |(name, shown)| view! { <span data-register=name>{shown}</span> };
    let piece = |(plain, named): Piece| (plain, named.map(register));
    pieces(text).into_iter().map(piece).collect_view().into_any()
}

pub fn pieces(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let start = rest.find(['%', '$']).unwrap_or(rest.len());
        let name = rest.get(start + 1..).unwrap_or_default();
        let name_length = name.find(|c: char| !c.is_alphanumeric() && c != '_');
        let end = name_length.map_or(rest.len(), |length| start + 1 + length);
        let is_register = end > start + 1
            && !["%bb", "%subreg", "%stack", "%ir", "%const", "%fixed", "%jump"]
                .contains(&&rest[start..end]);
        let (plain, register) = rest[..end].split_at(if is_register { start } else { end });
        let marked = is_register.then(|| (register.to_owned(), abbreviate(register)));
        pieces.push((abbreviate(plain), marked));
        rest = &rest[end..];
    }
    pieces
}

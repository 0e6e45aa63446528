//! A lesson's words. They may come from a link, so they only ever become text nodes.

use leptos::prelude::*;

use crate::components::widgets::mir_text::with_registers;

/// Sets `code` and **strong** text. A register in code is marked wherever the page shows it.
pub fn styled(text: &str) -> Vec<AnyView> {
    let mut pieces = Vec::new();
    for (index, piece) in text.split('`').enumerate() {
        if index % 2 == 1 {
            pieces.push(view! { <code>{with_registers(piece)}</code> }.into_any());
            continue;
        }
        pieces.extend(piece.split("**").enumerate().map(|(index, words)| match index % 2 {
            0 => words.to_owned().into_any(),
            _ => view! { <strong>{words.to_owned()}</strong> }.into_any(),
        }));
    }
    pieces
}

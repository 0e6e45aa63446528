//! The part of a pass's chip that switches its variants on and off.

use lanescope_protocol::page::VariantEntry;
use leptos::prelude::*;

use crate::browser::is_embedded;
use crate::results::Results;
use crate::workspace::Workspace;

#[component]
pub fn Variants(index: usize, pass: String) -> impl IntoView {
    let settings = expect_context::<Workspace>().settings;
    let catalog = expect_context::<Results>().catalog;
    move || {
        let variants = catalog.read().passes.iter().find(|it| it.name == pass)?.variants.clone();
        let choices = variants.first().map(|_| variants.iter().map(choice).collect_view())?;
        let chosen = Memo::new(move |_| {
            let names = variants.iter().map(|variant| variant.name.as_str());
            let names = names.filter(|name| settings.read().variants.iter().any(|it| it == name));
            names.collect::<Vec<_>>().join(", ")
        });
        let id = format!("variants-{index}");
        Some(view! {
            <button
                class="variants"
                class:chosen=move || !chosen.read().is_empty()
                title=format!("Variants of {pass}")
                popovertarget=id.clone()
            >
                {move || Some(chosen.get()).filter(|it| !it.is_empty()).unwrap_or("variants".into())}
            </button>
            <div id=id class="popover variant-list" popover="auto">{choices}</div>
        })
    }
}

fn choice(variant: &VariantEntry) -> impl IntoView + use<> {
    let settings = expect_context::<Workspace>().settings;
    let name = StoredValue::new(variant.name.clone());
    let switch = move |is_on: bool| {
        let variants = &mut settings.write().variants;
        variants.retain(|other| *other != *name.read_value());
        variants.extend(is_on.then(|| name.get_value()));
    };
    view! {
        <label>
            <input
                type="checkbox"
                disabled=is_embedded()
                prop:checked=move || settings.read().variants.contains(&name.read_value())
                on:change:target=move |event| switch(event.target().checked())
            />
            <code>{variant.name.clone()}</code>
            <span class="hint">{variant.summary.clone()}</span>
        </label>
    }
}

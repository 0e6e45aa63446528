//! The part of a pass's chip that switches its variants on and off.

use lanescope_protocol::page::VariantEntry;
use lanescope_state::Action;
use leptos::prelude::*;

use crate::browser::is_embedded;
use crate::store::Store;

#[component]
pub fn Variants(index: usize, pass: String) -> impl IntoView {
    let Store { settings, catalog, .. } = expect_context::<Store>();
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
    let store = expect_context::<Store>();
    let name = StoredValue::new(variant.name.clone());
    let switch = move |is_on| store.dispatch(Action::SwitchVariant(name.get_value(), is_on));
    view! {
        <label>
            <input
                type="checkbox"
                disabled=is_embedded()
                prop:checked=move || store.settings.read().variants.contains(&name.read_value())
                on:change:target=move |event| switch(event.target().checked())
            />
            <code>{variant.name.clone()}</code>
            <span class="hint">{variant.summary.clone()}</span>
        </label>
    }
}

//! The llc flags that are needed less often than the target and the passes.

use lanescope_protocol::choices::Setting;
use lanescope_state::Action;
use leptos::prelude::*;

use super::widgets::choice::{Choice, Item};
use crate::store::Store;

#[component]
pub fn Options() -> impl IntoView {
    let store = expect_context::<Store>();
    let (settings, choose) =
        (store.settings, move |setting| store.dispatch(Action::Choose(setting)));
    let set_attributes = move |text: String| {
        let attributes = text.split([',', ' ']).filter(|attribute| !attribute.is_empty());
        choose(Setting::Attributes(attributes.map(str::to_owned).collect()));
    };
    let attributes = move || settings.read().attributes.join(",");
    let abi = move || settings.read().abi.clone().unwrap_or_default();
    let set_abi = move |text: String| {
        choose(Setting::Abi(Some(text.trim().to_owned()).filter(|name| !name.is_empty())));
    };
    let tracking_items =
        vec![Item::new("", "default"), Item::new("true", "on"), Item::new("false", "off")];
    let tracking = Signal::derive(move || {
        settings.read().enable_subreg_liveness.map(|on| on.to_string()).unwrap_or_default()
    });
    let set_tracking = move |value: String| choose(Setting::SubregLiveness(value.parse().ok()));

    view! {
        <button popovertarget="options">"Flags"</button>
        <div id="options" class="popover" popover="auto">
            {text_field("Features (-mattr)", "+wavefrontsize64", attributes, set_attributes)}
            {text_field("ABI (-target-abi)", "default", abi, set_abi)}
            <Choice
                label="Track sub-registers"
                items=tracking_items
                value=tracking
                on_choose=set_tracking
            />
            <label class="choice">
                <span>"Leave out defaults (-simplify-mir)"</span>
                <input
                    type="checkbox"
                    prop:checked=move || settings.read().simplify_mir
                    on:change:target=move |event| {
                        choose(Setting::SimplifyMir(event.target().checked()));
                    }
                />
            </label>
            <label class="choice">
                <span>"Registers in a class (-stress-regalloc)"</span>
                <input
                    type="text"
                    inputmode="numeric"
                    size="4"
                    placeholder="all"
                    prop:value=move || {
                        settings.read().stress_regalloc.map(|it| it.to_string()).unwrap_or_default()
                    }
                    on:change:target=move |event| {
                        choose(Setting::StressRegalloc(event.target().value().trim().parse().ok()));
                    }
                />
            </label>
            <label class="choice">
                <span>"Propagate moves (-mcp-use-is-copy-instr)"</span>
                <input
                    type="checkbox"
                    prop:checked=move || settings.read().mcp_use_is_copy_instr
                    on:change:target=move |event| {
                        choose(Setting::McpUseIsCopyInstr(event.target().checked()));
                    }
                />
            </label>
        </div>
    }
}

fn text_field(
    label: &'static str,
    placeholder: &'static str,
    value: impl Fn() -> String + Send + Sync + 'static,
    on_change: impl Fn(String) + 'static,
) -> impl IntoView {
    view! {
        <label class="choice">
            <span>{label}</span>
            <input
                type="text"
                spellcheck="false"
                placeholder=placeholder
                prop:value=value
                on:change:target=move |event| on_change(event.target().value())
            />
        </label>
    }
}

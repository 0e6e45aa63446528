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
    let tracking_items =
        vec![Item::new("", "default"), Item::new("true", "on"), Item::new("false", "off")];
    let tracking = Signal::derive(move || {
        settings.read().enable_subreg_liveness.map(|on| on.to_string()).unwrap_or_default()
    });
    let set_abi = move |name: &str| choose(Setting::Abi((!name.is_empty()).then(|| name.into())));
    let set_tracking = move |value: String| choose(Setting::SubregLiveness(value.parse().ok()));

    view! {
        <button popovertarget="options">"Flags"</button>
        <div id="options" class="popover" popover="auto">
            <label class="choice">
                <span>"Features (-mattr)"</span>
                <input
                    type="text"
                    spellcheck="false"
                    placeholder="+wavefrontsize64"
                    prop:value=move || settings.read().attributes.join(",")
                    on:change:target=move |event| set_attributes(event.target().value())
                />
            </label>
            <label class="choice">
                <span>"ABI (-target-abi)"</span>
                <input
                    type="text"
                    spellcheck="false"
                    placeholder="default"
                    prop:value=move || settings.read().abi.clone().unwrap_or_default()
                    on:change:target=move |event| set_abi(event.target().value().trim())
                />
            </label>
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

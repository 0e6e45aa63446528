//! A native drop-down list, for a setting.

use leptos::html::Select;
use leptos::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Item {
    pub value: String,
    pub label: String,
    /// The heading over it and its like neighbours, if not empty.
    pub group: &'static str,
}

impl Item {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into(), group: "" }
    }

    fn into_option(self) -> impl IntoView {
        view! { <option value=self.value>{self.label}</option> }
    }
}

fn group(items: &[Item]) -> AnyView {
    let options = items.iter().cloned().map(Item::into_option).collect_view();
    match items[0].group {
        "" => options.into_any(),
        label => view! { <optgroup label=label>{options}</optgroup> }.into_any(),
    }
}

/// A labelled list that shows the present choice.
#[component]
pub fn Choice(
    label: &'static str,
    #[prop(into)] items: Signal<Vec<Item>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_choose: Callback<String>,
) -> impl IntoView {
    let select = NodeRef::<Select>::new();
    let options = move || {
        // The value can only be set once its option exists.
        queue_microtask(move || {
            if let (Some(Some(select)), Some(value)) =
                (select.try_get_untracked(), value.try_get_untracked())
            {
                select.set_value(&value);
            }
        });
        items.read().chunk_by(|a, b| a.group == b.group).map(group).collect_view()
    };
    view! {
        <span class="choice">
            <span aria-hidden="true">{label}</span>
            <select
                node_ref=select
                aria-label=label
                prop:value=value
                on:change:target=move |event| on_choose.run(event.target().value())
            >
                {options}
            </select>
        </span>
    }
}

//! A button that opens a list of actions. Nothing happens until one is clicked, or Enter is pressed on it.

use leptos::ev::KeyboardEvent;
use leptos::html::{Button, Div};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

#[derive(Clone, Default, PartialEq)]
pub struct MenuItem {
    pub value: String,
    pub label: String,
    pub hint: Option<String>,
    /// A badge's kind and its words.
    pub badge: Option<(&'static str, &'static str)>,
}

impl MenuItem {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into(), ..Self::default() }
    }

    fn matches(&self, search: &str) -> bool {
        let text =
            format!("{} {}", self.label, self.badge.unwrap_or_default().1).to_ascii_lowercase();
        search.to_ascii_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

#[component]
pub fn Menu(
    id: &'static str,
    label: &'static str,
    #[prop(into)] items: Signal<Vec<MenuItem>>,
    #[prop(into)] on_choose: Callback<String>,
    #[prop(optional)] on_open: Option<Callback<()>>,
    /// Gives a long menu a field that narrows it down.
    #[prop(optional)]
    searchable: bool,
) -> impl IntoView {
    let (button, list) = (NodeRef::<Button>::new(), NodeRef::<Div>::new());
    let (search, is_open) = (RwSignal::new(String::new()), RwSignal::new(false));
    let found = move || {
        let mut items = items.get();
        items.retain(|item| item.matches(&search.read()));
        items
    };
    let close = move || {
        list.get_untracked().and_then(|list| list.hide_popover().ok());
        button.get_untracked().and_then(|button| button.focus().ok());
    };
    let choose = move |value: String| {
        close();
        on_choose.run(value);
    };
    // A letter that opens the menu goes on into its field.
    let open_by_key = move |event: KeyboardEvent| {
        let is_plain = !(event.ctrl_key() || event.meta_key() || event.alt_key());
        let is_letter = event.key().trim().chars().count() == 1 && searchable;
        if is_plain && (is_letter || event.key() == "ArrowDown") {
            list.get_untracked().and_then(|list| list.show_popover().ok());
            if !is_letter {
                event.prevent_default();
            }
        }
    };
    let toggle = move |_: web_sys::Event| {
        let Some((button, list)) = button.get_untracked().zip(list.get_untracked()) else { return };
        let below = button.get_bounding_client_rect();
        let place =
            format!("--left: {}px; --top: {}px", below.left() as i32, below.bottom() as i32);
        list.set_attribute("style", &place).ok();
        is_open.set(list.matches(":popover-open") == Ok(false));
        search.set(String::new());
        on_open.into_iter().filter(|_| is_open.get_untracked()).for_each(|it| it.run(()));
    };
    let press = move |event: KeyboardEvent| {
        let Some(list) = list.get_untracked() else { return };
        let is_in_field = event_target::<HtmlElement>(&event).matches("input") == Ok(true);
        match event.key().as_str() {
            "Tab" => return close(),
            "Enter" if is_in_field && !search.read_untracked().is_empty() => {
                untrack(found).into_iter().take(1).for_each(|first| choose(first.value));
            }
            "ArrowDown" => move_focus(&list, 1).unwrap_or_default(),
            "ArrowUp" => move_focus(&list, -1).unwrap_or_default(),
            key if searchable && !is_in_field && (key.trim().len() == 1 || key == "Backspace") => {
                return move_focus(&list, 0).unwrap_or_default();
            }
            _ => return,
        }
        event.prevent_default();
    };
    let entry = move |(position, MenuItem { value, label, hint, badge }): (usize, MenuItem)| {
        view! {
            <button role="menuitem" tabindex="-1" autofocus=position == 0 && !searchable on:click=move |_| choose(value.clone())>
                <span class="label">{label}</span>
                {badge.map(|(kind, words)| view! { " " <span class="badge" data-kind=kind>{words}</span> })}
                {hint.map(|hint| view! { " " <span class="hint">{hint}</span> })}
            </button>
        }
    };
    let entries = move || match found() {
        found if found.is_empty() => {
            view! { <p class="hint" role="status">"Nothing matches."</p> }.into_any()
        }
        found => {
            let entries = found.into_iter().enumerate().map(entry).collect_view();
            view! { <div role="menu" aria-label=label>{entries}</div> }.into_any()
        }
    };
    let field = searchable.then(|| {
        view! { <input type="text" aria-label="Search the menu" placeholder="Search" spellcheck="false" autofocus bind:value=search /> }
    });
    view! {
        <button
            class="menu"
            aria-haspopup="menu"
            aria-expanded=move || is_open.get().to_string()
            popovertarget=id
            node_ref=button
            on:keydown=open_by_key
        >
            {label}
        </button>
        <div id=id class="popover menu-list" class:searchable=searchable popover="auto" node_ref=list on:beforetoggle=toggle on:keydown=press>
            {field}
            {entries}
        </div>
    }
}

/// Goes round the field and the items, or with a step of 0 to the first of them.
fn move_focus(list: &HtmlElement, step: i32) -> Option<()> {
    let stops = list.query_selector_all("input, [role=menuitem]").ok()?;
    let active = document().active_element()?;
    let now = (0..stops.length()).find(|&at| active.is_same_node(stops.get(at).as_ref()))?;
    let next = if step == 0 { 0 } else { (now as i32 + step).rem_euclid(stops.length() as i32) };
    stops.get(next as u32)?.dyn_ref::<HtmlElement>()?.focus().ok()
}

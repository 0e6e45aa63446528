//! The bar at the top of the page.

use gloo::history::{BrowserHistory, History};
use lanescope_protocol::page::Pane;
use lanescope_state::{Action, State};
use leptos::html::Input;
use leptos::prelude::*;

use super::help::Help;
use super::llc::Runner;
use super::options::Options;
use super::share::Share;
use super::target::TargetPicker;
use super::widgets::menu::{Menu, MenuItem};
use super::workshop::LessonsMenu;
use crate::browser::{Address, Files};
use crate::examples::{Example, MISCOMPILE, examples};
use crate::store::Store;

#[component]
pub fn Header() -> impl IntoView {
    // llc has its flags in their place.
    let is_running_llc = expect_context::<Store>().select(State::is_running_llc);
    view! {
        <header class="bar">
            <Name />
            <ExamplesMenu />
            <LessonsMenu />
            <OpenFile />
            <div class="machine">
                <Show when=move || !is_running_llc.get()><TargetPicker /> <Options /></Show>
                <Runner />
            </div>
            <Help />
            <Share />
        </header>
    }
}

/// The read-only page's. `static/layout.css` hides the other controls that edit.
#[component]
pub fn EmbeddedHeader() -> impl IntoView {
    let address = expect_context::<Address>();
    view! {
        <header class="bar embedded">
            <Name />
            <a class="button" target="_blank" href=move || address.link("")>"Edit in Lanescope"</a>
        </header>
    }
}

#[component]
fn Name() -> impl IntoView {
    view! { <h1><span class="logo" aria-hidden="true"></span> <span>"Lanescope"</span></h1> }
}

#[component]
fn ExamplesMenu() -> impl IntoView {
    let store = expect_context::<Store>();
    let item = |Example { title, trouble, .. }| {
        let kind = |trouble| if trouble == MISCOMPILE { "wrong" } else { "hazard" };
        MenuItem { badge: trouble.map(|it| (kind(it), it)), ..MenuItem::new(title, title) }
    };
    let items: Vec<_> = examples().map(item).collect();
    // Undo is offered until anything is edited.
    let (opened, revision) = (RwSignal::new(None), store.select(State::revision));
    let open = move |chosen: String| {
        if let Some(example) = examples().find(|example| example.title == chosen) {
            let entry = store.peek(State::entry);
            store.dispatch(Action::OpenExample(
                example.text.into(),
                example.output.map(String::from),
            ));
            opened.set(store.peek(|state| (state.entry() != entry).then(|| state.revision())));
        }
    };
    view! {
        <Menu id="examples" label="Examples" items on_choose=open searchable=true />
        <Show when=move || opened.get() == Some(revision.get())>
            <button class="quiet" title="Go back to what was here before the example" on:click=|_| BrowserHistory::new().back()>
                "Undo"
            </button>
        </Show>
    }
}

#[component]
fn OpenFile() -> impl IntoView {
    let files = expect_context::<Files>();
    let picker = NodeRef::<Input>::new();
    let open = move |picker: web_sys::HtmlInputElement| {
        if let Some(file) = picker.files().and_then(|files| files.get(0)) {
            files.open(file.name(), web_sys::Blob::from(file).into(), Pane::Input);
        }
        picker.set_value("");
    };
    view! {
        <button
            title="A .mir file, a dump, a lesson, a log from -print-after-all, or target tables. Nothing is uploaded"
            on:click=move |_| picker.get().into_iter().for_each(|picker| picker.click())
        >
            "Open…"
        </button>
        <input type="file" hidden node_ref=picker on:change:target=move |event| open(event.target()) />
    }
}

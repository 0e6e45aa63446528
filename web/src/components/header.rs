//! The bar at the top of the page.

use leptos::prelude::*;

use super::choice::{Item, Menu};
use super::help::Help;
use super::log::OpenFile;
use super::options::Options;
use super::share::Share;
use super::target::TargetPicker;
use super::workshop::LessonsMenu;
use crate::examples::{EXAMPLES, title};
use crate::permalink::Permalink;
use crate::workspace::Workspace;

#[component]
pub fn Header() -> impl IntoView {
    view! {
        <header class="bar">
            <Name />
            <ExamplesMenu />
            <LessonsMenu />
            <OpenFile />
            <div class="machine">
                <TargetPicker />
                <Options />
            </div>
            <Help />
            <Share />
        </header>
    }
}

/// The read-only page's. `static/layout.css` hides the other controls that edit.
#[component]
pub fn EmbeddedHeader() -> impl IntoView {
    let permalink = expect_context::<Permalink>();
    view! {
        <header class="bar embedded">
            <Name />
            <a class="button" target="_blank" href=move || permalink.address("")>"Edit in Lanescope"</a>
        </header>
    }
}

#[component]
fn Name() -> impl IntoView {
    view! { <h1><span class="logo" aria-hidden="true"></span> <span>"Lanescope"</span></h1> }
}

#[component]
fn ExamplesMenu() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let permalink = expect_context::<Permalink>();
    let items: Vec<_> = EXAMPLES.iter().map(|text| Item::new(title(text), title(text))).collect();
    // The example just opened, until it is edited or left.
    let opened = RwSignal::new(None::<(&str, u32)>);
    let open = move |chosen: String| {
        if let Some(&example) = EXAMPLES.iter().find(|text| title(text) == chosen) {
            permalink.checkpoint();
            workspace.load_test(example);
            opened.set(Some((example, workspace.loads.get_value())));
        }
    };
    let can_undo = move || {
        opened.get().is_some_and(|(example, load)| {
            *workspace.input.read() == example && load == workspace.loads.get_value()
        })
    };
    let undo = move |_| {
        opened.set(None);
        window().history().and_then(|history| history.back()).ok();
    };
    view! {
        <Menu label="Examples" items on_choose=open />
        <Show when=can_undo>
            <button class="quiet" title="Go back to what was here before the example" on:click=undo>"Undo"</button>
        </Show>
    }
}

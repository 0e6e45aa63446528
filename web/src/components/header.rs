//! The bar at the top of the page.

use leptos::prelude::*;

use super::choice::{Item, Menu};
use super::log::OpenFile;
use super::options::Options;
use super::share::Share;
use super::target::TargetPicker;
use crate::examples::{EXAMPLES, title};
use crate::permalink::Permalink;
use crate::workspace::Workspace;

#[component]
pub fn Header() -> impl IntoView {
    view! {
        <header class="bar">
            <h1><span class="logo" aria-hidden="true"></span> "Lanescope"</h1>
            <ExamplesMenu />
            <OpenFile />
            <div class="machine">
                <TargetPicker />
                <Options />
            </div>
            <Share />
        </header>
    }
}

#[component]
fn ExamplesMenu() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let permalink = expect_context::<Permalink>();
    let items: Vec<_> = EXAMPLES.iter().map(|text| Item::new(title(text), title(text))).collect();
    let open = move |chosen: String| {
        if let Some(example) = EXAMPLES.iter().find(|text| title(text) == chosen) {
            permalink.checkpoint();
            workspace.load_test(example);
        }
    };
    view! { <Menu label="Examples" items on_choose=open /> }
}

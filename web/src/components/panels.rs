//! The tabs under the editors.

use lanescope_protocol::Tab;
use lanescope_state::{Action, Standing};
use leptos::ev::KeyboardEvent;
use leptos::html::Button;
use leptos::prelude::*;

use super::assignment::Assignment;
use super::findings::{self, Findings};
use super::intervals::{self, Intervals};
use super::lit::{self, Tests};
use super::liveness::{Cfg, Liveness, Registers};
use super::problems::{Problems, Remarks};
use super::run::Run;
use super::widgets::choice::{Choice, Item};
use super::widgets::messages::empty;
use crate::store::Store;

struct Panel {
    tab: Tab,
    title: &'static str,
    /// The number beside the title, hidden when it is 0.
    count: fn(Store) -> usize,
    view: fn() -> AnyView,
}

const PANELS: &[Panel] = &[
    Panel { tab: Tab::Liveness, title: "Liveness", count: |_| 0, view: || Liveness().into_any() },
    Panel {
        tab: Tab::Findings,
        title: "Findings",
        count: findings::count,
        view: || Findings().into_any(),
    },
    Panel { tab: Tab::Run, title: "Run", count: |_| 0, view: || Run().into_any() },
    Panel {
        tab: Tab::Remarks,
        title: "Remarks",
        count: |store| store.stage.read().remarks.len(),
        view: || Remarks().into_any(),
    },
    Panel { tab: Tab::Cfg, title: "CFG", count: |_| 0, view: || Cfg().into_any() },
    Panel {
        tab: Tab::Registers,
        title: "Registers",
        count: |_| 0,
        view: || Registers().into_any(),
    },
    Panel {
        tab: Tab::Assignment,
        title: "Assignment",
        count: |_| 0,
        view: || Assignment().into_any(),
    },
    Panel {
        tab: Tab::Intervals,
        title: "Intervals",
        count: intervals::count,
        view: || Intervals().into_any(),
    },
    Panel { tab: Tab::Tests, title: "Tests", count: lit::count, view: || Tests().into_any() },
    Panel {
        tab: Tab::Problems,
        title: "Problems",
        count: |store| store.problems.read().len(),
        view: || Problems().into_any(),
    },
];

/// Whether a tab would give the answer to a quiz or to a lesson's question away. The engine blanks the others.
fn is_closed(store: Store, tab: Tab) -> bool {
    match tab {
        Tab::Run if store.standing.get() == Standing::Concealed => true,
        Tab::Findings | Tab::Run | Tab::Remarks | Tab::Assignment | Tab::Intervals => {
            store.conceals_liveness.get()
        }
        _ => false,
    }
}

#[component]
pub fn Panels() -> impl IntoView {
    let store = expect_context::<Store>();
    let tab = store.tab;
    let open = Memo::new(move |_| {
        PANELS.iter().position(|panel| panel.tab == tab.get()).unwrap_or_default()
    });
    let is_closed = Memo::new(move |_| is_closed(store, tab.get()));
    let panel = move || match is_closed.get() {
        true => empty("This tab would give the answer away."),
        false => (PANELS[open.get()].view)(),
    };
    view! {
        <section class="pane">
            <div class="pane-bar">
                <Tabs open />
                <FunctionPicker />
            </div>
            <div class="panel" role="tabpanel">{panel}</div>
        </section>
    }
}

#[component]
fn Tabs(open: Memo<usize>) -> impl IntoView {
    let store = expect_context::<Store>();
    let buttons: Vec<_> = PANELS.iter().map(|_| NodeRef::<Button>::new()).collect();
    let tabs = PANELS.iter().zip(&buttons).enumerate().map(|(index, (panel, &button))| {
        let count = Memo::new(move |_| {
            let is_about_this_text = panel.tab == Tab::Problems || !store.is_stale.get();
            Some((panel.count)(store)).filter(|&count| count > 0 && is_about_this_text)
        });
        view! {
            <button
                role="tab"
                node_ref=button
                aria-selected=move || (open.get() == index).to_string()
                tabindex=move || if open.get() == index { 0 } else { -1 }
                on:click=move |_| store.dispatch(Action::SelectTab(panel.tab))
            >
                {panel.title}
                {move || count.get().map(|count| view! { " " <span class="count">{count}</span> })}
            </button>
        }
    });
    let tabs = tabs.collect_view();
    let step = move |event: KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowRight" => (open.get() + 1) % PANELS.len(),
            "ArrowLeft" => (open.get() + PANELS.len() - 1) % PANELS.len(),
            _ => return,
        };
        store.dispatch(Action::SelectTab(PANELS[next].tab));
        buttons[next].get().and_then(|button| button.focus().ok());
    };
    view! { <div role="tablist" on:keydown=step>{tabs}</div> }
}

#[component]
fn FunctionPicker() -> impl IntoView {
    let store = expect_context::<Store>();
    let names = Memo::new(move |_| store.outline.get().unwrap_or_default().functions);
    let items = Memo::new(move |_| names.read().iter().map(|name| Item::new(name, name)).collect());
    let value = Memo::new(move |_| {
        let names = names.read();
        let chosen = store.selection.get().function.filter(|name| names.contains(name));
        chosen.or_else(|| names.first().cloned()).unwrap_or_default()
    });
    let choose = move |name| store.dispatch(Action::SelectFunction(name));
    let has_several = move || names.read().len() > 1;
    view! { <Show when=has_several><Choice label="Function" items value on_choose=choose /></Show> }
}

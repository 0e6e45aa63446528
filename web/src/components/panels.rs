//! The tabs under the editors.

use lanescope_protocol::Tab;
use leptos::ev::KeyboardEvent;
use leptos::html::Button;
use leptos::prelude::*;

use super::assignment::Assignment;
use super::choice::{Choice, Item};
use super::findings::{self, Findings};
use super::intervals::{self, Intervals};
use super::lit::{self, Tests};
use super::liveness::{Cfg, Liveness, Quiz, Registers};
use super::messages::{Problems, Remarks};
use crate::results::Results;
use crate::workspace::Workspace;

struct Panel {
    tab: Tab,
    title: &'static str,
    /// The number beside the title, hidden when it is 0.
    count: fn(Results) -> usize,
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
    Panel {
        tab: Tab::Remarks,
        title: "Remarks",
        count: |results| results.stage.read().remarks.len(),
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
        count: |results| results.problems.read().len(),
        view: || Problems().into_any(),
    },
];

#[component]
pub fn Panels() -> impl IntoView {
    let tab = expect_context::<Workspace>().tab;
    let open = Memo::new(move |_| {
        PANELS.iter().position(|panel| panel.tab == tab.get()).unwrap_or_default()
    });
    let quiz = expect_context::<Quiz>();
    let is_closed = Memo::new(move |_| quiz.closes(tab.get()));
    let panel = move || match is_closed.get() {
        true => view! { <p class="empty">"This tab would give the quiz away."</p> }.into_any(),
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
    let tab = expect_context::<Workspace>().tab;
    let results = expect_context::<Results>();
    let buttons: Vec<_> = PANELS.iter().map(|_| NodeRef::<Button>::new()).collect();
    let tabs = PANELS.iter().zip(&buttons).enumerate().map(|(index, (panel, &button))| {
        let count = Memo::new(move |_| Some((panel.count)(results)).filter(|&count| count > 0));
        view! {
            <button
                role="tab"
                node_ref=button
                aria-selected=move || (open.get() == index).to_string()
                tabindex=move || if open.get() == index { 0 } else { -1 }
                on:click=move |_| tab.set(panel.tab)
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
        tab.set(PANELS[next].tab);
        buttons[next].get().and_then(|button| button.focus().ok());
    };
    view! { <div role="tablist" on:keydown=step>{tabs}</div> }
}

#[component]
fn FunctionPicker() -> impl IntoView {
    let function = expect_context::<Workspace>().function;
    let outline = expect_context::<Results>().outline;
    let names = Memo::new(move |_| outline.get().unwrap_or_default().functions);
    let items = Memo::new(move |_| names.read().iter().map(|name| Item::new(name, name)).collect());
    let value = Memo::new(move |_| {
        let names = names.read();
        let chosen = function.get().filter(|name| names.contains(name));
        chosen.or_else(|| names.first().cloned()).unwrap_or_default()
    });
    let choose = move |name| function.set(Some(name));
    let has_several = move || names.read().len() > 1;
    view! { <Show when=has_several><Choice label="Function" items value on_choose=choose /></Show> }
}

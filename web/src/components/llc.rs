//! The user's own llc: which one runs, its flags, and the pane with its source.

use lanescope_protocol::llc::{Failure, Rival};
use lanescope_protocol::page::{Pane, Problem};
use lanescope_protocol::{Position, Severity, TextRange};
use lanescope_state::{Action, LlcAction, LlcWork, State};
use leptos::html::Div;
use leptos::prelude::*;

use super::widgets::choice::{Choice, Item};
use super::widgets::menu::{Menu, MenuItem};
use super::widgets::messages::{message, with_code};
use crate::codemirror::InputEditor;
use crate::store::Store;

/// Stands for Lanescope in a list of llcs, whose values are their positions.
const OURS: &str = "ours";

/// A part of what llc is to run on.
fn of_llc<T: Default + PartialEq + Send + Sync + 'static>(part: fn(&LlcWork) -> T) -> Memo<T> {
    expect_context::<Store>()
        .select(move |state| state.work().llc.as_ref().map(part).unwrap_or_default())
}

fn llc_items(state: &State) -> impl Iterator<Item = Item> {
    state.llc_names().iter().enumerate().map(|(at, name)| Item::new(at.to_string(), name))
}

/// The entries of "Add pass" for llc's passes. A value starts with `prefix`.
pub fn llc_passes(store: Store, prefix: &'static str) -> Signal<Vec<MenuItem>> {
    let passes = store.select(|state| state.server().passes.clone());
    Signal::derive(move || {
        let passes = passes.read();
        let items = passes.iter().map(|pass| MenuItem {
            hint: Some(pass.summary.clone()),
            badge: Some(("llc", "llc")),
            ..MenuItem::new(format!("{prefix}{}", pass.name), &pass.name)
        });
        items.collect()
    })
}

/// Chooses between Lanescope's passes and each llc.
#[component]
pub fn Runner() -> impl IntoView {
    let store = expect_context::<Store>();
    let items = store.select(|state| {
        Vec::from_iter([Item::new(OURS, "Lanescope")].into_iter().chain(llc_items(state)))
    });
    let value = store
        .select(|state| state.work().llc.as_ref().map_or(OURS.into(), |it| it.llc.to_string()));
    let is_offered = store.select(|state| {
        !state.llc_names().is_empty() && state.work().llc.as_ref().is_none_or(|it| it.may_run)
    });
    let choose = move |value: String| {
        store.dispatch(Action::Llc(value.parse().map_or(LlcAction::Leave, LlcAction::Use)));
    };
    view! { <Show when=move || is_offered.get()><Choice label="Run by" items value on_choose=choose /></Show> }
}

#[component]
pub fn LlcBar() -> impl IntoView {
    let store = expect_context::<Store>();
    let act = move |action| store.dispatch(Action::Llc(action));
    let (flags, may_run) = (of_llc(|it| it.flags.clone()), of_llc(|it| it.may_run));
    let remarks = store.select(|state| {
        let run = state.server().compilation.as_ref().filter(|_| !state.lacks_llc_result())?;
        let warning = run.warning.as_ref().map(|it| format!("llc says: {it}."));
        let sentences = Vec::from_iter(warning.into_iter().chain(run.comparison.clone()));
        (!sentences.is_empty()).then(|| sentences.join(" "))
    });
    view! {
        <div class="llc-bar" role="group" aria-label="llc">
            <label class="choice">
                <span>"llc's flags"</span>
                <input
                    type="text"
                    spellcheck="false"
                    placeholder="The RUN line's. Add -O2, -mcpu=gfx900, -run-pass=machine-cse…"
                    readonly=move || !may_run.get()
                    prop:value=flags
                    on:input:target=move |event| act(LlcAction::SetFlags(event.target().value()))
                />
            </label>
            <Show when=move || may_run.get() fallback=Consent>
                <Menu
                    id="llc-passes"
                    label="Add pass"
                    items=llc_passes(store, "")
                    on_open=Callback::new(move |()| act(LlcAction::ListPasses))
                    on_choose=move |pass| act(LlcAction::AddPass(pass))
                    searchable=true
                />
                <Rivals />
            </Show>
            {move || remarks.get().map(|it| view! { <p role="status">{with_code(&it)}</p> })}
        </div>
    }
}

/// Anyone can write a link, so its source and flags get to llc only by this button.
#[component]
fn Consent() -> impl IntoView {
    let store = expect_context::<Store>();
    let name = store.select(|state| state.llc_names().first().cloned());
    move || match name.get() {
        Some(name) => {
            let run = move |_| store.dispatch(Action::Llc(LlcAction::Use(0)));
            view! { <button class="primary" on:click=run>"Run " {name} " on this source"</button> }
                .into_any()
        }
        None => {
            let text =
                "The link holds llc's output. `lanescope serve --llc` runs yours on the source.";
            view! { <span class="hint">{with_code(text)}</span> }.into_any()
        }
    }
}

#[component]
fn Rivals() -> impl IntoView {
    let store = expect_context::<Store>();
    let items = store.select(|state| {
        let own = state.work().llc.as_ref().map(|it| it.llc.to_string());
        let others = llc_items(state).filter(|item| Some(&item.value) != own.as_ref());
        Vec::from_iter(
            [Item::new("", "nothing"), Item::new(OURS, "Lanescope")].into_iter().chain(others),
        )
    });
    let value = of_llc(|it| match it.rival {
        Some(Rival::Llc(position)) => position.to_string(),
        Some(Rival::Lanescope) => OURS.into(),
        None => String::new(),
    });
    let choose = move |value: String| {
        let rival =
            value.parse().ok().map(Rival::Llc).or((value == OURS).then_some(Rival::Lanescope));
        store.dispatch(Action::Llc(LlcAction::Compare(rival)));
    };
    view! { <Choice label="Compare with" items value on_choose=choose /> }
}

/// Why llc ended early. A link can only claim that.
pub fn llc_failure(store: Store) -> Memo<Option<Failure>> {
    store.select(|state| {
        let work = state.work().llc.as_ref().filter(|it| it.may_run || it.is_shown)?;
        let mut failure = work.failure.clone()?;
        failure.message.insert_str(0, if work.may_run { "" } else { "The link says that " });
        Some(failure)
    })
}

pub fn failure_message(Failure { message: text, is_finding, line }: Failure) -> AnyView {
    let place =
        line.map(|line| format!(", in line {} of the source", line + 1)).unwrap_or_default();
    message(if is_finding { "failed" } else { "error" }, None, &format!("{text}{place}."), None)
}

#[component]
pub fn SourcePane() -> impl IntoView {
    let store = expect_context::<Store>();
    let (source, failure) = (of_llc(|it| it.source.clone()), llc_failure(store));
    let command = store.select(|state| Some(state.server().compilation.as_ref()?.command.clone()));
    let host = NodeRef::<Div>::new();
    Effect::new(move || {
        let Some(host) = host.get() else { return };
        let on_edit = move |text, _| store.dispatch(Action::Llc(LlcAction::EditSource(text)));
        let editor = StoredValue::new_local(InputEditor::for_source(&host, on_edit));
        Effect::new(move || editor.get_value().set_text(&source.get()));
        Effect::new(move || {
            let problem = failure.get().and_then(|Failure { message, line, .. }| {
                let [start, end] =
                    [0, u32::MAX].map(|column| Some(Position { line: line?, column }));
                let range = Some(TextRange { start: start?, end: end? });
                Some(Problem {
                    severity: Severity::Error,
                    pane: Pane::Input,
                    range,
                    message,
                    help: None,
                })
            });
            editor.get_value().set_problems(problem.as_slice());
        });
    });
    view! {
        <section class="pane source">
            <div class="pane-bar">
                <h2>"Source"</h2>
                <span class="caption" title=command>{command}</span>
            </div>
            <div class="editor" node_ref=host></div>
        </section>
    }
}

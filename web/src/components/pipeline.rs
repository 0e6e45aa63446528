//! The row of stages: the input, then a chip for each pass.

use lanescope_protocol::page::PassOutcome;
use leptos::prelude::*;

use super::choice::{Item, Menu};
use crate::results::Results;
use crate::workspace::Workspace;

#[component]
pub fn Pipeline() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    let passes = Memo::new(move |_| workspace.settings.read().passes.clone());
    let chips = move || {
        let count = passes.read().len();
        let chip = |(index, name)| view! { <PassChip index count name /> };
        passes.get().into_iter().enumerate().map(chip).collect_view()
    };
    let available = Signal::derive(move || {
        let passes = results.catalog.get().passes.into_iter();
        passes
            .map(|pass| Item { hint: Some(pass.summary), ..Item::new(&pass.name, &pass.name) })
            .collect()
    });
    let add = move |name| workspace.edit_passes(|passes| passes.push(name));

    view! {
        <nav class="pipeline" aria-label="Pipeline">
            <ol>
                <li><div class="chip"><StageButton stage=0>"input"</StageButton></div></li>
                {chips}
                <li><Menu label="Add pass" items=available on_choose=add /></li>
            </ol>
        </nav>
    }
}

#[component]
fn PassChip(index: usize, count: usize, name: String) -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    let outcome = move || {
        let outline = results.outline.read();
        match outline.as_ref().and_then(|outline| outline.passes.get(index)) {
            Some(PassOutcome::Changed) => "changed",
            Some(PassOutcome::Unchanged) => "no change",
            Some(PassOutcome::Failed) => "failed",
            None => "not run",
        }
    };
    let action = |glyph, label: String, enabled: bool, edit: fn(&mut Vec<String>, usize)| {
        view! {
            <button
                class="chip-action"
                aria-label=label.clone()
                title=label
                disabled=!enabled
                on:click=move |_| workspace.edit_passes(|passes| edit(passes, index))
            >
                {glyph}
            </button>
        }
    };
    let actions = [
        action("‹", format!("Move {name} earlier"), index > 0, |passes, i| passes.swap(i, i - 1)),
        action("›", format!("Move {name} later"), index + 1 < count, |passes, i| {
            passes.swap(i, i + 1);
        }),
        action("×", format!("Remove {name}"), true, |passes, i| drop(passes.remove(i))),
    ];
    view! {
        <li>
            <div class="chip">
                <StageButton stage=index + 1>
                    {name} " " <span class="outcome" data-outcome=outcome>{outcome}</span>
                </StageButton>
                {actions}
            </div>
        </li>
    }
}

#[component]
fn StageButton(stage: usize, children: Children) -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    view! {
        <button
            class="stage"
            aria-current=move || (results.stage.read().stage == stage).then_some("step")
            on:click=move |_| workspace.stage.set(Some(stage))
        >
            {children()}
        </button>
    }
}

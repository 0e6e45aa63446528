//! The row of stages: the input, then a chip for each pass.

use lanescope_protocol::page::PassOutcome;
use lanescope_protocol::review::Kind;
use leptos::prelude::*;

use super::choice::{Item, Menu};
use super::variants::Variants;
use super::verdict::badge;
use crate::permalink::Permalink;
use crate::results::{Results, is_comparing};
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

    let presets = Signal::derive(move || {
        results.catalog.read().presets.iter().map(|it| Item::new(&it.label, &it.label)).collect()
    });
    let use_preset = move |label: String| {
        let presets = results.catalog.get_untracked().presets;
        if let Some(preset) = presets.into_iter().find(|preset| preset.label == label) {
            workspace.edit_passes(|passes| *passes = preset.passes);
        }
    };
    let comparing = Memo::new(move |_| is_comparing(workspace, results));

    view! {
        <nav class="pipeline" aria-label="Pipeline">
            <ol>
                <li><div class="chip"><StageButton stage=0>"input"</StageButton></div></li>
                <Show when=move || !comparing.get() fallback=ComparedChip>
                    {chips}
                    <li class="edits">
                        <Menu label="Add pass" items=available on_choose=add />
                        <Menu label="Presets" items=presets on_choose=use_preset />
                    </li>
                </Show>
            </ol>
        </nav>
    }
}

#[component]
fn ComparedChip() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let permalink = expect_context::<Permalink>();
    let is_pasted = move || workspace.output.read().is_some();
    let go_back = move |_| {
        permalink.checkpoint();
        workspace.compare_with(None);
    };
    view! {
        <li>
            <div class="chip">
                <StageButton stage=1>
                    {move || if is_pasted() { "your output" } else { "new side" }}
                </StageButton>
            </div>
            <Show when=is_pasted>
                <button class="go-back edits" on:click=go_back>"Back to the passes"</button>
            </Show>
        </li>
    }
}

#[component]
fn PassChip(index: usize, count: usize, name: String) -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let catalog = expect_context::<Results>().catalog;
    let change = move |edit: fn(&mut Vec<String>, usize)| {
        workspace.edit_passes(|passes| edit(passes, index));
        // A variant has no chip but its pass's, so it must not outlast the pass.
        let (settings, catalog) = (&mut *workspace.settings.write(), catalog.read());
        let kept = catalog.passes.iter().filter(|pass| settings.passes.contains(&pass.name));
        let offered: Vec<_> = kept.flat_map(|pass| &pass.variants).map(|it| &it.name).collect();
        settings.variants.retain(|variant| offered.contains(&variant));
    };
    let action = |glyph, label: String, enabled: bool, edit: fn(&mut Vec<String>, usize)| {
        view! {
            <button
                class="chip-action edits"
                aria-label=label.clone()
                title=label
                disabled=!enabled
                on:click=move |_| change(edit)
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
    let label = name.clone();
    view! {
        <li>
            <div class="chip">
                <StageButton stage=index + 1>{label}</StageButton>
                <Variants index pass=name />
                {actions}
            </div>
        </li>
    }
}

#[component]
fn StageButton(stage: usize, children: Children) -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    let outcomes = Memo::new(move |_| outcomes(stage, results));
    view! {
        <button
            class="stage"
            aria-current=move || (results.stage.read().stage == stage).then_some("step")
            on:click=move |_| workspace.stage.set(Some(stage))
        >
            {children()}
            {move || outcomes.get().into_iter().map(|it| (" ", badge(it))).collect_view()}
        </button>
    }
}

/// A word for how a stage's pass ended, and another if it left the function ill formed.
fn outcomes(stage: usize, results: Results) -> Vec<&'static str> {
    let (outline, review) = (results.outline.read(), results.review.read());
    let review = review.stages.get(stage);
    let outcome = stage.checked_sub(1).and_then(|pass| outline.as_ref()?.passes.get(pass));
    let word = match (outcome, review.and_then(|review| review.verdict)) {
        _ if stage == 0 => None,
        (Some(PassOutcome::Failed), _) => Some("failed"),
        (Some(PassOutcome::Unchanged), _) => Some("no change"),
        (_, Some(verdict)) => Some(Kind::from(verdict).name()),
        (Some(PassOutcome::Changed), None) => Some("checking"),
        (None, None) => Some("not run"),
    };
    let is_invalid = review.is_some_and(|review| !review.is_valid);
    word.into_iter().chain(is_invalid.then_some(Kind::Invalid.name())).collect()
}

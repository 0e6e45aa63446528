//! The row of stages: the input, then a chip for each pass.

use lanescope_protocol::page::PassOutcome;
use lanescope_protocol::review::Kind;
use lanescope_state::{Action, LlcAction, PassEdit, Standing, State};
use leptos::prelude::*;

use super::llc::llc_passes;
use super::variants::Variants;
use super::widgets::menu::{Menu, MenuItem};
use super::widgets::messages::badge;
use crate::browser::{after_render, focus};
use crate::store::Store;

/// Sets llc's passes apart from ours of the same name.
const OF_LLC: &str = "llc ";

#[component]
pub fn Pipeline() -> impl IntoView {
    let store = expect_context::<Store>();
    let passes = Memo::new(move |_| store.settings.read().passes.clone());
    let chips = move || {
        let count = passes.read().len();
        let chip = |(index, name)| view! { <PassChip index count name /> };
        passes.get().into_iter().enumerate().map(chip).collect_view()
    };
    let llcs = llc_passes(store, OF_LLC);
    let available = Signal::derive(move || {
        let catalog = store.catalog.read();
        let passes = catalog.passes.iter();
        passes
            .map(|it| MenuItem {
                hint: Some(it.summary.clone()),
                ..MenuItem::new(&it.name, &it.name)
            })
            .chain(llcs.get())
            .collect()
    });
    let list = Callback::new(move |()| store.dispatch(Action::Llc(LlcAction::ListPasses)));
    let add = move |name: String| {
        store.dispatch(match name.strip_prefix(OF_LLC) {
            Some(pass) => Action::Llc(LlcAction::AddPass(pass.into())),
            None => Action::EditPasses(PassEdit::Add(name)),
        });
    };

    let presets = Signal::derive(move || {
        store.catalog.read().presets.iter().map(|it| MenuItem::new(&it.label, &it.label)).collect()
    });
    let use_preset = move |label: String| {
        if let Some(preset) =
            store.catalog.get_untracked().presets.iter().find(|it| it.label == label)
        {
            store.dispatch(Action::EditPasses(PassEdit::Use(preset.passes.clone())));
        }
    };

    view! {
        <nav class="pipeline" aria-label="Pipeline">
            <ol>
                <li><div class="chip"><StageButton stage=0>"input"</StageButton></div></li>
                <Show when=move || !store.is_comparing.get() fallback=ComparedChip>
                    {chips}
                    <li class="edits">
                        <Menu id="passes" label="Add pass" items=available on_open=list on_choose=add searchable=true />
                        <Menu id="presets" label="Presets" items=presets on_choose=use_preset />
                    </li>
                </Show>
            </ol>
        </nav>
    }
}

#[component]
fn ComparedChip() -> impl IntoView {
    let store = expect_context::<Store>();
    let is_pasted = store.select(|state| state.work().output.is_some());
    let logged = store.select(|state| Some(state.work().logged_step.as_ref()?.pass.clone()));
    let label = move || match (logged.get(), is_pasted.get()) {
        (Some(pass), _) => pass,
        // Only an llc can have run those.
        (None, true) => store.missing_passes().map_or("your output".into(), |it| it.join(",")),
        (None, false) => "new side".into(),
    };
    let go_back = move |_| {
        store.dispatch(Action::StopComparing);
        after_render(|| focus(".pipeline .stage").unwrap_or_default());
    };
    view! {
        <li>
            <div class="chip"><StageButton stage=1>{label}</StageButton></div>
            <Show when=move || is_pasted.get()>
                <button class="go-back edits" on:click=go_back>"Back to the passes"</button>
            </Show>
        </li>
    }
}

#[component]
fn PassChip(index: usize, count: usize, name: String) -> impl IntoView {
    let store = expect_context::<Store>();
    // Every chip is drawn again, so the focus goes to the same button of the chip now at `then`.
    let action = |glyph, class: &'static str, label: String, edit: PassEdit, then: usize| {
        let change = move |_| {
            store.dispatch(Action::EditPasses(edit.clone()));
            let chip = format!("[data-pass='{then}']");
            let choices =
                [format!("{chip} .{class}"), format!("{chip} .stage"), ".pipeline .menu".into()];
            after_render(move || choices.iter().find_map(|it| focus(it)).unwrap_or_default());
        };
        view! {
            <button class=format!("chip-action edits {class}") aria-label=label.clone() title=label on:click=change>
                {glyph}
            </button>
        }
    };
    let earlier = index.checked_sub(1).map(|before| {
        action("‹", "earlier", format!("Move {name} earlier"), PassEdit::Swap(before), before)
    });
    let later = (index + 1 < count).then(|| {
        action("›", "later", format!("Move {name} later"), PassEdit::Swap(index), index + 1)
    });
    let next = index.min(count.saturating_sub(2));
    let remove = action("×", "remove", format!("Remove {name}"), PassEdit::Remove(index), next);
    let label = name.clone();
    view! {
        <li>
            <div class="chip" data-pass=index>
                <StageButton stage=index + 1>{label}</StageButton>
                <Variants index pass=name />
                {earlier} {later} {remove}
            </div>
        </li>
    }
}

#[component]
fn StageButton(stage: usize, children: Children) -> impl IntoView {
    let store = expect_context::<Store>();
    let outcomes = store.select(move |state| outcomes(stage, state));
    view! {
        <button
            class="stage"
            class:slow=store.is_slow
            aria-current=move || (store.stage.read().stage == stage).then_some("step")
            on:click=move |_| store.dispatch(Action::SelectStage(stage))
        >
            {children()}
            {move || outcomes.get().into_iter().map(|it| (" ", badge(it))).collect_view()}
        </button>
    }
}

/// A word for how a stage's pass ended, and another if it left the function ill formed.
fn outcomes(stage: usize, state: &State) -> Vec<&'static str> {
    let review = state.review().and_then(|review| review.stages.get(stage));
    let passes = state.pass_outcomes().filter(|_| !state.is_comparing());
    let outcome = passes.zip(stage.checked_sub(1)).map(|(passes, pass)| passes.get(pass));
    let word = match (outcome, review.and_then(|review| review.verdict)) {
        _ if stage == 0 => None,
        (Some(Some(PassOutcome::Failed)), _) => Some("failed"),
        (Some(Some(PassOutcome::Unchanged)), _) => Some("no change"),
        (Some(None), _) => Some("not run"),
        (_, Some(verdict)) => Some(Kind::from(verdict).name()),
        (_, None) => (state.standing() == Standing::Checking).then_some("checking"),
    };
    let is_invalid = review.is_some_and(|review| !review.is_valid);
    word.into_iter().chain(is_invalid.then_some(Kind::Invalid.name())).collect()
}

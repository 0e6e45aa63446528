//! The target and CPU lists.

use lanescope_protocol::choices::Setting;
use lanescope_protocol::page::TargetInUse;
use lanescope_state::Action;
use leptos::prelude::*;

use super::widgets::choice::{Choice, Item};
use crate::store::Store;

#[component]
pub fn TargetPicker() -> impl IntoView {
    let store = expect_context::<Store>();
    // The lists stay as they are in the moment between opening a text and reading it.
    let summary = store.select(|state| state.summary().cloned());
    let target = Memo::new(move |earlier: Option<&Option<TargetInUse>>| match &*summary.read() {
        Some(summary) => summary.target.clone(),
        None => earlier.cloned().flatten(),
    });

    // The name of the user's own tables, or else a triple of the catalog.
    let chosen = Memo::new(move |_| {
        let triple = || target.read().as_ref().map(|target| target.triple.clone());
        store.settings.read().tables.clone().or_else(triple).unwrap_or_default()
    });
    let own = store.select(|state| {
        Vec::from_iter(state.stored_tables().cloned().chain(state.missing_tables()))
    });
    let targets = Memo::new(move |_| {
        let unset = chosen.read().is_empty().then(|| Item::new("", "Choose…"));
        let own = own.get().into_iter();
        let own =
            own.map(|name| Item { group: "Your own tables", ..Item::new(name.clone(), name) });
        let catalog = store.catalog.read();
        let built_in = catalog.targets.iter().map(|entry| Item {
            group: if entry.has_meanings { "With meanings" } else { "From tables alone" },
            ..Item::new(&entry.triple, &entry.label)
        });
        unset.into_iter().chain(own).chain(built_in).collect()
    });
    let choose_target = move |value: String| {
        if own.read_untracked().contains(&value) {
            store.dispatch(Action::ChooseTables(value));
        } else if !value.is_empty() {
            store.dispatch(Action::ChooseTarget(value));
        }
    };

    let cpu = Memo::new(move |_| store.settings.read().cpu.clone().unwrap_or_default());
    let cpus = Memo::new(move |_| {
        let mut cpus = target.get().map(|target| target.cpus).unwrap_or_default();
        // A RUN line may name a CPU that the target does not list.
        cpus.extend(non_empty(cpu.get()).filter(|cpu| !cpus.contains(cpu)));
        let named = cpus.into_iter().map(|cpu| Item::new(cpu.clone(), cpu));
        std::iter::once(Item::new("", "default")).chain(named).collect()
    });
    let choose_cpu = move |cpu| store.dispatch(Action::Choose(Setting::Cpu(non_empty(cpu))));

    view! {
        <Choice label="Target" items=targets value=chosen on_choose=choose_target />
        <Choice label="CPU" items=cpus value=cpu on_choose=choose_cpu />
    }
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

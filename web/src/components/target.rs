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

    let triple = Memo::new(move |_| {
        target.read().as_ref().map(|target| target.triple.clone()).unwrap_or_default()
    });
    let targets = Memo::new(move |_| {
        let unset = triple.read().is_empty().then(|| Item::new("", "Choose…"));
        let catalog = store.catalog.read();
        let targets = catalog.targets.iter().map(|entry| Item::new(&entry.triple, &entry.label));
        unset.into_iter().chain(targets).collect()
    });
    let choose_target = move |triple: String| {
        non_empty(triple)
            .into_iter()
            .for_each(|triple| store.dispatch(Action::ChooseTarget(triple)));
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
        <Choice label="Target" items=targets value=triple on_choose=choose_target />
        <Choice label="CPU" items=cpus value=cpu on_choose=choose_cpu />
    }
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

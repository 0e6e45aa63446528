//! The target and CPU lists.

use leptos::prelude::*;

use super::choice::{Choice, Item};
use crate::results::Results;
use crate::workspace::Workspace;

#[component]
pub fn TargetPicker() -> impl IntoView {
    let settings = expect_context::<Workspace>().settings;
    let results = expect_context::<Results>();

    let triple = Memo::new(move |_| {
        results.target.read().as_ref().map(|target| target.triple.clone()).unwrap_or_default()
    });
    let targets = Memo::new(move |_| {
        let unset = triple.read().is_empty().then(|| Item::new("", "Choose…"));
        let targets = results.catalog.get().targets.into_iter();
        unset.into_iter().chain(targets.map(|entry| Item::new(entry.triple, entry.label))).collect()
    });
    let choose_target = move |triple: String| {
        settings.update(|settings| {
            settings.triple = non_empty(triple);
            settings.march = None;
            settings.cpu = None;
            settings.attributes.clear();
        });
    };

    let cpu = Memo::new(move |_| settings.read().cpu.clone().unwrap_or_default());
    let cpus = Memo::new(move |_| {
        let mut cpus = results.target.get().map(|target| target.cpus).unwrap_or_default();
        // A RUN line may name a CPU that the target does not list.
        cpus.extend(non_empty(cpu.get()).filter(|cpu| !cpus.contains(cpu)));
        let named = cpus.into_iter().map(|cpu| Item::new(cpu.clone(), cpu));
        std::iter::once(Item::new("", "default")).chain(named).collect()
    });
    let choose_cpu = move |cpu| settings.write().cpu = non_empty(cpu);

    view! {
        <Choice label="Target" items=targets value=triple on_choose=choose_target />
        <Choice label="CPU" items=cpus value=cpu on_choose=choose_cpu />
    }
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

//! What the checker and the verifier found in the stage on show.

use lanescope_protocol::review::{Finding, Kind, Mark};
use lanescope_state::Standing;
use leptos::prelude::*;

use super::run::replay_button;
use super::widgets::messages::{
    UNREADABLE, badge, empty, message_list, place_button, sentence, with_code,
};
use crate::store::Store;

/// Hazards are common in correct code, so they do not count.
pub fn count(store: Store) -> usize {
    store.review.read().findings.iter().filter(|finding| finding.kind < Kind::Hazard).count()
}

#[component]
pub fn Findings() -> impl IntoView {
    let store = expect_context::<Store>();
    let lists = move || {
        match store.standing.get() {
            Standing::Concealed => return empty("This tab would give the answer away."),
            Standing::Unreadable => return empty(UNREADABLE),
            Standing::Stopped => return empty("Nothing is checked, as the engine has stopped."),
            Standing::Checking if store.review.read().stages.is_empty() => {
                return empty("Checking…");
            }
            Standing::Checking | Standing::Checked => {}
        }
        let has_several = store.has_several_functions();
        let show = move |finding: &Finding| {
            (finding_message(finding, has_several), steps(finding)).into_any()
        };
        let findings = store.review.get().findings;
        let (loud, quiet) =
            findings.split_at(findings.partition_point(|it| it.kind < Kind::Hazard));
        let groups = quiet.chunk_by(|one, other| one.kind == other.kind).map(|group| {
            let plural = if group.len() == 1 { "" } else { "s" };
            view! {
                <details class="finding-group">
                    <summary>
                        {badge(group[0].kind.name())}
                        {format!(" {} function{plural}", group.len())}
                    </summary>
                    {message_list(group, "", show)}
                </details>
            }
        });
        let is_compared = store.review.read().headline.is_some();
        let when_empty = match is_compared {
            true => "No finding at this stage is wrong, unknown or ill formed.",
            false => "The verifier accepts the input. Nothing is compared at this stage.",
        };
        (message_list(loud, when_empty, show), groups.collect_view()).into_any()
    };
    view! { <div class:slow=store.is_slow>{lists}</div> }
}

pub fn finding_message(finding: &Finding, names_function: bool) -> AnyView {
    let function = names_function.then(|| view! { <code>{finding.function.clone()}</code> });
    let place = finding.marks.first().filter(|_| is_from_verifier(finding));
    view! {
        <div class="message">
            {badge(finding.kind.name())}
            {function}
            {place.map(|mark| place_button(mark.place, Some(&finding.function)))}
            {sentence(&finding.message, &finding.links, finding.help.as_deref())}
            {finding.replay.clone().map(replay_button)}
        </div>
    }
    .into_any()
}

fn is_from_verifier(finding: &Finding) -> bool {
    matches!(finding.kind, Kind::Invalid | Kind::Lint)
}

/// The instructions that play a part in one of the checker's findings.
fn steps(finding: &Finding) -> impl IntoView + use<> {
    let step = |mark: &Mark| {
        view! { <div class="message step">{place_button(mark.place, Some(&finding.function))} <p>{with_code(&mark.label)}</p></div> }
    };
    finding.marks.iter().filter(|_| !is_from_verifier(finding)).map(step).collect_view()
}

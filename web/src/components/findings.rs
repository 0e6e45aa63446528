//! What the checker and the verifier found in the stage on show.

use lanescope_protocol::review::{Finding, Kind, Mark};
use leptos::prelude::*;

use super::messages::{message_list, place_button, sentence, with_code};
use super::verdict::badge;
use crate::results::Results;

/// Hazards are common in correct code, so they do not count.
pub fn count(results: Results) -> usize {
    results.review.read().findings.iter().filter(|finding| finding.kind < Kind::Hazard).count()
}

#[component]
pub fn Findings() -> impl IntoView {
    let results = expect_context::<Results>();
    let lists = move || {
        let has_several = results.outline.read().as_ref().is_some_and(|it| it.functions.len() > 1);
        let show = move |finding: &Finding| {
            (finding_message(finding, has_several), steps(finding)).into_any()
        };
        let findings = results.review.get().findings;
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
        (
            message_list(loud, "Nothing is wrong or ill formed at this stage.", show),
            groups.collect_view(),
        )
    };
    view! { <div class="result">{lists}</div> }
}

pub fn finding_message(finding: &Finding, names_function: bool) -> AnyView {
    let function = names_function.then(|| view! { <code>{finding.function.clone()}</code> });
    let place = finding.marks.first().filter(|_| is_from_verifier(finding));
    view! {
        <div class="message">
            {badge(finding.kind.name())}
            {function}
            {place.map(|mark| place_button(mark.place))}
            {sentence(&finding.message, finding.help.as_deref())}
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
        view! { <div class="message step">{place_button(mark.place)} <p>{with_code(&mark.label)}</p></div> }
    };
    finding.marks.iter().filter(|_| !is_from_verifier(finding)).map(step).collect_view()
}

//! What the user chose stays, and what another text declared does not.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::choices::Setting;
use lanescope_protocol::{Settings, State as Link};
use lanescope_state::Action;

use crate::browser::Page;
use crate::texts::{DEAD_LANES, DEFECT, WINDOWS, without_run_line};

fn cpu(name: &str) -> Action {
    Action::Choose(Setting::Cpu(Some(name.into())))
}

#[test]
fn a_typo_at_the_top_changes_no_choice() {
    let mut page = Page::on(WINDOWS);
    page.use_passes(&["register-coalescer"]);
    page.finish(cpu("znver3"));
    page.finish(Action::Choose(Setting::StressRegalloc(Some(3))));
    let chosen = page.state.settings();
    page.type_in(&format!("x{WINDOWS}"));
    page.type_in(WINDOWS);
    assert_eq!(page.state.settings(), chosen);
    assert_eq!(chosen.passes, ["register-coalescer"]);
}

#[test]
fn a_typo_in_a_run_line_or_a_triple_changes_no_choice() {
    let mut page = Page::on(DEFECT);
    page.finish(cpu("gfx1030"));
    page.finish(Action::SwitchVariant("remat-by-lane".into(), true));
    let chosen = page.state.settings();
    for (right, typo) in [("RUN:", "RUNx:"), ("=amdgcn", "=amdgc"), ("-coalescer", "-coalesce")] {
        page.type_in(&DEFECT.replace(right, typo));
        page.type_in(DEFECT);
        assert_eq!(page.state.settings(), chosen, "after {typo}");
    }
}

#[test]
fn what_was_not_chosen_follows_the_run_line() {
    let mut page = Page::on(DEAD_LANES);
    page.finish(cpu("gfx1030"));
    page.type_in(&DEAD_LANES.replace("detect-dead-lanes,", "").replace("gfx900", "gfx90a"));
    assert_eq!(page.state.settings().passes, ["dead-mi-elimination"]);
    assert_eq!(page.state.settings().cpu.as_deref(), Some("gfx1030"));
}

#[test]
fn a_defect_does_not_outlive_its_example() {
    for is_chosen in [false, true] {
        let mut page = Page::on(DEFECT);
        assert_eq!(page.verdict(), Some(Verdict::Wrong));
        if is_chosen {
            page.finish(Action::SwitchVariant("remat-ignores-lanes".into(), true));
        }
        page.finish(Action::Replace(without_run_line(DEFECT)));
        page.use_passes(&["register-coalescer"]);
        assert_eq!(page.state.settings().variants, [""; 0]);
        assert_eq!(page.verdict(), Some(Verdict::Proved));
    }
}

#[test]
fn a_pasted_file_keeps_the_chosen_passes_and_a_pasted_test_brings_its_own() {
    let mut page = Page::on(DEAD_LANES);
    page.use_passes(&["processimpdefs"]);
    page.finish(cpu("gfx1030"));
    page.finish(Action::Replace(WINDOWS.into()));
    let Settings { passes, cpu, .. } = page.state.settings();
    assert_eq!((passes, cpu), (vec!["processimpdefs".to_owned()], None));
    page.finish(Action::Replace(DEFECT.into()));
    assert_eq!(page.state.settings().passes, ["register-coalescer"]);
}

#[test]
fn deleting_everything_and_pasting_it_back_changes_no_choice() {
    let mut page = Page::on(DEFECT);
    page.finish(cpu("gfx1030"));
    page.finish(Action::SwitchVariant("remat-ignores-lanes".into(), false));
    let chosen = page.state.settings();
    page.finish(Action::Replace(String::new()));
    page.finish(Action::Replace(DEFECT.into()));
    assert_eq!(page.state.settings(), chosen);
}

#[test]
fn going_back_to_a_target_restores_its_triple_and_cpu() {
    for waits in [true, false] {
        let mut page = Page::on(WINDOWS);
        page.finish(cpu("znver3"));
        let chosen = page.state.settings();
        assert_eq!(chosen.triple.as_deref(), Some("x86_64-pc-windows-msvc"));
        for triple in ["aarch64", "hexagon", "x86_64"] {
            page.act(Action::ChooseTarget(triple.into()));
            if waits {
                page.settle();
            }
        }
        page.settle();
        assert_eq!(page.state.settings(), chosen);
    }
}

#[test]
fn a_link_has_its_own_settings_whatever_its_text_says() {
    let settings = Settings { triple: Some("amdgcn".into()), ..Settings::default() };
    let link = Link { input: DEFECT.into(), settings, ..Link::default() };
    assert_eq!(Page::at(&link).state.work().link(), link);
}

#[test]
fn a_draft_of_unread_text_opens_with_that_texts_settings() {
    let mut page = Page::on(DEAD_LANES);
    page.act(Action::Replace(DEFECT.into()));
    assert_eq!(Page::at(&page.state.work().link()).verdict(), Some(Verdict::Wrong));
}

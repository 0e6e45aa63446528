//! Lanescope's page. `docs/page.md` describes how its parts fit together.

mod browser;
mod codemirror;
mod components;
mod engine;
mod examples;
mod log;
mod permalink;
mod results;
mod workspace;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(components::App);
}

//! Lanescope's page. `docs/page.md` describes how its parts fit together.

// Each module imports only from those before it.

mod course;

mod examples;

mod codemirror;

mod store;

mod browser;

mod components;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(components::App);
}

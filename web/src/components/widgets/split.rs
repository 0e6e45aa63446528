//! Two areas with a divider that moves by pointer or arrow keys.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

const MIN_PERCENT: f64 = 10.0;
const KEY_STEP_PERCENT: f64 = 4.0;

#[derive(Clone, Copy)]
pub enum Axis {
    Columns,
    Rows,
}

#[component]
pub fn Split(
    axis: Axis,
    label: &'static str,
    /// How much of the space `first` has, until the divider is moved.
    #[prop(into)]
    percent: Signal<f64>,
    first: AnyView,
    second: AnyView,
) -> impl IntoView {
    let container = NodeRef::<Div>::new();
    let (preset, percent) = (percent, RwSignal::new(percent.get_untracked()));
    Effect::new(move || percent.set(preset.get()));
    let resize = move |to: f64| percent.set(to.clamp(MIN_PERCENT, 100.0 - MIN_PERCENT));

    let grab = |event: PointerEvent| {
        event.prevent_default();
        event_target::<Element>(&event).set_pointer_capture(event.pointer_id()).ok();
    };
    let drag = move |event: PointerEvent| {
        let is_held = event_target::<Element>(&event).has_pointer_capture(event.pointer_id());
        let Some(container) = container.get().filter(|_| is_held) else { return };
        let area = container.get_bounding_client_rect();
        let fraction = match axis {
            Axis::Columns => (f64::from(event.client_x()) - area.left()) / area.width(),
            Axis::Rows => (f64::from(event.client_y()) - area.top()) / area.height(),
        };
        resize(100.0 * fraction);
    };
    let nudge = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => resize(percent.get() - KEY_STEP_PERCENT),
        "ArrowRight" | "ArrowDown" => resize(percent.get() + KEY_STEP_PERCENT),
        _ => {}
    };

    let (class, orientation) = match axis {
        Axis::Columns => ("split columns", "vertical"),
        Axis::Rows => ("split rows", "horizontal"),
    };
    view! {
        <div class=class node_ref=container style=("--first", move || format!("{}%", percent.get()))>
            {first}
            <div
                role="separator"
                tabindex="0"
                aria-label=label
                aria-orientation=orientation
                aria-valuenow=move || percent.get() as u32
                on:pointerdown=grab
                on:pointermove=drag
                on:keydown=nudge
            ></div>
            {second}
        </div>
    }
}

//! The control-flow graph, with the live lanes on its edges and a path drawn on it.

use js_sys::Function;
use lanescope_protocol::explore::{Answer, Edge, Graph, LiveRegister, Node, Query, abbreviate};
use lanescope_state::TableAction;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use super::ask::{Subject, ask, ask_about_focus};
use super::controls::Controls;
use crate::browser::after_render;
use crate::codemirror::to_js;
use crate::components::widgets::mir_text::with_registers;
use crate::store::Store;

// In pixels. `static/lane-views.css` sets type to match.
const LINE_HEIGHT: usize = 17;
const CHARACTER_WIDTH: usize = 7;
const PADDING: usize = 12;
const MAX_NODE_WIDTH: usize = 320;
const LANE_WIDTH: usize = 9;

const LISTED_REGISTERS: usize = 6;
/// A register with more parts than this is named with its live ones, and not drawn as a strip.
const MAX_STRIP_PARTS: usize = 16;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    /// Resolves to `layOutGraph`.
    #[wasm_bindgen(js_name = loadGraphLayout, catch)]
    async fn load_graph_layout() -> Result<JsValue, JsValue>;
}

/// See `scripts/lanes/layout.ts`.
#[derive(Deserialize)]
struct Layout {
    size: String,
    nodes: Vec<String>,
    labels: Vec<String>,
    curves: Vec<String>,
}

/// Blocks in the order in which they run, and what the path shows.
#[derive(Clone, PartialEq)]
struct Path {
    blocks: Vec<String>,
    caption: String,
}

#[component]
pub fn Cfg() -> impl IntoView {
    let store = expect_context::<Store>();
    let account = ask_about_focus();
    let review = store.review;
    let path = Memo::new(move |_| {
        let of_cell = account.get().map(|it| Path { blocks: it.path, caption: it.headline });
        let of_finding =
            Path { blocks: review.read().path.clone(), caption: "The path to the finding".into() };
        of_cell.into_iter().chain([of_finding]).find(|path| !path.blocks.is_empty())
    });
    let answer = ask(Subject::SelectedStage, move || {
        let on_path = || path.read().as_ref()?.blocks.last().cloned();
        Some(Query::Graph(store.focus.read().block.clone().or_else(on_path)))
    });
    let graph = Memo::new(move |_| match answer.get() {
        Some(Answer::Graph(graph)) => graph,
        _ => Graph::default(),
    });
    let lay_out = RwSignal::new_local(None::<Result<Function, JsValue>>);
    spawn_local(async move {
        lay_out.try_set(Some(load_graph_layout().await.map(JsValue::unchecked_into)));
    });
    let drawn = move || match lay_out.get()? {
        Ok(lay_out) => {
            drawing(&graph.read(), path.read().as_ref().map_or(&[], |path| &path.blocks), &lay_out)
        }
        Err(_) => Some(
            view! { <p class="empty">"The graph's layout could not be downloaded."</p> }.into_any(),
        ),
    };
    let scroller = NodeRef::<Div>::new();
    Effect::new(move || {
        graph.track();
        lay_out.track();
        if let Some(scroller) = scroller.get() {
            after_render(move || centre_on_subject(&scroller));
        }
    });
    let caption = move || {
        let graph = graph.read();
        let part = (graph.nodes.len() < graph.block_count).then(|| {
            let (shown, all) = (graph.nodes.len(), graph.block_count);
            format!("{shown} of {all} blocks; select one to see those around it. ")
        });
        let path = path.get().map(|path| format!("{}: {}", path.caption, path.blocks.join(" → ")));
        let key = || "Each edge lists what is live on it. A filled square is a live lane.".into();
        part.unwrap_or_default() + &path.unwrap_or_else(key)
    };
    view! {
        <div class="graph-panel">
            <div class="graph-bar"><p class="hint">{caption}</p> <Controls /></div>
            <div class="graph result" tabindex="0" role="group" aria-label="Control flow" node_ref=scroller>
                {drawn}
            </div>
        </div>
    }
}

/// Scrolls to the selected block, or else to the end of the path, or else to the first block.
fn centre_on_subject(scroller: &Element) {
    let find = |selector| scroller.query_selector(selector).ok().flatten();
    let Some(subject) =
        [".node:has([aria-pressed=true])", ".node.path-end", ".node"].into_iter().find_map(find)
    else {
        return;
    };
    let (frame, node) = (scroller.get_bounding_client_rect(), subject.get_bounding_client_rect());
    scroller.scroll_by_with_x_and_y(
        (node.left() + node.right() - frame.left() - frame.right()) / 2.0,
        (node.top() + node.bottom() - frame.top() - frame.bottom()) / 2.0,
    );
}

fn drawing(graph: &Graph, path: &[String], lay_out: &Function) -> Option<AnyView> {
    let node_sizes: Vec<_> = graph.nodes.iter().map(node_size).collect();
    let edge_sizes: Vec<_> =
        graph.edges.iter().map(|edge| (edge.from, edge.to, label_size(edge))).collect();
    let layout = lay_out.call2(&JsValue::NULL, &to_js(&node_sizes), &to_js(&edge_sizes)).ok()?;
    let layout: Layout = serde_wasm_bindgen::from_value(layout).ok()?;
    let ends = |edge: &Edge| [&graph.nodes[edge.from].name, &graph.nodes[edge.to].name];
    let curves = graph.edges.iter().zip(layout.curves).map(|(edge, curve)| {
        let is_traced = path.windows(2).any(|step| step.iter().eq(ends(edge)));
        view! { <path d=curve class:traced=is_traced></path> }
    });
    let labels = graph.edges.iter().zip(layout.labels).map(|(edge, place)| {
        let [from, to] = ends(edge);
        label(edge, format!("{from} to {to}"), place)
    });
    let nodes = graph.nodes.iter().zip(layout.nodes).map(|(block, place)| node(block, place, path));
    Some(
        view! {
            <div class="graph-extent" style=layout.size>
                <svg aria-hidden="true">{curves.collect_view()}</svg>
                {nodes.collect_view()}
                {labels.collect_view()}
            </div>
        }
        .into_any(),
    )
}

/// What a node says under its instructions.
fn remainder(node: &Node) -> Option<String> {
    let counts = [
        (node.instruction_count - node.instructions.len(), "instruction"),
        (node.hidden_edges, "edge"),
    ];
    let phrase = |&(count, noun): &(usize, &str)| {
        (count > 0).then(|| format!("{count} more {noun}{}", if count == 1 { "" } else { "s" }))
    };
    let phrases: Vec<String> = counts.iter().filter_map(phrase).collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}

fn node_size(node: &Node) -> (usize, usize) {
    let remainder = remainder(node);
    let lines = || node.instructions.iter().chain(&remainder);
    let longest = lines().map(String::len).max().unwrap_or(0).max(26);
    let width = (longest * CHARACTER_WIDTH + PADDING).min(MAX_NODE_WIDTH);
    (width, (1 + lines().count()) * LINE_HEIGHT + PADDING)
}

fn node(node: &Node, place: String, path: &[String]) -> AnyView {
    let store = expect_context::<Store>();
    let steps = path.iter().zip(1..).filter(|(block, _)| **block == node.name);
    let steps: Vec<String> = steps.map(|(_, step): (_, u32)| step.to_string()).collect();
    let badge =
        (!steps.is_empty()).then(|| view! { <span class="step">"step " {steps.join(", ")}</span> });
    let (name, origin) = (node.name.clone(), node.origin);
    let is_chosen = store.focus.read().block.as_ref() == Some(&name);
    let choose =
        move |_| store.in_table(TableAction::SelectBlock((!is_chosen).then(|| name.clone())));
    let place_link = origin.map(|range| {
        view! {
            <button class="hint" on:click=move |_| store.reveal(origin)>"line " {range.start.line + 1}</button>
        }
    });
    let line = |text: &String| view! { <div title=text.clone()>{with_registers(text)}</div> };
    view! {
        <div class="node" class:traced=!steps.is_empty() class:path-end=path.last() == Some(&node.name) style=place>
            <header>
                <button aria-pressed=is_chosen.to_string() on:click=choose>{node.name.clone()} " " {badge}</button>
                {place_link}
            </header>
            {node.instructions.iter().map(line).collect_view()}
            <div class="hint">{remainder(node)}</div>
        </div>
    }.into_any()
}

/// A live register's text, and the lanes to draw after it.
fn entry(register: &LiveRegister) -> (String, &[bool]) {
    match register.parts.len() {
        2..=MAX_STRIP_PARTS => (abbreviate(&register.name), &register.parts),
        _ => (abbreviate(&register.text), &[]),
    }
}

fn label_size(edge: &Edge) -> (usize, usize) {
    let width = |(text, lanes): (String, &[bool])| {
        text.chars().count() * CHARACTER_WIDTH + lanes.len() * LANE_WIDTH + PADDING + 4
    };
    let widest = edge.live.iter().take(LISTED_REGISTERS).map(entry).map(width).max();
    let least = if edge.live.len() > LISTED_REGISTERS { 10 * CHARACTER_WIDTH } else { 0 };
    let lines = edge.live.len().min(LISTED_REGISTERS + 1);
    (widest.unwrap_or(0).max(least), lines * LINE_HEIGHT + 4)
}

fn label(edge: &Edge, name: String, place: String) -> AnyView {
    let line = |register: &LiveRegister| {
        let (text, lanes) = entry(register);
        let lanes = lanes.iter().map(|&is_live| view! { <i class:live=is_live></i> });
        view! {
            <div data-register=register.name.clone()><span>{text}</span> {lanes.collect_view()}</div>
        }
    };
    let texts: Vec<&str> = edge.live.iter().map(|register| register.text.as_str()).collect();
    let live = match texts.is_empty() {
        true if expect_context::<Store>().conceals_liveness.get() => "concealed".to_owned(),
        true => "nothing".to_owned(),
        false => texts.join(" "),
    };
    let description = format!("{name}: {live}");
    let more = edge.live.len().saturating_sub(LISTED_REGISTERS);
    view! {
        <div class="edge-label" class:bare=texts.is_empty() style=place role="img" title=description>
            {edge.live.iter().take(LISTED_REGISTERS).map(line).collect_view()}
            <div class="hint">{(more > 0).then(|| format!("{more} more"))}</div>
        </div>
    }.into_any()
}

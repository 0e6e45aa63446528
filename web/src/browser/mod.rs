//! The browser's side of the state: it carries out effects, and turns events into actions.

mod address;
mod files;
mod page;
mod server;
mod tables;
mod workers;

use gloo::net::http::Request;
use lanescope_state::{Action, Effect};
use leptos::prelude::Set;
use leptos::task::spawn_local;

pub use self::address::Address;
pub use self::files::{Files, download};
pub use self::page::{
    EMBED_QUERY, after_render, bring_into_view, focus, is_embedded, listen, store_for_offline,
};
use self::server::Server;
use self::workers::Workers;
use crate::course;
use crate::store::Store;

/// Opens the address, and serves the state from then on.
pub fn connect(store: Store) -> (Address, Files) {
    let (address, files, workers) =
        (Address::new(store), Files::connect(store), Workers::new(store));
    let server = Server::connect(store);
    store.perform_with(move |effect| match effect {
        Effect::Ask(worker, request, file) => {
            workers.post(worker, &request, file.map(|id| files.blob(id)))
        }
        Effect::Stop(worker) => workers.stop(worker),
        Effect::Push { left, entry } => address.push(&left, entry),
        Effect::Read(file) => files.read(file),
        Effect::AskServer(serial, ask) => server.ask(serial, ask),
        Effect::StoreTables(file) => tables::add(store, files.blob(file)),
        Effect::FetchLesson(name) => spawn_local(async move {
            let text = fetch_lesson(&name).await.map_err(String::from);
            store.dispatch(Action::LessonFetched(name, text));
        }),
        Effect::Reveal(place) => {
            store.paint();
            after_render(move || store.revealed.set(Some(place)));
        }
    });
    address.connect();
    tables::list(store);
    (address, files)
}

/// The name may come from a link, so it is looked up and never becomes part of an address.
async fn fetch_lesson(name: &str) -> Result<String, &'static str> {
    const FAILED: &str = "the lesson could not be downloaded";
    let file = course::file_of(name).ok_or("this release lacks the lesson that the link names")?;
    let response = Request::get(&page::asset_address(&format!("lessons/{file}.md"))).send().await;
    response.ok().filter(|response| response.ok()).ok_or(FAILED)?.text().await.or(Err(FAILED))
}

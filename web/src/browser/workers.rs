//! The page's end of the two workers. The state decides what to ask; this posts it, and keeps time.

use gloo::events::EventListener;
use gloo::file::Blob;
use gloo::timers::callback::Timeout;
use lanescope_protocol::page::{Message, Request};
use lanescope_state::{Action, Worker};
use leptos::prelude::*;
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use web_sys::MessageEvent;

use crate::store::Store;

/// How long a worker may compute one answer. Time spent downloading does not count.
const DEADLINE_SECONDS: u32 = 20;

/// Longer than it takes to start a worker.
const OVERDUE_MILLISECONDS: u32 = 1500;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    fn start_worker(name: &str) -> web_sys::Worker;
}

#[derive(Clone, Copy)]
pub struct Workers {
    store: Store,
    connections: StoredValue<[Option<Connection>; 2], LocalStorage>,
}

struct Connection {
    worker: web_sys::Worker,
    _listeners: [EventListener; 2],
    /// They run while the worker computes.
    timers: Option<[Timeout; 2]>,
}

impl Workers {
    pub fn new(store: Store) -> Self {
        Self { store, connections: StoredValue::new_local([None, None]) }
    }

    /// The worker reads the file, so that a large one does not hold up the page.
    pub fn post(self, worker: Worker, request: &Request, file: Option<Blob>) {
        // A set of lanes can use all of its 64 bits.
        let serializer = Serializer::new().serialize_large_number_types_as_bigints(true);
        let request = request.serialize(&serializer).expect("a request is plain data");
        let message = js_sys::Array::of2(&request, &file.map(web_sys::Blob::from).into());
        let mut connections = self.connections.write_value();
        let connection = connections[worker as usize].get_or_insert_with(|| self.connect(worker));
        connection.worker.post_message(&message).expect("plain data and a file can be posted");
    }

    pub fn stop(self, worker: Worker) {
        let connection = self.connections.write_value()[worker as usize].take();
        connection.inspect(|connection| connection.worker.terminate());
    }

    fn connect(self, which: Worker) -> Connection {
        let worker = start_worker(if which == Worker::Engine { "engine" } else { "checker" });
        let on_message = EventListener::new(&worker, "message", move |event| {
            let message =
                serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data());
            self.receive(which, message.unwrap_or_else(|error| Message::Failed(error.to_string())));
        });
        let on_error = EventListener::new(&worker, "error", move |_| {
            self.receive(which, Message::Failed("its worker could not be loaded".into()));
        });
        Connection { worker, _listeners: [on_message, on_error], timers: None }
    }

    fn receive(self, worker: Worker, message: Message) {
        let store = self.store;
        if let Some(connection) = &mut self.connections.write_value()[worker as usize] {
            let late = format!("it gave no answer in {DEADLINE_SECONDS} seconds");
            let after = |time, action| Timeout::new(time, move || store.dispatch(action));
            connection.timers = matches!(message, Message::Computing).then(|| {
                [
                    after(OVERDUE_MILLISECONDS, Action::Overdue(worker)),
                    after(1000 * DEADLINE_SECONDS, Action::Reply(worker, Err(late))),
                ]
            });
        }
        match message {
            Message::Computing | Message::Downloading => {}
            Message::Response(response) => store.dispatch(Action::Reply(worker, Ok(*response))),
            Message::Failed(cause) => store.dispatch(Action::Reply(worker, Err(cause))),
        }
    }
}

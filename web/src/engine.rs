//! The page's end of the worker: a queue of requests, and a new worker if it fails or hangs.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use lanescope_protocol::page::{Request, Response};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Event, MessageEvent, Worker};

/// How long the engine may compute one answer. Time spent downloading does not count.
const DEADLINE: Duration = Duration::from_secs(20);

/// How long a reply waits for those that are queued behind it. One paint then shows them all.
const GATHERING_TIME: Duration = Duration::from_millis(100);

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    fn start_worker() -> Worker;

    /// See `scripts/worker.ts`.
    type WorkerMessage;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &WorkerMessage) -> String;
    #[wasm_bindgen(method, getter)]
    fn response(this: &WorkerMessage) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn cause(this: &WorkerMessage) -> String;
}

/// The response, or why there is none.
pub type Reply = Result<Response, String>;
type OnReply = Box<dyn FnOnce(Reply)>;

#[derive(Clone, Default)]
pub struct Engine(Rc<RefCell<Inner>>);

#[derive(Default)]
struct Inner {
    connection: Option<Connection>,
    /// The worker answers these in order.
    posted: VecDeque<Job>,
    waiting: VecDeque<Job>,
    deadline: Option<TimeoutHandle>,
    gathered: Vec<(OnReply, Reply)>,
    delivery: Option<TimeoutHandle>,
}

struct Job {
    request: Request,
    file: Option<Blob>,
    on_reply: OnReply,
}

struct Connection {
    worker: Worker,
    _listener: Closure<dyn Fn(Event)>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Engine {
    /// Queues a request. A waiting one of its kind is dropped, and gets no reply.
    pub fn send(&self, request: Request, on_reply: impl FnOnce(Reply) + 'static) {
        self.send_with_file(request, None, on_reply);
    }

    /// The worker reads the file, so that a large one does not hold up the page.
    pub fn send_with_file(
        &self,
        request: Request,
        file: Option<Blob>,
        on_reply: impl FnOnce(Reply) + 'static,
    ) {
        self.0.borrow_mut().waiting.retain(|job| !request.replaces(&job.request));
        self.0.borrow_mut().waiting.push_back(Job { request, file, on_reply: Box::new(on_reply) });
        self.post_waiting();
    }

    /// The worker gets one request of each kind at once, so that it never waits for a busy page.
    fn post_waiting(&self) {
        let Inner { connection, posted, waiting, .. } = &mut *self.0.borrow_mut();
        while let Some(next) = waiting.front()
            && !posted.iter().any(|job| next.request.replaces(&job.request))
        {
            let json = serde_json::to_string(&next.request).expect("it has only string keys");
            let message = js_sys::Array::of2(&json.into(), &next.file.clone().into());
            let worker = &connection.get_or_insert_with(|| self.connect()).worker;
            worker.post_message(&message).expect("a string and a file can be posted");
            posted.extend(waiting.pop_front());
        }
    }

    fn connect(&self) -> Connection {
        let engine = self.clone();
        let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            match event.dyn_ref::<MessageEvent>() {
                Some(event) => engine.receive(&event.data().unchecked_into()),
                None => engine.finish(Err("its worker could not be loaded".to_owned())),
            }
        });
        let worker = start_worker();
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Connection { worker, _listener: listener }
    }

    fn receive(&self, message: &WorkerMessage) {
        match message.kind().as_str() {
            "computing" => self.start_deadline(),
            "downloading" => self.clear_deadline(),
            "response" => {
                self.finish(postcard::from_bytes(&message.response()).map_err(|e| e.to_string()));
            }
            _ => self.finish(Err(message.cause())),
        }
    }

    fn finish(&self, reply: Reply) {
        self.clear_deadline();
        {
            let inner = &mut *self.0.borrow_mut();
            let (answered, has_failed) = (inner.posted.pop_front(), reply.is_err());
            inner.gathered.extend(answered.map(|job| (job.on_reply, reply)));
            if has_failed {
                inner.connection = None;
                inner.posted.append(&mut inner.waiting);
                std::mem::swap(&mut inner.posted, &mut inner.waiting);
            }
        }
        self.post_waiting();
        if self.0.borrow().posted.is_empty() {
            self.deliver();
        } else if self.0.borrow().delivery.is_none() {
            let engine = self.clone();
            let delivery = set_timeout_with_handle(move || engine.deliver(), GATHERING_TIME);
            self.0.borrow_mut().delivery = delivery.ok();
        }
    }

    fn deliver(&self) {
        if let Some(delivery) = self.0.borrow_mut().delivery.take() {
            delivery.clear();
        }
        let gathered = std::mem::take(&mut self.0.borrow_mut().gathered);
        for (on_reply, reply) in gathered {
            on_reply(reply);
        }
    }

    fn start_deadline(&self) {
        let engine = self.clone();
        let give_up = move || {
            engine.finish(Err(format!("it gave no answer in {} seconds", DEADLINE.as_secs())));
        };
        self.0.borrow_mut().deadline = set_timeout_with_handle(give_up, DEADLINE).ok();
    }

    fn clear_deadline(&self) {
        if let Some(deadline) = self.0.borrow_mut().deadline.take() {
            deadline.clear();
        }
    }
}
